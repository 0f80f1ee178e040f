// From options to a scene on a device: the steps that the commands share.
#pragma once

#include <cstdio>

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

struct Setup {
  Device device;
  std::shared_ptr<const FlatScene> scene;
  Camera camera;
  RenderSettings settings;
  double load_seconds = 0, build_seconds = 0;
};

/// Loads the inputs while the device starts, applies the options, and supplies a camera or light that is lacking.
/// Prints the warnings, and which device was chosen.
Setup set_up(const Options& options);

}  // namespace sundog
