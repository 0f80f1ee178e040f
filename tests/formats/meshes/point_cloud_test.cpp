#include "formats/ply/point_cloud.h"

#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using PointCloud = FileTest;
using testing::ElementsAre;

float radius_for(std::vector<Vec3> points) {
  Mesh mesh{.positions = std::move(points)};
  Warnings warnings;
  make_point_cloud(mesh, "", warnings);
  return mesh.point_radius;
}

TEST_F(PointCloud, SpheresCloseTheSurfaceDespiteStrays) {
  std::vector<Vec3> lattice, scattered;
  Random random;
  for (int row = 0; row < 200; ++row) {
    for (int column = 0; column < 200; ++column) {
      lattice.push_back(Vec3i{column, 5, row}.as<float>() * 0.25f);
      scattered.push_back(random.direction());
    }
  }
  for (int i = 0; i < 200; ++i) lattice.insert(lattice.end(), {random.in_cube(1e6f), Vec3{}, splat(infinity)});
  EXPECT_NEAR(radius_for(lattice), 0.25 / std::sqrt(2), 0.002);
  // The disc that reaches the fourth neighbour holds a median of 3.672 points: that of the gamma distribution.
  EXPECT_NEAR(radius_for(scattered), 0.71 * std::sqrt(3.672 * 4 / 40000), 0.001);
  EXPECT_GT(radius_for({Vec3{}}), 0);
  EXPECT_GT(radius_for(std::vector<Vec3>(300, Vec3{1, 2, 3})), 0);
}

TEST_F(PointCloud, ComesFromFilesWithoutFaces) {
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 0\nend_header\n"
      "0 0 0 255 0 0\n100 0 0 0 0 255\n";
  for (const std::string& input : {write("a.ply", ply), write("a.obj", "v 0 0 0 1 0 0\nv 100 0 0 0 0 1\n"),
                                   write("b.obj", "v 0 0 0 1 0 0\nv 7 7 7\nv 100 0 0 0 0 1\np 1 -1\n")}) {
    const Scene scene = load(input);
    const SceneSummary summary = summarize(scene);
    EXPECT_THAT(warnings(), ElementsAre());
    EXPECT_EQ(std::pair(summary.spheres, summary.triangles), (std::pair<uint64_t, uint64_t>(2, 0)));
    EXPECT_EQ(summary.bounds.high, (Vec3d{102, 2, 2}));
    EXPECT_THAT(outline_points(scene), testing::Contains(Vec3d{102, 0, 0}));
    EXPECT_THAT(first_shape(scene).mesh->colors, ElementsAre(Rgb{1, 0, 0}, Rgb{0, 0, 1}));
  }
  load(write("a.obj", "v 0 0 0\nv nan 0 0\nvt 0 0\n"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("cut short"), mentions("1 points", "NaN")));
}

}  // namespace
}  // namespace sundog
