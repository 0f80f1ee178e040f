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

/// Opacity also rises steeply where the scan ends or is clipped in the midst of something solid.
SUNDOG_HD GlossyLayer cut_layer(const MediumView& medium, Vec3 point, float value, Vec3 direction) {
  const Ray back{point, 0, -direction, infinity};
  Passage passage{0, infinity};
  passage.narrow(medium.to_grid(back), medium.grid.domain, first_grid_face);
  medium.clip.narrow(back, passage, first_clip_face);
  const Vec3 normal = face_normal(medium, max(passage.exit_face, 0), -direction);
  const float voxel = 1 / length(medium.world_to_grid.vector(normal)),
              voxel_depth = medium.density(value) * max_component(medium.properties.extinction) * voxel;
  if (!(passage.exit < voxel && voxel_depth > 1)) return {};
  return {medium.gloss * min(voxel_depth - 1, 1.0f), normal, passage.exit * -dot(normal, direction) + 0.05f * voxel};
}

/// For a ray that collides at a point where the grid has this value. One that is on its way out meets no surface.
SUNDOG_HD GlossyLayer glossy_layer(const MediumView& medium, Vec3 point, float value, Vec3 direction) {
  if (medium.gloss == 0) return {};
  if (const GlossyLayer cut = cut_layer(medium, point, value, direction); cut.chance > 0) return cut;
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
