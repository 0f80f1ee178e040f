// Which files a piece of work reads, and which it may.
#pragma once

#include <atomic>
#include <map>

#include "core/file.h"

namespace sundog {

/// While it lives, it notes every file that passes require_readable() on this thread, or in its parallel loops. Logs
/// nest, and an outer one sees all that an inner one does.
class ReadLog {
 public:
  /// A file that resolves outside `confinement`, if that is given, is refused.
  explicit ReadLog(const Path& confinement = {});
  /// Once `is_cancelled` holds, every file is refused.
  explicit ReadLog(const std::atomic<bool>& is_cancelled) : ReadLog() { is_cancelled_ = &is_cancelled; }
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;
  ~ReadLog();

  /// Those of that reader and the readers before it: absolute, sorted, and each once.
  std::vector<Path> files(Reader last = Reader::Nobody) const;
  /// Each that was opened, as it was named, which is how messages name it.
  std::vector<std::string> names() const;
  /// The message of the first refusal, or empty. An importer may have taken it for a missing texture, and gone on.
  std::string refusal() const;

  /// This thread's, or null. A parallel loop hands it on to the threads that help.
  static ReadLog*& current();
  static void require_allowed(const Path& path);
  static void note(const Path& path, Reader reader);

 private:
  Path confinement_;
  const std::atomic<bool>* is_cancelled_ = nullptr;
  ReadLog* outer_;
  mutable std::mutex mutex_;
  std::map<std::string, Reader> read_;
  std::string refusal_;
};

/// Whether `path` is `folder` or lies below it, once all links are followed. Neither need exist.
bool resolves_within(const Path& path, const Path& folder);

}  // namespace sundog
