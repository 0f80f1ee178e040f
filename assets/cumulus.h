// A procedural cumulus cloud.
#pragma once

#include "volume/volume_file.h"

namespace sundog {

/// The voxels of make_cumulus(), for writing to a file.
VoxelGrid cumulus_voxels(int resolution);

/// About two units wide along x, with its flat base at y = 0 and densities up to 1. `resolution` is voxels a unit.
std::shared_ptr<const SparseGrid> make_cumulus(int resolution);

}  // namespace sundog
