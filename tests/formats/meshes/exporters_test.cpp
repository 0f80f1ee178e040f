// The habits of the programs that write meshes.
#include <fstream>
#include <sstream>

#include "core/text.h"
#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using Exporters = FileTest;
using testing::ElementsAre;

TEST_F(Exporters, FacesThatAreStoredForEachSideAreTwins) {
  // The quad's two windings are cut along different diagonals. The repeated triangle has one winding.
  const std::string points = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n-0 0 0\n0 0 1\n";
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n"
      "element face 4\nproperty list uchar int vertex_indices\nend_header\n" +
      points + "4 0 1 2 3\n3 0 1 5\n3 0 1 5\n4 3 2 1 4\n";
  std::string obj, stl = "solid\n";
  for (std::string_view rest = points; !rest.empty();) obj += fmt::format("v {}\n", take_line(rest));
  for (const std::string& file :
       {write("a.ply", ply), write("a.obj", obj + "f 1 2 3 4\nf 1 2 6\nf 1 2 6\nf 4 3 2 5\n")})
    EXPECT_THAT(first_shape(load(file)).mesh->has_twin, ElementsAre(1, 1, 0, 0, 1, 1)) << file;

  for (const char* corners : {"1 0 0 vertex 0 1 0", "0 0 1 vertex 0 1 0", "0 1 0 vertex 1 0 0"})
    stl += fmt::format("facet outer loop vertex 0 0 0 vertex {} endloop endfacet\n", corners);
  EXPECT_THAT(first_shape(load(write("a.stl", stl + "endsolid"))).mesh->has_twin, ElementsAre(1, 0, 1));
  EXPECT_THAT(first_shape(load(write("b.obj", obj + "f 1 2 3\nf 1 3 4\nf 1 1 2\n"))).mesh->has_twin, ElementsAre());
}

TEST_F(Exporters, TwinsGetSmoothNormalsOnTheirOwnSides) {
  const Mesh ball = sphere_mesh(1, -0.8, 0.8, 300);
  std::string obj = "s 1\n";
  for (const Vec3& point : ball.positions) obj += fmt::format("v {} {} {}\n", point.x, point.y, point.z);
  Random random;
  for (Triangle corners : ball.triangles) {
    if (random.below(2) == 0) std::swap(corners.x, corners.y);
    obj += fmt::format("f {0} {1} {2}\nf {2} {1} {0}\n", corners.x + 1, corners.y + 1, corners.z + 1);
  }
  const Scene scene = load(write("a.obj", obj));
  const Mesh& mesh = *first_shape(scene).mesh;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3 at = mesh.positions[a], facing = cross(mesh.positions[b] - at, mesh.positions[c] - at);
    ASSERT_TRUE(is_near(mesh.normals[a], dot(facing, at) > 0 ? at : -at, 0.03));
  }
}

TEST_F(Exporters, ZBrushPaintsInComments) {
  const std::string start = "v 0 0 0\nv 1 0 0\nv 0 1 0\n#MRGB ffff0000ff00ff00\n";
  for (const std::string& text : text_variants(start + "#MRGB 000000FF\nf 1 2 3\n"))
    EXPECT_THAT(first_shape(load(write("a.obj", text))).mesh->colors,
                ElementsAre(Rgb{1, 0, 0}, Rgb{0, 1, 0}, Rgb{0, 0, 1}));
  EXPECT_THAT(first_shape(load(write("a.obj", start + "f 1 2 3\n"))).mesh->colors, ElementsAre());
  EXPECT_THAT(warnings(), ElementsAre(mentions("2 for 3 vertices")));
}

TEST_F(Exporters, CompressedSplatsAreRefusedByName) {
  EXPECT_THAT(load_error(write(
                  "a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty uint packed_position\nend_header\n0\n")),
              mentions("a.ply", "compressed Gaussian splat"));
}

TEST_F(Exporters, AFileThatIsPlacedAgainIsNotLoadedAgain) {
  write("a.gltf",
        R"({"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
      "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],"bufferViews":[{"buffer":0,"byteLength":36}],
      "buffers":[{"byteLength":36,"uri":"data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})");
  const Scene scene = load(write(
      "a.json", R"({"version":1,"objects":[)" + repeated(R"({"file":"a.gltf"},)", 99) + R"({"file":"./a.gltf"}]})"));
  EXPECT_EQ(summarize(scene).triangles, 100U);
  EXPECT_EQ(summarize(scene).unique_triangles, 1U);
}

TEST_F(Exporters, AFileThatInflatesAsNoModelDoesIsRefused) {
  write_gzip(path("piece.gz"), std::string(1 << 20, ' '));
  EXPECT_THAT(
      load_error(
          write("a.gltf.gz", repeated((std::ostringstream() << std::ifstream(path("piece.gz")).rdbuf()).str(), 1000))),
      mentions("a.gltf.gz", "inflates by more than"));
  write_gzip(path("a.json.gz"), fmt::format("[{}", repeated("{},", 2 << 20)));
  EXPECT_THAT(load_error(path("a.json.gz")), mentions("a.json.gz", "inflates by more than"));
}

}  // namespace
}  // namespace sundog
