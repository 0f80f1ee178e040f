#include "formats/outside_files.h"

#include "core/text.h"

namespace sundog {

std::vector<std::string> OutsideFiles::add(const ReadLog& log, const Path& input, const Path& home) {
  std::vector<std::string> outside = log.names();
  std::erase_if(outside, [&](const std::string& name) {
    return resolves_within(name, input.parent_path()) || (!home.empty() && resolves_within(name, home));
  });
  for (const std::string& name : outside) names_.insert(printable(name));
  return outside;
}

/// A message is a chain of places, such as `a.pbrt:2: /etc/passwd:1: unknown directive "root"`.
std::string OutsideFiles::censored(const std::string& message) const {
  constexpr size_t none = std::string::npos;
  const auto next_link = [&](size_t from) { return std::min(message.find(": ", from), message.size()) + 2; };
  for (size_t start = 0; start < message.size(); start = next_link(start)) {
    for (size_t colon = message.find(':', start); colon != none; colon = message.find(':', colon + 1)) {
      const size_t first = message.find('"', colon);
      if (first == none || !names_.contains(std::string_view(message).substr(start, colon - start))) continue;
      // The quoted text may have quotes of its own, so all goes from the first to the last.
      return fmt::format("{}\"...\"{} (text from outside the model's folder is shown only within --confine)",
                         message.substr(0, first), message.substr(message.rfind('"') + 1));
    }
  }
  return message;
}

}  // namespace sundog
