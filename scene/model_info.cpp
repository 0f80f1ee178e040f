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

double animation_seconds(std::span<const ModelInfo> models) {
  double seconds = 0;
  for (const ModelInfo& model : models) seconds = std::max(seconds, model.duration);
  return seconds;
}

int64_t last_frame(double seconds, double frame_rate) { return std::llround(seconds * frame_rate); }

}  // namespace sundog
