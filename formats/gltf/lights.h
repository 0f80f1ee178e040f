// KHR_lights_punctual.
#pragma once

#include "formats/gltf/asset.h"
#include "scene/scene.h"

namespace sundog::gltf {

/// A candela or a lux is one unit of ours, as in web viewers.
struct PunctualLights {
  std::vector<PointLight> points;
  std::vector<DistantLight> distant;

  bool empty() const { return points.empty() && distant.empty(); }
  /// The median over `places`, on surfaces that face each light and have nothing in the way.
  double typical_illuminance(std::span<const Vec3d> places) const;
  void add_to(Scene& scene, float scale) const;
};

PunctualLights read_lights(const Asset& asset, std::span<const uint32_t> nodes, std::span<const Transform> to_world,
                           Warnings& warnings);

}  // namespace sundog::gltf
