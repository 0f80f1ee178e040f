// What a GPU does to speed a frame up must not show in it.
#include "materials/texture_image.h"
#include "tests/support/device_test.h"

namespace sundog {
namespace {

class FastFrames : public DeviceTest {};
SUNDOG_ON_EACH_DEVICE(FastFrames);

/// A small wavefront is shaded in its own order, and a large one by material.
TEST_P(FastFrames, GroupingPathsChangesNoBit) {
  Scene scene = stage({0, 1, 7}, 40, device().is_gpu() ? 64 : 1);
  scene.settings.width = scene.settings.height = device().is_gpu() ? 128 : 32;
  scene.environment = {.scale = gray(1)};
  Material coated = principled_material(constant(gray(0.6f)), constant(0.0f), constant(0.4f));
  coated.principled.clearcoat.value = 1;
  double x = -2.5;
  for (const Material& material : {diffuse_material(constant(gray(0.7f))), dielectric_material(1.5f, ggx_alpha(0.1f)),
                                   conductor_material(constant(gray(0.9f)), ggx_alpha(0.2f)), coated})
    scene.add_shapes({sphere_shape({x += 1, 0, 0}, 0.7, append(scene.materials, material))});
  EXPECT_EQ(render(scene).pixels, render(scene, device().is_gpu() ? 30'000U : 100U).pixels);
}

/// The truth is the CPU's filter, which other tests hold to closed forms. A texture unit's weights have eight bits.
TEST_P(FastFrames, TexturesAreWrappedDecodedAndFilteredAsOnTheCpu) {
  if (!device().is_gpu()) GTEST_SKIP() << "the CPU has no texture units";
  Random random;
  Bitmap noise{.width = 64, .height = 72, .has_alpha = true};
  for (int i = 0; i < noise.width * noise.height; ++i) noise.bytes.push_back(random.bits());
  for (const float encoding : {srgb_encoding, linear_encoding}) {
    for (const auto& [wrap, wrap_v, channel] : {std::tuple{Wrap::Repeat, Wrap::AsU, Channel::Average},
                                                {Wrap::Clamp, Wrap::Mirror, Channel::Average},
                                                {Wrap::Black, Wrap::Repeat, Channel::Alpha},
                                                {Wrap::Mirror, Wrap::Black, Channel::Green}}) {
      Scene scene = stage({0, 0, 4}, 20, 1);
      scene.settings.width = scene.settings.height = 96;
      scene.images = {std::make_shared<TextureImage>(noise, encoding)};
      scene.textures = {
          {0, {.uv_scale = {4, 3}, .uv_offset = {-1.5f, -1}, .wrap = wrap, .channel = channel, .wrap_v = wrap_v}}};
      Shape card = mesh_shape(quad_mesh({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}),
                              append(scene.materials, {.color = constant(gray(0))}));
      card.appearance.emission.radiance = {gray(1), 0};
      scene.add_shapes({card});
      const Image found = render(scene);
      RenderSession on_cpu = session_of(scene, warnings);
      const Image expected = render_one(on_cpu, camera_or_default(scene), scene.settings).image;
      float worst = 0;
      for (size_t i = 0; i < found.pixels.size(); ++i)
        worst = max(worst, max_component(abs(found.pixels[i] - expected.pixels[i])));
      EXPECT_LT(worst, 2.0f / 256) << static_cast<int>(wrap) << ' ' << encoding;
      EXPECT_EQ(worst > 2e-4f, encoding == linear_encoding) << "texture units are for linear images alone: " << worst;
      EXPECT_TRUE(is_near(mean(found), mean(expected), 5e-4));
    }
  }
}

}  // namespace
}  // namespace sundog
