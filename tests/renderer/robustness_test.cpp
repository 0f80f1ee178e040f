// What must hold at any scale, in any order and for any input.
#include <algorithm>

#include "assets/builtin.h"
#include "core/parallel.h"
#include "renderer/ray_batch.h"
#include "tests/support/device_test.h"
#include "tests/support/geometry.h"

namespace sundog {
namespace {

class Robustness : public DeviceTest {
 protected:
  /// Glass, an emitter and a normal-mapped wall, each in a second object too, so that they are instanced.
  static Scene room(const Transform& transform) {
    Scene scene = stage(transform.point({0.2, 0.1, 1.8}), 70, 96);
    scene.camera = Camera{.eye = transform.point({0.2, 0.1, 1.8}),
                          .target = transform.origin,
                          .fov_degrees = 70,
                          .is_left_handed = transform.determinant() < 0};
    scene.settings.max_depth = 6;
    scene.images = {std::make_shared<TextureImage>(Bitmap{1, 1, false, false, {0xffe0a0c0}}, linear_encoding)};
    Material wall = diffuse_material(constant(Rgb{0.8f, 0.5f, 0.3f}));
    wall.normal_map = append(scene.textures, {});
    Shape lamp = mesh_shape(quad_mesh({0.2, 1.4, -1}, {1.2, 0, 0}, {0, 0, 2}), append(scene.materials, {}));
    lamp.appearance.emission = {constant(gray(6))};
    const uint32_t glass = append(scene.materials, dielectric_material(1.5f, ggx_alpha(0)));
    scene.objects = {{{mesh_shape(box_mesh({3, 3, 4}), append(scene.materials, wall)), lamp,
                       sphere_shape({0.6, -0.8, -0.5}, 0.5, glass)}},
                     {{mesh_shape(closed_blob(), glass, scaling(splat(0.3))),
                       mesh_shape(box_mesh(splat(0.4)), 2, translation({0, 0, -0.8}))}}};
    scene.instances = {
        {0, transform}, {1, transform * translation({-0.6, 0, 0})}, {1, transform * translation({0.4, 0.4, -0.4})}};
    return scene;
  }

  /// The mean difference of the pixels, relative to the mean pixel.
  static float difference(const Image& a, const Image& b) {
    Image gap = a;
    for (size_t i = 0; i < gap.pixels.size(); ++i) gap.pixels[i] = abs(a.pixels[i] - b.pixels[i]);
    return sum(mean(gap)) / sum(mean(a));
  }
};
SUNDOG_ON_EACH_DEVICE(Robustness);

TEST_P(Robustness, TheSameSeedGivesTheSameBits) {
  Scene scene;
  add_builtin("showcase", scene);
  scene.settings.width = 61;
  scene.settings.height = 35;
  scene.settings.samples = 4;
  const auto pixels = [&](uint32_t batch_size) { return render(scene, batch_size).pixels; };
  const std::vector<Rgb> first = pixels(0);
  EXPECT_TRUE(pixels(0) == first);
  for (const uint32_t batch_size : {97U, 1000U, 100'000U}) EXPECT_TRUE(pixels(batch_size) == first) << batch_size;
  for (const size_t threads : {1, 5}) {
    const auto limit = limit_threads(threads);
    EXPECT_TRUE(pixels(0) == first) << threads;
  }
  scene.settings.seed = uint64_t{1} << 40;
  EXPECT_FALSE(pixels(0) == first);
}

TEST_P(Robustness, TracingMatchesBruteForce) {
  Random random;
  const BvhInput input{triangle_soup(1500, random)};
  Mesh mesh;
  for (const Leaf& leaf : input.world) {
    mesh.triangles.push_back(Triangle{0, 1, 2} + splat(3 * leaf.number()));
    for (int corner = 0; corner < 3; ++corner) mesh.positions.push_back(leaf.corner(corner));
  }
  Scene scene{.materials = {{}}};
  scene.add_shapes({mesh_shape(mesh, 0)});
  const std::vector<Ray> rays = probing_rays(5000, random);
  const TraceResult result = trace_rays(device().backend(), make_session(scene).scene()->view(), rays);
  for (size_t i = 0; i < rays.size(); ++i) {
    const Nearest expected = brute_force(input, rays[i]);
    ASSERT_EQ(result.closest[i].found(), expected.number != no_index) << i;
    ASSERT_EQ(result.any[i] != 0, expected.number != no_index) << i;
    if (result.closest[i].found()) {
      ASSERT_NEAR(result.closest[i].t, expected.t, 1e-4f * expected.t + 1e-6f) << i;  // the GPU divides approximately
    }
  }
}

TEST_P(Robustness, RaysAtEveryEdgeAndCornerOfAClosedMeshHitIt) {
  Scene scene{.materials = {{}}};
  scene.add_shapes({mesh_shape(closed_blob(), 0)});
  std::vector<Ray> rays;
  for (const Leaf& leaf : leaves_of(closed_blob())) {
    for (int i = 0; i < 12; ++i) {
      const Vec3 origin = i < 6 ? Vec3{} : Vec3{0.1f, -0.2f, 0.05f};
      rays.push_back(
          {.origin = origin, .direction = (leaf.corner(i % 3) + leaf.corner((i + i / 3 % 2) % 3)) * 0.5f - origin});
    }
  }
  const TraceResult result = trace_rays(device().backend(), make_session(scene).scene()->view(), rays);
  EXPECT_TRUE(std::ranges::all_of(result.closest, &Hit::found));
  EXPECT_EQ(std::ranges::count(result.any, 0), 0);
}

TEST_P(Robustness, NoLightEntersAClosedMesh) {
  for (const double scale : {1e-4, 1.0, 1e4}) {
    Scene scene = stage({0.1 * scale, 0, 0.2 * scale}, 120, 16);
    scene.settings.max_depth = 8;
    scene.environment = {.scale = gray(1e6f)};
    scene.add_shapes(
        {mesh_shape(closed_blob(), append(scene.materials, coated_material(constant(gray(1)), ggx_alpha(0.1f))),
                    scaling(splat(scale)))});
    EXPECT_EQ(mean(render(scene)), gray(0)) << scale;
  }
}

/// The random numbers are the same, so only the few paths that rounding diverts may differ.
TEST_P(Robustness, ARoomLooksTheSameScaledOrMoved) {
  const Image original = render(room({}));
  for (const Transform& transform : {scaling(splat(1e-4)), scaling(splat(1e4)), translation({1e6, -2e6, 3e6})}) {
    EXPECT_LT(difference(original, render(room(transform))), 0.005f) << transform.x << transform.origin;
  }
}

/// Mirroring changes which way each random number sends a path, so this needs converged images.
TEST_P(Robustness, AMirroredRoomIsItsMirrorImage) {
  const auto coarse = [this](const Transform& transform) {
    Scene scene = room(transform);
    scene.settings.width = scene.settings.height = 3;
    scene.settings.samples = 16384;
    return render(scene);
  };
  EXPECT_LT(difference(coarse({}), coarse(scaling({-1, 1, 1}))), 0.015f);
}

TEST_P(Robustness, ADistantZoomedCameraKeepsItsPixels) {
  const auto view = [this](double distance, double orthographic_size) {
    Scene scene =
        stage(normalize(Vec3d{1, 2, 3}) * distance, 2 * std::atan(1.2 / distance) * 180 / std::numbers::pi, 16);
    scene.camera = Camera{.eye = normalize(Vec3d{1, 2, 3}) * distance,
                          .fov_degrees = 2.4 / distance * 180 / std::numbers::pi,
                          .orthographic_size = orthographic_size};
    scene.distant_lights = {{gray(3), {1, 1, 0}}};
    scene.add_shapes({mesh_shape(closed_blob(), append(scene.materials, {}))});
    return render(scene);
  };
  EXPECT_LT(difference(view(5, 2.4), view(1e8, 0)), 0.001f);
}

TEST_P(Robustness, CloseConcentricSpheresStayApart) {
  Scene scene = stage({0, 0, 5}, 10, 16);
  Shape core = sphere_shape({}, 1, append(scene.materials, diffuse_material(constant(gray(0)))));
  core.appearance.emission = {constant(gray(1))};
  scene.add_shapes({core, sphere_shape({}, 1.00004, append(scene.materials, {}))});
  EXPECT_EQ(mean(render(scene)), gray(0));
  scene.materials[1] = dielectric_material(1, ggx_alpha(0));
  EXPECT_TRUE(is_near(mean(render(scene)), gray(1), 1e-4));
}

TEST_P(Robustness, DegenerateInputGivesNoNan) {
  Scene scene = stage({0.3, 0.2, 3}, 60, 32);
  Image sky(8, 4);
  scene.environment = {gray(1), std::make_shared<EnvironmentMap>(sky, MapLayout::LatitudeLongitude)};
  scene.images = {std::make_shared<TextureImage>(Bitmap{1, 1, false, false, {0xff808080}}, linear_encoding)};
  scene.textures = {{}};
  scene.materials = {conductor_material(constant(gray(1)), ggx_alpha(0, 0.3f)),
                     dielectric_material(1, ggx_alpha(0.2f))};
  scene.materials[0].bump_map = scene.materials[1].normal_map = 0;
  Mesh box = box_mesh(splat(1.0));
  box.normals.assign(box.positions.size(), {});
  box.uvs.assign(box.positions.size(), {0.5f, 0.5f});
  Shape line = mesh_shape({.positions = {{}, {1, 1, 1}, {2, 2, 2}}, .triangles = {{0, 1, 2}}}, 0);
  line.appearance.emission = {constant(gray(5))};
  scene.add_shapes(
      {mesh_shape(box, 0), mesh_shape(box, 1, scaling(splat(2.0))), line, mesh_shape(box, 0, scaling({1, 0, 1}))});
  EXPECT_EQ(mean(render(scene)), gray(0));
  EXPECT_THAT(warnings.list(), testing::ElementsAre(testing::HasSubstr("singular")));

  sky.at(5, 1) = gray(1e9f);
  scene.environment = {gray(1), std::make_shared<EnvironmentMap>(sky, MapLayout::LatitudeLongitude)};
  EXPECT_GT(mean(render(scene)).x, 1e5f);
}

TEST_P(Robustness, TheFilmSumsFaintAndBlindingLightExactly) {
  Scene scene = stage({0, 0, 1}, 40, 1000);
  scene.settings.width = 3;
  scene.settings.height = 1;
  const Rgb sky{0x1p-30f, 12345.625f, 0x1p39f};
  scene.environment = {.scale = sky};
  for (const Rgb& pixel : render(scene).pixels) EXPECT_EQ(pixel, sky);
}

/// Queue counts must not be narrow, and no path may be lost or doubled.
TEST_P(Robustness, MillionsOfPathsAreEachCountedOnce) {
  Scene scene = stage({0, 0, 1}, 40, 1);
  scene.settings.width = 2503;
  scene.settings.height = GetParam() == "cpu" ? 29 : 2003;
  scene.environment = {.scale = gray(1)};
  scene.add_shapes({mesh_shape(quad_mesh({-99, -99, 0}, {198, 0, 0}, {0, 198, 0}),
                               append(scene.materials, thin_dielectric_material(1.5f)))});
  const Image image = render(scene);
  EXPECT_EQ(std::ranges::count(image.pixels, gray(1)), std::ssize(image.pixels));
}

TEST_P(Robustness, AStoppedRenderHoldsTheMeanOfItsSamples) {
  Scene scene = stage({0, 0, 1}, 40, 1'000'000);
  scene.environment = {.scale = gray(0.25f)};
  RenderSession session = make_session(scene, 1000);
  const RenderResult result = render_one(session, {}, scene.settings, [](double) { return false; });
  EXPECT_EQ(result.paths, 1000U);
  EXPECT_EQ(std::ranges::count(result.image.pixels, gray(0.25f)), 256);
}

}  // namespace
}  // namespace sundog
