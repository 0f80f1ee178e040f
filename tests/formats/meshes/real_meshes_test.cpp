// The counts and bounds were taken from the files by a separate reader.
#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using RealMeshes = SharedDataTest;
using testing::ElementsAre;

TEST_F(RealMeshes, HaveTheirKnownSizes) {
  const struct {
    std::string name;
    uint64_t triangles;
    Vec3d low, high;
    std::string absent_library;
  } files[] = {{"Wuson.ply", 3732, {-0.459976, -0.000566, -1.62224}, {0.459976, 1.51525, 1.62224}},
               {"concave_polygon.obj", 64, {-1.146, 1.6575, 1.6055}, {-1.146, 3.1425, 3.0905}},
               {"cornell_box.obj", 36, {0, 0, 0}, {556, 548.8, 559.2}},
               {"cube_with_vertexcolors.obj", 12, {0, 0, 0}, {1, 1, 1}},
               {"cycloidal.ply", 43368, {0.239546, -0.33863, 0.810647}, {2.11455, 1.53596, 1.91756}},
               {"float-color.ply", 1, {0, 0, 0}, {200, 200, 0}},
               {"fuze/fuze.obj", 1000, {-0.036391, -0.036711, 0.004016}, {0.036221, 0.036803, 0.219144}},
               {"fuze/fuze.ply", 1000, {-0.036391, -0.036711, 0.004016}, {0.036221, 0.036803, 0.219144}},
               {"negative_indices.obj", 12, {-1, -1, -1}, {1, 1, 1}},
               {"pirate.obj", 5010, {-0.760582, -0.001088, -0.229468}, {0.760509, 1.90396, 0.225767}, "pirate.mtl"},
               {"rabbit.obj", 1252, {-1.00261, 0, -1.426}, {1, 4.41361, 1.714}},
               {"regr01.obj", 2710, {-194.2, -204.512, 0}, {1442.09, 967.615, 337.509}},
               {"shark.ply", 5116, {-75.035, -31.0445, -19.3192}, {75.035, 31.0445, 19.3192}},
               {"spider/spider.obj", 1368, {-92.6552, -42.2338, -106.691}, {57.9362, 37.504, 86.6912}},
               {"suzanne.ply", 968, {-1.36719, 0.28356, -0.895003}, {1.36719, 2.25231, 0.808122}},
               {"wallhole.obj", 66, {0, 0, -10}, {10, 15, 0}, "00.mtl"}};
  for (const auto& [name, triangles, low, high, absent_library] : files) {
    SCOPED_TRACE(name);
    const SceneSummary summary = summarize(load(data("meshes/" + name)));
    EXPECT_EQ(summary.triangles, triangles);
    EXPECT_TRUE(is_near(summary.bounds.low, low, 1e-5 * length(high - low)));
    EXPECT_TRUE(is_near(summary.bounds.high, high, 1e-5 * length(high - low)));
    EXPECT_EQ(warnings().size(), absent_library.empty() ? 0U : 1U);
    EXPECT_THAT(warnings(), testing::Each(mentions(name, absent_library)));
  }
  EXPECT_NEAR(areas(*first_shape(load(data("meshes/concave_polygon.obj"))).mesh).second, 0.2455, 1e-4);
}

TEST_F(RealMeshes, HaveTheirKnownColors) {
  const auto model = [this](const std::string& name) { return load(data("meshes/" + name)); };
  EXPECT_EQ(first_material(model("rabbit.obj")).color.value, (Rgb{1, 0, 1}));
  EXPECT_EQ(first_material(model("concave_polygon.obj")).color.value, (Rgb{0.141176f, 0.184314f, 0.411765f}));
  EXPECT_EQ(first_shape(model("float-color.ply")).mesh->colors.at(2), (Rgb{0, 0, 1}));
  EXPECT_EQ(first_shape(model("cube_with_vertexcolors.obj")).mesh->colors.at(0),
            srgb_to_linear(Rgb{0.48627f, 0.43137f, 0.47059f}));
  const std::vector<Rgb> gears = first_shape(model("cycloidal.ply")).mesh->colors;
  EXPECT_GT(std::ranges::count(gears, srgb_to_linear(Rgb{165, 131, 0} / 255)), 0);
  EXPECT_EQ(std::ranges::count(gears, gray(1)), 0);  // that of all its vertices

  const Scene box = model("cornell_box.obj");
  const Shape& red_wall = box.objects[0].shapes.back();
  EXPECT_EQ(box.materials[red_wall.appearance.material].color.value, (Rgb{1, 0, 0}));
  EXPECT_GT(red_wall.mesh->positions.at(0).x, 549);
  EXPECT_EQ(model("spider/spider.obj").images.size(), 5U);
}

TEST_F(RealMeshes, OneBottleHasOneLookInTwoFormats) {
  const Scene obj = load(data("meshes/fuze/fuze.obj")), ply = load(data("meshes/fuze/fuze.ply"));
  const auto mean_color = [](const Scene& scene) {
    const Mesh& mesh = *first_shape(scene).mesh;
    Rgb total{};
    for (const auto& [a, b, c] : mesh.triangles)
      total +=
          texture_at(scene, first_material(scene).color, (mesh.uvs.at(a) + mesh.uvs[b] + mesh.uvs[c]) * (1.0f / 3));
    return total / 1000;
  };
  EXPECT_TRUE(is_near(mean_color(obj), mean_color(ply), 1e-3));
  EXPECT_FALSE(is_gray(mean_color(obj)));
  EXPECT_FALSE(first_shape(obj).appearance.is_cut_out());
}

}  // namespace
}  // namespace sundog
