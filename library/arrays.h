// From a caller's arrays to meshes, images and grids. Every error starts with the argument's name.
#pragma once

#include "core/error.h"
#include "core/image.h"
#include "scene/mesh.h"
#include "sundog/world.h"
#include "volume/voxel_set.h"

namespace sundog {

/// Each length of `shape` that is -1 may be any.
void require_shape(const ArrayView& array, std::string_view name, const std::vector<int64_t>& shape);
/// Dense, on the host, and all finite. T is float or double.
template <class T>
std::vector<T> read_array(const ArrayView& array, std::string_view name);

Mesh mesh_from(const MeshArrays& arrays);
Mesh with_positions(const Mesh& mesh, const ArrayView& positions, const ArrayView& normals);
Bitmap bitmap_from(const ArrayView& image, std::string_view name);
/// With the number of voxels along x, y and z.
std::pair<VoxelSet, Vec3i> voxels_from(const ArrayView& density);

}  // namespace sundog
