#include "core/file.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <utility>

#include "core/error.h"
#include "core/read_log.h"
#include "core/text.h"

namespace sundog {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_inflated_bytes = size_t{8} << 30;

/// Models shrink by 3 to 20 times. Nothing is judged before this much has come out.
constexpr uint64_t max_model_ratio = 500, unjudged_bytes = 64 << 20;

std::string last_system_error() { return std::generic_category().message(errno); }

std::string read_gzip(const Path& path) {
  InputFile file(path);
  constexpr size_t chunk = 1 << 20;
  std::string bytes;
  for (size_t got = chunk; got == chunk;) {
    const size_t size = bytes.size();
    if (size > max_inflated_bytes) fail("{}: inflates to more than 8 GiB", path.string());
    if (size >= unjudged_bytes && size / max_model_ratio > file.stored_position())
      fail("{}: inflates by more than {} times; if that is right, unpack it with gunzip", path.string(),
           max_model_ratio);
    bytes.resize(size + chunk);
    got = file.read({&bytes[size], chunk});
    bytes.resize(size + got);
  }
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

/// Writes to `written`, and blames `path`.
void fill_file(const Path& written, const Path& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  try {
    file.open(written, std::ios::binary);
    write(file);
    file.close();
  } catch (const std::ios::failure&) {
    throw WriteError(path, errno);
  }
}

bool flush_to_disk(const Path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_flushed = fsync(descriptor) == 0;
  return close(descriptor) == 0 && is_flushed;
}

/// The name under which a file is written. It follows from the final name, so that a rerun takes over what a killed
/// run left. A lock keeps two writers of one file apart, on any machines; the second gets a random name.
class TemporaryName {
 public:
  explicit TemporaryName(const Path& target) {
    const auto name = [&](uint64_t number) {
      return target.parent_path() / fmt::format(".sundog-{:016x}.tmp", number);
    };
    path_ = name(std::hash<std::string>()(target.filename().native()));
    if (claim()) return;
    std::random_device random;
    path_ = name(uint64_t{random()} << 32 | random());
  }
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  const Path& path() const { return path_; }

 private:
  bool claim() {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (descriptor_ < 0) return false;
    // Far past the end, since SMB lets no other descriptor write to bytes that are locked.
    const struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = off_t{1} << 60, .l_len = 1};
    if (fcntl(descriptor_, F_OFD_SETLK, &lock) != 0) {
      if (errno != EAGAIN && errno != EACCES) unlink(path_.c_str());  // no locks here, so nobody uses this name
      return false;
    }
    struct stat held{}, named{};  // they differ if another writer has just renamed it
    if (fstat(descriptor_, &held) != 0 || lstat(path_.c_str(), &named) != 0 || held.st_ino != named.st_ino)
      return false;
    if (S_ISREG(held.st_mode) && held.st_nlink == 1 && held.st_uid == geteuid()) return true;
    unlink(path_.c_str());
    return false;
  }

  Path path_;
  int descriptor_ = -1;
};

}  // namespace

WriteError::WriteError(const Path& path, int reason)
    : Error(fmt::format("{}: cannot write: {}", path.string(), std::generic_category().message(reason))),
      reason_(reason) {}

bool WriteError::is_out_of_space() const { return reason_ == ENOSPC || reason_ == EDQUOT || reason_ == EFBIG; }

bool is_network_address(std::string_view name) {
  const size_t end = name.find("://");
  if (end == std::string_view::npos) return false;
  const std::string_view before = name.substr(0, end), scheme = before.substr(before.find_last_of("/\"") + 1);
  return scheme.size() > 1 && !equals_ignoring_case(scheme, "file");  // one letter is a drive
}

void require_readable(const Path& path, Reader reader) {
  if (is_network_address(path.native()))
    fail("{}: cannot read: it is a network address, and those are never followed", path.string());
  ReadLog::require_allowed(path);
  if (access(path.c_str(), R_OK) != 0) fail("{}: cannot read: {}", path.string(), last_system_error());
  if (fs::is_directory(path)) fail("{}: cannot read: it is a folder", path.string());
  if (!fs::is_regular_file(path)) fail("{}: cannot read: not a regular file", path.string());
  ReadLog::note(path, reader);
}

bool is_same_file(const Path& a, const Path& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code ignored;
  const Path place = weakly_canonical(absolute(a, ignored), ignored);
  return !place.empty() && place == weakly_canonical(absolute(b, ignored), ignored);
}

bool is_gzip_name(const Path& path) { return lowercase(path.extension().string()) == ".gz"; }

InputFile::InputFile(Path path) : path_(std::move(path)) {
  require_readable(path_);
  if (is_gzip_name(path_)) {
    packed_ = gzopen(path_.c_str(), "rbe");
  } else {
    plain_ = std::fopen(path_.c_str(), "rbe");
  }
  if (packed_ == nullptr && plain_ == nullptr) fail("{}: cannot read: {}", path_.string(), last_system_error());
}

InputFile::~InputFile() {
  if (plain_ != nullptr) std::fclose(plain_);
  if (packed_ != nullptr) gzclose(packed_);
}

size_t InputFile::read(std::span<char> bytes) {
  if (plain_ != nullptr) {
    const size_t got = std::fread(bytes.data(), 1, bytes.size(), plain_);
    if (std::ferror(plain_) != 0) fail("{}: cannot read: {}", path_.string(), last_system_error());
    return got;
  }
  const size_t got = gzfread(bytes.data(), 1, bytes.size(), packed_);
  int status = Z_OK;
  gzerror(packed_, &status);
  if (status != Z_OK) fail("{}: the gzip data is damaged or cut short", path_.string());
  return got;
}

uint64_t InputFile::skip(uint64_t count) {
  std::vector<char> scratch(1 << 16);
  uint64_t skipped = 0;
  for (size_t got = 1; got > 0 && skipped < count; skipped += got)
    got = read(std::span(scratch).first(std::min<uint64_t>(scratch.size(), count - skipped)));
  return skipped;
}

uint64_t InputFile::size_limit() const { return fs::file_size(path_) * (plain_ != nullptr ? 1 : best_deflate_ratio); }

uint64_t InputFile::stored_position() const {
  return static_cast<uint64_t>(plain_ != nullptr ? ftello(plain_) : gzoffset(packed_));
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

std::string stem_of(const Path& path) { return (is_gzip_name(path) ? path.stem() : path).stem(); }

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
  write_file_with(path, [&](std::ostream& out) { out << bytes; });
}

void write_file_with(const Path& path, const std::function<void(std::ostream&)>& write) {
  if (is_stream(path)) {
    fill_file(path, path, write);
    return;
  }
  const Path target = link_target(path);
  const TemporaryName claimed(target);
  const Path& temporary = claimed.path();
  struct stat old{};
  const bool is_replacing = stat(target.c_str(), &old) == 0;
  try {
    fill_file(temporary, path, [&](std::ostream& out) {
      if (is_replacing) chmod(temporary.c_str(), (old.st_mode & 0777) | S_IWUSR);  // what was private stays private
      write(out);
    });
    if (!flush_to_disk(temporary) || rename(temporary.c_str(), target.c_str()) != 0) throw WriteError(path, errno);
    if (is_replacing) chmod(target.c_str(), old.st_mode & 0777);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace sundog
