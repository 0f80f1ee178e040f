// The labels of a segmentation as smooth meshes: Gibson 1998, "Constrained Elastic Surface Nets".
#pragma once

#include "scene/mesh.h"
#include "volume/sparse_grid.h"

namespace sundog {

constexpr size_t max_label_faces = 1 << 25;

/// A closed mesh around the voxels of each value from 1 to `labels`, in the space of the grid's file. Each stays within
/// half a voxel of them. Only voxels that `clip` takes into the unit cube count, if it is given. Errors name `place`.
std::vector<Mesh> label_surfaces(const SparseGrid& grid, size_t labels, const std::optional<Transform>& clip,
                                 const std::string& place);

}  // namespace sundog
