// What an image can hold beside its colours.
#pragma once

#include <string>
#include <vector>

#include "core/names.h"
#include "core/portability.h"

namespace sundog {

enum class Pass : uint8_t {
  Alpha,
  Albedo,
  Normal,
  CameraNormal,
  Depth,
  Distance,
  Position,
  ObjectId,
  MaterialId,
  Motion,
  Cryptomatte,
  // The light passes. They are sampled with the picture, and add up to it.
  Emission,
  Background,
  DiffuseDirect,
  DiffuseIndirect,
  GlossyDirect,
  GlossyIndirect,
  TransmissionDirect,
  TransmissionIndirect,
  VolumeDirect,
  VolumeIndirect,
  LightGroup,
};

constexpr Named<Pass> pass_names[] = {{"alpha", Pass::Alpha},
                                      {"albedo", Pass::Albedo},
                                      {"normal", Pass::Normal},
                                      {"camera-normal", Pass::CameraNormal},
                                      {"depth", Pass::Depth},
                                      {"distance", Pass::Distance},
                                      {"position", Pass::Position},
                                      {"object-id", Pass::ObjectId},
                                      {"material-id", Pass::MaterialId},
                                      {"motion", Pass::Motion},
                                      {"cryptomatte", Pass::Cryptomatte},
                                      {"emission", Pass::Emission},
                                      {"background", Pass::Background},
                                      {"diffuse-direct", Pass::DiffuseDirect},
                                      {"diffuse-indirect", Pass::DiffuseIndirect},
                                      {"glossy-direct", Pass::GlossyDirect},
                                      {"glossy-indirect", Pass::GlossyIndirect},
                                      {"transmission-direct", Pass::TransmissionDirect},
                                      {"transmission-indirect", Pass::TransmissionIndirect},
                                      {"volume-direct", Pass::VolumeDirect},
                                      {"volume-indirect", Pass::VolumeIndirect}};

SUNDOG_HD bool is_light(Pass pass) { return pass >= Pass::Emission; }

/// A Cryptomatte pixel lists so many objects, each as its ID and its coverage, with the largest first.
constexpr int matte_ranks = 6;

SUNDOG_HD int channel_count(Pass pass) {
  if (pass == Pass::Motion) return 2;
  if (pass == Pass::Cryptomatte) return 2 * matte_ranks;
  return pass == Pass::Albedo || pass == Pass::Normal || pass == Pass::CameraNormal || pass == Pass::Position ||
                 is_light(pass)
             ? 3
             : 1;
}

struct PassImage {
  Pass pass;
  std::vector<float> values;  ///< channel_count() for each pixel, with rows from the top. IDs are whole numbers.
  std::string group;          ///< The name of a light group.

  std::string name() const {
    return pass == Pass::LightGroup ? "light-" + group : std::string(name_of(pass_names, pass));
  }
};

/// Which layers of light a film has: some of the light passes in their order, and then the light groups.
struct LayerPlan {
  uint32_t light_passes = 0;  ///< A bit for each Pass.
  uint32_t groups = 0;        ///< The first has the lights that are in no other.
  uint32_t background_group = 0;

  SUNDOG_HD bool has(Pass pass) const { return (light_passes >> static_cast<int>(pass) & 1) != 0; }
  SUNDOG_HD uint32_t layer_of(Pass pass) const {
    return count_bits(light_passes & ((1U << static_cast<int>(pass)) - 1));
  }
  SUNDOG_HD uint32_t layer_of_group(uint32_t group) const { return count_bits(light_passes) + group; }
  SUNDOG_HD uint32_t count() const { return layer_of_group(groups); }
  bool operator==(const LayerPlan&) const = default;
};

}  // namespace sundog
