// Moves what one input has added to a scene.
#pragma once

#include "scene/scene.h"

namespace sundog {

template <class T>
std::span<T> since(std::vector<T>& list, size_t first) {
  return std::span(list).subspan(first);
}

// These keep the look of what they move, at any scale.
void move_medium(Medium& medium, const Transform& transform);
void move_light(PointLight& light, const Transform& transform);

/// Moves what was added since the mark. Bumps, absorption, media and point lights are adjusted so that it looks the
/// same.
void move_content(Scene& scene, const Mark& mark, const Transform& transform);

/// Runs `add`, and moves the scene's camera, environment and ground if it sets them. `add` may change `transform`.
void with_moved_view(Scene& scene, const Transform& transform, const std::function<void()>& add);

}  // namespace sundog
