// File input and all-or-nothing output.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's

namespace sundog {

using Path = std::filesystem::path;

/// Deflate, the method of gzip and zip, never shrinks data by more than this.
constexpr uint64_t best_deflate_ratio = 1032;

/// True for a name such as "https://host/a.png", even after a folder was put before it. None is ever followed.
bool is_network_address(std::string_view name);

/// Who opens a file. Nobody opens one that a model names and sundog has no use for, such as an occlusion map.
enum class Reader : uint8_t { Sundog, Library, Nobody };

/// Throws unless `path` is a regular file that can be read, and may be. Every input passes here: see ReadLog.
void require_readable(const Path& path, Reader reader = Reader::Sundog);

/// Whether the two lead to one place, once links are followed. Neither need exist. An empty path leads nowhere.
bool is_same_file(const Path& a, const Path& b);

/// True if the name ends in .gz.
bool is_gzip_name(const Path& path);

/// Reads a file from start to end, inflating it if its name ends in .gz.
class InputFile {
 public:
  explicit InputFile(Path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Both return how many bytes they passed, which is fewer than asked for only at the end of the file.
  size_t read(std::span<char> bytes);
  uint64_t skip(uint64_t count);

  /// The file's size, or the most that it could inflate to.
  uint64_t size_limit() const;
  /// How far into the file on disk reading has come.
  uint64_t stored_position() const;

 private:
  Path path_;
  std::FILE* plain_ = nullptr;
  gzFile_s* packed_ = nullptr;
};

/// The file's bytes, inflated if its name ends in .gz. One that inflates as no model does is soon refused.
std::string read_file(const Path& path);

/// As read_file(), as UTF-8 without a byte-order mark. A file marked as UTF-16 is converted.
std::string read_text_file(const Path& path);

/// Lower case with the dot, looking through a final .gz.
std::string file_extension(const Path& path);

/// Without its folder and extension, or a final .gz.
std::string stem_of(const Path& path);

/// A file could not be written.
class WriteError : public Error {
 public:
  /// `reason` is an error number.
  WriteError(const Path& path, int reason);

  /// The disk is full, or a quota or a limit on file size is reached: the next file would fare no better.
  bool is_out_of_space() const;

 private:
  int reason_;
};

/// Throws unless write_file() may be expected to succeed, so that a render is not wasted.
void require_writable(const Path& path);

/// Writes a temporary file, flushes it to disk and renames it. On failure the old file is untouched.
void write_file(const Path& path, std::string_view bytes);

/// As write_file(), for contents too large to hold twice. The stream can seek, and throws when a write fails.
void write_file_with(const Path& path, const std::function<void(std::ostream&)>& write);

template <class T>
std::string_view bytes_of(std::span<const T> records) {
  return {reinterpret_cast<const char*>(records.data()), records.size_bytes()};
}

}  // namespace sundog
