#include "scene/model_info.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace sundog {

std::string choice_label(std::span<const std::string> names, size_t index) {
  return names[index].empty() ? std::to_string(index) : fmt::format("{} {}", index, quote(names[index]));
}

std::string list_choices(std::span<const std::string> names) {
  constexpr size_t most = 32;
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), most); ++i) list += (i > 0 ? ", " : "") + choice_label(names, i);
  return names.size() > most ? list + " and more" : list;
}

std::optional<uint32_t> find_named_choice(std::string_view what, const std::string& wanted,
                                          std::span<const std::string> names, const std::string& file,
                                          Warnings& warnings) {
  if (wanted.empty()) return std::nullopt;
  if (names.empty()) {
    warnings.add(file, "there is no {} to choose", what);
    return std::nullopt;
  }
  if (const auto found = std::ranges::find(names, wanted); found != names.end()) return found - names.begin();
  if (const auto number = parse_integer(wanted); number && *number >= 0 && *number < std::ssize(names)) return *number;
  fail("{}: there is no {} {}; the choices are {}", file, what, quote(wanted), list_choices(names));
}

double animation_seconds(std::span<const ModelInfo> models) {
  double seconds = 0;
  for (const ModelInfo& model : models) seconds = std::max(seconds, model.duration);
  return seconds;
}

double animation_start(std::span<const ModelInfo> models) {
  double seconds = animation_seconds(models);
  for (const ModelInfo& model : models) seconds = std::min(seconds, model.duration > 0 ? model.start : seconds);
  return seconds;
}

int64_t last_frame(double seconds, double frame_rate) { return std::llround(seconds * frame_rate); }

}  // namespace sundog
