#include "core/frame_pattern.h"

#include <fmt/core.h>

#include "core/text.h"

namespace sundog {

std::optional<FramePattern> FramePattern::parse(const Path& path) {
  constexpr size_t max_digits = 18;
  const std::string name = path.filename().string();
  for (size_t end = name.size(); end > 0; --end) {
    size_t start = end - 1, digits = 0;
    if (name[start] == '#') {
      start = name.find_last_not_of('#', start) + 1;
      digits = end - start;
    } else if (name[start] == 'd' && start > 0) {
      start = name.find_last_not_of("0123456789", start - 1);
      if (start == std::string::npos || name[start] != '%') continue;
      digits = static_cast<size_t>(parse_integer(name.substr(start + 1, end - start - 2)).value_or(1));
    } else if (const size_t letter = name.find_last_not_of("0123456789", start);
               letter != std::string::npos && letter > 0 && name.compare(letter - 1, 2, "$F") == 0) {
      start = letter - 1;
      digits = static_cast<size_t>(parse_integer(name.substr(letter + 1, end - letter - 1)).value_or(1));
    } else {
      continue;
    }
    FramePattern pattern;
    pattern.folder_ = path.parent_path();
    pattern.prefix_ = name.substr(0, start);
    pattern.suffix_ = name.substr(end);
    pattern.digits_ = std::min(digits, max_digits);
    return pattern;
  }
  return std::nullopt;
}

Path FramePattern::path_of(std::int64_t frame) const {
  return folder_ / fmt::format("{}{:0{}}{}", prefix_, frame, std::max<size_t>(digits_, 1), suffix_);
}

std::map<std::int64_t, Path> FramePattern::existing_frames() const {
  std::map<std::int64_t, Path> frames;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_.empty() ? "." : folder_, error)) {
    const std::string name = entry.path().filename().string();
    if (name.size() <= prefix_.size() + suffix_.size() || !name.starts_with(prefix_) || !name.ends_with(suffix_))
      continue;
    const std::string number = name.substr(prefix_.size(), name.size() - prefix_.size() - suffix_.size());
    const std::optional<std::int64_t> frame = parse_integer(number);
    if (!frame || number.find_first_not_of("-0123456789") != std::string::npos) continue;
    const Path path = folder_ / name;
    const auto [found, is_new] = frames.try_emplace(*frame, path);
    if (!is_new && found->second != path_of(*frame) && (path == path_of(*frame) || path < found->second))
      found->second = path;
  }
  return frames;
}

}  // namespace sundog
