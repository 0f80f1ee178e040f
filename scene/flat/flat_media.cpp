#include "scene/flat/flat_media.h"

#include <algorithm>

namespace sundog {
namespace {

/// A transfer function's extinction is capped at this optical depth a voxel, which bounds the work of tracking it.
constexpr double max_voxel_depth = 64;
constexpr float wet_roughness = 0.09f;

bool has_fire(const Medium& medium) { return medium.grid && medium.is_free && medium.fire.burns(); }

bool is_plain(const MediumView& view) {
  return view.transfer.empty() && view.tint.channels.empty() && !view.fire.burns() && !view.is_surface && view.is_fog;
}

}  // namespace

/// Copies each grid and table to the device once.
class FlatMedia::Uploader {
 public:
  Uploader(const FlatMedia& flat, Memory& target) : memory(target), origin_(flat.origin_) {
    for (const auto& table : flat.tables_) tables_.push_back(table->view(memory));
  }

  Transform to_flat(const Transform& to_world) const { return translation(-origin_) * to_world; }
  TransferView table(uint32_t index) const { return index == no_index ? TransferView{} : tables_[index]; }

  Field field(const SparseGrid& grid, const Transform& to_world) {
    const auto [found, is_new] = grids_.try_emplace(&grid);
    if (is_new) found->second = grid.view(memory);
    return {found->second, inverse(to_flat(to_world) * grid.grid_to_world()).as<float>()};
  }

  FireView fire_cells(const FireCells& cells) {
    const auto [found, is_new] = fires_.try_emplace(&cells);
    if (is_new) found->second = {.cells = memory.share(cells.cells), .cell_choice = {memory.share(cells.cdf)}};
    return found->second;
  }

  Memory& memory;

 private:
  Vec3d origin_;
  std::vector<TransferView> tables_;
  std::map<const SparseGrid*, GridView> grids_;
  std::map<const FireCells*, FireView> fires_;
};

FlatMedia::FlatMedia(const Scene& scene, Vec3d origin, const FillBoxes& fills, std::vector<Material>& materials,
                     std::vector<ShapeRecord>& shapes, const FlatMedia* earlier, Warnings& warnings)
    : media_(scene.media), origin_(origin), derived_(media_.size()) {
  std::vector<VolumeItem> items;
  uint32_t clay = no_index;
  for (uint32_t index = 0; index < media_.size(); ++index) {
    const Medium& medium = media_[index];
    MediumProperties& own = media_[index].properties;
    keep_if_fitting(own.scattering_spectrum, own.extinction * own.albedo, scene);
    keep_if_fitting(own.absorption_spectrum, own.extinction * (gray(1) - own.albedo), scene);
    keep_if_fitting(own.emission_spectrum, own.emission, scene);
    if (!medium.grid) continue;
    if (scene.settings.needs_motion())
      derived_[index].flow = flow_of(medium, scene.settings.shutter, earlier, warnings);
    derive(medium, derived_[index], earlier);
    if (!medium.surface.appearance && clay == no_index) clay = append(materials, clay_material());
    derived_[index].shape = append(shapes, {medium.surface.appearance.value_or(Appearance{.material = clay})});
    if (medium.labels) labels_[medium.grid.get()].resize(medium.labels->size() + 1);
    items.push_back({transformed(derived_[index].flow ? derived_[index].flow->bounds() : medium.grid_bounds(),
                                 translation(-origin)),
                     index});
  }
  if (std::ranges::any_of(media_, [](const Medium& medium) { return medium.gloss > 0; }))
    gloss_shape_ =
        append(shapes, {{.material = append(materials, coated_material(constant(gray(1)), ggx_alpha(wet_roughness)))}});
  for (uint32_t index = 0; index < fills.size(); ++index) items.push_back({fills[index], fill_item | index});
  tree_ = build_volume_tree(std::move(items));
}

std::shared_ptr<const FlowLattice> FlatMedia::flow_of(const Medium& medium, const Shutter& shutter,
                                                      const FlatMedia* earlier, Warnings& warnings) {
  if (medium.velocity.axes.empty() && !medium.motion) return nullptr;
  const std::string place = medium.tag ? medium.tag->name : "a volume";
  if (medium.is_surface) warnings.add(place, "an isosurface is not blurred");
  if (!medium.is_fog) return nullptr;
  const FlowLattice::Source source{medium.grid,     has_fire(medium) ? medium.fire.glow().grid : nullptr,
                                   medium.velocity, medium.motion,
                                   medium.to_world, shutter};
  for (const Derived& old : earlier != nullptr ? earlier->derived_ : std::span<const Derived>()) {
    if (old.flow && old.flow->source() == source) return old.flow;
  }
  return std::make_shared<FlowLattice>(source, place, warnings);
}

void FlatMedia::show_label(const Segment& segment, Rgba look) {
  if (const auto found = labels_.find(segment.map); found != labels_.end()) found->second.at(segment.number) = look;
}

uint32_t FlatMedia::table(const TransferFunction& function, const FlatMedia* earlier) {
  if (function.empty()) return no_index;
  const auto [found, is_new] = table_by_points_.try_emplace(std::string(bytes_of(std::span(function.points))));
  if (!is_new) return found->second;
  const bool is_known = earlier != nullptr && earlier->table_by_points_.contains(found->first);
  found->second = append(tables_, is_known ? earlier->tables_[earlier->table_by_points_.at(found->first)]
                                           : std::make_shared<const TransferTable>(function));
  return found->second;
}

void FlatMedia::derive(const Medium& medium, Derived& derived, const FlatMedia* earlier) {
  const auto table = [&](const TransferFunction& function) { return this->table(function, earlier); };
  derived.transfer = table(medium.solid_transfer());
  derived.x_ray = table(medium.density_transfer());
  derived.palette = table(medium.palette());
  derived.window = table(medium.palette(true));
  if (medium.tint.channels.size() == 1) {
    const TransferFunction white{{{medium.tint.range.low}}};
    derived.tint = table(recolored(white, medium.colormap.value_or(Colormap::Viridis), medium.tint.range));
    if (medium.transfer.empty() && medium.colormap) {  // the map belongs to the tint alone
      Medium uncolored = medium;
      uncolored.colormap.reset();
      derived.transfer = derived.x_ray = table(uncolored.density_transfer());
    }
  }
  if (medium.surface.is_tricubic) {
    const std::pair key{medium.grid.get(), medium.surface_level()};
    auto& mask = surface_masks_[key];
    if (earlier != nullptr && earlier->surface_masks_.contains(key)) mask = earlier->surface_masks_.at(key);
    if (!mask) mask = mark_bricks_near_surface(*medium.grid, medium.surface_level());
    derived.near_surface = mask;
  }
  if (!has_fire(medium)) return;
  const Fire& fire = medium.fire;
  const auto fire_table = [&](FireTable kind, ValueRange range) {
    const auto [found, is_new] =
        fire_tables_.try_emplace({kind, {range.low, range.high, fire.kelvin.low, fire.kelvin.high}});
    if (is_new) found->second = table(kind == FireTable::Colors ? fire_colors(fire) : fire_brightness(fire));
    return found->second;
  };
  derived.brightness = fire_table(fire.flame.grid ? FireTable::Flame : FireTable::Temperature, fire.glow().range);
  if (fire.flame.grid && fire.temperature.grid)
    derived.fire_colors = fire_table(FireTable::Colors, fire.temperature.range);
  const std::pair key{fire.glow().grid.get(), tables_[derived.brightness].get()};
  auto& cells = fires_[key];
  if (earlier != nullptr && earlier->fires_.contains(key)) cells = earlier->fires_.at(key);
  if (!cells) cells = std::make_shared<FireCells>(find_fire_cells(*fire.glow().grid, key.second->host_view()));
  if (!cells->cells.empty()) derived.fire = cells;
}

std::vector<double> FlatMedia::fire_powers() const {
  std::vector<double> powers(media_.size());
  for (size_t index = 0; index < media_.size(); ++index) {
    if (!derived_[index].fire) continue;
    const Medium& medium = media_[index];
    const double voxel_volume = std::abs((medium.to_world * medium.fire.glow().grid->grid_to_world()).determinant());
    powers[index] = 4 * std::numbers::pi * medium.fire.intensity * derived_[index].fire->glow * voxel_volume;
  }
  return powers;
}

MediumView FlatMedia::medium_view(size_t index, Uploader& uploader) const {
  const Medium& medium = media_[index];
  const Derived& derived = derived_[index];
  if (!medium.grid) return {.properties = medium.properties};
  const auto field = [&](const SparseGrid& grid) { return uploader.field(grid, medium.to_world); };
  const Field density = field(*medium.grid);
  MediumView view{
      .properties = medium.properties,
      .has_grid = true,
      .grid = density.grid,
      .world_to_grid = density.world_to_grid,
      .transfer = uploader.table(derived.transfer),
      .is_free = medium.is_free,
      .is_fog = medium.is_fog,
      .is_surface = medium.is_surface,
      .palette = uploader.table(derived.palette),
      .surface = {.level = medium.surface_level(), .sign = medium.is_level_set ? -1.0f : 1.0f, .shape = derived.shape},
      .x_ray_share = medium.x_ray_share,
      .x_ray_transfer = uploader.table(derived.x_ray),
      .gloss = derived.transfer == no_index ? 0 : medium.gloss,
      .gloss_shape = gloss_shape_,
      .window = uploader.table(derived.window),
      .is_channel = medium.hue.has_value()};
  if (medium.labels) view.labels = uploader.memory.copy(labels_.at(medium.grid.get()));
  const double voxel_size = std::cbrt(std::abs(medium.grid_to_world().determinant()));
  view.max_density =
      static_cast<float>(min(max_voxel_depth / (voxel_size * max_component(medium.properties.extinction)), 1e30));
  if (derived.flow) view.flow = derived.flow->view(uploader.memory, origin_);
  if (medium.clip) view.clip = {true, inverse(uploader.to_flat(medium.to_world) * *medium.clip).as<float>()};
  if (derived.near_surface) {
    view.surface.filter = SurfaceFilter::Tricubic;
    view.surface.near_surface = field(*derived.near_surface);
  }
  std::vector<Field> channels;
  channels.reserve(medium.tint.channels.size());
  for (const auto& channel : medium.tint.channels) channels.push_back(field(*channel));
  view.tint = {uploader.memory.copy(channels), uploader.table(derived.tint), medium.tint.is_picture};
  if (!derived.fire) return view;

  const SparseGrid& glow = *medium.fire.glow().grid;
  view.fire = uploader.fire_cells(*derived.fire);
  view.fire.glow = field(glow);
  view.fire.brightness = uploader.table(derived.brightness);
  view.fire.colors = uploader.table(derived.fire_colors);
  if (derived.fire_colors != no_index) view.fire.temperature = field(*medium.fire.temperature.grid);
  view.fire.intensity = medium.fire.intensity;
  view.fire.grid_to_world = (uploader.to_flat(medium.to_world) * glow.grid_to_world()).as<float>();
  return view;
}

std::vector<MediumView> FlatMedia::views(Memory& memory) const {
  Uploader uploader(*this, memory);
  std::vector<MediumView> views;
  views.reserve(media_.size());
  for (size_t index = 0; index < media_.size(); ++index) views.push_back(medium_view(index, uploader));
  return views;
}

void FlatMedia::add_to(SceneView& view, std::span<const Light> lights, std::span<const float> light_cdf,
                       Memory& memory) const {
  std::vector<MediumView> views = this->views(memory);
  for (size_t index = 0; index + 1 < light_cdf.size(); ++index) {
    if (lights[index].kind != Light::Kind::Fire) continue;
    FireView& fire = views[lights[index].medium].fire;
    const double radius = derived_[lights[index].medium].fire->radius *
                          std::cbrt(std::abs(fire.grid_to_world.as<double>().determinant()));
    fire.inverse_area =
        static_cast<float>((light_cdf[index + 1] - light_cdf[index]) / (std::numbers::pi * radius * radius));
  }
  view.media = memory.copy(views);
  view.volumes = memory.share(tree_);
  view.exposure.has_flow = std::ranges::any_of(derived_, [](const Derived& own) {
    return own.flow && own.flow->source().shutter.is_used() && !own.flow->bounds().empty();
  });
  view.has_rich_media = !std::ranges::all_of(views, is_plain);
  view.has_isosurfaces = std::ranges::any_of(views, &MediumView::is_surface);
  view.has_lone_medium =
      views.size() == 1 && views[0].is_free && views[0].labels.empty() && view.boundaries.leaves.empty();
  const auto is_like_first = [&](const MediumView& own) {
    return own.is_free && own.is_fog && is_gray(own.properties.extinction) && !own.fire.burns() &&
           own.transfer.empty() == views[0].transfer.empty();
  };
  view.has_like_volumes = !views.empty() && view.boundaries.leaves.empty() && view.fills.empty() &&
                          std::ranges::all_of(views, is_like_first);
  if (view.has_lone_medium || view.has_like_volumes) view.lone_medium = views[0];
}

}  // namespace sundog
