#include "scene/flat/flat_scene.h"

#include <algorithm>

#include "shaders/crossings.h"

namespace sundog {
namespace {

/// The surface-bound medium at `to`, given the one at `from`.
uint32_t medium_after_move(const FlatGeometry& geometry, Vec3d from, Vec3d to, uint32_t medium) {
  const Vec3 way = (to - from).as<float>();
  const Ray ray{(from - geometry.origin).as<float>(), 0, normalize_or(way, {}), length(way)};
  HostMemory memory;
  std::vector<Crossing> crossings;
  for (const Bvh* bvh : {&geometry.surfaces, &geometry.boundaries}) {
    CrossingSearch search;
    for (Crossing crossing; search.next({}, bvh->view(memory), ray, crossing);) crossings.push_back(crossing);
  }
  std::ranges::sort(crossings, {}, &Crossing::t);
  for (const Crossing& crossing : crossings) {
    medium = geometry.shapes[crossing.shape].appearance.media.after_crossing(medium, crossing.goes_outside);
  }
  return medium;
}

}  // namespace

FlatScene::FlatScene(const Scene& scene, Warnings& warnings, LightChoice light_choice)
    : FlatScene(scene, free_wrapped_grid(scene), nullptr, light_choice, {}, warnings) {}

FlatScene::FlatScene(const Scene& scene, const TreeRequest& request, Warnings& warnings)
    : FlatScene(scene, free_wrapped_grid(scene), nullptr, LightChoice::Automatic, request, warnings) {}

FlatScene::FlatScene(const Scene& scene, const FlatScene& earlier, Warnings& warnings)
    : FlatScene(scene, free_wrapped_grid(scene), &earlier, earlier.light_choice_, {}, warnings) {}

FlatScene::FlatScene(const Scene& given, const std::optional<FreedMedium>& freed, const FlatScene* earlier,
                     LightChoice light_choice, const TreeRequest& request, Warnings& warnings)
    : FlatScene(freed ? freed->scene : given, freed ? freed->medium : no_index,
                earlier != nullptr && freed.has_value() == (earlier->freed_medium_ != no_index) ? earlier : nullptr,
                light_choice, request, warnings) {}

FlatScene::FlatScene(const Scene& scene, uint32_t freed_medium, const FlatScene* same_geometry,
                     LightChoice light_choice, const TreeRequest& request, Warnings& warnings)
    : freed_medium_(freed_medium),
      light_choice_(light_choice),
      materials_(scene.materials),
      textures_(scene.textures),
      images_(scene.images),
      environment_(scene.environment.value_or(Environment{})),
      geometry_(same_geometry != nullptr ? same_geometry->geometry_
                                         : std::make_shared<FlatGeometry>(flatten_geometry(scene, warnings, request))),
      fills_(same_geometry != nullptr ? same_geometry->fills_ : std::make_shared<FlatFills>(scene, geometry_->origin)),
      shapes_(geometry_->shapes),
      media_(scene.media, geometry_->origin, fills_->boxes(), materials_, shapes_) {
  for (const ShapeRecord& shape : geometry_->shapes) {
    for (const uint32_t medium : {shape.appearance.media.inside, shape.appearance.media.outside}) {
      if (medium != no_index && medium >= max_media)
        fail("the scene has more than {} media that surfaces bound", max_media);
    }
  }
  coat_tables_ = tabulate_coats(materials_);
  albedo_tables_ = tabulate_albedos(materials_);
  HostMemory host;
  lights_ =
      flatten_lights(scene, *geometry_, shapes_, host.copy(texture_views(host)), media_.fire_powers(), light_choice);

  for (const Box& box : {geometry_->surfaces.bounds, geometry_->boundaries.bounds}) {
    bounds_.grow(Boxd{box.low.as<double>() + geometry_->origin, box.high.as<double>() + geometry_->origin});
  }
  for (const Medium& medium : media()) {
    if (medium.grid) bounds_.grow(medium.grid_bounds());
  }
}

std::vector<TextureView> FlatScene::texture_views(Memory& memory) const {
  std::vector<TextureImageView> images;
  images.reserve(images_.size());
  for (const auto& image : images_) images.push_back(image->view(memory));
  std::vector<TextureView> views;
  for (auto [image, mapping] : textures_) {
    if (mapping.channel == Channel::Alpha && !images_[image]->has_alpha()) mapping.channel = Channel::Average;
    TextureImageView pixels = images[image];
    pixels.sampler = images_[image]->make_sampler(pixels, mapping, memory);
    views.push_back({pixels, mapping});
  }
  return views;
}

EnvironmentView FlatScene::environment_view(Memory& memory) const {
  EnvironmentView view = environment_.map ? environment_.map->view(memory) : EnvironmentView{};
  const Transform& turn = environment_.to_world;
  const Vec3d z = normalize(turn.z), x = normalize(turn.x - z * dot(turn.x, z));
  view.scale = environment_.scale;
  view.axes = {x.as<float>(), (turn.determinant() < 0 ? cross(x, z) : cross(z, x)).as<float>(), z.as<float>()};
  return view;
}

CameraView FlatScene::camera_view(Camera camera, int width, int height) const {
  if (camera.medium == freed_medium_) camera.medium = no_index;
  if (camera.medium_anchor && !media().empty()) {
    camera.medium = medium_after_move(*geometry_, *camera.medium_anchor, camera.eye, camera.medium);
  }
  return make_camera_view(camera, width, height, geometry_->origin, bounds_);
}

PlaneView FlatScene::plane_view(const SlicePlane& plane, const Camera& camera) const {
  const auto [point, normal] = place_slice(plane, media(), camera);
  return {(point - geometry_->origin).as<float>(), normal.as<float>()};
}

SceneView FlatScene::view(Memory& memory) const {
  const bool are_plain =
      std::ranges::all_of(textures_, [](const Texture& texture) { return texture.mapping.is_plain(); });
  SceneView view{.surfaces = geometry_->surfaces.view(memory),
                 .boundaries = geometry_->boundaries.view(memory),
                 .shapes = memory.share(shapes_),
                 .triangles = memory.share(geometry_->triangles),
                 .vertices = memory.share(geometry_->vertices),
                 .materials = {memory.share(materials_),
                               {memory.copy(texture_views(memory)), are_plain},
                               memory.share(coat_tables_),
                               memory.share(albedo_tables_),
                               shading_tier_of(materials_)},
                 .lights = lights_.view(memory, environment_view(memory)),
                 .fills = fills_->view(memory),
                 .extras = memory.share(geometry_->extras)};
  if (!are_plain || !view.extras.empty() || view.lights.has_tree())
    view.materials.tier = max(view.materials.tier, ShadingTier::MetalRough);
  media_.add_to(view, lights_.lights, lights_.cdf, memory);
  return view;
}

}  // namespace sundog
