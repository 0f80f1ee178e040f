// Accessors, primitives, nodes, cameras and containers.
#include "core/text.h"
#include "formats/gltf/asset.h"
#include "tests/formats/gltf/gltf_test.h"

namespace sundog {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Gltf, StripsAndFansKeepTheirWinding) {
  add_square();
  add_accessor(packed<uint8_t>({0, 1, 3, 2}), "SCALAR", 5121, 4);
  add_accessor(packed<uint16_t>({0, 1, 2, 2, 2, 2, 2, 1, 3}), "SCALAR", 5123, 9);
  add_accessor(packed<uint32_t>({0, 1, 2, 2, 1, 3}), "SCALAR", 5125, 6);
  for (const std::string form : {"'mode':5", "'mode':6,'indices':3", "'mode':5,'indices':4", "'indices':5"}) {
    const Scene scene =
        load(glb("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0}," + form + "}]}]"));
    const Mesh& mesh = first_mesh(scene);
    ASSERT_EQ(mesh.triangles.size(), 2U) << form;
    Vec3d doubled_area{};
    for (const auto& [a, b, c] : mesh.triangles)
      doubled_area += cross(mesh.position(b) - mesh.position(a), mesh.position(c) - mesh.position(a));
    EXPECT_TRUE(is_near(doubled_area, {0, 0, 8}, 0)) << form;
    EXPECT_THAT(mesh.normals, IsEmpty());
  }
}

TEST_F(Gltf, PointsAndLinesBecomeSpheres) {
  add_square();
  const auto drawn = [&](int mode) {
    return load(glb(fmt::format(
        "'nodes':[{{'mesh':0}}],'meshes':[{{'primitives':[{{'attributes':{{'POSITION':0}},'mode':{}}}]}}]", mode)));
  };
  EXPECT_EQ(first_mesh(drawn(0)).primitives(), 4U);
  // Both diagonals, and the bottom edge.
  for (const auto& [mode, expected] : {std::pair{0, Vec3{0, 0, 0}}, {1, {0, 0, 1}}, {2, {1, 1, 1}}, {3, {0, 1, 1}}}) {
    const Scene scene = drawn(mode);
    const Vec3 seen{color_at(scene, {0.5f, 0.5f}, 0).x, color_at(scene, {-0.5f, 0.5f}, 0).x,
                    color_at(scene, {0.3f, -1}, 0).x};
    EXPECT_TRUE(is_near(seen, expected, 1e-3)) << mode;
  }
}

TEST_F(Gltf, ReadsQuantisedInterleavedAndSparseData) {
  add_view(packed<int16_t>({-32768, 0, 32767, 99, 16384, 0, 0, 99, 0, -32767, 0, 99}), ",'byteStride':8");
  add_view(packed<uint8_t>({2}));
  add_view(packed<int8_t>({-3, 4, 5}));
  accessors =
      "{'bufferView':0,'type':'VEC3','componentType':5122,'normalized':true,'count':3},"
      "{'type':'VEC3','componentType':5120,'count':3,'sparse':{'count':1,'indices':{'bufferView':1,'componentType':"
      "5121},'values':{'bufferView':2}}}";
  const Scene scene =
      load(glb("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1}}]}]"));
  EXPECT_THAT(first_mesh(scene).positions, ElementsAre(Vec3{-1, 0, 1}, Vec3{16384.0f / 32767, 0, 0}, Vec3{0, -1, 0}));
  EXPECT_THAT(first_mesh(scene).normals, ElementsAre(Vec3{}, Vec3{}, Vec3{-3, 4, 5}));
}

TEST_F(Gltf, APrimitiveCopiesOnlyTheSharedVerticesThatItUses) {
  add_square();
  add_accessor(packed<uint8_t>({3, 2, 1}), "SCALAR", 5121, 3);
  const Scene scene =
      load(glb("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':3}]}]"));
  EXPECT_THAT(first_mesh(scene).positions, ElementsAre(Vec3{1, 1, 0}, Vec3{-1, 1, 0}, Vec3{1, -1, 0}));
}

TEST_F(Gltf, DecodesMeshoptAsItsOwnLibraryDoes) {
  gltf::Asset asset(SUNDOG_GLTF_FIXTURES "/meshopt.glb");
  const std::vector<JsonNode> pairs = asset["extras"]["pairs"].items();
  ASSERT_EQ(pairs.size(), 9U);
  for (const JsonNode& pair : pairs)
    EXPECT_TRUE(asset.view(pair.at(0)) == asset.view(pair.at(1))) << pair.at(0).whole();
}

TEST_F(Gltf, GeneratedTangentsAreSmoothAndSplitAtAMirror) {
  // Right angles meet at the origin: u runs along x in the first and along (1, 1) in the second, which has its own copy
  // of the vertex. The third mirrors the first.
  add_floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0});
  add_floats("VEC2", {0, 0, 1, 0, 0, -1, -1, 1, 1, 0, 0, 0, 1, 1});
  add_floats("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
  add_accessor(packed<uint8_t>({0, 1, 2, 5, 3, 6, 0, 2, 4}), "SCALAR", 5121, 9);
  const Scene scene =
      load(glb("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'NORMAL':2},'"
               "indices':3,'material':0}]}],"
               "'materials':[{'extensions':{'KHR_materials_anisotropy':{'anisotropyStrength':1}}}]"));
  const Mesh& mesh = first_mesh(scene);
  for (size_t i = 0; i < 3; ++i) {
    const Tangent tangent = mesh.tangents.at(mesh.triangles[i].x);
    EXPECT_TRUE(is_near(tangent.direction, i < 2 ? Vec3{std::cos(pi / 8), std::sin(pi / 8), 0} : Vec3{-1, 0, 0}, 1e-6))
        << i;
    EXPECT_EQ(tangent.sign, i < 2 ? 1 : -1);
  }
}

TEST_F(Gltf, OnlyTheFrontIsSeenEvenInAMirror) {
  add_square();
  for (const bool is_double_sided : {false, true}) {
    for (const int side : {1, -1}) {
      const Scene scene =
          load(glb(fmt::format("'nodes':[{{'mesh':0,'scale':[{},1,1]}}],'meshes':[{{'primitives':[{{'attributes':{{'"
                               "POSITION':0}},'mode':5,'material':0}}]}}],"
                               "'materials':[{{'emissiveFactor':[1,0,0],'doubleSided':{},'pbrMetallicRoughness':{{'"
                               "baseColorFactor':[0,0,0,1]}}}}]",
                               side, is_double_sided)));
      EXPECT_TRUE(is_near(color_at(scene, {}), {1, 0, 0}, 0.02));
      EXPECT_TRUE(
          is_near(view_flat(scene, {}, 0.1, 1, 64, 1, true).pixels[0], is_double_sided ? Rgb{1, 0, 0} : gray(1), 0.02));
    }
  }
}

TEST_F(Gltf, NodesNestToAnyDepth) {
  add_square();
  constexpr int depth = 20000;
  std::string nodes;
  for (int i = 1; i <= depth; ++i) nodes += fmt::format("{{'translation':[1,0,0],'children':[{}]}},", i);
  const Scene scene = load(glb("'nodes':[" + nodes +
                               "{'mesh':0,'rotation':[0,0,3,3],'scale':[2,1,1]}],'meshes':[{'primitives':[{'attributes'"
                               ":{'POSITION':0},'mode':5}]}]"));
  EXPECT_TRUE(is_near(scene.instances.at(0).to_world.point({1, 0, 0}), {depth, 2, 0}, 1e-9));
}

TEST_F(Gltf, DecodesOnlyWhatTheSceneShows) {
  add_square();
  accessors += ",{'bufferView':0,'type':'VEC3','componentType':5126,'count':999}";
  const std::string file =
      glb("'scene':1,'scenes':[{'name':'broken','nodes':[0]},{'nodes':[1,2]}],"
          "'nodes':[{'mesh':0},{'mesh':1},{'mesh':0,'extensions':{'KHR_node_visibility':{'visible':false}}}],"
          "'meshes':[{'primitives':[{'attributes':{'POSITION':3}}]},{'primitives':[{'attributes':{'POSITION':0},'mode':"
          "5}]}]");
  EXPECT_EQ(summarize(load(file)).triangles, 2U);
  EXPECT_THAT(error_of([&] { load(file, {.model = {.scene = "broken"}}); }), mentions("accessors[3]"));
  EXPECT_THAT(error_of([&] { load(file, {.model = {.scene = "2"}}); }), mentions("no scene \"2\"", "0 \"broken\", 1"));
}

TEST_F(Gltf, CamerasKeepTheHeightOfTheirView) {
  const std::string file =
      glb("'nodes':[{'camera':0,'translation':[1,2,3],'rotation':[0,1,0,1]},{'camera':1,'name':'plan'}],'cameras':["
          "{'type':'perspective','perspective':{'yfov':1.5707963267948966,'aspectRatio':0.5}},{'type':'orthographic','"
          "orthographic':{'xmag':6,'ymag':3}}]");
  const Scene tall = load(file), plan = load(file, {.model = {.camera = "plan"}});
  const Camera camera = tall.camera.value_or(Camera{});
  EXPECT_TRUE(is_near(camera.eye, {1, 2, 3}, 0));
  EXPECT_TRUE(is_near(camera_basis(camera).forward, {-1, 0, 0}, 1e-12));
  EXPECT_NEAR(std::tan(radians(camera.fov_degrees) / 2), 0.5, 1e-12);
  EXPECT_EQ(tall.settings.height, 2 * tall.settings.width);
  EXPECT_EQ(plan.camera.value_or(Camera{}).orthographic_size, 6);
  EXPECT_FALSE(load(file, {.model = {.camera = "none"}}).camera);

  Warnings ignored;
  const std::string room = write("room.json", json("{'version':1,'camera':{'eye':[7,7,7]}}"));
  const Scene both = load_scene(std::vector{room, file}, {}, ignored);
  EXPECT_TRUE(is_near(both.camera.value_or(Camera{}).eye, {1, 2, 3}, 0)) << "a file of cameras alone is there for them";
  EXPECT_THAT(ignored.list(), testing::IsEmpty());

  add_square();
  const std::string model =
      glb("'nodes':[{'camera':0},{'mesh':0}],'cameras':[{'perspective':{'yfov':1}}],"
          "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5}]}]");
  const Scene furnished = load_scene(std::vector{room, model}, {}, ignored);
  EXPECT_TRUE(is_near(furnished.camera.value_or(Camera{}).eye, {7, 7, 7}, 0));
}

TEST_F(Gltf, TextAndUrisMayTakeAnyForm) {
  const auto with_uri = [](const std::string& uri) {
    return json("{\n'asset': {'version': '2.0'},\n'buffers': [{'byteLength': 9, 'uri': '" + uri +
                "'}],\n'bufferViews': [{'buffer': 0, 'byteLength': 9}],\n"
                "'accessors': [{'bufferView': 0, 'type': 'VEC3', 'componentType': 5121, 'count': 3}],\n'nodes': "
                "[{'mesh': 0}],\n'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}]\n}\n");
  };
  const auto expect_triangle = [&](const std::string& text) {
    const Scene scene = load(write("modèle/MODEL.GLTF", text));
    EXPECT_THAT(first_mesh(scene).positions, ElementsAre(Vec3{0, 0, 0}, Vec3{255, 0, 0}, Vec3{0, 251, 0}))
        << quote(text);
    EXPECT_THAT(warnings(), IsEmpty());
  };
  for (const char* name : {"modèle/a+b é.bin", "modèle/50%25.bin", "modèle/Data/x.bin"})
    write(name, packed<uint8_t>({0, 0, 0, 255, 0, 0, 0, 251, 0}));
  for (const std::string& text : text_variants(with_uri("data:application/octet-stream;base64,AAAA/wAAAPsA")))
    expect_triangle(text);
  for (const char* uri : {"a+b%20%C3%a9.bin", "a+b é.bin", "50%25.bin", R"(data\\X.bin)", "file:///C:/work/Data/x.bin",
                          "data:,%00%00%00%FF%00%00%00%FB%00"})
    expect_triangle(with_uri(uri));
}

}  // namespace
}  // namespace sundog
