#include "app/viewer/picking.h"

#include "shaders/isosurfaces.h"
#include "volume/raymarch.h"

namespace sundog {

std::optional<Pick> pick(const DeviceScene& scene, const Assembly& assembly, const Camera& camera,
                         const RenderSettings& settings, Vec2 pixel) {
  const FlatGeometry& geometry = scene.flat().geometry();
  const RenderView view{.scene = scene.host_view(), .mode = settings.mode};
  Ray ray = scene.camera_view(camera, settings.width, settings.height).generate_ray(pixel, {});
  Hit hit = traverse<Query::Closest>(view.scene.surfaces, ray, {from_camera});
  const Part* part = nullptr;
  if (hit.found()) {
    const BvhView& bvh = view.scene.surfaces;
    const ShapeOrigin& origin = geometry.shape_origins[bvh.leaves[hit.leaf].owner() + bvh.owner_offset(hit.instance)];
    part = assembly.parts.find(Part::Kind::Shape,
                               hit.instance == no_index ? origin.instance : bvh.instances[hit.instance].label,
                               origin.shape);
  }
  trace_isosurfaces<Query::Closest>(view, ray, hit);
  if (is_on_isosurface(hit)) part = assembly.parts.find(Part::Kind::Volume, hit.instance);
  ray.t_max = hit.t;
  for (uint32_t index = 0; index < view.scene.media.size; ++index) {
    const MediumView& medium = view.scene.media[index];
    if (!medium.has_grid || !view.shows_fog(medium)) continue;
    ColumnMarch march(medium, ray, {0.5f, 0.5f});
    const float column = std::numbers::ln2_v<float> / max_component(medium.properties.extinction);
    if (!march.reach(medium, column)) continue;
    ray.t_max = march.distance_of(medium, column);
    part = assembly.parts.find(Part::Kind::Volume, index);
  }
  if (part == nullptr) return std::nullopt;
  return Pick{part->name, ray.at(ray.t_max).as<double>() + geometry.origin};
}

}  // namespace sundog
