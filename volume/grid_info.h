// What a volume says about itself, apart from its voxels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/color.h"
#include "volume/scan_space.h"

namespace sundog {

/// In a grid's own units.
struct ValueRange {
  float low = 0, high = 1;

  float at(float share) const { return mix(low, high, share); }
};

enum class Modality : uint8_t { Unstated, Ct, Mri, Labels };

/// A dense box of voxels, as its header describes it.
struct ScanFacts {
  Vec3i size{1, 1, 1};
  Transform index_to_world;
  ScanSpace space;
  int64_t frames = 1;
  Modality modality = Modality::Unstated;
  std::optional<ValueRange> window;  ///< For slices.
  bool is_channel = false;           ///< One of several that show the same subject.
  bool is_image_stack = false;       ///< Its slices are pictures, whose rows run down.
};

/// A label or a channel.
struct Caption {
  float value = 0;  ///< Of a label's voxels.
  std::string name;
  std::optional<Rgb> color;  ///< In sRGB code values.
};

struct GridInfo {
  std::string name, value_type;
  uint64_t active_voxels = 0;
  bool is_scalar = false;  ///< One number a voxel, of a type that can be read.
  bool is_level_set = false;
  bool is_vector = false;  ///< Three numbers a voxel, of a type that can be read.
  std::optional<ScanFacts> scan;
  std::optional<Rgb> hue;  ///< Of a channel, in sRGB code values.
  std::vector<Caption> labels;
};

}  // namespace sundog
