// Whole renders of volumes in every mode, against closed forms, dense sums and one another.
#include <algorithm>

#include "core/spectral_curve.h"
#include "formats/image/environment_file.h"
#include "renderer/accumulation.h"
#include "scene/edits.h"
#include "tests/support/device_test.h"
#include "tests/volume/test_grid.h"

namespace sundog {
namespace {

using enum RenderMode;

class Volumes : public DeviceTest {
 protected:
  static std::shared_ptr<const SparseGrid> grid_of(const VoxelSet& voxels, double voxel_size = 1) {
    return std::make_shared<SparseGrid>(voxels, scaling(splat(voxel_size)), "");
  }

  /// A cube with sides of 1 and sharp faces, around the origin.
  static std::shared_ptr<const SparseGrid> block(float value) {
    VoxelSet voxels;
    voxels.add_tile({}, 8, value);
    return std::make_shared<SparseGrid>(voxels, splat(8), scaling(splat(0.125)) * translation(splat(-3.5)), "");
  }

  static Medium free_volume(std::shared_ptr<const SparseGrid> grid, const MediumProperties& properties,
                            const Transform& to_world = {}) {
    return {properties, std::move(grid), to_world, true};
  }

  static Medium level_set_ball(const Appearance& appearance) {
    Medium ball = free_volume(grid_of(sphere_distances({}, 20), 0.05), {});
    ball.is_level_set = ball.is_surface = true;
    ball.is_fog = false;
    ball.surface.appearance = appearance;
    return ball;
  }

  static Camera& camera_of(Scene& scene) { return scene.camera ? *scene.camera : scene.camera.emplace(); }

  /// A narrow view down the z axis.
  static Scene probe(RenderMode mode, uint32_t samples, double eye_z = 50) {
    Scene scene = stage({0, 0, eye_z}, 0.01, samples);
    camera_of(scene).target.z = -1;
    scene.settings.mode = mode;
    return scene;
  }

  /// Patchy smoke over a floor, under a sky, a sun and a lamp.
  static Scene smoke_scene() {
    Scene scene = stage({1, 2, 7}, 30, 1024);
    scene.settings.width = scene.settings.height = 8;
    scene.settings.max_depth = 1;
    scene.media = {free_volume(grid_of(voxels_from(16, patchy_noise), 0.08), {gray(4), gray(0.9f), {}, 0.4f})};
    scene.add_shapes({mesh_shape(quad_mesh({-9, -1, 9}, {18, 0, 0}, {0, 0, -18}), append(scene.materials, {})),
                      sphere_shape({0.9, 0.9, 0.5}, 0.4, 0)});
    scene.environment = {.scale = {0.1f, 0.15f, 0.2f}};
    scene.distant_lights = {{gray(3), {1, 1, 0.2}}};
    scene.point_lights = {{{6, 3, 1}, {-2.5, 0.5, 1}}};
    return scene;
  }

  /// All that a volume can have, overlapping other media.
  static Scene rich_scene() {
    Scene scene = smoke_scene();
    const auto noise = scene.media[0].grid;
    Medium& smoke = scene.media[0];
    smoke.transfer = {{{0.1f, {1, 0.5f, 0.2f}, 0}, {0.5f, {0.3f, 0.6f, 1}, 1}, {0.9f, gray(1), 0.2f}}};
    smoke.clip = rotation(20, {0, 0, 1}) * box_transform({{-2, -0.8, -2}, {0.7, 2, 2}});
    smoke.fire = {.flame = {noise, {0.4f, 1}}, .temperature = {block(0.5f), {0, 1}}, .intensity = 1};
    Medium other = free_volume(noise, {{1, 2, 4}, gray(0.8f)},
                               translation({0.5, 0, 0.4}) * rotation(50, {1, 1, 0}) * scaling({-1, 0.6, 0.8}));
    other.tint.channels = {noise, noise, block(0.5f)};
    scene.media.push_back(other);
    Shape bubble = sphere_shape({-0.6, 0, 1}, 0.7, append(scene.materials, boundary_material()));
    bubble.appearance.fill = append(scene.media, {{gray(0.8f), gray(0.7f)}});
    Shape haze = sphere_shape({0.3, -0.2, 1}, 0.6, bubble.appearance.material);
    haze.appearance.media.inside = append(scene.media, {{{1, 0.6f, 0.3f}, gray(0.9f)}});
    scene.add_shapes({bubble, haze});
    return scene;
  }

  /// Root-mean-square difference, over the reference's mean.
  static double error(const Image& image, const Image& reference) {
    double total = 0;
    for (size_t i = 0; i < image.pixels.size(); ++i) total += square(length(image.pixels[i] - reference.pixels[i])) / 3;
    return std::sqrt(total / static_cast<double>(image.pixels.size())) / average(mean(reference));
  }

  Image render_as(Scene scene, RenderMode mode, uint32_t samples, float step = 0.5f) {
    scene.settings.mode = mode;
    scene.settings.samples = samples;
    scene.settings.step = step;
    return render(scene);
  }
};

TEST_P(Volumes, MarchConvergesToSingleScatteringAsTheStepShrinks) {
  const Scene scene = smoke_scene();
  const Image truth = render_as(scene, PathTrace, 4096);
  const double coarse = error(render_as(scene, March, 256, 16), truth),
               middle = error(render_as(scene, March, 256, 4), truth);
  const Image fine = render_as(scene, March, 768, 0.5f);
  EXPECT_GT(coarse, 1.5 * middle);
  EXPECT_GT(middle, 1.5 * error(fine, truth));
  EXPECT_LT(error(fine, truth), 0.035);
  EXPECT_TRUE(is_near(mean(fine) / mean(truth), gray(1), 0.008));
}

TEST_P(Volumes, MarchAndPathAgreeOnOverlappingRichMedia) {
  Scene scene = rich_scene();
  for (const uint32_t depth : {1U, 0U}) {
    scene.settings.max_depth = depth;
    scene.media[1].properties.emission =
        gray(depth == 0 ? 0.3f : 0);  // which is not a light, so march does not scatter it
    const Image truth = render_as(scene, PathTrace, 2048 << 2 * depth),
                marched = render_as(scene, March, 128 << 3 * depth, 0.25f);
    EXPECT_LT(error(marched, truth), 0.06) << depth;
    EXPECT_TRUE(is_near(mean(marched) / mean(truth), gray(1), 0.015)) << depth;
  }
}

TEST_P(Volumes, TheTrackersForSeveralVolumesGiveTheGeneralStagesBits) {
  Scene scene = probe(PathTrace, 64);
  scene.environment = {.scale = gray(1)};
  scene.distant_lights = {{gray(3), {1, 1, 0.2}}};
  for (const double shift : {-0.4, 0.1, 0.5})
    scene.media.push_back(free_volume(block(2), {gray(0.8f), gray(0.9f)}, translation({shift, shift / 2, -shift})));
  ASSERT_TRUE(make_session(scene).scene()->view().has_like_volumes);
  const Image tracked = render(scene);
  scene.media.push_back({.properties = {.extinction = gray(1)}});  // which nothing is in
  ASSERT_FALSE(make_session(scene).scene()->view().has_like_volumes);
  EXPECT_TRUE(render(scene).pixels == tracked.pixels);
}

TEST_P(Volumes, OpacityMatchesItsClosedForm) {
  Scene scene = probe(Opacity, 64);
  scene.media = {free_volume(block(2), {{0.1f, 0.3f, 0.6f}}, rotation(45, {0, 1, 0}) * scaling({1, 10, 1}))};
  const auto expected = [](float column) { return gray(1) - exp(Rgb{0.1f, 0.3f, 0.6f} * -column); };
  camera_of(scene).orthographic_size = 1e-3;
  EXPECT_TRUE(is_near(mean(render(scene)), expected(2 * std::numbers::sqrt2_v<float>), 1e-3));
  camera_of(scene).eye.z = 0;  // inside
  EXPECT_TRUE(is_near(mean(render(scene)), expected(std::numbers::sqrt2_v<float>), 1e-3));
  scene.media[0].clip = inverse(scene.media[0].to_world) * box_transform({{-1, -1, -0.25}, {1, 1, 1}});
  EXPECT_TRUE(is_near(mean(render(scene)), expected(0.5f), 1e-3));
}

TEST_P(Volumes, HundredsOfInstancesAllAttenuate) {
  Scene scene = probe(Opacity, 8);
  scene.environment = {.scale = gray(1)};
  const auto grid = block(1);
  Random random;
  int on_axis = 0;
  for (int i = 0; i < 600; ++i) {
    const Vec3d place = i % 20 == 0 ? Vec3d{0.2, -0.1, random.between(-8, 8)}
                                    : Vec3d{random.between(0.6f, 9), random.between(-9, 9), random.between(-9, 9)};
    on_axis += place.x < 0.5 ? 1 : 0;
    scene.media.push_back(
        free_volume(grid, {gray(0.03f), gray(0)}, translation(place) * scaling({1, 1, i % 3 == 0 ? -1.0 : 1.0})));
  }
  const float passed = std::exp(-0.03f * static_cast<float>(on_axis));
  EXPECT_TRUE(is_near(mean(render(scene)), gray(1 - passed), 1e-3));
  EXPECT_TRUE(is_near(mean(render_as(scene, March, 2)), gray(passed), 1e-3));
  EXPECT_TRUE(is_near(mean(render_as(scene, PathTrace, 64)), gray(passed), 0.012));
}

/// Each pixel looks along a row of voxels, where the trapezoid rule is exact and the peak is a voxel.
TEST_P(Volumes, OpacityMipAndSliceMatchTheVoxelsThemselves) {
  Scene scene = probe(Opacity, 16);
  scene.settings = {.width = 32, .height = 32, .filter = {FilterKind::Box, {1e-4f, 1e-4f}, {}}};
  scene.camera = {.is_placed = true, .eye = {-0.5, -0.5, 90}, .target = {-0.5, -0.5, 0}, .orthographic_size = 32};
  scene.media = {free_volume(grid_of(voxels_from(16, patchy_noise)), {gray(0.1f)})};
  scene.media[0].range = ValueRange{0, 1};
  scene.settings.slice.point = Vec3d{0, 0, 2.25};
  const Image opacity = render_as(scene, Opacity, 16), mip = render_as(scene, Mip, 4, 0.01f),
              slice = render_as(scene, Slice, 1);
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) {
      const auto voxel = [&](int z) { return patchy_noise({x - 16, 15 - y, z}); };
      float column = 0, peak = 0;
      for (int z = -16; z < 16; ++z) {
        column += voxel(z);
        peak = max(peak, voxel(z));
      }
      ASSERT_NEAR(opacity.at(x, y).x, 1 - std::exp(-0.1f * column), 1e-3) << x << ' ' << y;
      ASSERT_NEAR(mip.at(x, y).x, peak, 5e-3) << x << ' ' << y;
      ASSERT_NEAR(slice.at(x, y).x, mix(voxel(2), voxel(3), 0.25f), 1e-3) << x << ' ' << y;
    }
  }
}

TEST_P(Volumes, MipOfAConeIsItsDistanceFromTheAxis) {
  Scene scene = probe(Mip, 4);
  scene.media = {
      free_volume(grid_of(voxels_from(24, [](Vec3i at) { return max(1 - length(at.as<float>()) / 20, 0.0f); })), {},
                  rotation(33, {1, 2, 3}))};
  for (const double offset : {5.0, 8.0, 13.7, 25.0}) {
    camera_of(scene).eye.x = camera_of(scene).target.x = offset;
    EXPECT_NEAR(mean(render(scene)).x, max(1 - offset / 20, 0.0), 3e-3);
  }
}

TEST_P(Volumes, AUniformFireMatchesItsClosedForm) {
  for (const float depth : {0.0f, 1.5f}) {
    Scene scene = probe(PathTrace, 1);
    scene.media = {free_volume(block(1), {gray(depth), gray(0)})};
    scene.media[0].fire = {.flame = {block(0.5f), {0, 1}}, .kelvin = {3000, 3000}, .intensity = 4};
    const Rgb expected = blackbody_to_rgb(3000) * (depth == 0 ? 2 : 2 * (1 - std::exp(-depth)) / depth);
    EXPECT_TRUE(is_near(mean(render_as(scene, PathTrace, 256)) / expected, gray(1), 0.008)) << depth;
    EXPECT_TRUE(is_near(mean(render_as(scene, March, 16)) / expected, gray(1), 0.002)) << depth;
  }
}

TEST_P(Volumes, AGlowingAbsorberMatchesItsClosedFormWhenMarched) {
  Scene scene = probe(March, 16);
  scene.media = {free_volume(block(1), {{0.5f, 1, 3}, gray(0), gray(2)})};
  EXPECT_TRUE(is_near(mean(render(scene)), (gray(1) - exp(Rgb{-0.5f, -1, -3})) * 2, 0.004));
}

/// A ball of gas that absorbs nothing lights a floor below it as a point of the same power would.
TEST_P(Volumes, FireLightsTheMeshesAroundIt) {
  const VoxelSet ball = voxels_from(16, [](Vec3i at) { return clamp(12 - length(at.as<float>()), 0.0f, 1.0f); });
  for (const double height : {1.4, 12.0}) {
    Scene scene = stage({3, 0.05, 0}, 0.01, 1);
    scene.settings.max_depth = 1;
    scene.add_shapes({mesh_shape(quad_mesh({-9, 0, 9}, {18, 0, 0}, {0, 0, -18}), append(scene.materials, {}))});
    scene.media = {free_volume(grid_of(ball, 0.1), {gray(0)}, translation({0, height, 0}))};
    scene.media[0].fire = {.flame = {scene.media[0].grid, {0, 1}}, .kelvin = {2000, 2000}, .intensity = 3};
    const auto expected = static_cast<float>(0.5 / std::numbers::pi * 3 * ball.total() * 1e-3 / (height * height));
    for (const RenderMode mode : {PathTrace, March})
      EXPECT_NEAR(luminance(mean(render_as(scene, mode, 64))) / luminance(blackbody_to_rgb(2000)) / expected, 1, 0.015)
          << height;
  }
}

TEST_P(Volumes, ALevelSetLooksLikeTheSphereThatItDescribes) {
  for (const Material& material : {dielectric_material(1.5f, ggx_alpha(0)), diffuse_material(constant(gray(0.8f))),
                                   conductor_material(constant(gray(0.9f)), ggx_alpha(0.2f))}) {
    Scene scene = stage({1, 1, 4}, 34, 384);
    scene.settings.width = scene.settings.height = 10;
    scene.materials = {material, diffuse_material(constant(Rgb{0.8f, 0.2f, 0.1f}))};
    scene.environment = {.scale = gray(1)};
    scene.add_shapes({mesh_shape(quad_mesh({-9, -1.2, 9}, {18, 0, 0}, {0, 0, -18}), 1)});
    Scene analytic = scene;
    analytic.add_shapes({sphere_shape({}, 1, 0)});
    scene.media = {level_set_ball({.material = 0})};
    scene.media[0].surface.is_tricubic = material.kind == MaterialKind::Conductor;
    EXPECT_LT(error(render(scene), render(analytic)), 0.015);
  }
}

TEST_P(Volumes, GlassLevelSetsNeitherLeakNorLoseLight) {
  Scene scene = stage({1, 1, 4}, 20, 64);
  scene.materials = {dielectric_material(1.5f, ggx_alpha(0))};
  scene.environment = {.scale = gray(1)};
  scene.media = {level_set_ball({.material = 0})};
  scene.media[0].to_world = rotation(30, {1, 0, 1}) * scaling({-1, 0.7, 1.2});
  scene.media[0].clip = box_transform({{-2, -2, -2}, {2, 0.5, 2}});
  EXPECT_TRUE(is_near(mean(render(scene)), gray(1), 0.01));
}

/// Full of ink, a glass ball shows its Fresnel reflection alone.
TEST_P(Volumes, ALevelSetsMediumEndsAtItsSurface) {
  Scene scene = probe(PathTrace, 256);
  scene.materials = {dielectric_material(1.5f, ggx_alpha(0))};
  scene.environment = {.scale = gray(1)};
  scene.media = {level_set_ball({.material = 0})};
  scene.media[0].is_fog = true;
  scene.media[0].properties = {gray(500), gray(0)};
  EXPECT_NEAR(mean(render(scene)).x, 0.04, 0.003);
}

TEST_P(Volumes, VoxelsAreCubesOfTheirOwnSize) {
  Scene scene = probe(Voxels, 4);
  camera_of(scene).orthographic_size = 4;
  scene.settings.max_depth = 0;
  scene.environment = {.scale = gray(1)};
  scene.media = {free_volume(
      grid_of(voxels_from(8, [](Vec3i at) { return at == Vec3i{} || at == Vec3i{-1, 1, 3} ? 1.0f : 0.0f; })), {})};
  const Image image = render(scene);
  for (int y = 0; y < 16; ++y) {
    for (int x = 0; x < 16; ++x)
      ASSERT_EQ(image.at(x, y).x, (x + 2) / 4 == (y + 2) / 4 && x >= 2 && x < 10 ? 0 : 1) << x << ' ' << y;
  }
}

TEST_P(Volumes, EveryModeIsCompositedByDepth) {
  for (const auto& [name, mode] : render_modes) {
    const auto view = [&, mode = mode](bool has_volume, double wall_z) {
      Scene scene = probe(mode, 2);
      scene.distant_lights = {{gray(3), {0, 0, 1}}};
      scene.add_shapes({mesh_shape(quad_mesh({-9, -9, wall_z}, {18, 0, 0}, {0, 18, 0}),
                                   append(scene.materials, diffuse_material(constant(Rgb{0.8f, 0.1f, 0.1f}))))});
      scene.settings.max_depth = 1;
      if (has_volume) scene.media = {free_volume(block(1), {gray(3)})};
      return mean(render(scene));
    };
    EXPECT_GT(view(false, 2).x, 0.3f) << name;
    EXPECT_TRUE(is_near(view(true, 2), view(false, 2), 1e-6)) << name;
    EXPECT_GT(length(view(true, -2) - view(false, -2)), 0.3f) << name;
  }
}

TEST_P(Volumes, ASteepTransferFunctionWithGlossLooksLikeACoatedSurface) {
  for (const float albedo : {0.0f, 0.5f}) {
    Scene solid = probe(PathTrace, 2048), scan = solid;
    solid.environment = scan.environment = {.scale = gray(1)};
    solid.add_shapes(
        {sphere_shape({}, 1, append(solid.materials, coated_material(constant(gray(albedo)), ggx_alpha(0.09f))))});
    Medium& ball = scan.media.emplace_back(free_volume(grid_of(sphere_distances({}, 20), 0.05), {gray(20), gray(1)}));
    ball.transfer = {{{-0.2f, gray(albedo), 1}, {0.2f, gray(albedo), 0}}};
    const double as_fog = mean(render(scan)).x, wanted = mean(render(solid)).x;
    ball.gloss = 1;
    EXPECT_NEAR(mean(render(scan)).x, wanted, 0.1 * wanted);
    EXPECT_LT(as_fog, 0.5 * wanted);
    ball.clip = box_transform({{-2, -2, -2}, {2, 2, 0.5}});
    EXPECT_NEAR(mean(render(scan)).x, wanted, 0.1 * wanted);
  }
}

TEST_P(Volumes, ATransferFunctionChangesInACommit) {
  Scene scene = smoke_scene();
  scene.settings.samples = 4;
  for (const RenderMode mode : {PathTrace, March, Opacity}) {
    scene.settings.mode = mode;
    scene.media[0].transfer = {};
    RenderSession session = make_session(scene);
    const Image before = render_one(session, camera_of(scene), scene.settings).image;
    scene.media[0].transfer = preset_transfer(TransferPreset::Shells);
    session.commit(scene, warnings);
    const Image after = render_one(session, camera_of(scene), scene.settings).image;
    EXPECT_NE(after.pixels, before.pixels);
    EXPECT_EQ(after.pixels, render(scene).pixels);
  }
}

/// A value too small to see in every brick leaves nothing to skip, in the same bounds.
TEST_P(Volumes, SkippingChangesNoImage) {
  const auto scene_with_floor = [](float floor) {
    Scene scene = stage({3, 2, 7}, 30, 2);
    const auto value = [floor](Vec3i at) {
      return max_component(abs(2 * at + splat(1))) == 47 && at.x == at.y && at.y == at.z ? 0.5f
             : max_component(abs(at)) < 14                                               ? patchy_noise(at) + floor
                                           : floor * static_cast<float>(1 + (at.x & 1));
    };
    scene.media = {free_volume(grid_of(voxels_from(24, value), 0.08), {gray(2)})};
    scene.environment = {.scale = gray(1)};
    scene.settings.max_depth = 0;
    return scene;
  };
  for (const RenderMode mode : {March, Opacity, Mip, Iso, Voxels})
    EXPECT_LT(error(render_as(scene_with_floor(0), mode, 2), render_as(scene_with_floor(1e-12f), mode, 2)), 1e-5)
        << name_of(render_modes, mode);
}

TEST_P(Volumes, EveryModeGivesTheSameBitsAtAnyBatchSize) {
  Scene scene = rich_scene();
  scene.media.push_back(level_set_ball({}));
  scene.settings.max_depth = 6;
  scene.settings.samples = 5;
  for (const auto& [name, mode] : render_modes) {
    scene.settings.mode = mode;
    const Image whole = render(scene);
    for (const uint32_t batch : {7U, 100U}) EXPECT_EQ(render(scene, batch).pixels, whole.pixels) << name;
  }
}

TEST_P(Volumes, EveryModeSurvivesHardCamerasAndDensities) {
  Scene scene = stage({}, 60, 1);
  scene.settings.width = scene.settings.height = 5;
  scene.settings.max_depth = 3;
  scene.environment = {.scale = gray(1)};
  const auto noise = grid_of(voxels_from(16, patchy_noise));
  scene.media = {free_volume(noise, {{1e6f, 1e6f, 0}}), free_volume(noise, {gray(1e12f)}, translation({8, 0, 0})),
                 free_volume(grid_of(VoxelSet()), {}), free_volume(noise, {gray(1e-30f)})};
  scene.media[1].transfer = preset_transfer(TransferPreset::Shells);
  scene.media[1].surface.is_tricubic = true;
  scene.media[3].fire = {.temperature = {noise, {0, 1}}, .intensity = 1};
  RenderSession session = make_session(scene);
  for (const auto& [name, mode] : render_modes) {
    scene.settings.mode = mode;
    for (const Vec3d way : {Vec3d{1, 0, 0}, {0, -1, -0.0}, {0, 0, 1}, {1, 1, 1}}) {
      for (const double distance : {0.0, 8.0, 16.0, 1e7}) {
        const Camera camera{.is_placed = true,
                            .eye = way * distance,
                            .target = way * (distance - 1),
                            .fov_degrees = distance > 99 ? 1e-4 : 170,
                            .orthographic_size = distance == 16 ? 40.0 : 0};
        const RenderResult result = render_one(session, camera, scene.settings);
        ASSERT_EQ(result.nonfinite_samples, 0U) << name << way << distance;
        ASSERT_TRUE(std::ranges::all_of(result.image.pixels, [](Rgb pixel) { return min_component(pixel) >= 0; }))
            << name;
      }
    }
  }
}

/// A medium that nothing uses keeps the scene from the kernels for a lone one.
TEST_P(Volumes, TheKernelsForALoneVolumeGiveTheSameBits) {
  Scene scene = smoke_scene();
  scene.settings = {.width = 24, .height = 24, .samples = 3, .max_depth = 8};
  for (int variant = 0; variant < 6; ++variant) {
    scene.settings.mode = variant % 3 == 0 ? PathTrace : variant % 3 == 1 ? March : Opacity;
    if (variant == 2) scene.instances.clear();
    if (variant == 3) scene.media[0].transfer = preset_transfer(TransferPreset::Shells);
    Scene general = scene;
    general.media.emplace_back();
    EXPECT_EQ(render(scene).pixels, render(general).pixels) << variant;
  }
}

TEST_P(Volumes, AGridInABoundaryIsCutByIt) {
  for (const auto& [shape, thickness, is_freed] :
       {std::tuple{sphere_shape({}, 2, 0), 1.0f, true},
        {sphere_shape({}, 0.3, 0), 0.6f, false},
        {mesh_shape(box_mesh({3, 3, 0.25}), 0, scaling({-1, 1, 2})), 0.5f, true}}) {
    Scene scene = probe(Opacity, 32);
    scene.materials = {boundary_material()};
    scene.media = {{{gray(1)}, block(1)}};
    scene.add_shapes({shape});
    scene.objects[0].shapes[0].appearance.media.inside = 0;
    EXPECT_EQ(free_wrapped_grid(scene).has_value(), is_freed) << thickness;
    EXPECT_NEAR(mean(render(scene)).x, 1 - std::exp(-thickness), 2e-3);
    camera_of(scene).medium_anchor = camera_of(scene).eye;
    camera_of(scene).eye.z = 0;
    EXPECT_NEAR(mean(render(scene)).x, 1 - std::exp(-thickness / 2), 2e-3);
  }
}

TEST_P(Volumes, EditedScenesAndPiecemealSamplesGiveTheSameBits) {
  Scene scene = smoke_scene();
  scene.settings.samples = 5;
  RenderSession session = make_session(scene);
  for (const RenderMode mode : {PathTrace, March, Opacity, PathTrace, PathTrace}) {
    scene.settings.mode = mode;
    scene.settings.width -= 1;
    const auto share = static_cast<float>(scene.settings.width) / 8;
    SceneEditor(environment_from_file)
        .apply({.materials = {{0, {MaterialKind::CoatedDiffuse, gray(share), share}}},
                .volumes = {{0, {.density_scale = share}}}},
               scene, "", warnings);
    session.commit(scene, warnings);
    session.restart(camera_of(scene), scene.settings);
    for (const uint32_t samples : {1U, 2U, 5U}) session.refine(samples);
    EXPECT_EQ(session.develop().read_film().image.pixels, render(scene).pixels);
  }
}

TEST_P(Volumes, TwoBlobsFarApartTakeLittleMemory) {
  VoxelSet voxels = voxels_from(16, patchy_noise);
  voxels.add_tile(splat(100'000), 8, 1);
  Scene scene = probe(Opacity, 16);
  scene.camera = {
      .is_placed = true, .eye = {100'003, 100'003, -5000}, .target = splat(100'003.0), .orthographic_size = 2};
  scene.media = {free_volume(grid_of(voxels), {gray(0.1f)})};
  EXPECT_LT(make_session(scene).scene()->bytes(), 5'000'000U);
  EXPECT_NEAR(mean(render(scene)).x, 1 - std::exp(-0.8), 0.003);
}

SUNDOG_ON_EACH_DEVICE(Volumes);

}  // namespace
}  // namespace sundog
