// From a request to a scene that is ready to render.
#pragma once

#include "renderer/renderer.h"
#include "scene/edits.h"
#include "session/request.h"

namespace sundog {

Scene load_inputs(const SceneRequest& request, Warnings& warnings);

/// From +x, +y and +z to right, up and towards the viewer.
Transform view_axes(Vec3d up, Vec3d towards_viewer);

struct Staging {
  Camera camera;
  EnvironmentEdit environment;
};

/// Applies the request to the scene's settings, and chooses its camera and any light that it lacks. A `camera` from an
/// earlier frame takes the place of framing this one.
Staging stage_scene(const SceneRequest& request, Scene& scene, Warnings& warnings,
                    const std::optional<Camera>& camera = std::nullopt);

/// A scene with the request applied, and a camera or light supplied if it lacks one.
struct Shot {
  std::shared_ptr<const FlatScene> scene;
  Camera camera;
  RenderSettings settings;
  double load_seconds = 0, build_seconds = 0;
  bool is_animated = false;  ///< Some model in it moves from frame to frame.
};

Shot prepare_shot(const SceneRequest& request, Warnings& warnings, const std::optional<Camera>& camera = std::nullopt);

/// The same for a scene that is loaded already.
Shot prepare_loaded_shot(const SceneRequest& request, Scene scene, Warnings& warnings,
                         const std::optional<Camera>& camera = std::nullopt);

}  // namespace sundog
