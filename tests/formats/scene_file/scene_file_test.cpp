#include "formats/image/image_file.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

using SceneFile = FileTest;
using testing::ElementsAre;

// A file of version 1. It must load like this in every later release.
constexpr const char* version_one = R"({
  "version": 1,
  "camera": {"eye": [0, 1, 5], "target": [0, 1, 0], "fov": 30, "lens_radius": 0.1},
  "render": {"size": [64, 48], "spp": 9, "max_depth": 3, "seed": 18446744073709551615, "tone_map": "aces"},
  "environment": {"color": [0.1, 0.2, 0.3], "intensity": 2},
  "materials": {
    "brass": {"type": "conductor", "metal": "CuZn", "roughness": 0.2},
    "ink": {"type": "dielectric", "ior": "BK7", "medium": {"extinction": [1, 2, 3], "albedo": 0}}
  },
  "objects": [
    {"file": "parts/triangle.obj", "material": "brass", "scale": 2, "rotate": [0, 0, 90], "translate": [10, 0, 0]},
    {"file": "parts/triangle.obj", "material": "brass"},
    {"shape": "sphere", "radius": 0.5, "material": "ink"},
    {"shape": "quad", "material": {"emission": 4}}
  ],
  "lights": [{"type": "spot", "position": [0, 4, 0], "direction": [0, -1, 0], "outer_angle": 20, "intensity": 5}]
}
)";

TEST_F(SceneFile, VersionOneLoadsHoweverItWasSaved) {
  write("parts/triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  for (const std::string& text : text_variants(version_one)) {
    const Scene scene = load(write("scene.json", text));
    const SceneSummary summary = summarize(scene);
    ASSERT_THAT(warnings(), ElementsAre());
    ASSERT_EQ(std::tuple(summary.triangles, summary.unique_triangles, summary.spheres), std::tuple(4U, 3U, 1U));
    ASSERT_TRUE(is_near(summary.bounds.high, {10, 2, 0.5}, 1e-9));
    ASSERT_EQ(std::tuple(scene.settings.height, scene.settings.samples, scene.settings.seed),
              std::tuple(48, 9U, UINT64_MAX));
    ASSERT_EQ(scene.camera.value_or(Camera{}).fov_degrees, 30);
    ASSERT_EQ(scene.environment.value_or(Environment{}).scale, (Rgb{0.2f, 0.4f, 0.6f}));
    ASSERT_EQ(scene.materials[scene.objects[0].shapes[0].appearance.material].kind, MaterialKind::Conductor);
    ASSERT_EQ(scene.media.at(scene.objects[1].shapes[0].appearance.fill).properties.extinction, (Rgb{1, 2, 3}));
    ASSERT_EQ(scene.point_lights.at(0).cutoff_degrees, 20);
  }
}

TEST_F(SceneFile, MovesAPlacedSceneWithItsCameraAndLights) {
  write("inner.pbrt", R"(Camera "perspective" WorldBegin LightSource "point" "point3 from" [0 1 0] Shape "sphere")");
  const Scene scene = load(
      write("a.json", R"({"version": 1, "objects": [{"file": "inner.pbrt", "scale": 2, "translate": [5, 0, 0]}]})"));
  EXPECT_EQ(scene.camera.value_or(Camera{}).eye, (Vec3d{5, 0, 0}));
  EXPECT_EQ(scene.point_lights.at(0).position, (Vec3d{5, 2, 0}));
  EXPECT_EQ(scene.point_lights[0].intensity, gray(4));
}

TEST_F(SceneFile, ScalesBumpsWithTheirFileAndTurnsTheSkyUpright) {
  write_image(path("height.png"), DisplayImage(2, 2));
  write("a.mtl", "newmtl m\nbump height.png\n");
  write("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 3 0 0\nv 0 4 0\nf 1 2 3\n");
  const Scene scene =
      load(write("a.json", R"({"version": 1, "objects": [{"file": "a.obj"}, {"file": "a.obj", "scale": 100}],
    "camera": {"up": [0, 0, 1]}, "environment": {"sky": {"elevation": 90}}})"));
  EXPECT_FLOAT_EQ(scene.textures[scene.materials.at(0).bump_map].mapping.scale.x, 0.005f);
  EXPECT_FLOAT_EQ(scene.textures[scene.materials.at(1).bump_map].mapping.scale.x, 0.5f);
  EXPECT_TRUE(
      is_near(scene.environment.value_or(Environment{}).sun.value_or(DistantLight{}).towards_light, {0, 0, 1}, 1e-9));
}

TEST_F(SceneFile, WarnsOfKeysThatItDoesNotKnow) {
  load(write("a.json", "{\"version\": 1,\n\"objects\": [{\"shape\": \"box\",\n\"translation\": [1, 2, 3]}]}"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("a.json:3", "translation")));
}

TEST_F(SceneFile, SaysWhatASettingMustBe) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("render": {"denoise": 1})", R"("render.denoise" must be true or false)"},
      {R"("render": {"step": 100})", "must be from 0.01 to 64"},
      {R"("render": {"noise": 1e-9})", "from 0.0001 to 1"},
      {R"("render": {"sampler": "halton"})", "must be one of sobol, philox"},
      {R"("render": {"aov": ["depth", "z"]})", "material-id"},
      {R"("render": {"size": [64, 0]})", R"("render.size[1]" must be a whole number from 1)"},
      {R"("render": {"slice": 3})", R"("render.slice" must be an object)"},
      {R"("render": {"slice": {"normal": [0, 0, 0]}})", R"("render.slice.normal" must not be zero)"},
      {R"("options": {"range": [1, 1]})", "must have two different ends"},
      {R"("options": {"clip": [0, 0, 0, 1, 1, 1]})", "must be two corners"},
      {R"("options": {"clip": [[0, 0, 0], [1, 0, 1]]})", "second corner above the first"}};
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(load_error(write("a.json", "{\"version\": 1,\n" + text + "}")), mentions("a.json:2", cause));
}

TEST_F(SceneFile, ErrorsNameTheLineAndTheKey) {
  const std::pair<std::string, std::string> cases[] = {{R"("render": {"spp": -1})", "render.spp"},
                                                       {R"("render": {"size": [30000, 30000]})", "limits"},
                                                       {R"("camera": {"eye": [1, 2]})", "camera.eye"},
                                                       {R"("objects": [{"file": "a.json"}])", "cycle"},
                                                       {R"("objects": [{"file": "gone.ply"}])", "gone.ply"},
                                                       {R"("objects": [{"shape": "box", "material": "jade"}])", "jade"},
                                                       {R"("lights": [{"type": "laser"}])", "point, spot, distant"},
                                                       {R"("version": 1)", "twice"},
                                                       {fmt::format(R"("x": {:[<100})", ""), "nested"}};
  for (const auto& [text, cause] : cases)
    EXPECT_THAT(load_error(write("a.json", "{\"version\": 1,\n" + text + "}")), mentions("a.json:2", cause));
  EXPECT_THAT(load_error(write("a.json", R"({"version": 3})")), mentions("a.json", "newer"));
  EXPECT_THAT(load_error(write("a.json", "{}")), mentions("a.json", "version"));
  EXPECT_THAT(load_error(write("a.json", "{\n\"version\": ")), mentions("a.json", "line 2"));
}

}  // namespace
}  // namespace sundog
