#include "core/read_log.h"

#include <algorithm>
#include <utility>

namespace sundog {

ReadLog*& ReadLog::current() {
  thread_local ReadLog* log = nullptr;
  return log;
}

ReadLog::ReadLog(const Path& confinement) : confinement_(confinement), outer_(std::exchange(current(), this)) {}
ReadLog::~ReadLog() { current() = outer_; }

std::vector<Path> ReadLog::files(Reader last) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Path> files;
  for (const auto& [name, reader] : read_) {
    if (reader <= last) files.push_back(std::filesystem::absolute(name));
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

std::vector<std::string> ReadLog::names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(read_.size());
  for (const auto& [name, reader] : read_) {
    if (reader != Reader::Nobody) names.push_back(name);
  }
  return names;
}

std::string ReadLog::refusal() const {
  const std::scoped_lock lock(mutex_);
  return refusal_;
}

void ReadLog::require_allowed(const Path& path) {
  for (ReadLog* log = current(); log != nullptr; log = log->outer_) {
    if (log->is_cancelled_ != nullptr && *log->is_cancelled_) fail("{}: reading was cancelled", path.string());
    if (log->confinement_.empty() || resolves_within(path, log->confinement_)) continue;
    const std::string message =
        fmt::format("{}: refused, since it resolves outside --confine {}", path.string(), log->confinement_.string());
    const std::scoped_lock lock(log->mutex_);
    if (log->refusal_.empty()) log->refusal_ = message;
    throw Error(message);
  }
}

void ReadLog::note(const Path& path, Reader reader) {
  for (ReadLog* log = current(); log != nullptr; log = log->outer_) {
    const std::scoped_lock lock(log->mutex_);
    Reader& known = log->read_.try_emplace(path.native(), reader).first->second;
    known = std::min(known, reader);
  }
}

bool resolves_within(const Path& path, const Path& folder) {
  std::error_code ignored;  // a failure gives an empty path, which lies nowhere
  const auto resolved = [&](const Path& name) { return weakly_canonical(absolute(name, ignored), ignored); };
  const Path way = resolved(path).lexically_relative(resolved(folder / "."));
  return !way.empty() && *way.begin() != "..";
}

}  // namespace sundog
