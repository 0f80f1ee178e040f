#include "renderer/guiding/light_path_sources.h"

#include <algorithm>
#include <numeric>

namespace sundog {
namespace {

bool can_project(const CameraView& camera) {
  return camera.optics == Optics::Perspective || (camera.optics == Optics::Orthographic && camera.lens_radius == 0);
}

/// Only a path from the camera is sure of the medium that surfaces bound around a light. An emitter must name it, a
/// point cannot, and a distant light must shine through none.
bool knows_media(const FlatScene& scene, const RenderView& view) {
  const std::vector<ShapeRecord>& shapes = scene.geometry().shapes;
  const LightSources& sources = scene.lights().sources;
  const auto divides = [](const ShapeRecord& shape) {
    return shape.appearance.media.inside != shape.appearance.media.outside;
  };
  if (view.camera.medium == no_index && std::ranges::none_of(shapes, divides)) return true;
  const auto lies_in_medium = [](const ShapeRecord& shape) { return shape.appearance.media.outside != no_index; };
  return sources.points.empty() &&
         std::ranges::all_of(sources.emitters, [&](const Emitter& own) { return divides(shapes[own.shape]); }) &&
         (sources.distant.empty() || (view.camera.medium == no_index && std::ranges::none_of(shapes, lies_in_medium)));
}

/// Around most of the vertices on glass and shiny metal.
void aim_sun(std::span<const VertexRecord> records, LightPathView& paths) {
  std::vector<Vec3> points, seen;
  for (const VertexRecord& record : records) {
    const auto root = static_cast<GuideRoot>(record.root);
    if (record.carried > 0.3f && root >= GuideRoot::Glossy && root < GuideRoot::DirectedMedium && record.breadth < 0.1f)
      points.push_back(record.position);
    if (record.carried > 0) seen.push_back(record.position);
  }
  if (points.empty()) points = std::move(seen);
  if (points.empty()) return;
  const auto quantile = [&](double share, const auto& measure) {
    const auto place = points.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(points.size()));
    std::ranges::nth_element(points, place, {}, measure);
    return measure(*place);
  };
  for (int axis = 0; axis < 3; ++axis) {
    const auto along = [axis](Vec3 point) { return point[axis]; };
    paths.sun_target.set(axis, (quantile(0.05, along) + quantile(0.95, along)) / 2);
  }
  paths.sun_radius = quantile(0.8, [&](Vec3 point) { return length(point - paths.sun_target); });
}

}  // namespace

bool may_focus_light(const FlatScene& scene) {
  return std::ranges::any_of(scene.materials(), [](const Material& material) {
    if (material.kind == MaterialKind::Principled)
      return material.principled.metallic.value > 0 || material.principled.transmission.value > 0;
    return material.kind == MaterialKind::Conductor || material.kind == MaterialKind::Dielectric;
  });
}

LightPathView make_light_path_view(const FlatScene& scene, const RenderView& view,
                                   std::span<const VertexRecord> records, Memory& memory) {
  const FlatLights& lights = scene.lights();
  const auto is_fire = [](const Light& light) { return light.kind == Light::Kind::Fire; };
  const auto is_glossy = [](const Medium& medium) { return medium.gloss > 0; };  // which is not reciprocal
  if (!can_project(view.camera) || view.scene.has_shadowless || lights.sources.has_invisible_emitter ||
      std::ranges::any_of(lights.lights, is_fire) || std::ranges::any_of(scene.media(), is_glossy) ||
      !knows_media(scene, view))
    return {};
  // Their rays to the camera know nothing of these.
  if (view.has_motion() || view.film.layers.count() > 0 || view.scene.has_subsurface || view.scene.has_thin_panes ||
      view.scene.has_holdouts)
    return {};
  // A lamp does not know which solid it is in.
  const auto is_local = [](const Light& light) {
    return light.kind != Light::Kind::Distant && light.kind != Light::Kind::Environment;
  };
  if (view.camera.interior != 0 && std::ranges::any_of(lights.lights, is_local)) return {};
  if (!may_focus_light(scene) && !view.scene.has_media()) return {};  // shadow rays will do
  LightPathView paths;
  aim_sun(records, paths);
  // Their shadow rays pass straight through clear glass, which no light path does.
  paths.has_delta_lights =
      !view.scene.has_panes && std::ranges::none_of(scene.geometry().shapes, [](const ShapeRecord& shape) {
        return shape.appearance.clarity.value > 0;
      });
  std::vector<double> powers = lights.powers;
  for (size_t i = 0; i < powers.size(); ++i) {
    const Light& light = lights.lights[i];
    const bool is_distant = light.kind == Light::Kind::Distant;
    const bool is_delta = light.kind == Light::Kind::Point || (is_distant && light.distant.cap_height == 0);
    if (is_distant) powers[i] *= paths.sun_area(0);
    if (light.kind == Light::Kind::Environment || (is_delta && !paths.has_delta_lights)) powers[i] = 0;
  }
  paths.total_power = static_cast<float>(std::reduce(powers.begin(), powers.end()));
  if (!(paths.total_power > 1e-30f && paths.total_power < 1e30f)) return {};
  paths.choice = {memory.copy(make_cdf(powers))};
  return paths;
}

}  // namespace sundog
