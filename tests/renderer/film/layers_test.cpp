// The light passes and groups, holdouts and mattes, and films that are saved or split with them.
#include "assets/builtin.h"
#include "tests/support/device_test.h"

namespace sundog {
namespace {

class Layers : public DeviceTest {
 protected:
  static Scene with_all_layers(const std::string& name) {
    Scene scene;
    add_builtin("hostile:" + name, scene);
    Camera camera = camera_or_default(scene);
    camera.eye = {1, 3, 6};
    scene.camera = camera;
    RenderSettings& settings = scene.settings;
    settings.width = settings.height = 24;
    settings.samples = 8;
    settings.light_groups = {{"sky", {"environment"}}, {"lamps", {"lamps"}}};
    settings.passes = {Pass::Alpha, Pass::Cryptomatte};
    for (const auto& [pass_name, pass] : pass_names) {
      if (is_light(pass)) settings.passes.push_back(pass);
    }
    return scene;
  }
};
SUNDOG_ON_EACH_DEVICE(Layers);

TEST_P(Layers, PassesAndGroupsEachAddUpToThePicture) {
  for (const char* name : {"solids", "motion", "spectral"}) {
    const RenderResult result = shoot(with_all_layers(name));
    ASSERT_EQ(result.layers.size(), 13U);
    for (size_t i = 0; i < result.image.pixels.size(); ++i) {
      Rgb passes{}, groups{};
      for (size_t layer = 0; layer < 13; ++layer) (layer < 10 ? passes : groups) += result.layers[layer].pixels[i];
      const Rgb pixel = result.image.pixels[i];
      ASSERT_TRUE(is_near(passes, pixel, 1e-4 * max(max_component(abs(pixel)), 0.01f))) << name;
      ASSERT_TRUE(is_near(groups, pixel, 1e-4 * max(max_component(abs(pixel)), 0.01f))) << name;
    }
  }
}

TEST_P(Layers, EachKindOfLightHasItsPass) {
  const auto shown_in = [this](const Material& material, Rgb emission = {}) {
    Scene scene = stage({0, 0, 4}, 5, 4);
    scene.settings.passes = with_all_layers("empty").settings.passes;
    scene.environment = {.scale = gray(1)};
    Shape card = mesh_shape(quad_mesh({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}), append(scene.materials, material));
    card.appearance.emission.radiance.value = emission;
    scene.add_shapes({card});
    const std::vector<Image> layers = shoot(scene).layers;
    return scene.settings
        .light_layers()[std::ranges::max_element(layers, {}, [](const Image& layer) { return mean(layer).x; }) -
                        layers.begin()]
        .pass;
  };
  EXPECT_EQ(shown_in(diffuse_material(constant(gray(0.5f)))), Pass::DiffuseDirect);
  EXPECT_EQ(shown_in(diffuse_material(constant(gray(0.5f))), gray(1)), Pass::Emission);
  EXPECT_EQ(shown_in(conductor_material(constant(gray(0.9f)), ggx_alpha(0.1f))), Pass::GlossyDirect);
  EXPECT_EQ(shown_in(thin_dielectric_material(1.5f)), Pass::TransmissionDirect);
  EXPECT_EQ(shown_in(boundary_material()), Pass::Background);
}

TEST_P(Layers, MattesAddUpToTheAlphaOfABlurredPicture) {
  Scene scene = with_all_layers("motion");
  scene.objects.front().shapes.back().visibility.is_holdout = true;
  const Camera camera = camera_or_default(scene);
  const DeviceFrames frames = make_session(scene).render({&camera, 1}, scene.settings);
  const std::vector<float> alpha = frames.read_plane(Pass::Alpha), mattes = frames.read_plane(Pass::Cryptomatte);
  double error = 0;
  for (size_t i = 0; i < alpha.size(); ++i) {
    float covered = 0;
    for (size_t rank = 0; rank < matte_ranks; ++rank) covered += mattes[2 * (i * matte_ranks + rank) + 1];
    error = max<double>(error, std::abs(covered - alpha[i]));
  }
  EXPECT_LT(error, 1e-4);
}

TEST_P(Layers, SharesOfTheSamplesMergeToTheSameBits) {
  for (const char* name : {"solids", "motion", "spectral"}) {
    const Scene scene = with_all_layers(name);
    RenderSession session = make_session(scene);
    const auto share = [&](uint32_t first, uint32_t end) {
      session.restart(camera_or_default(scene), scene.settings);
      session.film().start_at(first);
      session.refine(end);
      return session.film().save();
    };
    FilmState merged = share(0, 3);
    append_film(merged, share(3, 8));
    EXPECT_TRUE(merged.planes == share(0, 8).planes) << name;
  }
}

}  // namespace

}  // namespace sundog
