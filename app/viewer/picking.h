// What is under the pointer.
#pragma once

#include "renderer/device_scene.h"

namespace sundog {

/// A shape of an object, or a volume.
struct Selection {
  uint32_t object = no_index, shape = 0, medium = no_index;

  bool operator==(const Selection&) const = default;
  bool is_shape() const { return object != no_index; }
  bool is_volume() const { return medium != no_index; }
};

struct Pick {
  Selection selection;
  Vec3d point;
};

/// At `pixel`, from the top left of an image of the settings' size. Fog is met where it has taken away half the light.
std::optional<Pick> pick(const DeviceScene& scene, const Camera& camera, const RenderSettings& settings, Vec2 pixel);

/// Points around the selection, or around everything if nothing is selected.
std::vector<Vec3d> outline_of(const Scene& scene, const Selection& selection);

}  // namespace sundog
