// Isosurfaces as a path meets them.
#pragma once

#include "shaders/surface.h"
#include "volume/isosurface.h"

namespace sundog {

/// In place of a leaf, this plus twice the face, plus 1 on the way in, marks a Hit on the medium `instance`.
constexpr uint32_t isosurface_leaf = no_index - 32;

SUNDOG_HD Hit isosurface_hit(const SurfaceCrossing& crossing, uint32_t medium) {
  return {crossing.t, isosurface_leaf + 2 * static_cast<uint32_t>(crossing.face) + (crossing.enters ? 1 : 0), medium};
}

SUNDOG_HD bool is_on_isosurface(const Hit& hit) { return hit.leaf - isosurface_leaf <= 2 * curved_face + 1; }

/// Textures are projected along the grid's axis that the surface faces most, once across the grid's bounds.
SUNDOG_HD void project_texture(const MediumView& medium, Surface& surface) {
  const Box& domain = medium.grid.domain;
  const Affine& map = medium.world_to_grid;
  const Vec3 rows[3] = {map.transposed({1, 0, 0}), map.transposed({0, 1, 0}), map.transposed({0, 0, 1})};
  const auto facing = [&](int axis) { return fabsf(dot(normalize(rows[axis]), surface.smooth_normal)); };
  const int axis = largest_axis(Vec3{facing(0), facing(1), facing(2)});
  const float size = max_component(domain.size());
  const Vec3 place = (map.point(surface.position) - domain.low) / size;
  const Vec3 u = axis == 0 ? rows[2] : rows[0], v = axis == 1 ? rows[2] : rows[1];
  surface.uv = surface.second_uv = {axis == 0 ? place.z : place.x, axis == 1 ? place.z : place.y};
  surface.du = u * (size / dot(u, u));
  surface.dv = v * (size / dot(v, v));
}

SUNDOG_HD Surface isosurface_at(const SceneView& scene, const Ray& ray, const Hit& hit, bool as_cubes) {
  const MediumView& medium = scene.media[hit.instance];
  const uint32_t code = hit.leaf - isosurface_leaf;
  const auto [normal, smooth_normal] =
      isosurface_normals(medium, ray, {hit.t, static_cast<int>(code / 2), code % 2 == 1});
  Surface surface{.position = ray.at(hit.t),
                  .normal = normal,
                  .smooth_normal = smooth_normal,
                  .shape = medium.surface.shape,
                  .number = no_index};
  // A fiftieth of a voxel, for the bisection and the bricks' rounding, and then the rounding of the coordinates.
  const float voxel = 1 / length(medium.world_to_grid.vector(normal));
  surface.clearance =
      voxel * madd(max_component(medium.world_to_grid.magnitude(surface.position)), 8 * rounding_error, 0.02f) +
      8 * rounding_error * (max_component(abs(ray.origin)) + hit.t);
  const Vec3 within = madd(normal, -2 * surface.clearance, surface.position),
             local = medium.world_to_grid.point(within);
  surface.color = medium.color(grid_value(medium.grid, as_cubes ? nearest_voxel(local) : local), within);
  project_texture(medium, surface);
  return surface;
}

}  // namespace sundog
