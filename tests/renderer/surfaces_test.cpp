// Whole renders of principled materials, and of what else glTF asks of a surface.
#include "tests/support/device_test.h"

namespace sundog {
namespace {

class Surfaces : public DeviceTest {
 protected:
  static Material glass(float roughness, float ior) {
    Material material = principled_material(constant(gray(1)), constant(0.0f), constant(roughness));
    material.principled.transmission.value = 1;
    material.principled.is_solid = true;
    material.principled.ior = ior;
    return material;
  }

  static Material unlit(Textured<Rgb> color) {
    Material material = principled_material(color, constant(0.0f), constant(1.0f));
    material.principled.is_unlit = true;
    return material;
  }

  /// It faces +z.
  static Mesh card(double z) { return quad_mesh({-1, -1, z}, {2, 0, 0}, {0, 2, 0}); }

  static Scene under_white_sky(double fov_degrees, uint32_t samples) {
    Scene scene = stage({0, 0, 4}, fov_degrees, samples);
    scene.environment = {.scale = gray(1)};
    return scene;
  }

  /// One row of texels.
  static uint32_t add_texture(Scene& scene, std::vector<Rgba> texels, const TextureMapping& mapping) {
    const auto width = static_cast<int>(texels.size());
    const auto image = std::make_shared<TextureImage>(
        Bitmap{.width = width, .height = 1, .is_linear = true, .floats = std::move(texels)}, linear_encoding);
    return append(scene.textures, {append(scene.images, image), mapping});
  }
};
SUNDOG_ON_EACH_DEVICE(Surfaces);

TEST_P(Surfaces, WhiteFurnaceOfMetalAndGlass) {
  for (const float roughness : {0.0f, 0.1f, 0.3f, 0.6f, 1.0f}) {
    for (const Material& material :
         {principled_material(constant(gray(1)), constant(1.0f), constant(roughness)), glass(roughness, 1.5f)}) {
      Scene scene = under_white_sky(20, 128);
      scene.add_shapes({sphere_shape({}, 1, append(scene.materials, material))});
      EXPECT_TRUE(is_near(mean(render(scene)), gray(1), 0.02))
          << roughness << ' ' << material.principled.metallic.value;
    }
  }
}

TEST_P(Surfaces, ASolidAbsorbsByBeersLaw) {
  Scene scene = under_white_sky(0.1, 1);
  Material material = glass(0, 1);
  material.principled.absorption = {0, 1, 3};
  scene.add_shapes({mesh_shape(box_mesh({1, 1, 0.5}), append(scene.materials, material))});
  EXPECT_TRUE(is_near(mean(render(scene)), exp(Rgb{0, -0.5f, -1.5f}), 1e-3));
}

/// Behind a slanted face, a wall glows from where green lands on. Blue is bent further, and red less.
TEST_P(Surfaces, APrismPartsTheColoursAndKeepsTheirSum) {
  Material flint = glass(0, 1.5f);
  flint.principled.dispersion = 2;
  Scene furnace = under_white_sky(20, 256);
  furnace.add_shapes({sphere_shape({}, 1, append(furnace.materials, flint))});
  EXPECT_TRUE(is_near(mean(render(furnace)), gray(1), 0.02));

  Scene scene = stage({-3, 0, 3}, 0.001, 64);
  const double green = std::tan(std::asin(std::sqrt(0.5) / dispersed_ior(1.5f, 2, 540)));
  scene.add_shapes(
      {mesh_shape(card(0), append(scene.materials, flint)),
       mesh_shape(card(-1), append(scene.materials, unlit(constant(gray(2.25f)))), translation({green - 1, 0, 0}))});
  const auto passed = [](float nanometres) {
    const float ior = dispersed_ior(1.5f, 2, nanometres);
    return (1 - fresnel_dielectric(std::sqrt(0.5f), ior)) * 2.25f / (ior * ior);
  };
  EXPECT_TRUE(is_near(mean(render(scene)), Rgb{0, passed(515) / 2, passed(460)}, 0.02));
}

TEST_P(Surfaces, TheCameraSeesThroughTheBackOfAOneSidedShape) {
  for (const double mirror : {1, -1}) {
    for (const int copies : {1, 2}) {
      Scene scene = under_white_sky(1, 1);
      Shape front = mesh_shape(card(0), append(scene.materials, unlit(constant(Rgb{0, 1, 0}))));
      Shape back =
          mesh_shape(card(0), append(scene.materials, unlit(constant(Rgb{1, 0, 0}))), rotation(180, {0, 1, 0}));
      front.is_one_sided = back.is_one_sided = true;
      scene.objects = {{{back, front}}};
      for (int copy = 0; copy < copies; ++copy)
        scene.instances.push_back({0, translation({9.0 * copy, 0, 0}) * scaling({mirror, 1, 1})});
      EXPECT_EQ(mean(render(scene)), (Rgb{0, 1, 0}));
      scene.camera = Camera{.is_placed = true, .eye = {0, 0, -4}, .fov_degrees = 1};
      EXPECT_EQ(mean(render(scene)), (Rgb{1, 0, 0}));
    }
  }
}

TEST_P(Surfaces, AHullThatTheCameraSeesThroughLetsInTheLight) {
  const auto lit_under = [this](Mesh cover) {
    Scene scene = stage({3, 0, 4}, 0.01, 1);
    scene.settings.max_depth = 1;
    scene.distant_lights.push_back({.irradiance = gray(pi), .towards_light = {0, 0, 1}});
    scene.add_shapes(
        {mesh_shape(card(0), append(scene.materials, {})), mesh_shape(std::move(cover), 0, translation({0, 0, 1}))});
    scene.objects[0].shapes[1].is_one_sided = true;
    return mean(render(scene)).x;
  };
  Mesh hull = box_mesh(splat(4.0));
  for (Triangle& triangle : hull.triangles) std::swap(triangle.x, triangle.y);
  EXPECT_NEAR(lit_under(hull), 0.5, 1e-4);
  EXPECT_EQ(lit_under(box_mesh(splat(0.5))), 0);
  EXPECT_EQ(lit_under(quad_mesh({-0.2, -0.2, 0}, {0.4, 0, 0}, {0, 0.4, 0})), 0);
}

TEST_P(Surfaces, VertexAlphaBlendsAndACutoffMasks) {
  Mesh fading = card(0);
  for (const Vec3& position : fading.positions) fading.alphas.push_back(position.x > 0 ? 1 : 0);
  Scene scene = under_white_sky(10, 64);
  scene.add_shapes({mesh_shape(fading, append(scene.materials, unlit(constant(gray(0)))))});
  scene.objects[0].shapes[0].appearance.alpha.value = 0.5f;
  EXPECT_NEAR(mean(render(scene)).x, 0.75, 0.015);
  scene.objects[0].shapes[0].appearance.alpha_cutoff = 0.25f;
  const Image masked = render(scene);
  EXPECT_EQ(std::pair(masked.at(6, 8).x, masked.at(9, 8).x), std::pair(1.0f, 0.0f));
}

TEST_P(Surfaces, ABulbLetsAPointLightThrough) {
  Scene scene = stage({3, 0, 0.5}, 0.01, 64);
  scene.point_lights.push_back({.intensity = gray(4 * pi), .position = {0, 0, 2}});
  Shape pane = mesh_shape(card(1), append(scene.materials, unlit(constant(gray(0)))));
  pane.appearance.clarity.value = 0.8f;
  scene.add_shapes({mesh_shape(card(0), append(scene.materials, {})), pane});
  EXPECT_NEAR(mean(render(scene)).x, 0.5 * 0.8, 0.01);
}

TEST_P(Surfaces, SecondCoordinatesAndTangentsAreTheMeshsOwn) {
  Scene scene = stage({0, 0, 4}, 1, 4);
  Mesh mesh = card(0);
  mesh.second_uvs.assign(mesh.positions.size(), {0.75f, 0.5f});
  mesh.tangents.assign(mesh.positions.size(), {{0, 1, 0}, -1});  // so the bitangent is +x
  Material material =
      diffuse_material({gray(1), add_texture(scene, {{gray(0), 1}, {gray(0.8f), 1}}, {.uses_second_uv = true})});
  material.normal_map = add_texture(scene, {{{0.5f, 0.8f, 0.9f}, 1}}, {});
  scene.add_shapes({mesh_shape(mesh, append(scene.materials, material))});
  scene.distant_lights.push_back({.irradiance = gray(pi), .towards_light = {0.6, 0, 0.8}});
  EXPECT_NEAR(mean(render(scene)).x, 0.8, 1e-3);
  scene.instances[0].to_world = scaling({-1, 1, 1});
  EXPECT_NEAR(mean(render(scene)).x, 0.8 * (0.64 - 0.36), 1e-3);
}

TEST_P(Surfaces, AVastlyShrunkInstanceIsLit) {
  Scene scene = stage({0, 0, 4e-11}, 1, 64);
  scene.environment = {.scale = gray(1)};
  scene.objects = {{{mesh_shape(card(0), append(scene.materials, {}), scaling(splat(1e10)))}}};
  for (const double x : {0.0, 9e-11}) scene.instances.push_back({0, translation({x, 0, 0}) * scaling(splat(1e-21))});
  EXPECT_TRUE(is_near(mean(render(scene)), gray(0.5f), 0.002));
}

TEST_P(Surfaces, EachPointOfACloudHasItsColour) {
  Scene scene = stage({0, 0, 4}, 20, 1);
  const Mesh cloud{.positions = {{-0.4f, 0, 0}, {0.4f, 0, 0}}, .colors = {{1, 0, 0}, {0, 0, 1}}, .point_radius = 0.2f};
  scene.add_shapes({mesh_shape(cloud, append(scene.materials, unlit(constant(gray(1)))))});
  const Image image = render(scene);
  EXPECT_TRUE(is_near(image.at(3, 8), {1, 0, 0}, 1e-6));
  EXPECT_TRUE(is_near(image.at(12, 8), {0, 0, 1}, 1e-6));
  EXPECT_EQ(image.at(8, 8), Rgb{});
}

}  // namespace
}  // namespace sundog
