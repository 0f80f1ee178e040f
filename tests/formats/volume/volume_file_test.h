// What the tests of volume files share.
#pragma once

#include "formats/volume/volume_file.h"
#include "tests/support/files.h"

namespace sundog {

template <class Base>
class VolumeReading : public Base {
 protected:
  /// Loads the grid called `name`, or all that can be read.
  VolumeContents read(const std::string& file, const std::string& name = "", const RawLayout& raw = {}) {
    const auto choose = [&](const std::vector<GridInfo>& grids) {
      std::vector<size_t> chosen;
      for (size_t i = 0; i < grids.size(); ++i) {
        if (name.empty() ? grids[i].is_scalar || grids[i].is_vector : grids[i].name == name) chosen.push_back(i);
      }
      return chosen;
    };
    Warnings found;
    VolumeContents contents = read_volume(file, choose, {.raw = raw}, found);
    warned = found.list();
    return contents;
  }

  VoxelGrid read_grid(const std::string& file, const std::string& name = "", const RawLayout& raw = {}) {
    return std::move(read(file, name, raw).chosen.at(0));
  }

  std::string refusal(const std::string& file, const std::string& name = "", const RawLayout& raw = {}) {
    return error_of([&] { read(file, name, raw); });
  }

  /// Unpacks one of the files that fixtures/README.md describes, and returns its path.
  std::string fixture(const std::string& name) const {
    return this->write(name, read_file(SUNDOG_VOLUME_FIXTURES "/" + name + ".gz"));
  }

  std::vector<std::string> warned;  ///< By the last read.
};

using VolumeFileTest = VolumeReading<FileTest>;

inline float value_at(const VoxelGrid& grid, Vec3i at, size_t channel = 0) {
  return grid.channels.at(channel).voxel_at(at);
}

inline testing::AssertionResult places(const VoxelGrid& grid, Vec3d index, Vec3d world) {
  return is_near(grid.index_to_world.point(index), world, 1e-5);
}

/// Calls visit() for each voxel from `low` to `high`, inclusive, with x fastest.
inline void for_each_voxel(Vec3i low, Vec3i high, const std::function<void(Vec3i)>& visit) {
  for (int z = low.z; z <= high.z; ++z) {
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) visit({x, y, z});
    }
  }
}

/// The largest difference from `expected` in that box.
inline float worst_error(const VoxelSet& voxels, Vec3i low, Vec3i high, const std::function<float(Vec3i)>& expected) {
  float worst = 0;
  for_each_voxel(low, high, [&](Vec3i at) {
    const float error = std::abs(voxels.voxel_at(at) - expected(at));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  });
  return worst;
}

/// Up, then front; empty without an orientation.
inline std::vector<double> orientation_numbers(const std::optional<Orientation>& orientation) {
  if (!orientation) return {};
  return {orientation->up.x,    orientation->up.y,    orientation->up.z,
          orientation->front.x, orientation->front.y, orientation->front.z};
}

}  // namespace sundog
