#include <numeric>

#include "core/parallel.h"
#include "scene/flat/emitter_brightness.h"
#include "shaders/lights.h"
#include "tests/support/chi_square.h"
#include "tests/support/rendering.h"
#include "tests/volume/test_grid.h"

namespace sundog {
namespace {

/// Flat lamps, spots and bulbs in a cube, some of them without power.
std::vector<Lamp> random_lamps(int count, float half_side, Random& random) {
  std::vector<Lamp> lamps(count);
  for (Lamp& lamp : lamps) {
    lamp = {random.in_cube(half_side), random.below(3) == 0 ? 0 : half_side * std::exp(random.between(-9, -1))};
    if (random.below(3) > 0) {
      lamp.axis = random.direction();
      lamp.spread = random.below(2) == 0 ? pi / 2 : random.between(0, pi);
    }
    lamp.power = random.below(10) == 0 ? 0 : std::exp(random.between(0, 5));
  }
  return lamps;
}

TEST(LightTrees, ChooseAsOftenAsTheySay) {
  Random random;
  HostMemory memory;
  const std::vector<Lamp> lamps = random_lamps(300, 1, random);
  const LightTree tree = build_light_tree(lamps);
  const LightTreeView view = tree.view(memory);
  // With 4 bits in the number, the choice rests on those that the descent adds, as it does deep in a large tree.
  for (const float gap : {0x1p-24f, 0x1p-4f}) {
    for (const Vec3 from : {Vec3{}, lamps[7].center, Vec3{3, 1, -2}}) {
      constexpr int samples = 40'000;
      std::vector<double> observed(lamps.size()), expected(lamps.size());
      for (uint32_t lamp = 0; lamp < lamps.size(); ++lamp) expected[lamp] = samples * view.probability(from, lamp);
      for (int i = 0; i < samples; ++i) {
        const LampChoice choice = view.sample(from, std::floor(random.unit() / gap) * gap, random.bits(), gap);
        ASSERT_NEAR(choice.probability * samples / expected[choice.lamp], 1, 1e-5);
        ++observed[choice.lamp];
      }
      EXPECT_TRUE(counts_match(observed, expected)) << gap << from;
    }
  }
}

TEST(LightTrees, KeepEvenNumbersEven) {
  Random random;
  HostMemory memory;
  const LightTree tree = build_light_tree(random_lamps(300, 1, random));
  const LightTreeView view = tree.view(memory);
  std::vector<int> counts(300);
  for (int i = 0; i < 4096; ++i) ++counts[view.sample({}, static_cast<float>(i) / 4096, random.bits()).lamp];
  for (uint32_t lamp = 0; lamp < 300; ++lamp) EXPECT_NEAR(counts[lamp], 4096 * view.probability({}, lamp), 1.01);
}

TEST(LightTrees, GiveEveryLampWithPowerAChanceFromAnywhere) {
  Random random;
  HostMemory memory;
  for (int trial = 0; trial < 240; ++trial) {
    const float size = std::pow(10.0f, random.between(-20, 11));
    std::vector<Lamp> lamps = random_lamps(1 + random.below(trial % 2 == 0 ? 6 : 120), size, random);
    lamps[0].power = 1;
    for (Lamp& lamp : lamps) {
      switch (trial / 2 % 6) {
        case 0: lamp.center = lamps[0].center; break;
        case 1: lamp = lamps[0]; break;
        case 2: lamp.center = {lamp.center.x, 0, 0}, lamp.radius = 0; break;
        case 3: lamp.center *= std::exp(random.between(-30, 0)), lamp.radius = 0; break;
        case 4: lamp.power *= std::pow(10.0, random.between(-40, 40)); break;
        default: break;
      }
    }
    const LightTree tree = build_light_tree(lamps);
    const LightTreeView view = tree.view(memory);
    for (const Vec3 from : {lamps[0].center, lamps.back().center + random.direction() * lamps.back().radius,
                            random.in_cube(size), random.in_cube(size * 1e3f), random.in_cube(1e20f)}) {
      SCOPED_TRACE(testing::Message() << "trial " << trial << " from " << from);
      double total = 0;
      for (uint32_t lamp = 0; lamp < lamps.size(); ++lamp) {
        const float probability = view.probability(from, lamp);
        ASSERT_TRUE(lamps[lamp].power > 0 ? probability > 0 : probability == 0) << lamp << ": " << probability;
        total += probability;
      }
      ASSERT_NEAR(total, 1, 1e-5);
      for (const float u : {0.0f, random.unit(), below_one}) {
        const LampChoice choice = view.sample(from, u, random.bits());
        ASSERT_NEAR(choice.probability / view.probability(from, choice.lamp), 1, 1e-5);
      }
    }
  }
  EXPECT_TRUE(build_light_tree(std::vector<Lamp>(20)).nodes.empty());
}

TEST(LightTrees, DoNotDependOnTheThreads) {
  Random random;
  const std::vector<Lamp> lamps = random_lamps(5000, 1, random);
  const LightTree tree = build_light_tree(lamps);
  const std::shared_ptr<void> limit = limit_threads(1);
  const LightTree serial = build_light_tree(lamps);
  EXPECT_TRUE(bytes_of(std::span(tree.nodes)) == bytes_of(std::span(serial.nodes)));
}

/// Sparse dots on black.
std::shared_ptr<const TextureImage> dotted_image(int width, int height, int dots, bool is_negative, Random& random) {
  const uint32_t ground = is_negative ? 0xffffffff : 0;
  Bitmap bitmap{width, height, true, false, std::vector<uint32_t>(static_cast<size_t>(width * height), ground)};
  for (int i = 0; i < dots; ++i) bitmap.bytes[random.below(width * height)] = random.bits();
  return std::make_shared<TextureImage>(std::move(bitmap), linear_encoding);
}

TEST(EmitterBrightness, IsZeroOnlyWhereThereIsNoLight) {
  Random random;
  int black = 0, lit = 0;
  for (int trial = 0; trial < 100; ++trial) {
    Scene scene{.materials = {{}}};
    const int links = 1 + random.below(2);
    for (int i = 0; i < links; ++i) {
      const bool invert = random.below(4) == 0;
      const auto image = dotted_image(1 + random.below(70), 1 + random.below(70), 4, invert, random);
      const TextureMapping mapping{.uv_scale = {random.between(-2, 2), random.between(-2, 2)},
                                   .uv_offset = random.pair(),
                                   .wrap = static_cast<Wrap>(random.below(4)),
                                   .channel = static_cast<Channel>(random.below(6)),
                                   .invert = invert,
                                   .wrap_v = static_cast<Wrap>(random.below(5)),
                                   .uv_shear = random.pair() * 0.3f,
                                   .is_nearest = random.below(3) == 0,
                                   .uses_second_uv = random.below(3) == 0,
                                   .link = i + 1 < links ? static_cast<Link>(1 + random.below(2)) : Link::None};
      scene.textures.push_back({append(scene.images, image), mapping});
    }
    Mesh mesh;
    for (uint32_t i = 0; i < 40; ++i) {
      const Vec2 first = random.pair() * 3 - Vec2{1, 1}, second = random.pair();
      const float size = std::exp(random.between(-4, 0));
      for (int corner = 0; corner < 3; ++corner) {
        mesh.positions.push_back(random.in_cube(1));
        mesh.uvs.push_back(first + random.pair() * size);
        mesh.second_uvs.push_back(second + random.pair() * size);
      }
      mesh.triangles.push_back(splat(3 * i) + Triangle{0, 1, 2});
    }
    scene.add_shapes({mesh_shape(mesh, 0), sphere_shape({}, 1, 0)});
    for (Shape& shape : scene.objects[0].shapes) shape.appearance.emission = {{gray(1), 0}, true};

    Warnings warnings;
    HostMemory memory;
    const FlatScene flat(scene, warnings);
    const SceneView view = flat.view(memory);
    std::vector<Leaf> emitters;
    std::vector<float> brightness;
    for (const auto& [primitives, shape, to_world, number_offset] : flat.geometry().emitters) {
      std::ranges::copy(primitives->leaves, std::back_inserter(emitters));
      std::ranges::copy(make_emitter_meter(view.materials.textures)(primitives->mesh.get(), {gray(1), 0}),
                        std::back_inserter(brightness));
    }
    for (uint32_t i = 0; i < emitters.size(); ++i) {
      ++(brightness[i] > 0 ? lit : black);
      const uint32_t light = view.lights.primitive_lights[i];
      ASSERT_EQ(light != no_index && view.lights.probability(light, {}) > 0, brightness[i] > 0);
      for (int probe = 0; probe < 100 && brightness[i] == 0; ++probe) {
        const Vec3 weights = probe < 3 ? unit_vector(probe) : sample_triangle(random.pair());
        ASSERT_TRUE(is_black(emitted(view, surface_on_leaf(view, emitters[i], weights, random.direction()), {})))
            << "trial " << trial << ", emitter " << i;
      }
    }
  }
  EXPECT_GT(black, 2000);
  EXPECT_GT(lit, 500);
}

TEST(EmitterBrightness, FindsOneTexelInALargeTriangle) {
  Bitmap bitmap{.width = 300, .height = 200, .bytes = std::vector<uint32_t>(size_t{300} * 200)};
  bitmap.bytes[170 * 300 + 271] = 0xffffffff;
  Scene scene{.materials = {{}}, .textures = {{}}, .images = {std::make_shared<TextureImage>(bitmap, srgb_encoding)}};
  const Mesh mesh{
      .positions = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}}, .uvs = {{0, 0}, {1, 0}, {1, 1}}, .triangles = {{0, 1, 2}}};
  scene.add_shapes({mesh_shape(mesh, 0)});
  scene.objects[0].shapes[0].appearance.emission = {{gray(5), 0}};
  Warnings warnings;
  HostMemory memory;
  const FlatScene flat(scene, warnings);
  // The square of the bilinear tent has an integral of 4/9 of a texel.
  const double expected = 5 * std::sqrt(4.0 / 9 / (300 * 200 / 2.0));
  EXPECT_NEAR(make_emitter_meter(flat.view(memory).materials.textures)(&mesh, {gray(5), 0})[0] / expected, 1, 0.2);
}

class ManyLights : public testing::Test {
 protected:
  /// A view straight down on a floor of albedo 0.5, from beneath the lamps.
  static Scene floor_scene(double view_size, uint32_t samples) {
    Scene scene{
        .materials = {{}},
        .camera = Camera{.is_placed = true, .eye = {0, 0.2, 0}, .up = {0, 0, 1}, .orthographic_size = view_size},
        .settings = {.width = 16, .height = 16, .samples = samples, .max_depth = 1}};
    scene.add_shapes({mesh_shape(quad_mesh({-99, 0, 99}, {198, 0, 0}, {0, 0, -198}), 0)});
    return scene;
  }

  /// Facing down, at a height of 1.
  static Shape ceiling(double half_side, int quads_across) {
    return mesh_shape(tessellate(quads_across, quads_across,
                                 [=](double u, double v) {
                                   return SurfaceSample{{(2 * u - 1) * half_side, 1, (2 * v - 1) * half_side},
                                                        {},
                                                        {static_cast<float>(u), static_cast<float>(v)}};
                                 }),
                      0);
  }

  static Image render(const Scene& scene, LightChoice choice = LightChoice::Automatic) {
    Warnings warnings;
    RenderSession session(Device({DeviceRequest::Kind::Cpu}));
    session.commit(std::make_shared<const FlatScene>(scene, warnings, FlatRequest{.light_choice = choice}));
    RenderResult result = render_one(session, camera_or_default(scene), scene.settings);
    EXPECT_EQ(result.nonfinite_samples, 0U);
    return std::move(result.image);
  }

  static Rgb mean(const Image& image) {
    return std::reduce(image.pixels.begin(), image.pixels.end(), Rgb{}) / static_cast<float>(image.pixels.size());
  }

  /// The distance between two renders with different seeds.
  static double noise(Scene scene, LightChoice choice) {
    const Image first = render(scene, choice);
    ++scene.settings.seed;
    const Image second = render(scene, choice);
    double total = 0;
    for (size_t i = 0; i < first.pixels.size(); ++i) total += square(average(first.pixels[i] - second.pixels[i]));
    return std::sqrt(total);
  }
};

/// The triangles are large enough for scattered rays to carry much of the light, so both densities count.
TEST_F(ManyLights, ACeilingGivesItsFormFactor) {
  Scene scene = floor_scene(1e-3, 64);
  Shape lamps = ceiling(2, 12);
  lamps.appearance.emission = {constant(gray(1))};
  scene.add_shapes({lamps});
  const double side = 2 / std::sqrt(5.0), form_factor = 4 / std::numbers::pi * side * std::atan(side);
  EXPECT_NEAR(mean(render(scene)).x / (0.5 * form_factor), 1, 0.005);
  scene.environment = {.scale = gray(1)};
  EXPECT_NEAR(mean(render(scene)).x / 0.5, 1, 0.005);
}

TEST_F(ManyLights, PointsSpotsAndSpheresAddUp) {
  Scene scene = floor_scene(1e-3, 256);
  Random random;
  double irradiance = 0;
  for (int i = 0; i < 90; ++i) {
    const Vec3d place{i % 10 - 4.5, random.between(1, 2), std::floor(i / 10.0) - 4};
    const bool is_turned_away = i % 6 == 5;
    const float intensity = random.between(1, 9);
    if (i % 3 == 0) {
      Shape sphere = sphere_shape(place, 0.01, 0);
      sphere.appearance.emission = {constant(gray(intensity / (pi * 1e-4f)))};
      scene.add_shapes({sphere});
    } else if (i % 3 == 1) {
      scene.point_lights.push_back({gray(intensity), place});
    } else {
      scene.point_lights.push_back({gray(intensity), place, is_turned_away ? place : -place, 5, 10});
    }
    if (!is_turned_away) irradiance += intensity * place.y / std::pow(length(place), 3);
  }
  EXPECT_NEAR(mean(render(scene)).x / (0.5 * irradiance / pi), 1, 0.005);
}

/// The lamps are red, the sun is green and the fire is white, so an error in one is not drowned by the others.
TEST_F(ManyLights, AgreeWithChoiceByPowerInSmokeBesideFireAndSun) {
  Scene scene = floor_scene(1, 0);
  Random random;
  scene.textures = {{append(scene.images, dotted_image(6, 6, 12, false, random))}};
  Shape lamps = ceiling(1, 8);
  lamps.appearance.emission = {{{20, 0, 0}, 0}};
  scene.add_shapes({lamps});
  scene.distant_lights = {{{0, 3, 0}, {3, 1, 0}}};
  const auto block = std::make_shared<SparseGrid>(voxels_from(8, [](Vec3i) { return 1.0f; }), scaling(splat(0.05)), "");
  scene.media = {{{gray(2), gray(0.9f)}, block, translation({0, 0.4, 0}), true}};
  scene.media[0].fire = {.flame = {block, {0, 1}}, .kelvin = {6500, 6500}, .intensity = 1};
  for (const RenderMode mode : {RenderMode::PathTrace, RenderMode::March}) {
    scene.settings.mode = mode;
    scene.settings.samples = mode == RenderMode::March ? 64 : 256;
    EXPECT_TRUE(is_near(mean(render(scene)) / mean(render(scene, LightChoice::Power)), gray(1), 0.02));
  }
}

TEST_F(ManyLights, LeaveFarLessNoiseThanChoiceByPower) {
  Random random;
  Mesh mesh;
  for (uint32_t i = 0; i < 10'000; ++i) {
    const Vec3 place{random.between(-30, 30), random.between(1, 2), random.between(-30, 30)};
    for (int corner = 0; corner < 3; ++corner) mesh.positions.push_back(place + random.in_cube(0.02f));
    mesh.uvs.insert(mesh.uvs.end(), 3, random.pair());
    mesh.triangles.push_back(splat(3 * i) + Triangle{0, 1, 2});
  }
  for (const uint32_t texture : {no_index, 0U}) {
    Scene scene = floor_scene(40, 128);
    scene.textures = {{append(scene.images, dotted_image(64, 64, 400, false, random))}};
    scene.add_shapes({mesh_shape(mesh, 0)});
    scene.objects[1].shapes[0].appearance.emission = {{gray(1000), texture}};
    EXPECT_LT(noise(scene, LightChoice::Automatic), noise(scene, LightChoice::Power) / 8) << texture;
  }
}

}  // namespace
}  // namespace sundog
