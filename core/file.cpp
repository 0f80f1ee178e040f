#include "core/file.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <fstream>
#include <memory>

#include "core/error.h"
#include "core/text.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_inflated_bytes = size_t{8} << 30;

std::string last_system_error() { return std::generic_category().message(errno); }
bool is_gzip_name(const Path& path) { return lowercase(path.extension().string()) == ".gz"; }

std::string read_gzip(const Path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) fail("{}: cannot read: {}", path.string(), last_system_error());
  constexpr unsigned chunk = 1 << 20;
  std::string bytes;
  for (int got = 1; got > 0;) {
    const size_t size = bytes.size();
    if (size > max_inflated_bytes) fail("{}: inflates to more than 8 GiB", path.string());
    bytes.resize(size + chunk);
    got = gzread(file.get(), &bytes[size], chunk);
    bytes.resize(size + static_cast<size_t>(std::max(got, 0)));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) fail("{}: the gzip data is damaged or cut short", path.string());
  return bytes;
}

std::string utf16_to_utf8(std::string wide, const Path& path) {
  std::string text(wide.size() * 2, '\0');
  char *from = wide.data(), *to = text.data();
  size_t from_left = wide.size(), to_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) fail("{}: this system cannot read UTF-16 text", path.string());
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  if (from_left > 0) fail("{}: the UTF-16 text is damaged at byte {}", path.string(), wide.size() - from_left);
  text.resize(text.size() - to_left);
  return text;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

/// Devices and pipes, such as /dev/stdout, cannot be replaced by renaming.
bool is_stream(const Path& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

/// The file that a symbolic link names, so that renaming does not replace the link.
Path link_target(const Path& path) {
  std::error_code error;
  const Path target = fs::canonical(path, error);
  return error ? path : target;
}

}  // namespace

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0) fail("{}: cannot read: {}", path.string(), last_system_error());
  if (fs::is_directory(path)) fail("{}: cannot read: it is a folder", path.string());
  if (!fs::is_regular_file(path)) fail("{}: cannot read: not a regular file", path.string());
}

std::string read_file(const Path& path) {
  require_readable(path);
  if (is_gzip_name(path)) return read_gzip(path);
  std::string bytes(fs::file_size(path), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    fail("{}: cannot read: {}", path.string(), last_system_error());
  }
  return bytes;
}

std::string read_text_file(const Path& path) {
  std::string text = read_file(path);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return utf16_to_utf8(std::move(text), path);
  if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  return text;
}

std::string file_extension(const Path& path) {
  return lowercase((is_gzip_name(path) ? path.stem() : path).extension().string());
}

void require_writable(const Path& path) {
  if (is_stream(path)) return;
  const Path target = link_target(path), folder = target.has_parent_path() ? target.parent_path() : ".";
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    fail("{}: cannot write: there is no folder {}", path.string(), folder.string());
  if (fs::is_directory(target, ignored)) fail("{}: cannot write: it is a folder", path.string());
  if (access(folder.c_str(), W_OK | X_OK) != 0 || (access(target.c_str(), W_OK) != 0 && errno != ENOENT)) {
    fail("{}: cannot write: {}", path.string(), last_system_error());
  }
}

void write_file(const Path& path, std::string_view bytes) {
  const bool in_place = is_stream(path);
  const Path target = link_target(path);
  const Path written = in_place ? path : target.parent_path() / fmt::format(".sundog-{}.tmp", gettid());
  const int descriptor = open(written.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) fail("{}: cannot write: {}", path.string(), last_system_error());

  struct stat old{};
  if (!in_place && stat(target.c_str(), &old) == 0) fchmod(descriptor, old.st_mode & 0777);
  std::string problem;
  if (!write_all(descriptor, bytes) || (!in_place && fsync(descriptor) != 0)) problem = last_system_error();
  if (close(descriptor) != 0 && problem.empty()) problem = last_system_error();
  if (problem.empty() && !in_place && rename(written.c_str(), target.c_str()) != 0) problem = last_system_error();
  if (problem.empty()) return;
  if (!in_place) unlink(written.c_str());
  fail("{}: cannot write: {}", path.string(), problem);
}

}  // namespace sundog
