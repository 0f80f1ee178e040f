#include "formats/volume/volume_grids.h"

#include <algorithm>

#include "core/color.h"
#include "core/text.h"
#include "formats/volume/label_map.h"

namespace sundog {
namespace {

/// One number from the three channels at each voxel.
template <class Combine>
VoxelSet combined(const std::vector<VoxelSet>& channels, Combine combine) {
  VoxelSet result;
  // Each channel adds the cubes that no other divides more finely, and that no earlier one has added.
  const auto add = [&](const auto& self, size_t owner, Vec3i corner, int side) -> void {
    const int shift = highest_bit(static_cast<uint32_t>(side));
    std::array<VoxelSet::Cube, 3> cubes;
    for (size_t i = 0; i < 3; ++i) cubes[i] = channels[i].cube_at(corner, shift);
    const bool is_uniform = std::ranges::all_of(cubes, &VoxelSet::Cube::is_uniform);
    if (!is_uniform && side > 8) {
      for (int i = 0; i < 512; ++i) self(self, owner, corner + VoxelSet::position(i) * (side / 8), side / 8);
      return;
    }
    for (size_t i = 0; i < owner; ++i) {
      if (!cubes[i].is_uniform() || cubes[i].value != channels[i].background()) return;
    }
    const auto value = [&](Vec3i at) {
      return combine(
          Vec3d{channels[0].voxel(cubes[0], at), channels[1].voxel(cubes[1], at), channels[2].voxel(cubes[2], at)});
    };
    if (is_uniform) {
      result.add_tile(corner, side, value({}));
      return;
    }
    VoxelSet::Block block;
    for (int i = 0; i < 512; ++i) block[i] = value(VoxelSet::position(i));
    result.add_block(corner, block);
  };
  for (size_t owner = 0; owner < 3; ++owner)
    channels[owner].for_each_cube(
        [&](Vec3i corner, int side, VoxelSet::Cube /*cube*/) { add(add, owner, corner, side); });
  return result;
}

uint64_t count_negatives(const VoxelSet& voxels) {
  uint64_t count = 0;
  voxels.for_each_cube([&](Vec3i /*corner*/, int side, VoxelSet::Cube cube) {
    const auto is_negative = [](float value) { return value < 0; };
    count += cube.is_uniform() ? (cube.value < 0 ? static_cast<uint64_t>(side) * side * side : 0)
                               : static_cast<uint64_t>(std::ranges::count_if(voxels.block(cube), is_negative));
  });
  return count;
}

void warn_of_background(const VoxelGrid& grid, const std::string& place, Warnings& warnings) {
  if (grid.background == 0) return;
  warnings.add(place, "grid {} has a background of {}; inactive voxels are rendered empty", quote(grid.info.name),
               grid.background);
}

void clear_negatives(VoxelGrid& grid, const std::string& place, Warnings& warnings) {
  const uint64_t negatives = count_negatives(grid.channels[0]);
  if (negatives == 0) return;
  warnings.add(place, "{} negative densities of grid {} were set to 0", negatives, quote(grid.info.name));
  grid.channels[0] = changed(grid.channels[0], [](float value) { return max(value, 0.0f); });
}

/// 1 inside and 0 outside, with a ramp one voxel wide.
VoxelSet inside_as_fog(const VoxelGrid& grid) {
  const VoxelSet& distances = grid.channels[0];
  const auto voxel_size = static_cast<float>(std::cbrt(std::abs(grid.index_to_world.determinant())));
  return changed(distances, [&](float distance) {
    return distance == distances.background() ? 0 : clamp(0.5f - distance / voxel_size, 0.0f, 1.0f);
  });
}

/// The bytes of an RGB scan are sRGB code values.
void normalize_color(VoxelGrid& grid) {
  const float top = grid.info.value_type == "uint8x3" ? 255 : grid.info.value_type == "uint16x3" ? 65535 : 0;
  if (top == 0) return;
  for (VoxelSet& channel : grid.channels)
    channel = changed(channel, [top](float code) { return srgb_to_linear(code / top); });
}

class GridLoader {
 public:
  GridLoader(const Path& path, const GridRequest& request, Warnings& warnings)
      : place_(path.string()), request_(request), warnings_(warnings) {
    const auto choose = [&](const std::vector<GridInfo>& grids) {
      roles_ = request.like != nullptr ? matching_roles(grids, request.like->roles, request.like->infos)
                                       : choose_roles(grids, request.roles, path, warnings);
      if (request.like != nullptr) check_frame(grids, path);
      if (request.wants_velocity && request.roles.velocity != no_grid) choose_velocity(grids);
      return roles_.all();
    };
    contents_ = read_volume(path, choose, request.scan, warnings);
  }

  VolumeGrids load() {
    VolumeGrids volume{.infos = contents_.grids,
                       .roles = roles_,
                       .orientation = contents_.orientation,
                       .has_first_look = request_.has_first_look};
    for (const size_t index : roles_.velocity) {
      for (const VoxelSet& axis : source(index).channels)
        volume.velocity.push_back(std::make_shared<SparseGrid>(axis, source(index).index_to_world, place_));
    }
    if (roles_.color) normalize_color(source(*roles_.color));
    if (roles_.temperature) volume.temperature = scalar(*roles_.temperature);
    if (roles_.flame) volume.flame = scalar(*roles_.flame);
    if (roles_.color) {
      for (const VoxelSet& channel : source(*roles_.color).channels)
        volume.color.push_back(build(source(*roles_.color), channel));
    }
    for (const size_t index : roles_.densities) {
      volume.is_scan = source(index).dense_size.x > 0;
      volume.is_level_set = source(index).info.is_level_set;
      volume.scan = source(index).info.scan;
      if (volume.is_scan && roles_.all().size() == 1 && !roles_.is_soot) volume.labels = as_labels(source(index));
      const MeasuredGrid& fire = roles_.temperature ? volume.temperature : volume.flame;
      volume.densities.push_back(roles_.is_soot && fire.grid && fire.grid->range().low >= 0 ? fire : density(index));
    }
    const auto empty = [this] { return MeasuredGrid{std::make_shared<SparseGrid>(VoxelSet(), Transform(), place_)}; };
    if (volume.densities.empty()) {
      warnings_.add(place_, "the frame lacks the sequence's density grid; it has {}", list_grids(volume.infos));
      volume.densities.push_back(empty());
    }
    // A fire that is yet to start, or has gone out, keeps its look.
    if (request_.like != nullptr && request_.like->roles.temperature && !roles_.temperature)
      volume.temperature = empty();
    if (request_.like != nullptr && request_.like->roles.flame && !roles_.flame) volume.flame = empty();
    return volume;
  }

 private:
  void choose_velocity(const std::vector<GridInfo>& grids) {
    const std::string& name = request_.roles.velocity;
    roles_.velocity = find_velocity(grids, name);
    if (!roles_.velocity.empty() || (name.empty() && (grids.empty() || grids[0].scan))) return;
    warnings_.add(place_, "there is no velocity grid{}, so the volume's own flow is not blurred; the file has {}",
                  name.empty() ? "" : " called " + quote(name), list_grids(grids));
  }

  /// Throws for a frame with grids of which none can be rendered, and warns of fire that the survey did not see.
  void check_frame(const std::vector<GridInfo>& grids, const Path& path) const {
    if (grids.empty()) return;
    Warnings ignored;
    const RoleChoice own = choose_roles(grids, {}, path, ignored), &sequence = request_.like->roles;
    if ((own.flame || own.temperature) && !sequence.flame && !sequence.temperature &&
        request_.roles == GridRoles{.velocity = request_.roles.velocity})
      warnings_.add(place_, "left out the fire, which the frames that set the sequence's look do not have");
  }

  /// Null if it is none.
  std::shared_ptr<const std::vector<Caption>> as_labels(VoxelGrid& scan) const {
    const ScanFacts facts = scan.info.scan.value_or(ScanFacts{});
    const bool is_stated = request_.is_labels.value_or(facts.modality == Modality::Labels);
    const bool may_guess = !request_.is_labels && facts.modality == Modality::Unstated && !facts.is_channel;
    if (!scan.info.is_scalar || !(is_stated || (may_guess && looks_like_labels(scan)))) return nullptr;
    std::optional<std::vector<Caption>> labels = number_labels(scan);
    if (!labels && is_stated)
      warnings_.add(place_,
                    "it is shown as a scan, since a label map has at most {} values, all whole and none negative",
                    max_labels);
    if (!labels) return nullptr;
    if (!is_stated)
      warnings_.add(place_, "its values are taken to be labels; --as labels says so, and --as fog shows it as a scan");
    if (!labels->empty() && labels->back().value > 0x1p24f)
      warnings_.add(place_, "labels above 16,777,216 are rounded, and may be joined");
    return std::make_shared<std::vector<Caption>>(std::move(*labels));
  }

  VoxelGrid& source(size_t index) {
    const std::vector<size_t> all = roles_.all();
    return contents_.chosen[static_cast<size_t>(std::ranges::find(all, index) - all.begin())];
  }

  template <class Voxels>
  MeasuredGrid build(const VoxelGrid& from, Voxels&& voxels) const {
    const bool is_scan = from.dense_size.x > 0;
    const auto grid = is_scan ? std::make_shared<SparseGrid>(std::forward<Voxels>(voxels), from.dense_size,
                                                             from.index_to_world, place_, request_.lays_scans_flat)
                              : std::make_shared<SparseGrid>(voxels, from.index_to_world, place_);
    const GridStatistics values = measure_grid(*grid, is_scan);
    if (const float bulk = values.bright() - values.range.low;
        bulk > 0 && values.range.high - values.range.low > 1000 * bulk) {
      warnings_.add(place_,
                    "a few values of grid {} reach {:g}, far above the rest; voxels within eight of them are rounded "
                    "to steps of {:g}",
                    quote(from.info.name), values.range.high, (values.range.high - values.range.low) / 65535);
    }
    return {grid, values, from.background};
  }

  MeasuredGrid scalar(size_t index) {
    const VoxelGrid& grid = source(index);
    if (grid.channels.size() == 1) return build(grid, grid.channels[0]);
    const bool is_color = index == roles_.color;
    return build(grid, combined(grid.channels, [is_color](Vec3d v) {
                   return static_cast<float>(is_color ? max(max_component(v), 0.0) : length(v));
                 }));
  }

  /// Comes last, so it may take the voxels away.
  MeasuredGrid density(size_t index) {
    VoxelGrid& grid = source(index);
    const bool is_fog = !grid.info.is_level_set && grid.dense_size.x == 0;
    if (is_fog && index != roles_.color) warn_of_background(grid, place_, warnings_);
    if (grid.channels.size() > 1) return scalar(index);
    if (is_fog && !request_.keeps_signs) clear_negatives(grid, place_, warnings_);
    VoxelSet voxels = std::move(grid.channels[0]);
    if (voxels.nonzero_count() == 0 && request_.like == nullptr) warnings_.add(place_, "the density grid is empty");
    return build(grid, std::move(voxels));
  }

  std::string place_;
  const GridRequest& request_;
  Warnings& warnings_;
  RoleChoice roles_;
  VolumeContents contents_;
};

}  // namespace

VolumeGrids load_volume_grids(const Path& path, const GridRequest& request, Warnings& warnings) {
  return GridLoader(path, request, warnings).load();
}

PlainDensity load_plain_density(const Path& path, const std::string& name, Warnings& warnings) {
  const auto choose = [&](const std::vector<GridInfo>& grids) {
    return std::vector{choose_density_grid(grids, name, path, warnings)};
  };
  VolumeContents contents = read_volume(path, choose, {}, warnings);
  VoxelGrid& grid = contents.chosen[0];
  const std::string place = path.string();
  if (grid.info.is_level_set) {
    warnings.add(place, "grid {} is a level set; its inside is rendered as fog", quote(grid.info.name));
    grid.channels[0] = inside_as_fog(grid);
  } else {
    warn_of_background(grid, place, warnings);
    clear_negatives(grid, place, warnings);
  }
  const VoxelSet& voxels = grid.channels[0];
  if (voxels.nonzero_count() == 0) warnings.add(place, "the density grid is empty");
  return {std::move(contents.grids), std::make_shared<SparseGrid>(voxels, grid.index_to_world, place)};
}

}  // namespace sundog
