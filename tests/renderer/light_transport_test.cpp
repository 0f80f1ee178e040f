// Whole renders against closed forms.
#include "scene/flat/flat_scene.h"
#include "tests/support/device_test.h"
#include "tests/volume/test_grid.h"

namespace sundog {
namespace {

class LightTransport : public DeviceTest {
 protected:
  /// A narrow view of the origin, on a floor of albedo 0.5.
  static Scene floor_scene() {
    Scene scene = stage({3, 1, 0}, 0.01, 64);
    scene.settings.max_depth = 1;
    scene.add_shapes({mesh_shape(quad_mesh({-9, 0, 9}, {18, 0, 0}, {0, 0, -18}), append(scene.materials, {}))});
    return scene;
  }

  /// A narrow view through the origin, at a white sky.
  static Scene backlit_scene(uint32_t samples) {
    Scene scene = stage({0.01, 0.02, 50}, 0.01, samples);
    scene.environment = {.scale = gray(1)};
    return scene;
  }

  static Shape bounding(Scene& scene, Shape shape, const MediumProperties& medium,
                        const Material& surface = boundary_material()) {
    shape.appearance = {.material = append(scene.materials, surface),
                        .media = {.inside = append(scene.media, {medium})}};
    return shape;
  }

  /// One unit thick along z.
  static Medium free_slab(const MediumProperties& medium) {
    VoxelSet voxels;
    voxels.add_tile({}, 32, 1);
    return {medium,
            std::make_shared<SparseGrid>(voxels, scaling(splat(1.0 / 32)) * translation(splat(-15.5)), ""),
            {},
            true};
  }

  void expect_irradiance(const Scene& scene, float irradiance) {
    EXPECT_TRUE(is_near(mean(render(scene)), gray(0.5f * irradiance / pi), 0.002 * irradiance));
  }
};
SUNDOG_ON_EACH_DEVICE(LightTransport);

constexpr Textured<Rgb> white = constant(gray(1));

TEST_P(LightTransport, WhiteFurnaceOfSurfaces) {
  const auto furnace = [this](const Material& material) {
    Scene scene = stage({0, 0, 4}, 20, 128);
    scene.environment = {.scale = gray(1)};
    scene.add_shapes({sphere_shape({}, 1, append(scene.materials, material))});
    return mean(render(scene));
  };
  for (const Material& lossless :
       {diffuse_material(white), transmission_material(constant(gray(0.5f)), constant(gray(0.5f))),
        conductor_material(white, ggx_alpha(0)), dielectric_material(1.5f, ggx_alpha(0)),
        thin_dielectric_material(1.5f), coated_material(white, ggx_alpha(0)), boundary_material()}) {
    EXPECT_TRUE(is_near(furnace(lossless), gray(1), 0.005)) << static_cast<int>(lossless.kind);
  }
  for (const Material& rough :
       {conductor_material(white, ggx_alpha(0.3f, 0.1f)), dielectric_material(1.5f, ggx_alpha(0.15f)),
        coated_material(white, ggx_alpha(0.15f))}) {
    const float result = furnace(rough).x;
    EXPECT_TRUE(result > 0.75f && result <= 1) << result;
  }
}

TEST_P(LightTransport, WhiteFurnaceOfMedia) {
  const MediumProperties colored{.extinction = {1, 2, 4}, .anisotropy = 0.5f};
  Scene scene = backlit_scene(256);
  scene.add_shapes({bounding(scene, sphere_shape({}, 1, 0), colored)});
  EXPECT_TRUE(is_near(mean(render(scene)), gray(1), 0.02));

  scene = backlit_scene(256);
  scene.add_shapes({bounding(scene, mesh_shape(box_mesh(splat(1.5)), 0), {.extinction = gray(1)},
                             dielectric_material(1.3f, ggx_alpha(0)))});
  const VoxelSet blob = voxels_from(8, [](Vec3i at) { return max(1 - length(at.as<float>()) / 8, 0.0f); });
  scene.media.push_back({colored, std::make_shared<SparseGrid>(blob, scaling(splat(0.2)), ""), {}, true});
  EXPECT_TRUE(is_near(mean(render(scene)), gray(1), 0.02));
}

/// Inside a glowing shell of albedo a, radiance is 1 + a + a^2 + ..., with one term for each depth.
TEST_P(LightTransport, DepthCountsScatteringEvents) {
  for (const Shape& shell : {sphere_shape({}, 2, 0), mesh_shape(box_mesh({3, 4, 5}), 0)}) {
    for (const auto& [depth, expected] : {std::pair{0U, 1.0f}, {1, 1.5f}, {2, 1.75f}, {100, 2}}) {
      Scene scene = stage({0.5, 0, 1}, 60, 64);
      scene.settings.max_depth = depth;
      scene.materials = {{}};
      scene.add_shapes({shell});
      scene.objects[0].shapes[0].is_flipped = true;
      scene.objects[0].shapes[0].appearance.emission = {white};
      EXPECT_TRUE(is_near(mean(render(scene)), gray(expected), 0.01)) << depth;
    }
  }
}

TEST_P(LightTransport, LightsGiveTheirIrradiance) {
  Scene scene = floor_scene();
  scene.point_lights = {{gray(25), {0, 4, 3}}};
  expect_irradiance(scene, 0.8f);
  scene.point_lights = {{gray(25), {0, 4, 3}, {0, -4, -3}, 10, 20}, {gray(25), {0, 4, 3}, {0, -1, 0}, 10, 20}};
  scene.settings.samples = 1024;
  expect_irradiance(scene, 0.8f);

  for (const double diameter : {0.0, 0.5, 40.0}) {
    scene = floor_scene();
    scene.distant_lights = {{gray(2), {0, 4, 3}, diameter}};
    expect_irradiance(scene, 1.6f);
  }
  for (const double radius : {1e-3, 2.0}) {
    scene = floor_scene();
    Shape ball = sphere_shape({0, 4, 3}, radius, 0);
    ball.appearance.emission = {constant(gray(static_cast<float>(25 / square(radius)) / pi))};
    scene.add_shapes({ball});
    expect_irradiance(scene, 0.8f);
  }
}

TEST_P(LightTransport, CutOutsPassTheirShareOfLight) {
  Scene scene = floor_scene();
  scene.settings.samples = 1024;
  scene.distant_lights = {{gray(1)}};
  Shape veil = mesh_shape(quad_mesh({-1, 2, -1}, {2, 0, 0}, {0, 0, 2}), 0), bubble = sphere_shape({0, 5, 0}, 1, 0);
  veil.appearance.alpha = constant(0.25f);
  bubble.appearance.alpha = constant(0.5f);
  scene.add_shapes({veil, bubble});
  expect_irradiance(scene, 0.75f * 0.25f);
}

TEST_P(LightTransport, OverlappingMediaAllAttenuate) {
  const Rgb first{0.1f, 0.4f, 0}, second{0.5f, 0, 0.2f}, third{0.3f, 0.3f, 0.9f};
  Scene scene = backlit_scene(512);
  scene.media = {free_slab({second, gray(0)}), free_slab({third, gray(0)})};
  scene.add_shapes({bounding(scene, sphere_shape({}, 1, 0), {first, gray(0)})});
  EXPECT_TRUE(is_near(mean(render(scene)), exp(-(first * 2.0f + second + third)), 0.01));

  scene.camera = Camera{.eye = {}, .target = {0, 0, -1}, .fov_degrees = 0.01, .medium = 2};
  EXPECT_TRUE(is_near(mean(render(scene)), exp(-(first + (second + third) * 0.5f)), 0.01));
}

TEST_P(LightTransport, BoundariesMayTouch) {
  for (const Transform& turn : {Transform{}, rotation(180, {0, 1, 0}), rotation(60, {0, 1, 0})}) {
    Scene scene = backlit_scene(256);
    Shape slab = bounding(scene, mesh_shape(box_mesh({9, 9, 1}), 0), {gray(0.3f), gray(0)});
    for (const double z : {-0.5, 0.5}) {
      slab.to_object = turn * translation({0, 0, z});
      scene.add_shapes({slab});
    }
    EXPECT_TRUE(is_near(mean(render(scene)), gray(std::exp(-0.6f / static_cast<float>(std::abs(turn.z.z)))), 0.01));
  }
}

TEST_P(LightTransport, FillsAddUpHoweverTheyLieAndWhereverTheCameraIs) {
  Scene scene = backlit_scene(256);
  scene.media = {{{gray(0.1f), gray(0)}}};
  scene.materials = {boundary_material(), dielectric_material(1, ggx_alpha(0))};
  Mesh inside_out = box_mesh(splat(1.0));
  for (Triangle& triangle : inside_out.triangles) std::swap(triangle.x, triangle.y);
  // Along z: a box from -2 to 2, a ball from -2.5 to -0.5, and glass boxes from 0 to 3 that touch it and one another.
  for (Shape shape :
       {mesh_shape(inside_out, 1), mesh_shape(box_mesh(splat(4.0)), 0), sphere_shape({0, 0, -1.5}, 1, 0)}) {
    shape.appearance.fill = 0;
    scene.add_shapes({shape});
  }
  scene.instances[0].to_world = translation({0, 0, 0.5});
  scene.instances.push_back({0, translation({0, 0, 1.5}) * scaling({-1, 1, 1})});
  scene.instances.push_back({0, translation({0, 0, 2.5})});
  for (const auto& [eye, length] : {std::pair{9.0, 9.0f}, {2, 8}, {0.25, 4.5f}, {-2.5, 0}}) {
    scene.camera = Camera{.eye = {0, 0, eye}, .target = {0, 0, -9}, .orthographic_size = 0.01};
    EXPECT_TRUE(is_near(mean(render(scene)), gray(std::exp(-0.1f * length)), 0.01)) << eye;
  }
}

TEST_P(LightTransport, ACameraThatLeavesItsMediumLeavesItBehind) {
  Scene scene = backlit_scene(256);
  scene.add_shapes({bounding(scene, sphere_shape({}, 1, 0), {gray(0.5f), gray(0)})});
  scene.camera = Camera{.eye = {0, 0, 50}, .fov_degrees = 0.01, .medium_anchor = Vec3d{}, .medium = 0};
  EXPECT_TRUE(is_near(mean(render(scene)), gray(std::exp(-1.0f)), 0.01));
}

TEST_P(LightTransport, EmittersWithAlpha) {
  // Two-sided, so the far half shines through the near one. An alpha of 0 hides the light without dimming it.
  for (const auto& [alpha, share] : {std::pair{0.5f, 0.75f}, {0, 2}}) {
    Scene scene = floor_scene();
    scene.settings.samples = 1024;
    Shape ball = sphere_shape({0, 4, 3}, 2, 0);
    ball.appearance.emission = {constant(gray(25 / (4 * pi))), true};
    ball.appearance.alpha = constant(alpha);
    scene.add_shapes({ball});
    expect_irradiance(scene, 0.8f * share);
  }
}

TEST_P(LightTransport, MediaShadowSurfaces) {
  Scene scene = floor_scene();
  scene.settings.samples = 1024;
  scene.distant_lights = {{gray(1)}};
  scene.media = {free_slab({gray(0.7f), gray(0)})};
  scene.media[0].to_world = translation({0, 2, 0});
  scene.add_shapes(
      {bounding(scene, mesh_shape(box_mesh({1, 2, 1}), 0, translation({0, 6, 0})), {gray(0.2f), gray(0)})});
  expect_irradiance(scene, std::exp(-1.1f));
}

/// A surface that names no medium keeps the ray's, and a boundary that lies on the floor is no way out.
TEST_P(LightTransport, FogMayStandOnAFloor) {
  Scene scene = floor_scene();
  scene.settings.samples = 1024;
  scene.distant_lights = {{gray(1)}};
  scene.add_shapes(
      {bounding(scene, mesh_shape(box_mesh({8, 0.5, 8}), 0, translation({0, 0.25, 0})), {gray(0.3f), gray(0)})});
  expect_irradiance(scene, std::exp(-0.3f * (0.5f + std::sqrt(10.0f) / 2)));
}

TEST_P(LightTransport, SingleScatteringInASlab) {
  Scene scene = stage({0, 0, 50}, 0.01, 512);
  scene.settings.max_depth = 1;
  scene.distant_lights = {{gray(1), {0, 0, 1}}};
  scene.media = {free_slab({gray(1.5f), gray(0.8f), {}, -0.4f})};
  const float backward = (1 - 0.16f) / (4 * pi * 0.6f * 0.6f * 0.6f);
  EXPECT_TRUE(is_near(mean(render(scene)), gray(0.8f * backward * (1 - std::exp(-3.0f)) / 2), 0.001));
}

TEST_P(LightTransport, AGlowingMediumMatchesItsClosedForm) {
  Scene scene = stage({0, 0, 50}, 0.01, 512);
  scene.add_shapes({bounding(scene, sphere_shape({}, 1, 0), {gray(0.5f), gray(0), {1, 2, 0}})});
  EXPECT_TRUE(is_near(mean(render(scene)), Rgb{1, 2, 0} * (1 - std::exp(-1.0f)), 0.01));
}

}  // namespace
}  // namespace sundog
