#include "core/error.h"

#include "core/text.h"

namespace sundog {

Error::Error(const std::string& message) : std::runtime_error(printable(message)) {}

void Warnings::add_text(const std::string& place, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto [found, is_new] = entry_by_text_.try_emplace(text, entries_.size());
  if (is_new) {
    entries_.push_back({.message = printable(place + ": " + text)});
  } else {
    ++entries_[found->second].repeats;
  }
}

void Warnings::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
  entry_by_text_.clear();
}

void Warnings::rewrite(const std::function<std::string(const std::string&)>& change) {
  const std::scoped_lock lock(mutex_);
  for (Entry& entry : entries_) entry.message = change(entry.message);
}

std::vector<std::string> Warnings::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> messages;
  messages.reserve(entries_.size());
  for (const auto& [message, repeats] : entries_) {
    messages.push_back(repeats == 0 ? message : fmt::format("{} (and {} more like it)", message, repeats));
  }
  return messages;
}

}  // namespace sundog
