#include "library/arrays.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "bvh/layout.h"
#include "volume/sparse_grid.h"

namespace sundog {
namespace {

bool is_given(const ArrayView& array) { return array.data != nullptr || !array.shape.empty(); }

/// `Row` is made of values of type T.
template <class Row, class T = float>
std::vector<Row> read_rows(const ArrayView& array, std::string_view name, int64_t rows) {
  require_shape(array, name, {rows, sizeof(Row) / sizeof(T)});
  const std::vector<T> values = read_array<T>(array, name);
  std::vector<Row> result(array.shape[0]);
  if (!result.empty()) std::memcpy(static_cast<void*>(result.data()), values.data(), values.size() * sizeof(T));
  return result;
}

/// Doubles keep their precision far from the origin.
void read_positions(const ArrayView& array, int64_t rows, Mesh& mesh) {
  if (array.type == ElementType::Float64) {
    mesh.set_positions(read_rows<Vec3d, double>(array, "positions", rows));
  } else {
    mesh.positions = read_rows<Vec3>(array, "positions", rows);
  }
  for (uint32_t i = 0; i < mesh.positions.size(); ++i) {
    if (max_component(abs(mesh.position(i))) > max_coordinate)
      fail("positions: vertex {} lies beyond the limit of {:g}", i, max_coordinate);
  }
}

}  // namespace

Mesh mesh_from(const MeshArrays& arrays) {
  Mesh mesh;
  read_positions(arrays.positions, -1, mesh);
  const int64_t vertices = std::ssize(mesh.positions);
  if (arrays.triangles.type >= ElementType::Float16 && is_given(arrays.triangles))
    fail("triangles: expected an array of integers");
  for (const Vec3d& corners : read_rows<Vec3d, double>(arrays.triangles, "triangles", -1)) {
    if (min_component(corners) < 0 || max_component(corners) >= static_cast<double>(vertices))
      fail("triangles: triangle {} has the index {:.0f}, and there are {} vertices", mesh.triangles.size(),
           min_component(corners) < 0 ? min_component(corners) : max_component(corners), vertices);
    mesh.triangles.push_back(corners.as<uint32_t>());
  }
  if (is_given(arrays.normals)) mesh.normals = read_rows<Vec3>(arrays.normals, "normals", vertices);
  if (mesh.normals.empty() && arrays.is_smooth) mesh.compute_normals();
  if (is_given(arrays.uvs)) mesh.uvs = read_rows<Vec2>(arrays.uvs, "uvs", vertices);
  if (is_given(arrays.colors)) mesh.colors = read_rows<Rgb>(arrays.colors, "colors", vertices);
  for (const Rgb& color : mesh.colors) {
    if (min_component(color) < 0 || max_component(color) > 1) fail("colors: expected linear values from 0 to 1");
  }
  return mesh;
}

Mesh with_positions(const Mesh& mesh, const ArrayView& positions, const ArrayView& normals) {
  Mesh moved{.uvs = mesh.uvs, .colors = mesh.colors, .triangles = mesh.triangles};
  read_positions(positions, std::ssize(mesh.positions), moved);
  if (is_given(normals)) {
    moved.normals = read_rows<Vec3>(normals, "normals", std::ssize(mesh.positions));
  } else if (!mesh.normals.empty()) {
    moved.compute_normals();
  }
  return moved;
}

Bitmap bitmap_from(const ArrayView& image, std::string_view name) {
  const int64_t channels = image.shape.size() == 3 ? image.shape[2] : image.shape.size() == 2 ? 1 : 0;
  if (channels != 1 && channels != 3 && channels != 4)
    fail("{}: expected an image of shape [y, x] or [y, x, 1, 3 or 4], not {}", name, image.shape);
  const auto side = [](int64_t length) { return static_cast<int>(clamp<int64_t>(length, 0, INT32_MAX)); };
  Bitmap bitmap{side(image.shape[1]), side(image.shape[0]), false, image.type >= ElementType::Float16};
  require_image_size(bitmap.width, bitmap.height, std::string(name));
  if (!bitmap.is_linear && image.type != ElementType::Uint8 && image.type != ElementType::Uint16)
    fail("{}: expected an image of uint8, uint16 or floats", name);
  const float white = bitmap.is_linear ? 1 : image.type == ElementType::Uint8 ? 255 : 65535;
  const std::vector<float> values = read_array<float>(image, name);
  for (size_t i = 0; i < values.size(); i += channels) {
    const Rgb color = channels == 1 ? gray(values[i]) : Rgb{values[i], values[i + 1], values[i + 2]};
    const float alpha = channels == 4 ? values[i + 3] : white;
    bitmap.has_alpha |= alpha < white;
    if (image.type == ElementType::Uint8) {
      const Vector3<uint32_t> bytes = color.as<uint32_t>();
      bitmap.bytes.push_back(bytes.x | bytes.y << 8 | bytes.z << 16 | static_cast<uint32_t>(alpha) << 24);
    } else {
      bitmap.floats.push_back({color / white, alpha / white});
    }
  }
  return bitmap;
}

std::pair<VoxelSet, Vec3i> voxels_from(const ArrayView& density) {
  require_shape(density, "density", {-1, -1, -1});
  if (std::ranges::min(density.shape) < 1 || std::ranges::max(density.shape) > max_grid_side)
    fail("density: each side must have from 1 to {} voxels, not {}", max_grid_side, density.shape);
  const Vec3i size = Vector3<int64_t>{density.shape[2], density.shape[1], density.shape[0]}.as<int>();
  const std::vector<float> values = read_array<float>(density, "density");
  if (std::ranges::min(values) < 0) fail("density: a value is negative");
  VoxelSet voxels;
  for (int z = 0; z < size.z; z += 8) voxels.add_slab(&values[static_cast<size_t>(z) * size.y * size.x], size, z);
  return {std::move(voxels), size};
}

}  // namespace sundog
