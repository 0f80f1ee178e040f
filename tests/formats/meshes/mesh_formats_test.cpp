#include "formats/image/image_file.h"
#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using Obj = FileTest;
using Ply = FileTest;
using testing::ElementsAre;

TEST_F(Obj, ReadsTheSameHoweverItWasSaved) {
  write_image(write("Maps/Red Wood.png", ""), DisplayImage(2, 2));
  const std::string obj =
      "v 0 0 0\nv 2 0 0 # comment\nv 2 1e0 0\nv +1 .25 0\nv 0 1 0\nvt 0 0\nmtllib look.mtl\nusemtl Paint#1\nf 1/1 2/1 "
      "\\\n-3/1 -2/1 -1/1\n";
  for (const std::string& mtl : text_variants("newmtl Paint#1\nKd 0.1 0.2 0.3\nd 1\nTr 0\nKe 1 2 3\n")) {
    write("look.mtl", mtl);
    for (const std::string& text : text_variants(obj)) {
      const Scene scene = load(write("形.OBJ", text));
      const Shape& shape = first_shape(scene);
      ASSERT_THAT(warnings(), ElementsAre());
      ASSERT_EQ(areas(*shape.mesh), std::pair(Vec3d{0, 0, 1.25}, 1.25));
      ASSERT_EQ(scene.materials[shape.appearance.material].color.value, (Rgb{0.1f, 0.2f, 0.3f}));
      ASSERT_EQ(shape.appearance.emission.radiance.value, (Rgb{1, 2, 3}));
      ASSERT_FALSE(shape.appearance.is_cut_out());
    }
  }
  write("look.mtl", "newmtl Paint#1\nmap_Kd -s 2 3 1 -clamp on C:\\art\\maps\\red wood.PNG\nbump gone.png\n");
  const Scene scene = load(write("shape.obj", obj));
  EXPECT_EQ(scene.textures.at(0).mapping.uv_scale.y, 3);
  EXPECT_THAT(warnings(), ElementsAre(mentions("look.mtl:3", "gone.png")));
}

TEST_F(Obj, KeepsPrecisionFarFromTheOrigin) {
  const Scene scene = load(write("a.obj", "v 5000000.001 0 0\nv 5000000.002 0 0\nv 5000000.001 0.001 0\nf 1 2 3\n"));
  EXPECT_NEAR(areas(*first_shape(scene).mesh).second, 5e-7, 1e-10);
}

TEST_F(Obj, SmoothsWithinSmoothingGroups) {
  const Scene scene = load(write("a.obj", "v 0 0 0\nv 0 1 0\nv 1 0 -1\nv -1 0 -1\ns 1\nf 1 3 2\nf 1 2 4\n"));
  EXPECT_TRUE(is_near(first_shape(scene).mesh->normals.at(0), {0, 0, 1}, 1e-6));
}

TEST_F(Obj, ForgivesWhatExportersWrite) {
  const Scene scene =
      load(write("a.obj", "f 1/1/1 2/2/1 3/3/1\nv 0 0 0\nv 1,5 0 0\nv 0 4 0\nvn -1.#IND00 1.#QNAN 0\n"));
  EXPECT_EQ(areas(*first_shape(scene).mesh), std::pair(Vec3d{0, 0, 3}, 3.0));
  EXPECT_THAT(warnings(), ElementsAre(mentions("a.obj:3", "decimal"), mentions("a.obj:1", "has none")));
}

TEST_F(Ply, FacesMayHaveColorsAndTextures) {
  const auto two_faces = [this](std::string_view properties, std::string_view first, std::string_view second) {
    return load(write(
        "a.ply",
        fmt::format(
            "ply\nformat ascii 1.0\ncomment TextureFile r.png\ncomment TextureFile g.png\n"
            "element face 2\nproperty list uchar int vertex_indices\n{}element edge 1\nproperty list int int ends\n"
            "element vertex 4\nproperty float x\nproperty float y\nproperty float z\nend_header\n"
            "4 0 1 2 3 {}\n3 0 2 3 {}\n2 0 1\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n",
            properties, first, second)));
  };
  const Mesh colored = *first_shape(two_faces("property ushort blue\nproperty ushort green\nproperty ushort red\n",
                                              "65535 0 0", "0 0 65535"))
                            .mesh;
  EXPECT_EQ(colored.colors.at(colored.triangles.at(1).z), (Rgb{0, 0, 1}));
  EXPECT_EQ(colored.colors.at(colored.triangles.at(2).z), (Rgb{1, 0, 0}));
  const Scene bytes =
      two_faces("property ushort red\nproperty ushort green\nproperty ushort blue\n", "255 0 0", "0 0 9");
  EXPECT_TRUE(is_near(first_shape(bytes).mesh->colors.at(0), {1, 0, 0}, 1e-5));
  EXPECT_THAT(warnings(), testing::Contains(mentions("16-bit", "255")));

  write("r.png", image_row("\xff\x01\x01"));
  write("g.png", image_row("\x01\xff\x01"));
  const Scene scene = two_faces("property list uchar float texcoord\nproperty int texnumber\n", "8 0 0 0 0 0 0 0 0 1",
                                "6 0 0 0 0 0.25 0.5 0");
  EXPECT_THAT(warnings(), ElementsAre());
  const Shape& quad = scene.objects[0].shapes.at(1);
  EXPECT_EQ(std::pair(areas(*first_shape(scene).mesh).second, areas(*quad.mesh).second), std::pair(0.5, 1.0));
  EXPECT_EQ(first_shape(scene).mesh->uvs.at(2).y, 0.5f);
  EXPECT_TRUE(is_near(texture_at(scene, first_material(scene).color, {}), {1, 0, 0}, 1e-3));
  EXPECT_TRUE(is_near(texture_at(scene, scene.materials[quad.appearance.material].color, {}), {0, 1, 0}, 1e-3));
}

TEST_F(Ply, FloatColorsMayRunTo255) {
  const Scene scene = load(
      write("a.ply",
            "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n"
            "property float red\nproperty float green\nproperty float blue\nend_header\n0 0 0 255 118 0\n1 2 3\n"));
  EXPECT_TRUE(is_near(first_shape(scene).mesh->colors.at(0), {1, 0.181f, 0}, 1e-3));
  EXPECT_THAT(warnings(), testing::Contains(mentions("a.ply:11", "beyond")));
}

TEST_F(Obj, ErrorsNameTheLine) {
  EXPECT_THAT(load_error(write("a.obj", "v 0 0 0\nf 1 1")), mentions("a.obj:2", "cut short"));
  EXPECT_THAT(load_error(write("a.obj", "v 0 0 0\nf 1 1 2\n")), mentions("a.obj:2", "index 2", "out of range"));
  EXPECT_THAT(load_error(write("a.obj", "v 0 0 0\nf 1 0 1\n")), mentions("a.obj:2", "out of range"));
  EXPECT_THAT(load_error(write("a.obj", "\nv 0 1,5,0\n")), mentions("a.obj:2", "\"1,5,0\""));
  EXPECT_THAT(load_error(write("a.obj", "v 0 0 0\nv 1 0")), mentions("a.obj:2", "3 numbers"));
  EXPECT_THAT(load_error(write("a.obj", "<html>\n")), mentions("a.obj:1"));
  EXPECT_THAT(load_error(write("a.obj", "")), mentions("a.obj", "empty"));
  EXPECT_THAT(load_error(path("none.obj")), mentions("none.obj", "No such file"));
}

using Upright = FileTest;

TEST_F(Upright, AModelsLightsAndCamerasTurnWithIt) {
  const std::string model = write("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"translation": [1, 2, 3], "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}}})");
  const Scene scene = load(model, {.model = {.up_axis = UpAxis::Z, .camera = "0"}});
  EXPECT_EQ(scene.point_lights.at(0).position, (Vec3d{1, 3, -2}));
  EXPECT_TRUE(is_near(scene.point_lights[0].direction, {0, -1, 0}, 1e-9));
  EXPECT_EQ(scene.camera.value_or(Camera{}).eye, (Vec3d{1, 3, -2}));
  EXPECT_EQ(scene.cameras.at(0).second.eye, (Vec3d{1, 3, -2}));
}

constexpr std::string_view quad_header =
    "element vertex 4\nproperty double z\nproperty short x\nproperty float y\nproperty uchar flags\n"
    "element face 1\nproperty list uchar int vertex_index\nproperty list uchar short extra\nend_header\n";

std::string binary_quad(bool big_endian) {
  std::string bytes = fmt::format("ply\nformat binary_{}_endian 1.0\n{}", big_endian ? "big" : "little", quad_header);
  const auto put = [&](auto value) { put_bytes(bytes, value, big_endian); };
  for (int corner = 0; corner < 4; ++corner) {
    put(7.0);
    put(static_cast<int16_t>(corner == 1 || corner == 2 ? -300 : 0));
    put(corner >= 2 ? 0.5f : 0.0f);
    put('\n');
  }
  put('\4');
  for (int corner = 0; corner < 4; ++corner) put(corner);
  put('\0');
  return bytes;
}

TEST_F(Ply, ReadsEveryEncoding) {
  std::vector<std::string> files = text_variants(
      fmt::format("ply\nformat ascii 1.0\n{}7 0 0 1\n7 -300 0 1\n7 -300 .5 1\n7 0 .5 1\n4 0 1 2 3 1 9\n", quad_header));
  files.insert(files.end(), {binary_quad(false), binary_quad(true)});
  for (const std::string& bytes : files) {
    const Scene scene = load(write("géométrie/四角.Ply", bytes));
    ASSERT_EQ(areas(*first_shape(scene).mesh), std::pair(Vec3d{0, 0, -150}, 150.0));
    ASSERT_EQ(summarize(scene).bounds.high, (Vec3d{0, 0.5, 7}));
  }
}

TEST_F(Ply, ReadsStripsWithConsistentWinding) {
  const Scene scene =
      load(write("a.ply",
                 "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n"
                 "element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
                 "0 0 0 1 0 0 0 1 0 1 1 0 0 2 0\n8 0 1 2 3 -1 2 3 4\n"));
  EXPECT_EQ(areas(*first_shape(scene).mesh), std::pair(Vec3d{0, 0, 1.5}, 1.5));
}

TEST_F(Ply, RefusesDamage) {
  const std::string whole = binary_quad(false);
  for (size_t size = 0; size < whole.size(); ++size)
    ASSERT_THAT(load_error(write("a.ply", whole.substr(0, size))), mentions("a.ply")) << size;
  std::string wrong = whole;
  wrong[whole.size() - 5] = 4;
  EXPECT_THAT(load_error(write("a.ply", wrong)), mentions("a.ply: byte", "face 0", "vertex 4", "out of range"));
  wrong = whole;
  EXPECT_THAT(load_error(write("a.ply", wrong.replace(wrong.find("vertex 4"), 8, "vertex 4000000000000"))),
              mentions("a.ply", "cannot hold"));
}

}  // namespace
}  // namespace sundog
