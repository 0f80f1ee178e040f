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

/// Throws unless `path` is a regular file that can be read.
void require_readable(const Path& path);

/// While it lives, it notes every file that passes require_readable() on this thread, or in its parallel loops.
class ReadLog {
 public:
  ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;
  ~ReadLog();

  /// Absolute, sorted, and each once.
  std::vector<Path> files() const;

  /// This thread's, or null. A parallel loop hands it on to the threads that help.
  static ReadLog*& current();

 private:
  friend void require_readable(const Path& path);

  ReadLog* outer_;
  std::vector<Path> files_;
};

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

/// The file's bytes, inflated if its name ends in .gz.
std::string read_file(const Path& path);

/// The same, but it soon refuses a .gz file that inflates as no model does.
std::string read_mesh_file(const Path& path);

/// As read_mesh_file(), as UTF-8 without a byte-order mark. A file marked as UTF-16 is converted.
std::string read_text_file(const Path& path);

/// Lower case with the dot, looking through a final .gz.
std::string file_extension(const Path& path);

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
