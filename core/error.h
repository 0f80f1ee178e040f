// How problems reach the user. Every message starts with the place that it is about.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace sundog {

/// Anything that stops the work. The message is complete, meant for the user, and made printable().
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Collects substitutions. One that recurs is listed once, at its first place, with a count. Thread-safe.
class Warnings {
 public:
  /// `place` is a file, with its line where there is one.
  template <class... Args>
  void add(const std::string& place, fmt::format_string<Args...> format, Args&&... args) {
    add_text(place, fmt::format(format, std::forward<Args>(args)...));
  }

  std::vector<std::string> list() const;
  void clear();
  /// Replaces each message by what `change` makes of it.
  void rewrite(const std::function<std::string(const std::string&)>& change);

 private:
  struct Entry {
    std::string message;
    size_t repeats = 0;
  };

  void add_text(const std::string& place, const std::string& text);

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, size_t> entry_by_text_;
};

}  // namespace sundog
