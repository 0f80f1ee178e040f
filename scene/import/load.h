// Reads any mix of inputs into one scene.
#pragma once

#include <functional>
#include <span>

#include "scene/scene.h"

namespace sundog {

struct LoadOptions {
  std::string grid;  ///< Which grid of a volume file is density; empty picks the likeliest.
  /// Extinction per world unit at grid value 1, for every grid. Without it, scene files decide, and a bare volume file
  /// gets a value that makes it look like a cloud.
  std::optional<float> density_scale;
  /// Adds the scene named by an input "builtin:NAME".
  std::function<void(const std::string& name, Scene& scene)> add_builtin;
};

/// Where several inputs set the camera, the environment or the settings, the last one counts.
Scene load_scene(std::span<const std::string> inputs, const LoadOptions& options, Warnings& warnings);

}  // namespace sundog
