#include "scene/label_surfaces.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "tests/volume/test_grid.h"

namespace sundog {
namespace {

double enclosed_volume(const Mesh& mesh) {
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    volume += dot(mesh.positions[a], cross(mesh.positions[b], mesh.positions[c])) / 6;
  return volume;
}

/// Each edge is then used as often in one direction as in the other.
bool is_closed(const Mesh& mesh) {
  std::map<std::pair<uint32_t, uint32_t>, int> uses;
  for (const auto& [a, b, c] : mesh.triangles) {
    for (const auto& [from, to] : {std::pair(a, b), {b, c}, {c, a}}) uses[std::minmax(from, to)] += from < to ? 1 : -1;
  }
  return std::ranges::all_of(uses, [](const auto& edge) { return edge.second == 0; });
}

TEST(LabelSurfaces, OfABallAreSmoothAndFaceOutwardsInAMirroredGrid) {
  const auto ball = [](Vec3i at) { return length(at.as<float>()) < 12 ? 1.0f : 0.0f; };
  const Mesh mesh = label_surfaces(SparseGrid(voxels_from(16, ball), scaling({-2, 2, 2}), ""), 1, {}, "").at(0);
  EXPECT_NEAR(enclosed_volume(mesh) / (4 * std::numbers::pi / 3 * 24 * 24 * 24), 1, 0.04);
  for (uint32_t i = 0; i < mesh.positions.size(); ++i) {
    ASSERT_NEAR(length(mesh.position(i)), 24, 1);
    ASSERT_GT(dot(mesh.normals.at(i).as<double>(), normalize(mesh.position(i))), 0.97);
  }
}

TEST(LabelSurfaces, AreClosedAroundAnyVoxels) {
  const auto noise = [](Vec3i at) { return static_cast<float>(hash(1U, at.as<float>()) % 4); };
  const std::vector<Mesh> meshes = label_surfaces(SparseGrid(voxels_from(8, noise), {}, ""), 3, {}, "");
  ASSERT_EQ(meshes.size(), 3);
  for (const Mesh& mesh : meshes) {
    EXPECT_TRUE(is_closed(mesh));
    EXPECT_GT(enclosed_volume(mesh), 0);
  }
}

}  // namespace
}  // namespace sundog
