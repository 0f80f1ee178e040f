// Between the installed headers' camera and the renderer's.
#pragma once

#include "core/error.h"
#include "core/transform.h"
#include "scene/camera.h"
#include "sundog/view.h"

namespace sundog {

Viewpoint viewpoint_of(const Camera& camera);
/// Throws, naming the member, if one is out of range.
Camera with_viewpoint(Camera camera, const Viewpoint& viewpoint);
View view_of(const Camera& camera);
/// It keeps only the medium of `camera`.
Camera with_view(const Camera& camera, const View& view);

Pose pose_of(const Transform& transform);
Transform transform_of(const Pose& m);

template <class T>
T checked_number(const char* name, T value, double low, double high) {
  if (!(value >= low && value <= high)) fail("{}: expected a number from {} to {}, not {}", name, low, high, value);
  return value;
}

}  // namespace sundog
