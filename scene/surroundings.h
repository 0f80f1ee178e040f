// Shapes that enclose a model, its camera or its lights. A rasteriser's light passes through them, and ours does not.
#pragma once

#include "scene/scene.h"

namespace sundog {

struct ShapePlace {
  uint32_t object, shape;
};

// Each looks at the scene's instances from `first_instance` on.

/// A shell, seen from within, that is far larger than everything else and surrounds it.
std::optional<ShapePlace> find_sky_dome(const Scene& scene, size_t first_instance);
/// The small emissive or unlit shapes that have one of the lights in or beside them.
std::vector<ShapePlace> find_bulbs(const Scene& scene, size_t first_instance, std::span<const PointLight> lights);
/// If opaque surfaces that give no light shut the eye in, a typical distance to the nearer ones.
std::optional<double> room_radius(const Scene& scene, size_t first_instance, Vec3d eye);

}  // namespace sundog
