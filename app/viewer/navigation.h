// Moves a camera as a hand would. Every distance follows that of the pivot, which is the camera's target.
#pragma once

#include "core/transform.h"
#include "scene/camera.h"

namespace sundog {

/// Across the shorter side, at the depth of a point, or else of the pivot.
double view_size(const Camera& camera, std::optional<Vec3d> point = std::nullopt);

// Drags are in shares of the viewport's shorter side, with y down.

/// Turns about `pole` and about the camera's own right, so it passes over the poles without a flip.
void orbit(Camera& camera, Vec3d pole, Vec2 drag);
/// The pivot stays under the pointer.
void pan(Camera& camera, Vec2 drag);
/// Positive steps go towards the pivot, which is never reached.
void dolly(Camera& camera, double steps, double scene_size);
/// `way` is right, up and forward, in world units.
void fly(Camera& camera, Vec3d way);
/// Slides the camera so that it looks at the point.
void set_pivot(Camera& camera, Vec3d point);
/// The same for any point, which it keeps as far away as the pivot was.
void pan_to(Camera& camera, Vec3d point);
/// Keeps the direction of view.
void frame(Camera& camera, std::span<const Vec3d> points, double aspect);
/// Looks at the pivot from this side, in a space whose y is up and whose z is the front.
void view_from(Camera& camera, const Transform& axes, Vec3d side);
/// Keeps the size of what is at the pivot.
void set_orthographic(Camera& camera, bool is_on);

/// Where a point is seen, from -1 to 1 across the shorter side with y up; nothing if it is behind the camera.
std::optional<Vec2> project(const Camera& camera, Vec3d point);

struct Ray3d {
  Vec3d origin, direction;
};

/// The reverse. Its direction reaches a depth of 1.
Ray3d ray_through(const Camera& camera, Vec2 seen);

}  // namespace sundog
