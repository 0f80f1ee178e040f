// Moves what one input has added to a scene.
#pragma once

#include "scene/scene.h"

namespace sundog {

/// How long the scene's lists were before an input added to them.
struct Mark {
  size_t materials, objects, instances, media, point_lights, distant_lights, cameras;

  explicit Mark(const Scene& scene)
      : materials(scene.materials.size()),
        objects(scene.objects.size()),
        instances(scene.instances.size()),
        media(scene.media.size()),
        point_lights(scene.point_lights.size()),
        distant_lights(scene.distant_lights.size()),
        cameras(scene.cameras.size()) {}
};

template <class T>
std::span<T> since(std::vector<T>& list, size_t first) {
  return std::span(list).subspan(first);
}

/// Moves what was added since the mark. Bumps, absorption, media and point lights are adjusted so that it looks the
/// same.
void move_content(Scene& scene, const Mark& mark, const Transform& transform);

/// Runs `add`, and moves the scene's camera and environment if it sets them. `add` may still change `transform`.
void with_moved_view(Scene& scene, const Transform& transform, const std::function<void()>& add);

}  // namespace sundog
