// bench_edits ROOM MODEL [DEVICE]: times commits beside a room, and many cameras around a model, through the library.
#include <fmt/core.h>
#include <sundog/session.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/stopwatch.h"

namespace {

using sundog::Stopwatch;

constexpr int rounds = 200;
/// A cloth of 100,352 triangles.
constexpr int cloth_cells = 224;

sundog::ArrayView cloth_positions(double phase) {
  std::vector<float> values;
  for (int row = 0; row <= cloth_cells; ++row) {
    for (int column = 0; column <= cloth_cells; ++column) {
      const double x = 1.0 * column / cloth_cells - 0.5, y = 1.0 * row / cloth_cells - 0.5;
      for (const double value : {x, y, 0.05 * std::sin(12 * x + phase) * std::cos(9 * y)})
        values.push_back(static_cast<float>(value));
    }
  }
  return sundog::array_of(std::move(values), {-1, 3});
}

sundog::MeshArrays cloth() {
  std::vector<int32_t> corners;
  for (int row = 0; row < cloth_cells; ++row) {
    for (int column = 0; column < cloth_cells; ++column) {
      const int low = row * (cloth_cells + 1) + column, high = low + cloth_cells + 1;
      corners.insert(corners.end(), {low, low + 1, high + 1, low, high + 1, high});
    }
  }
  return {.positions = cloth_positions(0),
          .triangles = sundog::array_of(std::move(corners), {-1, 3}),
          .is_smooth = true,
          .is_dynamic = true};
}

double milliseconds_at(std::vector<double> seconds, double share) {
  std::ranges::sort(seconds);
  return 1e3 * seconds[static_cast<size_t>(share * static_cast<double>(seconds.size()))];
}

void time_edits(const std::string& room, const std::string& device) {
  sundog::World world = sundog::World::load({room});
  const sundog::Viewpoint view = world.viewpoint();
  const auto pose_at = [&](double phase) {
    const double c = std::cos(phase), s = std::sin(phase);
    return sundog::Pose{c, 0, s, view.target[0], 0, 1, 0, view.target[1], -s, 0, c, view.target[2], 0, 0, 0, 1};
  };
  const sundog::MeshId mesh = world.add_mesh(cloth());
  const sundog::MaterialId material = world.add_material({{"type", "principled"}});
  const sundog::InstanceId instance = world.add_instance(mesh, material, pose_at(0));
  const sundog::LightId light =
      world.add_light({{"type", "point"}, {"position", {view.eye[0], view.eye[1], view.eye[2]}}});
  sundog::Session session(world, {{"device", device}});
  const sundog::Properties settings{{"size", "256x256"}, {"spp", 1}};
  const std::vector<sundog::ArrayView> shapes{cloth_positions(0.1), cloth_positions(0.2), cloth_positions(0.3)};

  const std::pair<const char*, std::function<void(int)>> edits[] = {
      {"pose", [&](int i) { world.set_pose(instance, pose_at(0.01 * i)); }},
      {"material",
       [&](int i) { world.set_material(material, {{"color", 1.0 * i / rounds}, {"roughness", 1.0 * i / rounds}}); }},
      {"room's material", [&](int i) { world.edit_material(world.loaded(), 1, {{"color", 1.0 * i / rounds}}); }},
      {"light", [&](int i) { world.set_light(light, {{"intensity", i + 1}}); }},
      {"vertices", [&](int i) { world.set_positions(mesh, shapes[i % shapes.size()]); }}};
  fmt::print("{}, on {}\n{:<16}{:>10}{:>12}{:>20}{:>16}\n", room, session.device_name(), "Edit", "call, ms",
             "commit, ms", "95th percentile", "bytes grown");
  for (const auto& [name, edit] : edits) {
    std::vector<double> calls, commits;
    size_t bytes = 0;
    for (int i = 0; i < rounds; ++i) {
      const Stopwatch calling;
      edit(i);
      calls.push_back(calling.seconds());
      const Stopwatch committing;
      session.commit();
      commits.push_back(committing.seconds());
      session.render({view}, settings);
      if (i == 4) bytes = session.device_bytes();  // once there is room for two versions
    }
    fmt::print("{:<16}{:>10.3f}{:>12.3f}{:>20.3f}{:>16}\n", name, milliseconds_at(calls, 0.5),
               milliseconds_at(commits, 0.5), milliseconds_at(commits, 0.95),
               static_cast<int64_t>(session.device_bytes() - bytes));
  }
  sundog::Session fresh(world, {{"device", device}});
  if (to_floats(fresh.render({view}, settings).rgb()) != to_floats(session.render({view}, settings).rgb()))
    throw std::runtime_error("a fresh session gives another image");
}

void time_cameras(const std::string& model, const std::string& device) {
  constexpr int count = 1000;
  const sundog::Properties settings{{"size", "128x128"}, {"spp", 4}};
  sundog::World world = sundog::World::load({model}, settings);
  sundog::Session session(world, {{"device", device}});
  std::vector<sundog::Viewpoint> cameras(count, world.viewpoint());
  for (int i = 0; i < count; ++i) {
    auto& [x, y, z] = cameras[i].eye;
    const sundog::Point& pivot = cameras[i].target;
    const double radius = std::hypot(x - pivot[0], z - pivot[2]), turn = 2 * std::numbers::pi * i / count;
    x = pivot[0] + radius * std::sin(turn);
    z = pivot[2] + radius * std::cos(turn);
  }
  std::vector<double> seconds;
  for (int round = 0; round < 9; ++round) {
    const Stopwatch stopwatch;
    session.render(cameras, settings);
    seconds.push_back(stopwatch.seconds());
  }
  fmt::print("{}: {} cameras at 128x128 and 4 samples: {:.0f} frames a second, and {:.0f} in the first call\n", model,
             count, count * 1e3 / milliseconds_at(seconds, 0.5), count / seconds.front());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: bench_edits ROOM MODEL [DEVICE]");
  const std::string device = argc > 3 ? argv[3] : "cuda";
  time_edits(argv[1], device);
  time_cameras(argv[2], device);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
