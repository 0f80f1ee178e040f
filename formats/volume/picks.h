// The lists of --labels and --channels: NAME[:COLOR][:OPACITY],...
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/color.h"

namespace sundog {

struct CaptionPick {
  std::string name;
  std::optional<Rgb> color;  ///< In sRGB code values.
  std::optional<float> opacity;
};

/// Throws what it expected.
std::vector<CaptionPick> parse_picks(const std::string& text, bool allows_opacity);

}  // namespace sundog
