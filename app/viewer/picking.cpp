#include "app/viewer/picking.h"

#include "shaders/isosurfaces.h"
#include "volume/raymarch.h"

namespace sundog {

std::optional<Pick> pick(const DeviceScene& scene, const Camera& camera, const RenderSettings& settings, Vec2 pixel) {
  const FlatGeometry& geometry = scene.flat().geometry();
  const RenderView view{.scene = scene.host_view(), .mode = settings.mode};
  Ray ray = scene.camera_view(camera, settings.width, settings.height).generate_ray(pixel, {});
  Hit hit = traverse<Query::Closest>(view.scene.surfaces, ray, {from_camera});
  Selection selection;
  if (hit.found()) {
    const BvhView& bvh = view.scene.surfaces;
    const ShapeOrigin& origin = geometry.shape_origins[bvh.leaves[hit.leaf].owner() + bvh.owner_offset(hit.instance)];
    selection = {origin.object, origin.shape};
  }
  trace_isosurfaces<Query::Closest>(view, ray, hit);
  if (is_on_isosurface(hit)) selection = {.medium = hit.instance};
  ray.t_max = hit.t;
  for (uint32_t index = 0; index < view.scene.media.size; ++index) {
    const MediumView& medium = view.scene.media[index];
    if (!medium.has_grid || !view.shows_fog(medium)) continue;
    ColumnMarch march(medium, ray, {0.5f, 0.5f});
    const float column = std::numbers::ln2_v<float> / max_component(medium.properties.extinction);
    if (!march.reach(medium, column)) continue;
    ray.t_max = march.distance_of(medium, column);
    selection = {.medium = index};
  }
  if (selection == Selection{}) return std::nullopt;
  return Pick{selection, ray.at(ray.t_max).as<double>() + geometry.origin};
}

std::vector<Vec3d> outline_of(const Scene& scene, const Selection& selection) {
  Scene part;
  if (selection.is_volume()) {
    part.media = {scene.media[selection.medium]};
    part.media[0].is_free = true;
  } else if (selection.is_shape()) {
    part.objects = {{{scene.objects[selection.object].shapes[selection.shape]}}};
    for (const Instance& instance : scene.instances) {
      if (instance.object == selection.object) part.instances.push_back({0, instance.to_world});
    }
  }
  return outline_points(selection == Selection{} ? scene : part);
}

}  // namespace sundog
