// What a volume says about itself, apart from its voxels.
#pragma once

#include <string>

#include "core/vector.h"

namespace sundog {

struct GridInfo {
  std::string name, value_type;
  uint64_t active_voxels = 0;
  bool is_scalar = false;  ///< One number a voxel, of a type that can be read.
  bool is_level_set = false;
  bool is_vector = false;  ///< Three numbers a voxel, of a type that can be read.
};

/// How the subject stands in the file's coordinates.
struct Orientation {
  Vec3d up{0, 1, 0}, front{0, 0, 1};
};

}  // namespace sundog
