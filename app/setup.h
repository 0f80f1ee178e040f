// From options to a scene on a device: the steps that the commands share.
#pragma once

#include <cstdio>
#include <future>

#include "app/options.h"
#include "renderer/renderer.h"

namespace sundog {

/// A line on standard error, unless the user asked for quiet.
template <class... Args>
void tell(const Options& options, fmt::format_string<Args...> format, Args&&... args) {
  if (!options.is_quiet) fmt::print(stderr, "{}\n", fmt::format(format, std::forward<Args>(args)...));
}

void print_warnings(const Warnings& warnings);

Scene load_inputs(const Options& options, Warnings& warnings);

/// A scene with the options applied, and a camera or light supplied if it lacks one.
struct Shot {
  std::shared_ptr<const FlatScene> scene;
  Camera camera;
  RenderSettings settings;
  double load_seconds = 0, build_seconds = 0;
};

/// A `camera` from an earlier frame takes the place of framing this one.
Shot prepare_shot(const Options& options, Warnings& warnings, const std::optional<Camera>& camera = std::nullopt);

/// Opens the device on another thread.
class StartingDevice {
 public:
  explicit StartingDevice(const Options& options);

  /// Waits for it. The first time, says which one was chosen.
  const Device& get();

 private:
  const Options& options_;
  std::future<Device> starting_;
  std::optional<Device> device_;
};

struct Setup : Shot {
  Device device;
};

/// Prepares the shot while the device starts, and prints the warnings.
Setup set_up(const Options& options);

}  // namespace sundog
