#include "scene/label_surfaces.h"

#include <algorithm>
#include <atomic>

#include "core/error.h"
#include "core/parallel.h"

namespace sundog {
namespace {

/// A voxel's side towards another label. Its corner is the lowest.
struct VoxelFace {
  Vec3i corner;
  uint16_t label;
  uint8_t axis;
  bool faces_up;
};

/// The labels of a layer of voxels, with a border of zeros.
std::vector<uint16_t> layer_of_labels(const GridView& grid, Vec3i first, Vec3i size, int z,
                                      const std::optional<Transform>& clip) {
  const size_t row = size.x + 2;
  std::vector<uint16_t> layer(row * (size.y + 2));
  for (int y = 0; y < size.y && z >= 0 && z < size.z; ++y) {
    GridCell cell;
    for (int x = 0; x < size.x; ++x) {
      const Vec3i at = first + Vec3i{x, y, z};
      if (x == 0 || at.x % brick_side == 0) cell = grid.cell_at(at);
      if (cell.high == 0 || (clip && max_component(abs(clip->point(at.as<double>()) - splat(0.5))) > 0.5)) continue;
      const float value =
          cell.kind == GridCell::Kind::Uniform ? cell.high : grid.corner_value(cell, at - cube_corner(at, brick_shift));
      layer[(y + 1) * row + x + 1] = static_cast<uint16_t>(std::lrint(value));
    }
  }
  return layer;
}

/// By label.
std::vector<std::vector<VoxelFace>> find_faces(const GridView& grid, size_t labels,
                                               const std::optional<Transform>& clip, const std::string& place) {
  const Vec3i first = floor_to_int(grid.domain.low) + splat(1), size = -floor_to_int(-grid.domain.high) - first;
  std::vector<std::vector<VoxelFace>> by_layer(size.z + 1), by_label(labels);
  std::atomic<size_t> total = 0;
  parallel_ranges(by_layer.size(), 8, [&](size_t begin, size_t end) {
    const size_t row = size.x + 2;
    std::vector<uint16_t> below = layer_of_labels(grid, first, size, static_cast<int>(begin) - 1, clip);
    for (auto z = static_cast<int>(begin); z < static_cast<int>(end); ++z) {
      const std::vector<uint16_t> layer = layer_of_labels(grid, first, size, z, clip);
      for (size_t i = row; i < layer.size(); ++i) {
        const uint16_t own = layer[i], lower[] = {layer[i - 1], layer[i - row], below[i]};
        for (uint8_t axis = 0; axis < 3; ++axis) {
          if (own == lower[axis]) continue;
          const Vec3i corner = first + Vec3i{static_cast<int>(i % row) - 1, static_cast<int>(i / row) - 1, z};
          if (own != 0) by_layer[z].push_back({corner, own, axis, false});
          if (lower[axis] != 0) by_layer[z].push_back({corner, lower[axis], axis, true});
        }
      }
      total += by_layer[z].size();
      if (total > max_label_faces)
        fail("{}: its labels' surfaces have more than {} faces; --as fog shows it as a scan", place, max_label_faces);
      below = layer;
    }
  });
  for (std::vector<VoxelFace>& faces : by_layer) {
    for (const VoxelFace& face : std::exchange(faces, {})) by_label[face.label - 1].push_back(face);
  }
  return by_label;
}

using Quad = std::array<uint32_t, 4>;

/// Moves each value by `share` of the way to the mean of its neighbours.
void diffuse(std::vector<Vec3>& values, const std::vector<Quad>& quads, float share) {
  std::vector<Rgba> pulls(values.size());
  for (const Quad& quad : quads) {
    for (size_t i = 0; i < 4; ++i) {
      pulls[quad[i]].color += values[quad[(i + 1) % 4]] - values[quad[i]];
      ++pulls[quad[i]].alpha;
    }
  }
  for (size_t i = 0; i < values.size(); ++i) values[i] += pulls[i].color * (share / pulls[i].alpha);
}

Mesh smooth_surface(const std::vector<VoxelFace>& faces, const Transform& to_file) {
  // A vertex stays short of its cell's faces, so that what is one voxel thin keeps some volume.
  constexpr float reach = 0.42f, inset = 0.02f;
  std::vector<std::pair<uint64_t, uint32_t>> corners;
  for (const VoxelFace& face : faces) {
    const Vec3i u = unit_vector((face.axis + (face.faces_up ? 1 : 2)) % 3).as<int>(),
                v = unit_vector((face.axis + (face.faces_up ? 2 : 1)) % 3).as<int>();
    for (const Vec3i at : {face.corner, face.corner + u, face.corner + u + v, face.corner + v})
      corners.emplace_back(
          static_cast<uint64_t>(at.z) << 42 | static_cast<uint64_t>(at.y) << 21 | static_cast<uint64_t>(at.x),
          corners.size());
  }
  std::ranges::sort(corners);
  std::vector<Quad> quads(faces.size());
  std::vector<Vec3> rest;
  for (size_t i = 0; i < corners.size(); ++i) {
    const auto [key, corner] = corners[i];
    if (i == 0 || key != corners[i - 1].first)
      rest.push_back(Vector3<uint64_t>{key & 0x1fffff, key >> 21 & 0x1fffff, key >> 42}.as<float>() - splat(0.5f));
    quads[corner / 4][corner % 4] = static_cast<uint32_t>(rest.size() - 1);
  }

  // Every second step goes back, so that it does not shrink: Taubin 1995, "Curve and Surface Smoothing without
  // Shrinkage".
  Mesh mesh{.origin = to_file.origin, .positions = rest};
  for (int step = 0; step < 48; ++step) {
    diffuse(mesh.positions, quads, step % 2 == 0 ? 0.63f : -0.64f);
    for (size_t i = 0; i < rest.size(); ++i)
      mesh.positions[i] = min(max(mesh.positions[i], rest[i] - splat(reach)), rest[i] + splat(reach));
  }
  const bool is_mirrored = to_file.determinant() < 0;
  for (const Quad& quad : quads) {
    for (size_t i = 1; i < 3; ++i)
      mesh.triangles.push_back({quad[0], quad[is_mirrored ? i + 1 : i], quad[is_mirrored ? i : i + 1]});
  }
  // The surfaces of labels that touch must not coincide.
  mesh.compute_normals();
  for (size_t i = 0; i < rest.size(); ++i)
    mesh.positions[i] =
        to_file.vector(madd(mesh.normals[i], is_mirrored ? inset : -inset, mesh.positions[i]).as<double>()).as<float>();
  // Gentle slopes are left with terraces, which smoother normals hide.
  mesh.compute_normals();
  for (int step = 0; step < 8; ++step) diffuse(mesh.normals, quads, 0.7f);
  for (Vec3& normal : mesh.normals) normal = normalize_or(normal, {});
  return mesh;
}

}  // namespace

std::vector<Mesh> label_surfaces(const SparseGrid& grid, size_t labels, const std::optional<Transform>& clip,
                                 const std::string& place) {
  const auto faces =
      find_faces(grid.host_view(), labels, clip ? std::optional(*clip * grid.grid_to_world()) : std::nullopt, place);
  std::vector<Mesh> meshes(labels);
  parallel_for(labels, [&](size_t i) { meshes[i] = smooth_surface(faces[i], grid.grid_to_world()); });
  return meshes;
}

}  // namespace sundog
