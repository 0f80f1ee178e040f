// Where pbrt-v4's source decides what a file means.
#include "formats/image/image_file.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

class PbrtConventions : public FileTest {
 protected:
  Scene world(const std::string& text, const std::string& options = "") {
    return load(write("a.pbrt", options + " WorldBegin\n" + text));
  }

  /// Of each shape under a light whose power is pi.
  std::vector<float> radiances(const std::string& shapes, const std::string& light = "") {
    const Scene scene = world(R"(AreaLightSource "diffuse" "float power" 3.14159265358979 )" + light + shapes);
    std::vector<float> values;
    for (const Shape& shape : scene.objects.at(0).shapes) values.push_back(shape.appearance.emission.radiance.value.y);
    return values;
  }

  static auto are(const std::vector<float>& values) { return testing::Pointwise(testing::FloatNear(1e-4f), values); }
};

TEST_F(PbrtConventions, EachTriangleAndPatchGetsTheWholePower) {
  const std::string points = R"("point3 P" [0 0 0 2 0 0 0 1 0 2 1 0 0 4 0])";
  EXPECT_THAT(radiances(R"(Shape "trianglemesh" "integer indices" [0 1 2 1 3 2 0 1 4] )" + points), are({1, 0.25}));
  EXPECT_THAT(radiances(R"(Scale 2 1 1 Shape "bilinearmesh" "integer indices" [0 1 2 3] )" + points), are({0.25}));
  write(
      "quad.ply",
      "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nelement face 1\n"
      "property list uchar int vertex_indices\nend_header\n0 0 0 2 0 0 2 1 0 0 1 0 4 0 1 2 3\n");
  EXPECT_THAT(radiances(R"(Shape "plymesh" "string filename" "quad.ply")"), are({0.5}));
  EXPECT_THAT(radiances(R"(Scale 3 3 3 Shape "disk" Shape "sphere")"), are({inverse_pi, inverse_pi / 4}));

  Image glow(2, 1);
  glow.at(0, 0) = gray(0.5f);
  write_image(path("glow.pfm"), glow);
  EXPECT_THAT(radiances(R"(Shape "sphere")", R"("string filename" "glow.pfm" )"), are({inverse_pi}));
}

TEST_F(PbrtConventions, TheFilmIsExposedWhileTheShutterIsOpen) {
  const Scene scene =
      world("", R"(Camera "perspective" "float shutteropen" 1 "float shutterclose" 1.25 Film "rgb" "float iso" 200)");
  EXPECT_EQ(scene.settings.sensitivity, 0.5);
}

TEST_F(PbrtConventions, TexturesMayComeAfterTheirUse) {
  const Scene scene = world(R"(Texture "a" "float" "scale" "texture tex" "b" "float scale" 0.5
      Shape "sphere" "texture alpha" "a" Texture "b" "float" "constant" "float value" 0.5)");
  EXPECT_EQ(scene.objects.at(0).shapes.at(0).appearance.alpha.value, 0.25);
  EXPECT_THAT(warnings(), testing::IsEmpty());
  EXPECT_THAT(error_of([&] { world(R"(Texture "a" "float" "scale" "texture tex" "a")"); }), mentions("not defined"));
}

TEST_F(PbrtConventions, WhatPbrtPassesOverIsAWarning) {
  const Scene scene = world(R"(CoordSysTransform "nowhere"
      Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] "integer indices" [0 1 2 0] "normal N" [0 0 1])");
  EXPECT_EQ(summarize(scene).triangles, 1U);
  EXPECT_THAT(warnings(), testing::ElementsAre(mentions("nowhere"), mentions("\"N\""), mentions("1 of the indices")));
}

TEST_F(PbrtConventions, MediaHaveNamedPresets) {
  const std::string start = R"(MakeNamedMedium "m" "string type" "homogeneous" "float scale" 10 "string preset" )";
  const auto skin = world(start + "\"Skin1\"").media.at(0).properties;
  EXPECT_TRUE(is_near(skin.extinction, {7.72f, 10.5f, 14.9f}, 1e-5));
  EXPECT_TRUE(is_near(skin.albedo * skin.extinction, {7.4f, 8.8f, 10.1f}, 1e-5));
  EXPECT_EQ(world(start + "\"Tea\"").media.at(0).properties.extinction, gray(20));
  EXPECT_THAT(warnings(), testing::ElementsAre(mentions("no preset \"Tea\"")));
}

}  // namespace
}  // namespace sundog
