// Area lights that are no part of the subject.
#pragma once

#include "scene/scene.h"

namespace sundog {

/// A rectangle in the pose's xy plane that shines along its -z. From behind it is not there.
void add_area_light(Scene& scene, const Transform& pose, Vec2 size, Rgb radiance, Visibility visibility);
/// The pose of a light at `position` that shines along `direction`, with its x level.
Transform aimed_pose(Vec3d position, Vec3d direction, Vec3d up);
/// `axes` say which way is up and which the front. The camera does not see these.
void add_studio_lights(Scene& scene, std::span<const StudioLight> lights, const Boxd& subject, const Transform& axes);

}  // namespace sundog
