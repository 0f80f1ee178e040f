// From options to a scene on a device: the steps that the commands share.
#pragma once

#include <cstdio>
#include <future>

#include "app/options.h"
#include "renderer/renderer.h"
#include "scene/edits.h"

namespace sundog {

/// A line on standard error, unless the user asked for quiet.
template <class... Args>
void tell(const Options& options, fmt::format_string<Args...> format, Args&&... args) {
  if (!options.is_quiet) fmt::print(stderr, "{}\n", fmt::format(format, std::forward<Args>(args)...));
}

void print_warnings(const Warnings& warnings);

Scene load_inputs(const Options& options, Warnings& warnings);

/// From +x, +y and +z to right, up and towards the viewer.
Transform view_axes(Vec3d up, Vec3d towards_viewer);

struct Staging {
  Camera camera;
  EnvironmentEdit environment;
};

/// Applies the options to the scene's settings, and chooses its camera and any light that it lacks. A `camera` from an
/// earlier frame takes the place of framing this one.
Staging stage_scene(const Options& options, Scene& scene, Warnings& warnings,
                    const std::optional<Camera>& camera = std::nullopt);

/// A scene with the options applied, and a camera or light supplied if it lacks one.
struct Shot {
  std::shared_ptr<const FlatScene> scene;
  Camera camera;
  RenderSettings settings;
  double load_seconds = 0, build_seconds = 0;
  bool is_animated = false;  ///< Some model in it moves from frame to frame.
};

Shot prepare_shot(const Options& options, Warnings& warnings, const std::optional<Camera>& camera = std::nullopt);

/// The same for a scene that is loaded already.
Shot prepare_loaded_shot(const Options& options, Scene scene, Warnings& warnings,
                         const std::optional<Camera>& camera = std::nullopt);

/// Opens the device on another thread.
class StartingDevice {
 public:
  explicit StartingDevice(const Options& options);

  /// Waits for it. The first time, says which one was chosen.
  const Device& get();
  const Options& options() const { return options_; }

 private:
  const Options& options_;
  std::shared_future<Device> starting_;
  std::optional<Device> device_;
};

struct Setup : Shot {
  Device device;
};

/// Prepares the shot while the device starts, and prints the warnings.
Setup set_up(const Options& options);

}  // namespace sundog
