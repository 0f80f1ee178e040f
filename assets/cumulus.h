// A procedural cumulus cloud.
#pragma once

#include <memory>

#include "volume/sparse_grid.h"
#include "volume/voxel_grid.h"

namespace sundog {

/// What the cloud occupies, in cubic units, and the resolutions that it is made at.
constexpr double cumulus_volume = 0.487;
constexpr int min_cumulus_resolution = 4, max_cumulus_resolution = 750;

/// The voxels of make_cumulus(), for writing to a file.
VoxelGrid cumulus_voxels(int resolution);

/// About two units wide along x, with its flat base at y = 0 and densities up to 1. `resolution` is voxels a unit.
std::shared_ptr<const SparseGrid> make_cumulus(int resolution);

}  // namespace sundog
