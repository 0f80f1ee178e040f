#include "tests/support/files.h"

namespace sundog {
namespace {

using testing::ElementsAre;

class Pbrt : public FileTest {
 protected:
  Scene world(const std::string& text) { return load(write("scene.pbrt", "WorldBegin\n" + text)); }
  std::string world_error(const std::string& text) {
    return error_of([&] { world(text); });
  }
};

TEST_F(Pbrt, ReadsTheSameHoweverItWasSaved) {
  const std::string text = R"(Scale -1 1 1 LookAt 1 2 3  1 2 0  0 1 0  # a comment
Camera "orthographic" "float screenwindow" [-2 2 -1 1]
Film "rgb" "integer xresolution" [64] "integer yresolution" 32 "float iso" 200
Sampler "halton" "integer pixelsamples" 7
PixelFilter "mitchell"
WorldBegin
TransformBegin Translate 10 0 0 Rotate 90 0 0 1 Scale 2 1 1 Shape "sphere" TransformEnd
Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 5]
)";
  for (const std::string& variant : text_variants(text)) {
    const Scene scene = load(write("a.pbrt", variant));
    ASSERT_THAT(warnings(), ElementsAre());
    ASSERT_TRUE(is_near(summarize(scene).bounds.low, {0, -2, -1}, 1e-9));
    ASSERT_TRUE(is_near(summarize(scene).bounds.high, {11, 2, 5}, 1e-9));
    ASSERT_EQ(std::tuple(scene.settings.width, scene.settings.samples, scene.settings.sensitivity),
              std::tuple(64, 7U, 2.0f));
    const Ray corner = make_camera_view(scene.camera.value_or(Camera{}), 64, 32, {}, {}).generate_ray({64, 0}, {});
    ASSERT_TRUE(is_near(corner.origin, {3, 3, 3}, 1e-6));
  }
}

TEST_F(Pbrt, TheCameraAimsAmongTheShapes) {
  const Scene scene =
      load(write("a.pbrt", R"(LookAt 0 0 5 0 0 4 0 1 0 Camera "perspective" WorldBegin Shape "sphere")"));
  EXPECT_TRUE(is_near(scene.camera.value_or(Camera{}).target, {}, 1e-9));
}

TEST_F(Pbrt, IncludeKeepsStateAndImportDoesNot) {
  write("parts/move.pbrt", "Translate 5 0 0 Include \"parts/ball.pbrt\"");
  write("parts/ball.pbrt", "Shape \"sphere\"");
  EXPECT_EQ(summarize(world("Include \"parts/move.pbrt\" Shape \"sphere\"")).bounds.low.x, 4);
  EXPECT_EQ(summarize(world("Import \"parts/move.pbrt\" Shape \"sphere\"")).bounds.low.x, -1);
}

TEST_F(Pbrt, NamesMayBeUsedBeforeTheyAreDefined) {
  const Scene scene = world(R"(NamedMaterial "gold" ObjectInstance "pair" ObjectInstance "pair"
    ObjectBegin "pair" Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 1 0 1 1 0] ObjectEnd
    MakeNamedMaterial "gold" "string type" "conductor" "spectrum eta" "metal-Au-eta" "spectrum k" "metal-Au-k"
    Material "dielectric" "spectrum eta" "glass-BK7")");
  EXPECT_EQ(summarize(scene).triangles, 4U);
  EXPECT_NEAR(scene.materials[scene.objects[1].shapes[0].appearance.material].conductor.k.x, 3.98, 0.01);
  EXPECT_NEAR(scene.materials.back().dielectric.eta, 1.5168, 1e-4);
}

TEST_F(Pbrt, LightsAreScaledAsPbrtScalesThem) {
  const Scene scene = world(R"(LightSource "point" "blackbody I" 3000 "float power" 100
    LightSource "infinite" "rgb L" [1 1 1] "float illuminance" 3.14159265 LightSource "infinite" "float scale" 2
    AreaLightSource "diffuse" "float power" 10 Shape "disk" "float radius" 2 "float innerradius" 1)");
  EXPECT_NEAR(luminance(scene.point_lights.at(0).intensity), 100 / (4 * pi), 0.01);
  EXPECT_GT(scene.point_lights[0].intensity.x, 2 * scene.point_lights[0].intensity.z);
  EXPECT_TRUE(is_near(scene.environment.value_or(Environment{}).scale, gray(3), 1e-5));
  EXPECT_NEAR(scene.objects[0].shapes[0].appearance.emission.radiance.value.x, 10 / (3 * pi * pi), 1e-5);
}

TEST_F(Pbrt, EachSubstitutionGetsOneWarningWithItsLine) {
  world(
      "Material \"hair\" \"float beta_m\" 0.2\nShape \"curve\" \"float width\" 1\nShape \"curve\"\nShape \"sphere\"\n "
      "\"float radios\" 2\n");
  EXPECT_THAT(warnings(), testing::UnorderedElementsAre(mentions("scene.pbrt:2", "hair"),
                                                        mentions("scene.pbrt:3", "curve", "1 more"),
                                                        mentions("scene.pbrt:6", "radios")));
}

TEST_F(Pbrt, ErrorsNameTheLineAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {R"(Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] "integer indices" [0 1 3])", "out of range"},
      {R"(Shape "trianglemesh" "point3 P" [0 0 0 1 0)", "cut short"},
      {R"(Shape "trianglemesh" "point3 P" [0 0 0 1 0])", "multiple of 3"},
      {R"(Shape "sphere" "float radius" -1)", "radius"},
      {R"(Shape "sph)", "closing quote"},
      {R"(Shape "plymesh" "string filename" "gone.ply")", "gone.ply"},
      {R"(Texture "t" "float" "imagemap" "string filename" "gone.png")", "gone.png"},
      {R"(Material "diffuse" "texture reflectance" "t")", "not defined"},
      {R"(NamedMaterial "m")", "not defined"},
      {R"(Include "scene.pbrt")", "cycle"},
      {R"(Film "rgb" "integer xresolution" 99999999999)", "limits"},
      {R"(Texture "t" "float" "constant" Texture "t" "float" "constant")", "twice"},
      {R"(Material "conductor" "float roughness" -1)", "negative"},
      {"AttributeBegin", "no AttributeEnd"},
      {"AttributeEnd", "no matching"},
      {"Translate 1 2 x", "a number"},
      {"Sphere", "unknown directive"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(world_error(text), mentions("scene.pbrt:2", cause));
  EXPECT_THAT(load_error(write("a.pbrt", "Camera \"perspective\"")), mentions("a.pbrt", "WorldBegin"));
}

using RealPbrt = SharedDataTest;

TEST_F(RealPbrt, ScenesLoadWithTheirKnownSizes) {
  const std::pair<std::string, uint64_t> scenes[] = {{"kitchen/scene-v4", 1443517},
                                                     {"coffee/scene-v4", 235271},
                                                     {"veach-mis/scene-v4", 52},
                                                     {"teapot-cloud/teapot_cloud", 12}};
  for (const auto& [name, triangles] : scenes) {
    EXPECT_EQ(summarize(load(data("scenes/" + name + ".pbrt"))).triangles, triangles);
    EXPECT_THAT(warnings(), ElementsAre()) << name;
  }
  load(data("scenes/volumetric-caustic/scene-v4.pbrt"));
  EXPECT_THAT(warnings(), ElementsAre(mentions("scene-v4.pbrt:1", "bdpt")));
}

}  // namespace
}  // namespace sundog
