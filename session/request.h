// What to load, and how to picture it.
#pragma once

#include <variant>

#include "bvh/build_goal.h"
#include "formats/load_table.h"
#include "renderer/device.h"
#include "scene/table/render_table.h"

namespace sundog {

struct DefaultSky {};
struct Studio {};
struct Softbox {};
struct LightTent {};
using EnvironmentChoice = std::variant<DefaultSky, Rgb, Path, Studio, Softbox, LightTent>;

struct SceneRequest {
  std::vector<std::string> inputs;
  LoadOptions load;
  std::optional<EnvironmentChoice> environment;
  double environment_turn_degrees = 0;  ///< About the up axis.
  float environment_intensity = 1;
  Overrides<Camera> camera;
  Overrides<RenderSettings> render;
  std::optional<double> seconds;  ///< For each image. Unless samples are given too, they are then not limited.

  DeviceRequest device;
  std::optional<size_t> threads;
  BvhChoice bvh = BvhChoice::Auto;
  /// How many will be rendered to the end, which says how much a better tree is worth. 0 is for a quick look.
  uint32_t images = 0;
  bool is_turntable = false;  ///< Its job will set the camera or the subject moving.

  std::optional<Vec3d> up() const { return camera.get(&Camera::up); }
  std::optional<std::pair<int, int>> size() const;
  /// The file that the environment names, or null.
  const Path* environment_file() const { return environment ? std::get_if<Path>(&*environment) : nullptr; }
  /// The inputs and that file. They may name others.
  std::vector<Path> named_files() const;
};

/// Every setting there is. So set_setting(request, "grid", "smoke") takes any flag's name.
SettingTable settings_of(SceneRequest& request);
/// Whether it is among the flags of every command that reads inputs.
bool is_input_setting(const Setting& row);

}  // namespace sundog
