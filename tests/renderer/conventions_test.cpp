// What the kernels do for the conventions of particular formats.
#include "scene/twin_faces.h"
#include "tests/support/device_test.h"

namespace sundog {
namespace {

using FormatConventions = DeviceTest;
SUNDOG_ON_EACH_DEVICE(FormatConventions);

TEST_P(FormatConventions, EachTwinShowsOnItsOwnSideAlsoInAMirror) {
  Mesh front = quad_mesh({-9, -9, 0}, {18, 0, 0}, {0, 18, 0}), back = quad_mesh({-9, -9, 0}, {0, 18, 0}, {18, 0, 0});
  mark_twins(std::array{&front, &back});
  for (const bool is_dynamic : {false, true}) {
    for (const double side : {1, -1}) {
      Scene scene = stage({0, 0, 3 * side}, 10, 4);
      scene.settings.max_depth = 1;
      scene.materials = {diffuse_material(constant(gray(0))), conductor_material(constant(gray(1)), ggx_alpha(0))};
      std::vector shapes{mesh_shape(front, 0), mesh_shape(back, 0)};
      shapes[0].appearance.emission = {constant(Rgb{1, 0, 0})};
      shapes[1].appearance.emission = {constant(Rgb{0, 0, 1})};
      scene.add_shapes(shapes);
      scene.instances.back().is_dynamic = is_dynamic;
      scene.add_shapes({mesh_shape(quad_mesh({-9, -9, 5 * side}, {18, 0, 0}, {0, 18, 0}), 1)});
      const Rgb expected = side > 0 ? Rgb{1, 0, 0} : Rgb{0, 0, 1};
      EXPECT_TRUE(is_near(mean(render(scene)), expected, 1e-3));
      scene.camera = Camera{.is_placed = true, .eye = {0, 0, 3 * side}, .target = {0, 0, 5 * side}, .fov_degrees = 10};
      EXPECT_TRUE(is_near(mean(render(scene)), expected, 0.01));
    }
  }
}

TEST_P(FormatConventions, ASpotFadesAsItsFormatSays) {
  // The origin is a quarter of the way from the cone's edge to its axis, in cosines.
  const double cosine = 0.625;
  for (const auto& [fade, share] : {std::pair{SpotFade::Squared, 1 / 16.0f}, {SpotFade::Smooth, 5 / 32.0f}}) {
    Scene scene = stage({0, 0, 3}, 0.1, 4);
    scene.materials = {diffuse_material(constant(gray(1)))};
    scene.add_shapes({mesh_shape(quad_mesh({-9, -9, 0}, {18, 0, 0}, {0, 18, 0}), 0)});
    scene.point_lights = {{gray(pi), {0, 0, 1}, {std::sqrt(1 - square(cosine)), 0, -cosine}, 0, 60, fade}};
    EXPECT_TRUE(is_near(mean(render(scene)), gray(share), 1e-3));
  }
}

TEST_P(FormatConventions, PbrtsFilmClampsWhatTheCameraSeesAfterItsSensitivity) {
  Scene scene = stage({0, 0, 3}, 10, 4);
  scene.environment = {gray(1)};
  scene.settings.sensitivity = 4;
  scene.settings.clamp = 2;
  EXPECT_TRUE(is_near(mean(render(scene)), gray(4), 1e-4));
  scene.settings.clamps_as_film = true;
  EXPECT_TRUE(is_near(mean(render(scene)), gray(2), 1e-4));
}

TEST_P(FormatConventions, AFlatScanAbsorbsAsItsThicknessSays) {
  constexpr Vec3i size{768, 768, 2};
  VoxelSet voxels;
  std::vector<float> slab(size_t{2} * size.x * size.y, 1);
  std::ranges::fill(std::span(slab).first(slab.size() / 2), 0.5f);
  voxels.add_slab(slab.data(), size, 0);
  Scene scene = stage({0, 0, 300}, 10, 256);
  scene.environment = {gray(1)};
  scene.media = {{.properties = {.extinction = gray(1), .albedo = gray(0)}}};
  scene.media[0].grid = std::make_shared<SparseGrid>(std::move(voxels), size, translation({-384, -384, 0}), "");
  scene.media[0].is_free = true;
  ASSERT_TRUE(scene.media[0].grid->is_laid_flat());
  for (const RenderMode mode : {RenderMode::PathTrace, RenderMode::March}) {
    scene.settings.mode = mode;
    EXPECT_TRUE(is_near(mean(render(scene)), gray(std::exp(-1.5f)), 0.006));
  }
}

}  // namespace
}  // namespace sundog
