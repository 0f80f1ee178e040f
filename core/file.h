// Whole-file input and all-or-nothing output.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace sundog {

using Path = std::filesystem::path;

/// Throws unless `path` is a regular file that can be read.
void require_readable(const Path& path);

/// The file's bytes, inflated if its name ends in .gz.
std::string read_file(const Path& path);

/// As read_file(), as UTF-8 without a byte-order mark. A file marked as UTF-16 is converted.
std::string read_text_file(const Path& path);

/// Lower case with the dot, looking through a final .gz.
std::string file_extension(const Path& path);

/// Throws unless write_file() may be expected to succeed, so that a render is not wasted.
void require_writable(const Path& path);

/// Writes a temporary file, flushes it to disk and renames it. On failure the old file is untouched.
void write_file(const Path& path, std::string_view bytes);

template <class T>
std::string_view bytes_of(std::span<const T> records) {
  return {reinterpret_cast<const char*>(records.data()), records.size_bytes()};
}

}  // namespace sundog
