// Motion blur against the mean of still frames that know nothing of tracks, and motion vectors against geometry.
#include "scene/motion.h"

#include "tests/support/device_test.h"

namespace sundog {
namespace {

/// A scene as it is at a time in frames. With `moves`, it is at time 0 and says how it moves.
using Staged = std::function<void(Scene& scene, double time, bool moves)>;

class Motion : public DeviceTest {
 protected:
  static Scene lit_floor() {
    Scene scene = stage({0, 2, 6}, 35, 16);
    scene.settings.width = scene.settings.height = 24;
    scene.settings.max_depth = 3;
    scene.environment = {.scale = gray(0.2f)};
    scene.distant_lights.push_back({gray(2), {1, 2, 1}});
    scene.add_shapes({mesh_shape(quad_mesh({-3, -1, -3}, {0, 0, 6}, {6, 0, 0}),
                                 append(scene.materials, diffuse_material(constant(gray(0.7f)))))});
    return scene;
  }

  static Shape red_box(Scene& scene) {
    return mesh_shape(box_mesh({2, 0.5, 0.5}),
                      append(scene.materials, diffuse_material(constant(Rgb{0.9f, 0.1f, 0.1f}))));
  }

  static double difference(const Image& a, const Image& b) {
    double total = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) total += square(length(a.pixels[i] - b.pixels[i]));
    return std::sqrt(total / static_cast<double>(a.pixels.size()));
  }

  void expect_mean_of_stills(const Staged& staged) {
    const auto shot = [&](double time, bool moves, uint32_t samples, uint64_t seed) {
      Scene scene = lit_floor();
      staged(scene, time, moves);
      scene.settings.samples = samples;
      scene.settings.seed = seed;
      if (moves) scene.settings.shutter = {-0.25, 0.75};
      return render(scene);
    };
    Image stills(24, 24);
    for (int step = 0; step < 64; ++step) {
      const Image still = shot(-0.25 + (step + 0.5) / 64, false, 8, step);
      for (size_t i = 0; i < still.pixels.size(); ++i) stills.pixels[i] += still.pixels[i] / 64.0f;
    }
    const Image blurred = shot(0, true, 512, 0);
    const double noise = difference(blurred, shot(0, true, 512, 1));
    EXPECT_LT(difference(blurred, stills), 2.5 * noise);
    EXPECT_TRUE(is_near(mean(blurred), mean(stills), 0.003));
    EXPECT_GT(difference(shot(0, false, 128, 0), stills), 5 * noise);
  }

  static std::shared_ptr<SparseGrid> grid_of(const std::function<float(Vec3)>& value) {
    VoxelSet voxels;
    for (int index = 0; index < 27; ++index) {
      const Vec3i corner = Vec3i{index % 3, index / 3 % 3, index / 9} * 8;
      VoxelSet::Block block;
      for (int i = 0; i < 512; ++i)
        block[i] = value((corner + VoxelSet::position(i)).as<float>() / 12.0f - splat(1.0f));
      voxels.add_block(corner, block);
    }
    return std::make_shared<SparseGrid>(voxels, translation(splat(-1.0)) * scaling(splat(1.0 / 12)), "a test");
  }

  static Medium& add_fire(Scene& scene) {
    static const auto ball = grid_of([](Vec3 at) { return max(1 - length(at) / 0.8f, 0.0f); });
    return scene.media.emplace_back(Medium{.properties = {.extinction = gray(6), .albedo = gray(0.6f)},
                                           .grid = ball,
                                           .is_free = true,
                                           .fire = {.flame = {ball, {0, 1}}, .intensity = 2}});
  }
};
SUNDOG_ON_EACH_DEVICE(Motion);

TEST_P(Motion, OfTheCamera) {
  expect_mean_of_stills([](Scene& scene, double time, bool moves) {
    scene.add_shapes({red_box(scene)});
    Camera camera = camera_or_default(scene);
    const Vec3d eye_velocity{3, 1, 0}, target_velocity{0, 1, 0};
    camera.eye += eye_velocity * time;
    camera.target += target_velocity * time;
    if (moves) std::tie(camera.eye_velocity, camera.target_velocity) = std::pair(eye_velocity, target_velocity);
    scene.camera = camera;
  });
}

TEST_P(Motion, OfASpinningEmitterAndALamp) {
  expect_mean_of_stills([](Scene& scene, double time, bool moves) {
    const Mark mark(scene);
    Shape box = red_box(scene);
    box.appearance.emission.radiance.value = {0, 1, 0};
    scene.add_shapes({box, sphere_shape({0, 1, 0}, 0.3, 0)});
    scene.point_lights.push_back({gray(2), {0, 0, 1.5}});
    move_content(scene, mark, translation({time, 0, 0}) * rotation(100 * time, {0, 0.6, 0.8}));
    if (moves) add_drift(scene, mark, {}, {{1, 0, 0}, {0, 60, 80}});
  });
}

TEST_P(Motion, OfADeformingMesh) {
  expect_mean_of_stills([](Scene& scene, double time, bool moves) {
    const auto bent = [](double at) {
      return std::make_shared<Mesh>(tessellate(8, 4, [at](double u, double v) {
        return SurfaceSample{{3 * u - 1.5, v - 0.5 + at * std::sin(6 * u), at * v}};
      }));
    };
    Shape sheet = red_box(scene);
    sheet.mesh = bent(time);
    if (moves) sheet.deformation = std::make_shared<Deformation>(Deformation{{{0, sheet.mesh}, {1, bent(1)}}});
    scene.add_shapes({sheet});
  });
}

TEST_P(Motion, OfAFireByItsVelocity) {
  expect_mean_of_stills([](Scene& scene, double time, bool moves) {
    const Vec3 velocity{1, 0.5f, 0};
    Medium& fire = add_fire(scene);
    fire.to_world = translation(velocity.as<double>() * time);
    for (int axis = 0; moves && axis < 3; ++axis)
      fire.velocity.axes.push_back(grid_of([&](Vec3 at) { return length(at) < 0.9f ? velocity[axis] : 0; }));
  });
}

TEST_P(Motion, OfAFireAsAWhole) {
  expect_mean_of_stills([](Scene& scene, double time, bool moves) {
    const Mark mark(scene);
    add_fire(scene).to_world = translation({2 * time, 0, 0});
    if (moves) add_drift(scene, mark, {}, {{2, 0, 0}});
  });
}

TEST_P(Motion, VectorsLeadToWhereAPointIsInTheNextFrame) {
  Scene scene = lit_floor();
  const Mark mark(scene);
  scene.add_shapes({red_box(scene)});
  add_drift(scene, mark, {}, {{0.5, 0, 0}, {0, 0, 30}});
  Camera camera = camera_or_default(scene), next = camera;
  next.eye += camera.eye_velocity = {1, 0, 0};
  scene.settings.passes = {Pass::Motion, Pass::Position, Pass::ObjectId};
  const DeviceFrames frames = make_session(scene).render({&camera, 1}, scene.settings);
  const std::vector<float> motion = frames.read_plane(Pass::Motion), places = frames.read_plane(Pass::Position),
                           ids = frames.read_plane(Pass::ObjectId);
  const auto [right, up, forward] = camera_basis(next);
  ASSERT_GT(std::ranges::count(ids, 2), 20);
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == 0) continue;
    Vec3d place{places[3 * i], places[3 * i + 1], places[3 * i + 2]};
    if (ids[i] == 2) place = (translation({0.5, 0, 0}) * rotation(30, {0, 0, 1})).point(place);
    const Vec3d seen = (place - next.eye) * (12 / std::tan(radians(17.5)) / dot(place - next.eye, forward));
    const size_t row = i / 24;
    EXPECT_NEAR(static_cast<double>(i % 24) + motion[2 * i], 11.5 + dot(seen, right), 0.01);
    EXPECT_NEAR(static_cast<double>(row) + motion[2 * i + 1], 11.5 - dot(seen, up), 0.01);
  }
}

}  // namespace

}  // namespace sundog
