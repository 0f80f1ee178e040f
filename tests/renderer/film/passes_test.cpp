// The passes against the geometry that they show.
#include "tests/renderer/film/film_test.h"

namespace sundog {
namespace {

class Passes : public FilmTest {
 protected:
  /// A pass of one channel is in all three.
  Image pass_of(Scene scene, Pass pass) {
    scene.settings.passes = {pass};
    const PassResult result = make_session(scene).render_passes(camera_in(scene), scene.settings).read_passes();
    Image image(scene.settings.width, scene.settings.height);
    const std::vector<float>& values = result.images.at(0).values;
    for (size_t i = 0; i < image.pixels.size(); ++i)
      image.pixels[i] =
          channel_count(pass) == 1 ? splat(values.at(i)) : Vec3{values[3 * i], values[3 * i + 1], values.at(3 * i + 2)};
    return image;
  }

  PassResult guides_of(Scene scene) {
    scene.settings.denoises = true;
    return make_session(scene).render_passes(camera_in(scene), scene.settings).read_passes();
  }

  static uint32_t add_texel(Scene& scene, Rgba texel) {
    const auto image = std::make_shared<TextureImage>(
        Bitmap{.width = 1, .height = 1, .is_linear = true, .floats = {texel}}, linear_encoding);
    return append(scene.textures, {append(scene.images, image), {}});
  }
};
SUNDOG_ON_EACH_DEVICE(Passes);

TEST_P(Passes, DepthUnprojectsOntoTheBallForEveryKindOfCamera) {
  const Vec3d center{3000, -2000, 1000}, back = normalize(Vec3d{1, 2, 3});
  for (int kind = 0; kind < 5; ++kind) {
    SCOPED_TRACE(kind);
    const bool is_parallel = kind == 1, is_mirrored = kind == 2;
    const double range = kind == 3 ? 400 : 4, half = 1.2;
    Scene scene = stage(center + back * range, std::atan(half / range) * 360 / std::numbers::pi, 1);
    scene.settings.width = 24;
    scene.add_shapes({sphere_shape(center, 1, append(scene.materials, {}))});
    Camera& camera = camera_in(scene);
    camera.target = center;
    camera.orthographic_size = is_parallel ? 2 * half : 0;
    camera.is_left_handed = is_mirrored;
    camera.lens_radius = kind == 4 ? 0.01 : 0;
    const Vec3d side = normalize(cross({0, 1, 0}, back));
    const Transform axes{is_mirrored ? -side : side, cross(back, side), back, camera.eye};
    const Image depth = pass_of(scene, Pass::Depth), distance = pass_of(scene, Pass::Distance);
    const Image position = pass_of(scene, Pass::Position), normal = pass_of(scene, Pass::Normal);
    const Image camera_normal = pass_of(scene, Pass::CameraNormal);
    EXPECT_EQ(depth.at(0, 0) + position.at(0, 0) + normal.at(0, 0), Vec3{});
    int hits = 0;
    for (int i = 0; i < 24 * 16; ++i) {
      const int row = i / 24, column = i % 24;
      const double z = depth.pixels[i].x, scale = half / 8 * (is_parallel ? 1 : z / range);
      if (z == 0) continue;
      ++hits;
      const Vec3d local{(column - 11.5) * scale, (7.5 - row) * scale, -z}, outward = axes.point(local) - center;
      ASSERT_NEAR(length(outward), 1, 1e-4);
      ASSERT_TRUE(is_near(position.pixels[i].as<double>(), center + outward, 3e-4));
      ASSERT_NEAR(distance.pixels[i].x, is_parallel ? z : length(local), 1e-4);
      if (dot(outward, back) < 0.7) continue;
      ASSERT_TRUE(is_near(normal.pixels[i].as<double>(), outward, 0.02));
      ASSERT_TRUE(is_near(camera_normal.pixels[i].as<double>(), axes.transposed(outward), 0.02));
    }
    EXPECT_GT(hits, 130);
  }
}

TEST_P(Passes, IdsNameInstancesMaterialsAndVolumes) {
  Scene scene = facing(16, 1);
  scene.materials.resize(3);
  scene.objects = {{{card_at(0, 2)}}, {{sphere_shape({}, 1, 1)}}};
  scene.instances = {{0, translation({-6, 0, 0})}, {1, translation({-3, 0, 0})}, {0, {}}};
  scene.media = {fog_cube({gray(9)}, translation({3.5, -0.5, 0})), fog_cube({}, translation({6.5, -0.5, 0}))};
  scene.media[1].is_surface = true;
  scene.media[1].is_fog = false;
  const Image objects = pass_of(scene, Pass::ObjectId), materials = pass_of(scene, Pass::MaterialId);
  for (const auto& [column, object, material] :
       {std::tuple(2, 1, 3), {5, 2, 2}, {8, 3, 3}, {11, 4, 5}, {14, 5, 4}, {15, 0, 0}}) {
    EXPECT_EQ(objects.at(column, 8).x, object);
    EXPECT_EQ(materials.at(column, 8).x, material);
  }
}

TEST_P(Passes, FogHasItsAlbedoAndADepthWhereHalfTheLightIsGone) {
  const Rgb color{0.9f, 0.5f, 0.2f};
  Scene scene = facing(0.5, 1);
  scene.media = {fog_cube({gray(2), color})};
  EXPECT_NEAR(mean(pass_of(scene, Pass::Depth)).x, 4.5 + std::numbers::ln2 / 2, 0.01);
  EXPECT_TRUE(is_near(mean(pass_of(scene, Pass::Albedo)), color * (1 - std::exp(-2.0f)), 0.01));
  scene.media = {fog_cube({gray(0.5f)})};
  EXPECT_EQ(mean(pass_of(scene, Pass::Depth)).x, 0);
  scene.media.push_back(fog_cube({gray(0.5f)}, translation({0, 0, -2})));
  EXPECT_NEAR(mean(pass_of(scene, Pass::Depth)).x, 6.5 + (std::numbers::ln2 - 0.5) / 0.5, 0.01);
}

TEST_P(Passes, FollowTexturesNormalMapsAndCutOuts) {
  Scene scene = facing(1, 1);
  Material front = diffuse_material({gray(1), add_texel(scene, {{0.8f, 0.4f, 0.2f}, 1})});
  front.normal_map = add_texel(scene, {{0.8f, 0.5f, 0.9f}, 1});
  scene.add_shapes({card_at(0, append(scene.materials, front)),
                    card_at(-1, append(scene.materials, diffuse_material(constant(gray(0)))))});
  EXPECT_TRUE(is_near(mean(pass_of(scene, Pass::Normal)), {0.6f, 0, 0.8f}, 1e-3));
  for (const float alpha : {1.0f, 0.6f, 0.4f}) {
    scene.objects[0].shapes[0].appearance.alpha.value = alpha;
    EXPECT_TRUE(is_near(mean(pass_of(scene, Pass::Albedo)), Rgb{0.8f, 0.4f, 0.2f} * alpha, 0.02));
    EXPECT_NEAR(mean(pass_of(scene, Pass::Depth)).x, alpha > 0.5f ? 5 : 6, 1e-5);
  }
}

TEST_P(Passes, AlbedoIsFilteredAndDoesNotDependOnTheSamples) {
  Scene scene = facing(16 / 4.5, 1);  // the card's edge halves a column
  scene.add_shapes({card_at(0, append(scene.materials, {}))});
  const Image albedo = pass_of(scene, Pass::Albedo);
  EXPECT_NEAR(albedo.at(12, 8).x, 0.25, 1e-3);
  scene.settings.samples = 999;
  EXPECT_TRUE(pass_of(scene, Pass::Albedo).pixels == albedo.pixels);
}

TEST_P(Passes, GuidesLookThroughGlassAndIntoMirrors) {
  const Rgb red{1, 0, 0}, green{0, 1, 0}, gold{0.9f, 0.7f, 0.3f};
  Material pane = principled_material(constant(gray(1)), constant(0.0f), constant(0.0f));
  pane.principled.transmission.value = 1;
  const Rgb blend = mix(red, green, 0.04f);
  for (const auto& [material, albedo, normal] :
       {std::tuple(conductor_material(constant(gold), ggx_alpha(0)), gold * green, -1.0f),
        {principled_material(constant(gold), constant(1.0f), constant(0.0f)), gold * green, -1.0f},
        {conductor_material(constant(gold), ggx_alpha(0.3f)), gold, 1.0f},
        {dielectric_material(1.5f, ggx_alpha(0)), blend, 1.0f},
        {pane, blend, 1.0f}}) {
    Scene scene = facing(1, 1);
    scene.materials = {material, diffuse_material(constant(red)), diffuse_material(constant(green))};
    scene.add_shapes({card_at(0, 0), card_at(-1, 1), card_at(6, 2)});
    const PassResult guides = guides_of(scene);
    EXPECT_TRUE(is_near(mean(guides.guide_albedo), albedo, 0.01));
    EXPECT_TRUE(is_near(mean(guides.guide_normal), {0, 0, normal}, 1e-3));
    EXPECT_TRUE(is_near(mean(pass_of(scene, Pass::Normal)), {0, 0, 1}, 1e-3));
  }
}

}  // namespace
}  // namespace sundog
