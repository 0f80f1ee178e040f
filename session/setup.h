// From a request to a scene that is ready to render.
#pragma once

#include "formats/image/environment_file.h"
#include "scene/edits.h"
#include "scene/flat/flat_scene.h"
#include "session/request.h"

namespace sundog {

Scene load_inputs(const SceneRequest& request, Warnings& warnings);

/// From +x, +y and +z to right, up and towards the viewer.
Transform view_axes(Vec3d up, Vec3d towards_viewer);

/// Which way is up for a floor.
Vec3d ground_up(const SceneRequest& request, const Scene& scene);

/// A mode or a look comes first, since it sets others.
void apply_settings(const Overrides<RenderSettings>& given, RenderSettings& settings);
/// Keeps the view of the scene's camera in an image of the request's size. Call before that is applied.
void resize_camera(const SceneRequest& request, Scene& scene);
/// Adds the lights of the scene's settings, and returns what the request asks of its environment, or one that suits it.
EnvironmentEdit light_scene(const SceneRequest& request, Scene& scene, const Camera& camera, Warnings& warnings);

/// Which way is up and which the front, for the lights.
Transform subject_axes(const SceneRequest& request, const Scene& scene);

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
  ObjectList objects;        ///< Null unless the settings render their IDs.
};

/// What a sequence carries from frame to frame. For one thread at a time.
struct Continuity {
  std::optional<Camera> camera;  ///< It takes the place of framing.
  std::optional<Ground> ground;
  SceneEditor editor{environment_from_file};
  std::shared_ptr<const FlatScene> scene;  ///< Whatever has not changed since is taken over.
};

Shot prepare_shot(const SceneRequest& request, Warnings& warnings, Continuity* continuity = nullptr);

/// The same for a scene that is loaded already, and which it leaves staged and lit.
Shot prepare_loaded_shot(const SceneRequest& request, Scene& scene, Warnings& warnings,
                         Continuity* continuity = nullptr);

}  // namespace sundog
