#include "scene/flat/flat_scene.h"

#include <algorithm>

#include "scene/motion.h"

namespace sundog {
namespace {

/// Those without a label are numbered after all else.
std::vector<uint32_t> label_media(std::span<const Medium> media, uint32_t first_unused) {
  for (const Medium& medium : media) {
    if (medium.label != no_index) first_unused = max(first_unused, medium.label + 1);
  }
  std::vector<uint32_t> labels;
  for (const Medium& medium : media)
    labels.push_back(medium.label != no_index ? medium.label : first_unused + static_cast<uint32_t>(labels.size()));
  return labels;
}

}  // namespace

FlatScene::FlatScene(const Scene& scene, Warnings& warnings, const FlatRequest& request)
    : FlatScene(scene, free_wrapped_grid(scene), warnings, request) {}

FlatScene::FlatScene(const Scene& given, const std::optional<FreedMedium>& freed, Warnings& warnings,
                     const FlatRequest& request)
    : FlatScene(freed ? freed->scene : given, freed ? freed->medium : no_index, warnings, request) {}

FlatScene::FlatScene(const Scene& scene, uint32_t freed_medium, Warnings& warnings, const FlatRequest& request)
    : freed_medium_(freed_medium),
      materials_(scene.materials),
      table_rows_(request.earlier != nullptr ? request.earlier->table_rows_ : TableRows{}),
      textures_{scene.textures, scene.images},
      environment_(scene.environment.value_or(Environment{})),
      geometry_(scene, request.goal, request.earlier != nullptr ? &request.earlier->geometry_ : nullptr, warnings),
      shapes_(geometry_.shapes),
      media_(scene, geometry_.origin, geometry_.fills().boxes(), materials_, shapes_,
             request.earlier != nullptr ? &request.earlier->media_ : nullptr, warnings) {
  for (const ShapeRecord& shape : geometry_.shapes) {
    for (const uint32_t medium : {shape.appearance.media.inside, shape.appearance.media.outside}) {
      if (medium != no_index && medium >= max_media)
        fail("the scene has more than {} media that surfaces bound", max_media);
    }
  }
  for (const ShapeOrigin& origin : geometry_.shape_origins) shape_instances_.push_back(origin.instance);
  for (size_t i = 0; i < geometry_.shape_origins.size(); ++i) {
    const Shape& shape = geometry_.shape_origins[i].in(scene);
    shapes_[i].is_label = shape.segment.map != nullptr;
    if (shapes_[i].is_label && shape.visibility.is_seen)
      media_.show_label(shape.segment, {linear_to_srgb(saturate(materials_[shape.appearance.material].color.value)),
                                        shape.appearance.alpha.value});
  }
  has_shadowless_ = std::ranges::any_of(
      geometry_.shape_origins, [&](const ShapeOrigin& origin) { return !origin.in(scene).visibility.casts_shadow; });
  medium_labels_ = label_media(media(), geometry_.instance_count);
  coat_tables_ = tabulate_coats(materials_, table_rows_);
  albedo_tables_ = tabulate_albedos(materials_, table_rows_);
  lights_ = flatten_lights(light_sources_of(scene, geometry_, media_.fire_powers(), request.light_choice),
                           request.earlier != nullptr ? request.earlier->lights_ : nullptr);
  lights_->number(shapes_);
  light_keys_ = light_keys(scene, geometry_, lights_);
  named_lights_ = name_lights(scene, geometry_, *lights_, shapes_);
  solids_ = {scene,
             geometry_.shape_origins,
             materials_,
             shapes_,
             request.earlier != nullptr ? &request.earlier->solids_ : nullptr,
             warnings};
  keep_spectra(scene);
  if (has_motion(scene)) motion_ = {scene.settings.shutter, scene.settings.renders(Pass::Motion)};

  std::vector boxes{geometry_.surfaces->bounds, geometry_.boundaries().bounds};
  for (const Bvh& segment : geometry_.blur.segments) boxes.push_back(segment.bounds);
  for (const Box& box : boxes) {
    bounds_.grow(Boxd{box.low.as<double>() + geometry_.origin, box.high.as<double>() + geometry_.origin});
  }
  for (const Medium& medium : media()) {
    if (medium.grid) bounds_.grow(medium.grid_bounds());
  }
}

void FlatScene::keep_spectra(const Scene& scene) {
  for (const auto& spectrum : scene.spectra)
    spectra_.insert(spectra_.end(), spectrum->values.begin(), spectrum->values.end());
  keep_if_fitting(environment_.spectrum, environment_.map ? Rgb{} : environment_.scale, scene);
  for (ShapeRecord& shape : shapes_)
    keep_if_fitting(shape.appearance.emission.spectrum, shape.appearance.emission.radiance.value, scene);
  for (Material& material : materials_) {
    const bool is_metal = material.kind == MaterialKind::Conductor;
    keep_if_fitting(material.color_spectrum, material.color.value, scene);
    keep_if_fitting(material.eta_spectrum,
                    is_metal ? material.conductor.eta : gray(material.kind == MaterialKind::Dielectric ? 1 : 0), scene);
    keep_if_fitting(material.second_spectrum,
                    is_metal                                             ? material.conductor.k
                    : material.kind == MaterialKind::DiffuseTransmission ? material.transmission.transmittance.value
                                                                         : Rgb{},
                    scene);
  }
}

bool FlatScene::suits(const RenderSettings& settings) const {
  return !motion_ || (motion_->first == settings.shutter && (motion_->second || !settings.renders(Pass::Motion)));
}

EnvironmentView FlatScene::environment_view(Memory& memory) const {
  EnvironmentView view = environment_.map ? environment_.map->view(memory) : EnvironmentView{};
  const Transform& turn = environment_.to_world;
  const Vec3d z = normalize(turn.z), x = normalize(turn.x - z * dot(turn.x, z));
  view.scale = environment_.scale;
  view.spectrum = environment_.spectrum;
  view.axes = {x.as<float>(), (turn.determinant() < 0 ? cross(x, z) : cross(z, x)).as<float>(), z.as<float>()};
  return view;
}

PlaneView FlatScene::plane_view(const SlicePlane& plane, const Camera& camera) const {
  const auto [point, normal] = place_slice(plane, media(), camera);
  return {(point - geometry_.origin).as<float>(), normal.as<float>()};
}

SceneView FlatScene::view(Memory& memory) const {
  const bool are_plain =
      std::ranges::all_of(textures_.textures, [](const Texture& texture) { return texture.mapping.is_plain(); });
  SceneView view{.shapes = memory.share(shapes_),
                 .materials = {memory.share(materials_),
                               {memory.copy(textures_.views(memory)), are_plain},
                               memory.share(coat_tables_),
                               memory.share(albedo_tables_),
                               shading_tier_of(materials_)},
                 .lights = lights_->view(memory, environment_view(memory)),
                 .shape_instances = memory.share(shape_instances_),
                 .medium_labels = memory.share(medium_labels_),
                 .has_shadowless = has_shadowless_};
  geometry_.add_to(view, memory);
  solids_.add_to(view);
  view.has_normal_maps =
      std::ranges::any_of(materials_, [](const Material& own) { return (own.normal_map & own.bump_map) != no_index; });
  view.lights.keys = memory.share(light_keys_);
  view.exposure.wavelengths.curves = memory.share(spectra_);
  if (!are_plain || !view.extras.empty() || view.lights.has_tree())
    view.materials.tier = max(view.materials.tier, ShadingTier::MetalRough);
  media_.add_to(view, lights_->lights, lights_->cdf, memory);
  return view;
}

}  // namespace sundog
