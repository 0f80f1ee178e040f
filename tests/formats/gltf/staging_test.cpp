// Files that a rasteriser shows well, and that would be refused, black or out of view if taken literally.
#include "app/jobs/dataset.h"
#include "session/setup.h"
#include "tests/formats/gltf/gltf_test.h"

namespace sundog {
namespace {

using testing::ElementsAre;

class GltfStaging : public Gltf {
 protected:
  /// Accessors 3 and 4 are an octahedron that faces inward.
  GltfStaging() {
    add_square();
    add_floats("VEC3", {1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1});
    add_accessor(packed<uint8_t>({0, 4, 2, 2, 4, 1, 1, 4, 3, 3, 4, 0, 0, 2, 5, 2, 1, 5, 1, 3, 5, 3, 0, 5}), "SCALAR",
                 5121, 24);
  }

  /// A white square, and the octahedron.
  std::string shell(const std::string& material, const std::string& place, const std::string& nodes = "") const {
    return glb(
        "'nodes':[{'mesh':0},{'mesh':1," + place + "}" + nodes +
        "],'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0},'material':0}]},{'primitives':[{"
        "'attributes':{'POSITION':3},'indices':4,'material':1}]}],'materials':[{'pbrMetallicRoughness':{"
        "'metallicFactor':0}},{" +
        material +
        "}],'cameras':[{'perspective':{'yfov':1}}],'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}}");
  }

  std::string placed_square(const std::string& node, const std::string& members = "") const {
    return glb("'nodes':[{'mesh':0," + node + "}],'meshes':[{'primitives':[{'mode':5,'attributes':{'POSITION':0}}]}]" +
               members);
  }

  static Staging staged(const SceneRequest& request) {
    Warnings ignored;
    Scene scene = load_inputs(request, ignored);
    return stage_scene(request, scene, ignored);
  }

  const std::string unlit = "'extensions':{'KHR_materials_unlit':{}}", glowing = "'emissiveFactor':[1,1,1]";
};

TEST_F(GltfStaging, SlipsAreWarnings) {
  load(square_glb("'normalTexture':{},'name':'NaN'"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("no index")));
  load(square_glb("'normalTexture':{'index':-1}"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("index", "-1"), mentions("no index")));
  add_accessor(packed({0.0f, 2.0f}), "SCALAR", 5126, 2, ",'min':[-Infinity],'max':[NaN]");
  const Scene scene =
      load(glb("'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'mode':5,'material':-1,'attributes':{"
               "'POSITION':0}}]}],'animations':[{'samplers':[{'input':5}]}]"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("material", "-1"), mentions("NaN")));
  EXPECT_EQ(scene.models.at(0).duration, 2);
}

TEST_F(GltfStaging, AClosedRoomGetsALight) {
  const std::string camera = ",{'camera':0,'translation':[0,0,2]}", size = "'scale':[5,5,5]";
  const Scene room = load(shell("", size, camera));
  EXPECT_THAT(warnings(), ElementsAre(mentions("closed room")));
  EXPECT_EQ(load(shell("", size, camera), {.model = {.light_scale = 2}}).point_lights.at(0).intensity,
            room.point_lights.at(0).intensity * 2.0f);
  EXPECT_TRUE(load(shell(unlit, size, camera)).point_lights.empty());
  EXPECT_TRUE(load(shell(glowing, size, camera)).point_lights.empty());
  EXPECT_TRUE(load(shell("", size, ",{'camera':0,'translation':[4,4,4]}")).point_lights.empty());
}

TEST_F(GltfStaging, ABulbLetsItsLightOut) {
  const auto lit = [this](const std::string& material, double size) {
    const Scene scene =
        load(shell(material + ",'doubleSided':true", fmt::format("'translation':[0,0,1],'scale':[{0},{0},{0}]", size),
                   ",{'translation':[0,0,1],'extensions':{'KHR_lights_punctual':{'light':0}}}"));
    return color_at(scene, {0.9f, 0}, 0).x > 0.05f;
  };
  const std::string black = unlit + ",'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1]}";
  EXPECT_TRUE(lit(black, 0.1));
  EXPECT_TRUE(lit(glowing, 0.02));
  EXPECT_FALSE(lit(black, 0.7));
  EXPECT_FALSE(lit("'name':'plain'", 0.1));
}

TEST_F(GltfStaging, AnUnlitFileKeepsItsColors) {
  EXPECT_EQ(load(square_glb(unlit)).settings.tone_map, ToneMap::Srgb);
  EXPECT_EQ(load(shell(unlit, "'name':''")).settings.tone_map, ToneMap::Neutral);
}

TEST_F(GltfStaging, ABatchLeavesOutAGlowingSky) {
  Scene scene = load(shell(glowing, "'scale':[99,99,99]"));
  Warnings told;
  const Normalization normalization = normalize_model({}, scene, "model", told);
  EXPECT_TRUE(is_near(summarize(scene).bounds.high, normalization.bounds.high, 1e-6));
  EXPECT_THAT(told.list(), ElementsAre(mentions("sky dome")));
  EXPECT_FALSE(FlatScene(scene, told).geometry().surfaces->empty());
}

TEST_F(GltfStaging, FramesWhatThereIsToSee) {
  const auto distance = [this](const std::string& material) {
    return length(staged({.inputs = {shell(material, "'scale':[99,99,99]")}}).camera.eye);
  };
  EXPECT_LT(distance("'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0]}"), 9);
  EXPECT_LT(distance(unlit), 9);
  EXPECT_LT(distance(glowing), 9);
  EXPECT_GT(distance(""), 99);
  EXPECT_GT(color_at(load(shell(unlit, "'scale':[99,99,99]")), {}).x, 0.5f);
  EXPECT_THAT(warnings(), ElementsAre(mentions("sky dome")));

  EXPECT_LT(staged({.inputs = {placed_square("'rotation':[0,1,0,0]")}}).camera.eye.z, 0);
  EXPECT_GT(staged({.inputs = {placed_square("'scale':[-1,1,1]")}}).camera.eye.z, 0);
}

TEST_F(GltfStaging, APortraitKeepsTheVerticalView) {
  const Camera camera = staged({.inputs = {shell("", "'camera':0")}, .render = {{"size", "50x100"}}}).camera;
  EXPECT_NEAR(std::tan(radians(camera.fov_degrees) / 2), std::tan(0.5) / 2, 1e-12);
}

TEST_F(GltfStaging, AScaleOfZeroFlattensOrHides) {
  EXPECT_NEAR(summarize(load(placed_square("'scale':[2,1,0],'rotation':[0,1,0,1]"))).bounds.size().z, 4, 1e-9);
  EXPECT_TRUE(load(placed_square("'scale':[0,0,0]")).instances.empty());
  EXPECT_THAT(warnings(), ElementsAre());
}

TEST_F(GltfStaging, OneInputWithTheAnimationIsEnough) {
  const auto with = [this](const std::string& name) {
    return write(name + ".glb", read_file(placed_square("'name':''", ",'animations':[{'name':'" + name + "'}]")));
  };
  const std::vector inputs{with("Walk"), with("Run")};
  Warnings given;
  load_scene(inputs, {.model = {.animation = "Run"}}, given);
  EXPECT_THAT(given.list(), ElementsAre(mentions("Walk.glb", "at rest")));
  EXPECT_THAT(error_of([&] { load_scene(inputs, {.model = {.animation = "Fly"}}, given); }),
              mentions("Fly", "choices"));
}

TEST_F(GltfStaging, AnObjWithAFaintGlowKeepsTheSky) {
  const auto light_with = [this](const std::string& emission) {
    write("a.mtl", "newmtl m\nKe " + emission);
    return staged({.inputs = {write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")}})
        .environment.source;
  };
  EXPECT_EQ(light_with("0.01"), LightSource::Sky);
  EXPECT_EQ(light_with("1"), LightSource::Scene);
}

}  // namespace
}  // namespace sundog
