#include "shaders/lights.h"

#include "scene/filter.h"
#include "scene/flat/flat_scene.h"
#include "scene/sky.h"
#include "tests/support/chi_square.h"

namespace sundog {
namespace {

Environment patchy_environment(MapLayout layout) {
  Image image(24, layout == MapLayout::EqualArea ? 24 : 12);
  Random random;
  for (Rgb& pixel : image.pixels)
    pixel = random.below(4) == 0 ? Rgb{} : abs(random.in_cube(random.below(30) == 0 ? 20 : 1));
  return {gray(1), std::make_shared<EnvironmentMap>(image, layout), rotation(40, {1, 2, 3})};
}

Scene scene_with_emitter(Shape shape) {
  Scene scene{.materials = {{}}};
  shape.appearance.emission = {constant(gray(1)), true};
  scene.add_shapes({shape});
  return scene;
}

/// The density that MIS assumes for the light in a direction must be the one that sampling has.
void expect_consistent_sampling(const Scene& scene, Vec3 from) {
  Warnings warnings;
  HostMemory memory;
  const FlatScene flat(scene, warnings);
  const SceneView view = flat.view(memory);
  const auto draw = [&](Random& r) {
    const LightSample sample = sample_light(view, from, r.unit(), r.pair());
    return sample.pdf > 0 ? std::optional(sample.direction) : std::nullopt;
  };
  const auto pdf = [&](Vec3 direction) {
    const Ray ray{.origin = from, .direction = direction};
    const Hit hit = traverse<Query::Closest>(view.surfaces, ray);
    const auto light = [&](float scatter_pdf) {
      return sum(hit.found() ? surface_light(view, ray, surface_at(view, view.surfaces, ray, hit), scatter_pdf)
                             : escaped_light(view.lights, direction, scatter_pdf));
    };
    // Inverts the power heuristic. Where the radiance is zero, only an environment has a density.
    if (light(0) > 0) return 1e-4 * std::sqrt(max(static_cast<double>(light(0)) / light(1e-4f) - 1, 0.0));
    return view.lights.environment.pixels.empty() ? 0.0 : view.lights.environment.evaluate(direction).pdf;
  };
  EXPECT_TRUE(follows_on_sphere(draw, pdf));
}

TEST(LightSampling, OfEnvironments) {
  expect_consistent_sampling({.environment = patchy_environment(MapLayout::LatitudeLongitude)}, {});
  expect_consistent_sampling({.environment = patchy_environment(MapLayout::EqualArea)}, {});
  expect_consistent_sampling({.environment = Environment{.scale = gray(2)}}, {});
}

TEST(LightSampling, OfASunDisc) { expect_consistent_sampling({.distant_lights = {{gray(1), {1, 1, 0.4}, 70}}}, {}); }

TEST(LightSampling, OfTriangles) {
  Mesh mesh{.positions = {{-1, -1, 1}, {2, -1, 1}, {0, 1, 1}, {-2, 1, 1}}, .triangles = {{0, 1, 2}, {0, 2, 3}}};
  expect_consistent_sampling(scene_with_emitter(mesh_shape(mesh, 0, rotation(50, {1, 1, 0}))), {});
}

TEST(LightSampling, OfASphereFromOutsideAndInside) {
  expect_consistent_sampling(scene_with_emitter(sphere_shape({1, 0.5, 0.2}, 0.8, 0)), {});
  expect_consistent_sampling(scene_with_emitter(sphere_shape({1, 0.5, 0.2}, 2, 0)), {});
}

TEST(LightSampling, OfManyTrianglesThroughTheTree) {
  const Mesh sheet = tessellate(6, 5, [](double u, double v) { return SurfaceSample{{4 * u * u - 1, 3 * v - 1, 1}}; });
  ASSERT_GT(sheet.triangles.size(), max_lamps_without_tree);
  expect_consistent_sampling(scene_with_emitter(mesh_shape(sheet, 0, rotation(50, {1, 1, 0}))), {});
}

TEST(EnvironmentMaps, HaveTheirDocumentedAxes) {
  EXPECT_TRUE(is_near(map_to_direction(MapLayout::LatitudeLongitude, {0.5f, 0.5f}), {0, 0, 1}, 1e-6));
  EXPECT_TRUE(is_near(map_to_direction(MapLayout::LatitudeLongitude, {0.25f, 0.5f}), {1, 0, 0}, 1e-6));
  EXPECT_TRUE(is_near(map_to_direction(MapLayout::LatitudeLongitude, {0.7f, 0}), {0, 1, 0}, 1e-6));
  EXPECT_TRUE(is_near(map_to_direction(MapLayout::EqualArea, {0.5f, 0.5f}), {0, 0, 1}, 1e-6));
  EXPECT_TRUE(is_near(map_to_direction(MapLayout::EqualArea, {0.5f, 1}), {0, 1, 0}, 1e-6));
  Random random;
  for (const MapLayout layout : {MapLayout::LatitudeLongitude, MapLayout::EqualArea}) {
    for (int i = 0; i < 1000; ++i) {
      const Vec3 direction = random.direction();
      ASSERT_TRUE(is_near(map_to_direction(layout, direction_to_map(layout, direction)), direction, 1e-5));
    }
  }
}

TEST(Sky, IsBlueOverheadAndTheSunReddensAsItSets) {
  HostMemory memory;
  const Environment noon = sun_and_sky({.elevation_degrees = 60}), dusk = sun_and_sky({.elevation_degrees = 2});
  const Rgb zenith = noon.map->view(memory).evaluate({0, 1, 0}).radiance;
  const Rgb high = noon.sun.value_or(DistantLight{}).irradiance, low = dusk.sun.value_or(DistantLight{}).irradiance;
  EXPECT_GT(zenith.z, 2 * zenith.x);
  EXPECT_NEAR(luminance(high) / pi, 1, 0.1);
  EXPECT_GT(low.x / low.z, 5 * high.x / high.z);
}

TEST(PixelFilters, SampleTheirShapeWithMeanWeightOne) {
  HostMemory memory;
  for (const auto& [name, filter] : pixel_filters) {
    const FilterView view = make_filter_view(filter, memory);
    double total = 0;
    for (int i = 0; i < 100'000; ++i) total += view.x.sample((static_cast<float>(i) + 0.5f) / 100'000).y;
    EXPECT_NEAR(total / 100'000, 1, 1e-3) << name;
  }
  const FilterView view = make_filter_view({FilterKind::Triangle, {1, 2}, {}}, memory);
  const auto tent = [](float x) { return 2 - 4 * std::abs(x - 0.5f); };
  EXPECT_TRUE(follows_on_square(
      [&](Random& r) { return Vec2{view.x.sample(r.unit()).x / 2 + 0.5f, view.y.sample(r.unit()).x / 4 + 0.5f}; },
      [&](Vec2 p) { return tent(p.x) * tent(p.y); }));
}

TEST(Cameras, HaveAFiniteBasisInAnyPose) {
  for (const Vec3d eye : {Vec3d{0, 5, 0}, Vec3d{0, -5, 0}, Vec3d{}, Vec3d{0, 0, 5}}) {
    for (const Vec3d up : {Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
      const Frame axes = make_camera_view({.eye = eye, .up = up}, 3, 2, {}, {}).axes;
      EXPECT_TRUE(is_near(cross(axes.y, axes.x), axes.z, 1e-6)) << eye;
      EXPECT_NEAR(length(axes.z), 1, 1e-6);
    }
  }
}

TEST(Cameras, FocusEveryLensPointOnOneSpot) {
  for (const double orthographic_size : {0.0, 8.0}) {
    const Camera camera{
        .eye = {}, .target = {0, 0, -4}, .fov_degrees = 90, .orthographic_size = orthographic_size, .lens_radius = 0.5};
    const CameraView view = make_camera_view(camera, 200, 100, {}, {});
    Random random;
    for (int i = 0; i < 20; ++i) {
      const Ray ray = view.generate_ray({200, 0}, random.pair());
      EXPECT_TRUE(is_near(ray.at(-4 / ray.direction.z), {8, 4, -4}, 1e-5));
      EXPECT_GT(length(ray.origin - view.generate_ray({200, 0}, {}).origin), 0);
    }
  }
}

}  // namespace
}  // namespace sundog
