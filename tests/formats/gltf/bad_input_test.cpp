// What is refused, and what is passed over with a warning.
#include "tests/formats/gltf/gltf_test.h"

namespace sundog {
namespace {

constexpr const char* one_mesh = "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]";

TEST_F(Gltf, RefusesARequiredExtensionByNameAndWarnsOfAnOptionalOne) {
  add_square();
  EXPECT_THAT(load_error(square_glb("", ",'extensionsRequired':['KHR_texture_transform','KHR_texture_basisu']")),
              testing::AllOf(mentions("model.glb", "KHR_texture_basisu"), testing::Not(mentions("transform"))));
  load(square_glb("", ",'extensionsUsed':['KHR_texture_transform','ACME_glitter']"));
  EXPECT_THAT(warnings(), testing::ElementsAre(mentions("model.glb", "ACME_glitter")));
}

TEST_F(Gltf, NeverFollowsANetworkAddress) {
  add_square();
  write("a.png", "found by its last name, if the address were taken for a path");
  for (const std::string uri : {"https://host.invalid/a.png", "FTP://host.invalid/a.png", "//host.invalid/a.png",
                                "file://host.invalid/a.png"}) {
    const Scene scene = load(square_glb("'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0}",
                                        ",'textures':[{'source':0}],'images':[{'uri':'" + uri + "'}]"));
    EXPECT_THAT(warnings(), testing::ElementsAre(mentions(uri, "never followed")));
    EXPECT_FALSE(scene.has_lights());
    EXPECT_THAT(load_error(write("a.gltf", json("{'asset':{'version':'2.0'},'buffers':[{'byteLength':36,'uri':'" + uri +
                                                "'}],'bufferViews':[" + views + "],'accessors':[" + accessors + "]," +
                                                one_mesh + "}"))),
                mentions("a.gltf", "buffers[0]", "never followed"));
  }
}

TEST_F(Gltf, ATextureThatCannotBeReadIsAWarning) {
  add_square();
  add_view("RIFF\x20\x01\x01\x01WEBPVP8L and then nothing of use");
  add_view(packed<uint8_t>({0xff, 0xd8, 0xff, 0xc0, 0, 11, 8, 0x40, 0, 0x40, 0, 1, 1, 0x11, 0}));  // a JPEG's header
  add_view("\x89PNG\r\n\x1a\nzzzzIDAT");  // found by fuzzing: a chunk of 2 GB
  for (const auto& [image, cause] : {std::pair{"'uri':'lost.png'", "lost.png"},
                                     {"'bufferView':3", "WebP"},
                                     {"'bufferView':5", "PNG file is damaged"},
                                     {"'bufferView':4", "cannot hold 16384x16384"},
                                     {"'uri':'data:image/png;base64,@@'", "base64"}}) {
    const Scene scene = load(square_glb("'normalTexture':{'index':0}",
                                        fmt::format(",'textures':[{{'source':0}}],'images':[{{{}}}]", image)));
    EXPECT_THAT(warnings(), testing::ElementsAre(mentions("model.glb", cause)));
    EXPECT_EQ(scene.materials.at(0).normal_map, no_index);
  }
}

TEST_F(Gltf, ChecksAccessorsAgainstTheBytesThatExist) {
  add_square();
  add_view(packed<uint8_t>({9}));
  const std::string head = "{'type':'VEC3','componentType':5126,";
  for (const auto& [rest, cause] :
       {std::pair{"'bufferView':0,'count':5", "accessors[0] ends at byte 60"},
        {"'bufferView':0,'count':4,'byteOffset':4", "ends at byte 52"},
        {"'bufferView':0,'count':4000000000", "4000000000 elements"},
        {"'count':1000000000", "1000000000 elements"},
        {"'bufferView':0,'count':-3", "accessors[0].count must be a whole"},
        {"'bufferView':0,'count':3,'byteOffset':1e300", "byteOffset must be a whole"},
        {"'bufferView':7,'count':3", "bufferView is 7"},
        {"'bufferView':0", "needs the key \"count\""},
        {"'count':3,'sparse':{'count':1,'indices':{'bufferView':3,'componentType':5121},'values':{'bufferView':0}}",
         "element 9"}}) {
    accessors = head + rest + "}";
    EXPECT_THAT(load_error(glb(one_mesh)), mentions("model.glb", cause));
  }
  accessors = head + "'bufferView':0,'count':3}";
  const std::string meshopt =
      "'byteLength':48,'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteLength':48,'mode':'ATTRIBUTES',";
  for (const auto& [rest, cause] :
       {std::pair<std::string, const char*>{"'byteLength':4800", "bufferViews[0] ends at byte 4800"},
        {"'byteLength':48,'byteStride':4", "byteStride must be from 12"},
        {meshopt + "'byteStride':256,'count':1000000000}}", "256000000000 bytes"},
        {meshopt + "'byteStride':7,'count':3}}", "does not suit"},
        {meshopt + "'byteStride':12,'count':3}}", "damaged"}}) {
    views = "{'buffer':0," + rest + "}";
    EXPECT_THAT(load_error(glb(one_mesh)), mentions("model.glb", cause));
  }
}

TEST_F(Gltf, RefusesBrokenStructure) {
  add_square();
  add_accessor(packed<uint8_t>({0, 1, 4}), "SCALAR", 5121, 3);
  add_floats("VEC4", {3, 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 0});
  add_view("DRACO\2\2\1\1" + packed<uint8_t>({0, 0, 0, 0xff, 0xff, 0xff, 0x7f, 0xff, 0xff, 0xff, 0x7f, 0, 0, 0}));
  const auto primitive = [](const std::string& text) {
    return "'nodes':[{'mesh':0,'skin':0}],'skins':[{'joints':[0]}],'meshes':[{'primitives':[{" + text + "}]}]";
  };
  for (const auto& [members, cause] :
       {std::pair<std::string, const char*>{"'nodes':[{'children':[1]},{'children':[0]}]", "cycle"},
        {"'nodes':[{'children':[1,1]},{}]", "nodes[0].children[1] names a node that already has a parent"},
        {"'nodes':[{'scale':[1,'2',3]}]", "nodes[0].scale[1] must be a number"},
        {"'nodes':[{'mesh':0}]", "nodes[0].mesh is 0"},
        {"'extras':" + std::string(100000, '['), "nested more than 256"},
        {"'nodes':[,]", "not valid JSON"},
        {primitive("'attributes':{'POSITION':0},'indices':3"), "vertex 4 of only 4"},
        {primitive("'attributes':{'POSITION':0},'indices':1"), "unsigned"},
        {primitive("'attributes':{'POSITION':1}"), "3 components"},
        {primitive("'attributes':{'POSITION':0},'mode':7"), "mode must be"},
        {primitive("'attributes':{'POSITION':0,'JOINTS_0':4,'WEIGHTS_0':4}"), "joint 3"},
        {primitive("'attributes':{'POSITION':0},'extensions':{'KHR_draco_mesh_compression':{'bufferView':5}}"),
         "268435455 faces"}})
    EXPECT_THAT(load_error(glb(members)), mentions("model.glb", cause));
}

TEST_F(Gltf, RefusesASmallFileThatWouldFillTheMemory) {
  accessors = "{'type':'VEC3','componentType':5126,'count':1500000}";
  const std::string part = "{'attributes':{'POSITION':0}}",
                    copies = "{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}}";
  EXPECT_THAT(load_error(glb("'nodes':[{'mesh':0}],'meshes':[{'primitives':[" + part + "," + part + "]}]")),
              mentions("corners", "account for"));
  EXPECT_THAT(load_error(glb("'nodes':[" + copies + "," + copies + "],'meshes':[{'primitives':[" + part + "]}]")),
              mentions("instances", "account for"));
}

TEST_F(Gltf, RefusesOtherVersionsAndEveryTruncation) {
  add_square();
  const std::string whole = read_file(square_glb(""));
  for (size_t size = 0; size < whole.size(); size += size < 24 || size + 150 > whole.size() ? 7 : 101)
    EXPECT_THAT(load_error(write("cut.glb", whole.substr(0, size))), mentions("cut.glb")) << size;
  EXPECT_THAT(load_error(write("old.glb", "glTF\1" + whole.substr(5))), mentions("old.glb", "glTF 1"));
  EXPECT_THAT(load_error(write("old.gltf", json("{'asset':{'version':'1.0'}}"))), mentions("old.gltf", "only glTF 2"));
}

}  // namespace
}  // namespace sundog
