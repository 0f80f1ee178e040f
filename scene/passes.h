// What an image can hold beside its colours.
#pragma once

#include <string_view>
#include <vector>

#include "core/names.h"
#include "core/portability.h"

namespace sundog {

enum class Pass : uint8_t { Alpha, Albedo, Normal, CameraNormal, Depth, Distance, Position, ObjectId, MaterialId };
constexpr Named<Pass> pass_names[] = {{"alpha", Pass::Alpha},           {"albedo", Pass::Albedo},
                                      {"normal", Pass::Normal},         {"camera-normal", Pass::CameraNormal},
                                      {"depth", Pass::Depth},           {"distance", Pass::Distance},
                                      {"position", Pass::Position},     {"object-id", Pass::ObjectId},
                                      {"material-id", Pass::MaterialId}};

SUNDOG_HD int channel_count(Pass pass) {
  return pass == Pass::Albedo || pass == Pass::Normal || pass == Pass::CameraNormal || pass == Pass::Position ? 3 : 1;
}

struct PassImage {
  Pass pass;
  std::vector<float> values;  ///< channel_count() for each pixel, with rows from the top. IDs are whole numbers.
};

}  // namespace sundog
