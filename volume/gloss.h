// Where a volume's opacity rises steeply, it scatters as a surface does: Kroes, Post and Botha 2012, "Exposure Render:
// An Interactive Photo-Realistic Volume Rendering Framework".
#pragma once

#include "volume/isosurface.h"

namespace sundog {

struct GlossyLayer {
  float chance = 0;  ///< That a collision is with a surface.
  Vec3 normal{};
  float thickness = 0;  ///< Of what lies above the point. Rays leave from there, or it would shade itself.
};

/// For a ray that collides at a point where the grid has this value. One that is on its way out meets no surface.
SUNDOG_HD GlossyLayer glossy_layer(const MediumView& medium, Vec3 point, float value, Vec3 direction) {
  if (medium.gloss == 0) return {};
  const Vec3 change =
      filtered_gradient(medium.grid, medium.world_to_grid.point(point), SurfaceFilter::Trilinear, 1) / 2;
  const Vec3 gradient = medium.world_to_grid.transposed(change);
  const float rise = medium.density(value + length(change)) - medium.density(value - length(change));
  const Vec3 normal = normalize_or(gradient * -copysignf(1, rise), direction);
  if (rise == 0 || dot(normal, direction) >= 0) return {};
  const float voxel = length(change) / length(gradient);
  return {medium.gloss * min(fabsf(rise) * max_component(medium.properties.extinction) * voxel, 1.0f), normal,
          voxel * min(0.25f + 2 * medium.density(value) / fabsf(rise), 1.5f)};
}

}  // namespace sundog
