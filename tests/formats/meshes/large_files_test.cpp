// Files that are read in several pieces, and files that only claim to be large.
#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using LargeFiles = FileTest;
using testing::ElementsAre;

constexpr int ribbon_quads = 40000;

TEST_F(LargeFiles, ObjStateAndLinesCarryAcrossPieces) {
  write("a.mtl", "newmtl a\nnewmtl b\n");
  std::string text = "mtllib a.mtl\nusemtl a\ns 1\nv 0 0 0\nv 0 1 0\n";
  for (int i = 1; i <= ribbon_quads; ++i) {
    if (i == 30001) text += "usemtl b\n";
    text += fmt::format("v {0} 0 0\nv {0} 1 0{1}\nf -4 \\\n -2 \\\n -1 \\\n -3 # {2:40}\n", i,
                        i == ribbon_quads ? " 1 0 0" : "", i);
  }
  const Scene scene = load(write("a.obj", text));
  const Mesh &first = *first_shape(scene).mesh, &second = *scene.objects[0].shapes.at(1).mesh;
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_EQ(areas(first), std::pair(Vec3d{0, 0, 30000}, 30000.0));
  EXPECT_EQ(areas(second), std::pair(Vec3d{0, 0, 10000}, 10000.0));
  EXPECT_EQ(second.positions.size(), 20002U);
  EXPECT_TRUE(is_near(second.normals.back(), {0, 0, 1}, 1e-6));
  EXPECT_EQ(std::pair(first.colors.back(), second.colors.back()), std::pair(gray(1), Rgb{1, 0, 0}));
  text.replace(text.find("v 25000 0"), 3, "v x");
  EXPECT_THAT(load_error(write("a.obj", text + "v y\n")), mentions("a.obj:150000:", "x5000"));
}

TEST_F(LargeFiles, PlyRowsNeedNotBeLines) {
  for (const std::string_view layout : {"lines", "wrapped", "binary"}) {
    const bool is_binary = layout == "binary";
    std::string bytes = fmt::format(
        "ply\nformat {} 1.0\nelement vertex {}\nproperty int x\nproperty int y\nproperty int z\nelement face {}\n"
        "property list int int vertex_indices\nend_header\n",
        is_binary ? "binary_big_endian" : "ascii", ribbon_quads + 2, ribbon_quads / 2);
    int written = 0;
    const auto put_row = [&](std::initializer_list<int> row) {
      for (const int value : row) {
        if (is_binary) put_bytes(bytes, value, true);
        if (!is_binary) bytes += fmt::format("{}{}", value, layout == "wrapped" && ++written % 2 == 0 ? '\n' : ' ');
      }
      if (layout == "lines") bytes += '\n';
    };
    for (int i = 0; i < ribbon_quads + 2; ++i) put_row({i / 2, i % 2, 0});
    for (int i = 0; i < ribbon_quads; i += 2) put_row({4, i, i + 2, i + 3, i + 1});
    EXPECT_EQ(areas(*first_shape(load(write("a.ply", bytes))).mesh), std::pair(Vec3d{0, 0, 20000}, 20000.0)) << layout;
    EXPECT_THAT(warnings(), ElementsAre());
    bytes.resize(bytes.size() - 9);
    EXPECT_THAT(load_error(write("a.ply", bytes)), mentions("a.ply", "cut short"));
  }
}

TEST_F(LargeFiles, TextStlIsCutBetweenFacets) {
  const std::string facets =
      repeated("facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\n", 15000);
  EXPECT_EQ(areas(*first_shape(load(write("a.stl", "solid\n" + facets + "endsolid"))).mesh).second, 15000);
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_THAT(load_error(write("a.stl", "solid\n" + facets + "facts")), mentions("a.stl:105002:", "facts"));
}

TEST_F(LargeFiles, TooManyTrianglesAreRefusedFromTheHeader) {
  std::string stl(80, ' ');
  put_bytes(stl, 0x7fffffff);
  const std::string ply =
      "ply\nformat binary_little_endian 1.0\nelement face 2147483647\nproperty list uchar int "
      "vertex_indices\nend_header\n";
  for (const std::string& input : {write("a.stl", stl), write("a.ply", ply)}) {
    std::filesystem::resize_file(input, uint64_t{1} << 37);  // a hole, which takes no room
    EXPECT_THAT(load_error(input), mentions(input, "more than 1073741824"));
  }
}

TEST_F(LargeFiles, AGzipBombIsRefusedEarly) {
  write_gzip(path("a.gz"), std::string(1 << 20, '\n'));
  const Path packed = path("a.gz");
  std::filesystem::rename(packed, path("bytes"));
  EXPECT_THAT(load_error(write("a.obj.gz", repeated(read_file(path("bytes")), 4000))),
              mentions("a.obj.gz", "500 times"));
}

TEST_F(LargeFiles, NestingIsLimited) {
  for (int i = 0; i < 70; ++i) write(fmt::format("{}.pbrt", i), fmt::format("Include \"{}.pbrt\"", i + 1));
  EXPECT_THAT(load_error(path("0.pbrt")), mentions("63.pbrt:1", "64 deep"));
  for (int i = 50; i < 70; ++i)
    write(fmt::format("{}.pbrt", i), repeated(fmt::format("Include \"{}.pbrt\"", i + 1), 9));
  write("70.pbrt", "");
  EXPECT_THAT(load_error(path("50.pbrt")), mentions(".pbrt:1", "16384", "repetition"));
  EXPECT_THAT(load_error(write("a.pbrt", repeated("AttributeBegin\n", 5000))), mentions("a.pbrt:4097", "4096 deep"));
  EXPECT_THAT(load_error(write("a.json", repeated("[", 5000))), mentions("a.json:1", "32 deep"));
}

}  // namespace
}  // namespace sundog
