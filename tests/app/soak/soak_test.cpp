#include <set>

#include "app/soak/memory_watch.h"
#include "app/soak/replay.h"
#include "app/soak/schedule.h"
#include "renderer/scheduler.h"
#include "tests/support/files.h"
#include "tests/support/numbers.h"

namespace sundog {
namespace {

class Soaking : public FileTest {
 protected:
  Schedule schedule_of(const std::string& scene) {
    SceneRequest request;
    request.inputs = {scene};
    request.render = {{"seed", "7"}, {"size", "384x216"}};
    Warnings ignored;
    const Shot shot = prepare_shot(request, ignored);
    return {scene, shot, request, std::make_shared<DeviceScene>(shot.scene, Device({DeviceRequest::Kind::Cpu}))};
  }
};

TEST_F(Soaking, TheScheduleReachesEachHardCase) {
  const Schedule schedule = schedule_of("builtin:hostile:faces");
  const double size = length(schedule.bounds().size());
  std::set<std::string> seen;
  std::set<std::pair<std::string, RenderMode>> pairs;
  for (uint64_t number = 0; number < 3000; ++number) {
    const SoakFrame frame = schedule.frame(number);
    const Camera& camera = frame.camera;
    const Vec3d forward = camera_basis(camera).forward;
    const double distance = length(camera.eye - camera.target) / size;
    ASSERT_TRUE(is_finite(camera.eye) && is_finite(forward)) << number;
    pairs.emplace(frame.pose, frame.settings.mode);
    for (const auto& [name, holds] : {std::pair{"+0", forward.x == 0 && !std::signbit(forward.x)},
                                      {"-0", forward.x == 0 && std::signbit(forward.x)},
                                      {"pole", length(cross(forward, camera.up)) == 0},
                                      {"diagonal", min_component(abs(forward)) > 0.57735},
                                      {"on the far face", camera.eye.z == schedule.bounds().high.z},
                                      {"near", distance > 0 && distance < 0.002},
                                      {"far", distance > 99999},
                                      {"narrow", camera.fov_degrees == min_fov_degrees},
                                      {"wide", camera.fov_degrees == max_fov_degrees},
                                      {"orthographic", camera.orthographic_size > 0},
                                      {"1x1", frame.settings.width * frame.settings.height == 1},
                                      {"prime", frame.settings.width == 251}}) {
      if (holds) seen.insert(name);
    }
  }
  EXPECT_THAT(seen, testing::SizeIs(12));
  EXPECT_EQ(pairs.size(), 12 * std::size(render_modes));
}

TEST_F(Soaking, AReplayFileKeepsEveryBit) {
  const Schedule schedule = schedule_of("builtin:hostile:far");
  SoakOptions options;
  options.arguments = {"soak"};
  const auto text_of = [&options](const SoakFrame& frame) {
    return json_text(replay_json(options, "cpu", frame, {FaultKind::Cell, "", 0}));
  };
  for (uint64_t number = 0; number < 100; ++number) {
    const SoakFrame frame = schedule.frame(number);
    const SoakFrame again = Replay(write("replay.json", text_of(frame))).frame(schedule.plain_frame());
    ASSERT_EQ(text_of(again), text_of(frame));
    ASSERT_EQ((std::bit_cast<std::array<uint64_t, 3>>(again.camera.up)),
              (std::bit_cast<std::array<uint64_t, 3>>(frame.camera.up)));
    ASSERT_EQ(again.camera.eye, frame.camera.eye);
  }
}

TEST(MemoryWatch, TellsALeakFromAStepAndFromNoise) {
  const auto finds_leak = [](const std::function<int64_t(int64_t)>& heap) {
    MemoryWatch watch(false);
    for (int64_t i = 0; i < 3000; ++i) {
      if (watch.add({heap(i), 0, 0, 0}, 32 * i)) return true;
    }
    return false;
  };
  Random random;
  EXPECT_TRUE(finds_leak([&](int64_t i) { return 1000 * i + random.below(100000); }));
  EXPECT_FALSE(finds_leak([&](int64_t /*i*/) { return random.below(100000); }));
  EXPECT_FALSE(finds_leak([](int64_t i) { return i < 5 ? 0 : i < 900 ? 1 << 28 : 1 << 29; }));
}

/// A GPU under a watchdog, on which a launch takes a set time for each path.
class SlowGpu final : public Backend {
 public:
  std::string name() const override { return "slow"; }
  bool is_gpu() const override { return true; }
  bool has_watchdog() const override { return true; }
  std::unique_ptr<Memory> make_memory() override { return nullptr; }
  size_t free_bytes() const override { return 0; }
  size_t wavefront_count() const override { return 1; }
  uint32_t preferred_capacity() const override { return 1 << 20; }
  void run(Stage /*stage*/, const RenderView& /*view*/, const Wavefront& /*wave*/, uint32_t /*count*/) override {}
  double run_timed(Stage /*stage*/, const RenderView& /*view*/, const Wavefront& /*wave*/,
                   uint32_t /*count*/) override {
    return 0;
  }
  void resolve(const RenderView& /*view*/, uint64_t /*paths*/, Span<Rgb> /*image*/) override {}
};

TEST(LaunchPace, KeepsLaunchesShortAndFillsTheGpuWhenRaysAreCheap) {
  const SlowGpu gpu;
  LaunchPace pace(gpu);
  const auto launch = [&](double seconds_a_path) {
    const uint32_t paths = min(pace.limit(), gpu.preferred_capacity());
    pace.record(paths, paths * seconds_a_path);
    return paths * seconds_a_path;
  };
  for (int i = 0; i < 10; ++i) EXPECT_LE(launch(2e-6), 1.01 * LaunchPace::round_seconds);  // a full one would take 2 s
  for (int i = 0; i < 3; ++i) launch(1e-9);
  EXPECT_GE(pace.limit(), gpu.preferred_capacity());
  launch(1e-6);
  EXPECT_LE(launch(1e-6), 1.01 * LaunchPace::round_seconds);
}

}  // namespace
}  // namespace sundog
