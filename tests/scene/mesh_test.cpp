#include "scene/mesh.h"

#include "tests/support/numbers.h"

namespace sundog {
namespace {

/// Or two tiles of a far terrain would round their common corners differently, and open a crack.
TEST(FarMeshes, KeepCoordinatesThatWereFloats) {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Vec3d> points(3);
    // The middle of the bounds often falls between two floats, which are 1/16 apart here.
    for (Vec3d& point : points)
      point = splat(1e6) + Vec3i{random.below(999), random.below(999), random.below(999)}.as<double>() / 16.0;
    Mesh mesh;
    mesh.set_positions(points);
    for (int axis = 0; axis < 3; ++axis) ASSERT_EQ(std::fmod(mesh.origin[axis], 1.0 / 16), 0) << axis;
    for (uint32_t i = 0; i < points.size(); ++i) ASSERT_EQ(mesh.position(i), points[i]);
  }
}

}  // namespace
}  // namespace sundog
