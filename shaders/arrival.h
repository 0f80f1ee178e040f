// Where a path's ray ends: the light that it runs into, and the point where it may scatter.
#pragma once

#include "shaders/isosurface_hit.h"
#include "shaders/light_sampling.h"
#include "shaders/panes.h"
#include "shaders/scatter_point.h"
#include "volume/gloss.h"

namespace sundog {

SUNDOG_HD bool scatters_again(const RenderView& view, const PathState& path, const Hit& hit) {
  return hit.found() && path.history.key.depth < view.max_depth;
}

/// For choices that need no good spread.
SUNDOG_HD uint32_t vertex_hash(const RenderView& view, const PathState& path, uint32_t salt) {
  return hash(pixel_seed(view, path.throughput.pixel, path.history.key, Purpose::Camera),
              salt ^ path.history.key.sample);
}

template <ShadingTier Surfaces>
SUNDOG_HD Encounter encounter_at(const RenderView& view, PathState& path, const Material& material,
                                 const Surface& surface, const SolidInterface& sides) {
  const SceneView& scene = view.scene;
  const ShapeRecord& shape = scene.shapes[surface.shape];
  Encounter encounter{.can_walk = scene.has_subsurface && shape.has_subsurface, .beyond = sides.beyond};
  if (scene.has_subsurface && path.notes.walks()) {
    encounter.kind = Encounter::Kind::WayOut;
    return encounter;
  }
  const bool is_container = scene.has_containers && shape.is_container;
  if (is_container && sides.near == sides.far) {
    encounter.kind = Encounter::Kind::Hidden;
  } else if ((Surfaces == ShadingTier::Layered || scene.has_containers || scene.exposure.wavelengths.are_in_use()) &&
             material.is_solid()) {
    const auto own = static_cast<uint32_t>(&material - scene.materials.materials.data);
    const bool enters = dot(path.reach.direction, surface.normal) <= 0;
    encounter.ior = relative_index(view, path, own,
                                   !is_container ? own
                                   : enters      ? sides.far
                                                 : sides.near,
                                   !material.nests ? no_index
                                   : enters        ? sides.near
                                                   : sides.far);
  }
  if (scene.has_panes && shape.is_pane && path.notes.route.follows_shadow_ray) {
    const float straight = straight_share(material, scene.materials.textures, surface);
    if (!material.is_thin_glass() || path.history.scatter_pdf == 0) {
      encounter.lamp_share = 1 - straight;
    } else if (to_unit(vertex_hash(view, path, 1U << 29)) < straight) {
      encounter.kind = Encounter::Kind::Polished;
    }
  }
  return encounter;
}

struct FoundLight {
  Spectrum radiance{};
  uint8_t group = 0;
  bool is_rgb = false;
};

/// For a hit that was found. Sets up the point if the path scatters again.
template <Media Kind, ShadingTier Surfaces, class Share = WholeShare>
SUNDOG_HD FoundLight meet_hit(const RenderView& view, PathState& path, const Hit& hit, ScatterPointFor<Surfaces>& point,
                              Share share = {}) {
  const SceneView& scene = view.scene;
  const Wavelengths& wavelengths = scene.exposure.wavelengths;
  const Ray ray = path.ray();
  FoundLight found;
  GlossyLayer layer;
  Rgb tint = splat(1.0f);
  if (hit.leaf == medium_collision) {
    const MediumView& medium = scene.media[hit.instance];
    if (Kind == Media::Rich) {
      const Vec3 place = scene.exposure.at_rest(medium.flow, ray.at(hit.t));
      const float value = medium.transfer.empty() ? 0 : grid_value(medium.grid, medium.world_to_grid.point(place));
      tint = medium.color(value, place);
      layer = glossy_layer(medium, place, value, ray.direction);
    }
    const Spectrum albedo = medium.properties.albedo_in(wavelengths, tint);
    found = {wavelengths.unbounded(medium.properties.emission, medium.properties.emission_spectrum) *
                 (Spectrum::flat(1) - albedo),
             LightGroups::in(scene.groups.of_medium, hit.instance)};
    if (!(Kind == Media::Rich && layer.chance > 0 && to_unit(vertex_hash(view, path, 1U << 30)) < layer.chance)) {
      if (scene.has_containers)
        path.throughput.value *= passed_in_solid(scene, filling_of(scene, path.notes.interior), hit.t);
      point.set_medium(albedo, medium.properties.anisotropy, ray.at(hit.t), ray.direction);
      return found;
    }
  }
  constexpr Detail detail = Surfaces == ShadingTier::Classic ? Detail::Attributes : Detail::Extras;
  const bool is_glossy = Kind == Media::Rich && hit.leaf == medium_collision,
             is_isosurface = Kind == Media::Rich && is_on_isosurface(hit);
  Surface surface = is_glossy       ? Surface{.position = ray.at(hit.t),
                                              .normal = layer.normal,
                                              .smooth_normal = layer.normal,
                                              .du = frame_around(layer.normal).x,
                                              .color = scene.media[hit.instance].properties.albedo * tint,
                                              .clearance = layer.thickness,
                                              .shape = scene.media[hit.instance].gloss_shape,
                                              .number = no_index}
                    : is_isosurface ? isosurface_at(scene, ray, hit, view.mode == RenderMode::Voxels)
                                    : surface_at<detail>(scene, scene.surfaces, ray, hit);
  const ShapeRecord& shape = scene.shapes[surface.shape];
  const bool is_way_out = scene.has_subsurface && path.notes.walks();
  SolidInterface sides{path.notes.interior};
  if (scene.has_containers && !is_way_out) {
    sides = interface_at(scene, path.notes.interior, shape, dot(ray.direction, surface.normal) <= 0,
                         path.notes.second_crossing);
    path.throughput.value *= passed_in_solid(scene, sides.near, hit.t);
    if (path.notes.second_crossing != no_index) surface.clearance += hit_uncertainty(hit.t, surface, 1);
  }
  if (!is_glossy) found.group = LightGroups::in(scene.groups.of_shape, surface.shape);
  found.is_rgb = skips_spectrum(view, path);
  if (shape.appearance.emits() && !is_way_out) {  // isosurfaces are not among the lights
    const Ray from_vertex{.origin = scene.has_panes ? ray.at(-path.notes.behind) : ray.origin,
                          .direction = ray.direction};
    found.radiance = is_isosurface
                         ? emitted_spectrum(scene, surface, -ray.direction)
                         : surface_light(scene, from_vertex, surface, path.history.scatter_pdf, share, found.is_rgb);
  }
  const Material& material = point.material_at(scene, surface, vertex_hash(view, path, ~0U));
  if (Surfaces != ShadingTier::Classic && material.kind == MaterialKind::Principled && material.principled.is_unlit) {
    const Rgb color =
        max(value_at(material.color, scene.materials.textures, surface.uv, surface.second_uv), splat(0.0f)) *
        surface.color;
    found.radiance += found.is_rgb ? to_spectrum(color) : wavelengths.unbounded(color);
  }
  const Encounter encounter = encounter_at<Surfaces>(view, path, material, surface, sides);
  // Light leaves a walk as it would a white surface.
  const Vec3 outgoing = is_way_out ? surface.normal * (path.notes.walks_inside ? 1.0f : -1.0f) : -ray.direction;
  if (scatters_again(view, path, hit)) point.set_surface(scene, material, surface, outgoing, encounter);
  return found;
}

/// Adds the light that the path's ray runs into. Returns whether it scatters again, at `point`.
template <Media Kind, ShadingTier Surfaces, class Share = WholeShare>
SUNDOG_HD bool arrive(const RenderView& view, PathState& path, const Hit& hit, ScatterPointFor<Surfaces>& point,
                      Share share = {}) {
  if (!hit.found()) {
    add_escaped_light(view, path, share);
    return false;
  }
  const FoundLight found = meet_hit<Kind>(view, path, hit, point, share);
  add_light(view, {path.throughput.value * found.radiance, path.throughput.pixel}, path.history.key.depth,
            path.notes.route.from(found.group), found.is_rgb);
  return scatters_again(view, path, hit);
}

}  // namespace sundog
