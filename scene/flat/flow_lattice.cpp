#include "scene/flat/flow_lattice.h"

#include <algorithm>
#include <atomic>

#include "core/parallel.h"
#include "volume/sparse_grid.h"

namespace sundog {
namespace {

constexpr double max_flow_nodes = 1 << 22;
constexpr size_t flow_grain = 4096;

size_t box_count(Vec3i size) { return static_cast<size_t>(size.x) * size.y * size.z; }
size_t box_index(Vec3i at, Vec3i size) { return (static_cast<size_t>(at.z) * size.y + at.y) * size.x + at.x; }
Vec3i box_place(size_t index, Vec3i size) {
  return Vector3<size_t>{index % size.x, index / size.x % size.y, index / size.x / size.y}.as<int>();
}

/// From `low` to `high` inclusive, as far as they lie within `size`.
template <class Visit>
void for_each_within(Vec3i low, Vec3i high, Vec3i size, const Visit& visit) {
  low = max(low, splat(0));
  high = min(high, size - splat(1));
  for (Vec3i at = low; at.z <= high.z; ++at.z) {
    for (at.y = low.y; at.y <= high.y; ++at.y) {
      for (at.x = low.x; at.x <= high.x; ++at.x) visit(box_index(at, size));
    }
  }
}

void widen(GridCell& cell, const GridCell& by) {
  cell.low = min(cell.low, by.low);
  cell.high = max(cell.high, by.high);
}

/// The ranges of a dense box of cells, and of ever larger cubes of them.
class RangePyramid {
 public:
  RangePyramid(std::vector<GridCell> cells, Vec3i size) : levels_{std::move(cells)}, sizes_{size} {
    while (max_component(size) > 1) {
      const Vec3i half = (size + splat(1)) / 2;
      std::vector<GridCell> coarse(box_count(half), {infinity, -infinity});
      for (size_t i = 0; i < box_count(size); ++i)
        widen(coarse[box_index(box_place(i, size) / 2, half)], levels_.back()[i]);
      levels_.push_back(std::move(coarse));
      sizes_.push_back(size = half);
    }
  }

  int levels() const { return static_cast<int>(levels_.size()); }
  const GridCell& at(Vec3i cell, int level) const {
    return levels_[level][box_index(cell / (1 << level), sizes_[level])];
  }

  /// At least that of the cells which the box touches.
  GridCell range_in(const Box& box) const {
    int level = 0;
    while (level + 1 < levels() && max_component(box.size()) > static_cast<float>(4 << level)) ++level;
    const float scale = 1 / static_cast<float>(1 << level);
    GridCell range{infinity, -infinity};
    for_each_within(floor_to_int(box.low * scale), floor_to_int(box.high * scale), sizes_[level],
                    [&](size_t i) { widen(range, levels_[level][i]); });
    return range;
  }

 private:
  std::vector<std::vector<GridCell>> levels_;
  std::vector<Vec3i> sizes_;
};

}  // namespace

FlowLattice::FlowLattice(Source source, const std::string& place, Warnings& warnings) : source_(std::move(source)) {
  const Transform grid_to_world = source_.to_world * source_.density->grid_to_world(), to_grid = inverse(grid_to_world);
  Boxd box = source_.density->bounds();
  if (source_.glow)
    box.grow(transformed(source_.glow->bounds(), to_grid * source_.to_world * source_.glow->grid_to_world()));
  if (box.empty()) return;

  // The track's share of the velocity is its mean across the shutter.
  const Shutter span = source_.shutter.open < source_.shutter.close
                           ? source_.shutter
                           : Shutter{0, source_.shutter.is_used() ? source_.shutter.open : 1};
  const auto step_to = [&](double frames) {
    return source_.motion ? source_.motion->moved(source_.to_world, frames) * inverse(source_.to_world) : Transform{};
  };
  const auto rigid_velocity = [first = step_to(span.open), last = step_to(span.close), span](Vec3d point) {
    return (last.point(point) - first.point(point)) / (span.close - span.open);
  };

  const double frames = max(std::abs(span.open), std::abs(span.close));
  constexpr double max_straight_degrees = 15;
  if (source_.shutter.is_used() &&
      angle_between({}, step_to(-span.open > span.close ? span.open : span.close)) > radians(max_straight_degrees))
    warnings.add(place, "a volume turns by more than {} degrees within the shutter, but is blurred in straight lines",
                 max_straight_degrees);
  const double most_voxels = max(max_component(box.size()) / 2, 16.0);
  Vec3d fastest{}, rigid_reach{};
  for (int axis = 0; axis < std::ssize(source_.velocity.axes); ++axis) {
    const auto [low, high] = source_.velocity.axes[axis]->range();
    fastest += abs((to_grid * source_.to_world).vector(unit_vector(axis).as<double>())) *
               (max(-low, high) * std::abs(source_.velocity.per_frame()));
  }
  for (int corner = 0; corner < 8; ++corner)
    rigid_reach =
        max(rigid_reach, abs(to_grid.vector(rigid_velocity(grid_to_world.point(box.corner(corner))))) * frames);
  const Vec3d own_reach = min(fastest * frames, splat(most_voxels)),
              margin = own_reach + min(rigid_reach, splat(32 * most_voxels)) + splat(1.0);
  lay_out({box.low - margin, box.high + margin});

  std::vector<uint8_t> is_known = sample_velocity();
  std::atomic<bool> is_too_fast = false;
  const auto limit = [&](size_t i) {
    Vec3& velocity = velocities_[i].value;
    const double voxels = length(to_grid.vector(velocity.as<double>())) * frames;
    if (voxels <= most_voxels) return;
    velocity = is_finite(voxels) ? velocity * static_cast<float>(most_voxels / voxels) : Vec3{};
    is_too_fast = true;
  };
  parallel_for(velocities_.size(), limit, flow_grain);
  if (is_too_fast)
    warnings.add(place,
                 "the velocity would carry parts of the volume beyond half of its size, so they were slowed; "
                 "--velocity-scale sets its unit");
  extrapolate(std::move(is_known), static_cast<int>(sum(own_reach)) / (1 << node_shift_) + 2);
  for (size_t i = 0; i < velocities_.size() && source_.motion; ++i)
    velocities_[i].value +=
        rigid_velocity(to_world_.point((box_place(i, nodes_) * (1 << node_shift_)).as<double>())).as<float>();

  density_reach_ = reach_of(*source_.density);
  if (source_.glow) glow_reach_ = reach_of(*source_.glow);
}

/// `box` is in the density's coordinates. The cells line up with its bricks.
void FlowLattice::lay_out(const Boxd& box) {
  const Vec3d size = box.size() + splat(2.0 * brick_side);
  const double coarseness = source_.velocity.axes.empty()
                                ? brick_side
                                : source_.velocity.axes[0]->voxel_size() / source_.density->voxel_size();
  const auto node_count = [&] {
    return (size.x / (1 << node_shift_) + 2) * (size.y / (1 << node_shift_) + 2) * (size.z / (1 << node_shift_) + 2);
  };
  while (node_count() > max_flow_nodes || (node_shift_ < brick_shift && (2 << node_shift_) < 1.01 * coarseness))
    ++node_shift_;
  cell_shift_ = max(node_shift_, brick_shift);
  const Vec3i low = corner_ = cube_corner(floor_to_int(box.low.as<float>()), cell_shift_);
  cells_ = floor_to_int((box.high - low.as<double>()).as<float>()) / (1 << cell_shift_) + splat(1);
  nodes_ = cells_ * (1 << (cell_shift_ - node_shift_)) + splat(1);
  to_world_ = source_.to_world * source_.density->grid_to_world() * translation(low.as<double>());
  velocities_.resize(box_count(nodes_));
}

/// Returns where that means something: where it is not zero, or the volume is there.
std::vector<uint8_t> FlowLattice::sample_velocity() {
  std::vector<Field> fields;
  std::vector grids = source_.velocity.axes;
  if (grids.empty()) return {};
  grids.push_back(source_.density);
  fields.reserve(grids.size());
  for (const auto& grid : grids)
    fields.push_back({grid->host_view(), (inverse(source_.to_world * grid->grid_to_world()) * to_world_).as<float>()});
  std::vector<uint8_t> is_known(velocities_.size());
  const auto sample = [&](size_t i) {
    const Vec3 place = (box_place(i, nodes_) * (1 << node_shift_)).as<float>();
    // The nearest voxel, since the edge of a sparse grid would blend with its background. What is left of a zero is
    // rounding.
    const auto at = [&](const Field& field) {
      const Vec3i voxel =
          floor_to_int(min(max(field.world_to_grid.point(place), splat(-1.0f)), splat(1e9f)) + splat(0.5f));
      if (!field.grid.contains(voxel)) return field.grid.background;
      const GridCell cell = field.grid.cell_at(voxel);
      const float value = cell.kind == GridCell::Kind::Uniform
                              ? cell.high
                              : field.grid.corner_value(cell, voxel - cube_corner(voxel, brick_shift));
      return std::abs(value) > 2e-5f * (cell.high - cell.low) ? value : 0;
    };
    const Vec3d velocity =
        Vec3{at(fields[0]), at(fields[1]), at(fields[2])}.as<double>() * source_.velocity.per_frame();
    velocities_[i].value = source_.to_world.vector(velocity).as<float>();
    is_known[i] = !(velocity == Vec3d{}) || at(fields[3]) != fields[3].grid.background;
  };
  parallel_for(velocities_.size(), sample, flow_grain);
  return is_known;
}

/// A cache seldom has a velocity in the empty space that its smoke is about to enter. Each layer of nodes there gets
/// the mean of its neighbours in the layer before.
void FlowLattice::extrapolate(std::vector<uint8_t> is_known, int layers) {
  constexpr uint8_t waiting = 2;
  const auto for_each_neighbor = [this](size_t index, const auto& visit) {
    const Vec3i at = box_place(index, nodes_);
    for (int side = 0; side < 6; ++side) {
      const Vec3i next = at + unit_vector(side / 2).as<int>() * (side % 2 * 2 - 1);
      if (min_component(min(next, nodes_ - next - splat(1))) >= 0) visit(box_index(next, nodes_));
    }
  };
  std::vector<size_t> front, next;
  for (size_t i = 0; i < is_known.size(); ++i) {
    if (is_known[i] != 0) front.push_back(i);
  }
  for (; layers > 0 && !front.empty(); --layers, front = std::exchange(next, {})) {
    for (const size_t i : front) {
      for_each_neighbor(i, [&](size_t neighbor) {
        if (is_known[neighbor] != 0) return;
        is_known[neighbor] = waiting;
        next.push_back(neighbor);
      });
    }
    for (const size_t i : next) {
      Vec3 total{};
      float count = 0;
      for_each_neighbor(i, [&](size_t neighbor) {
        if (is_known[neighbor] != 1) return;
        total += velocities_[neighbor].value;
        ++count;
      });
      velocities_[i].value = total / count;
    }
    for (const size_t i : next) is_known[i] = 1;
  }
}

std::vector<GridCell> FlowLattice::reach_of(const SparseGrid& grid) const {
  constexpr double slack = 1e-3;  // of a cell, so that a brick which only touches one does not count as in it
  const Transform to_cells = scaling(splat(1.0 / (1 << cell_shift_))) * inverse(to_world_),
                  grid_to_cells = to_cells * source_.to_world * grid.grid_to_world();
  const float background = grid.host_view().background;
  const auto is_empty = [background](const GridCell& cell) {
    return cell.low == background && cell.high == background;
  };
  std::vector<GridCell> cells(box_count(cells_), {background, background});
  grid.for_each_cell(is_empty, [&](Vec3i corner, int side, const GridCell& cell) {
    const Boxd box = transformed({corner.as<double>(), (corner + splat(side)).as<double>()}, grid_to_cells);
    for_each_within(floor_to_int((box.low + splat(slack)).as<float>()),
                    floor_to_int((box.high - splat(slack)).as<float>()), cells_,
                    [&](size_t i) { widen(cells[i], cell); });
  });

  const RangePyramid at_rest(cells, cells_);
  const Affine step = to_cells.as<float>();
  const int nodes_per_cell = 1 << (cell_shift_ - node_shift_);
  const auto sweep = [&](size_t i) {
    const Vec3i at = box_place(i, cells_);
    Box way;
    for_each_within(at * nodes_per_cell, (at + splat(1)) * nodes_per_cell, nodes_, [&](size_t node) {
      for (const double frames : {source_.shutter.open, source_.shutter.close})
        way.grow(step.vector(velocities_[node].value) * static_cast<float>(-frames));
    });
    cells[i] = {background, background};
    widen(cells[i], at_rest.range_in({at.as<float>() + way.low + splat(static_cast<float>(slack)),
                                      at.as<float>() + way.high + splat(static_cast<float>(1 - slack))}));
    cells[i].kind = is_empty(cells[i]) ? GridCell::Kind::Uniform : GridCell::Kind::Brick;
  };
  parallel_for(cells.size(), sweep, 64);

  const RangePyramid reach(cells, cells_);
  for (size_t i = 0; i < cells.size(); ++i) {
    int level = 0;
    while (level + 1 < reach.levels() && is_empty(reach.at(box_place(i, cells_), level + 1))) ++level;
    cells[i].shift = static_cast<uint16_t>(cell_shift_ + level);
  }
  return cells;
}

Boxd FlowLattice::bounds() const {
  return velocities_.empty() ? Boxd{} : transformed({{}, (cells_ * (1 << cell_shift_)).as<double>()}, to_world_);
}

FlowView FlowLattice::view(Memory& memory, Vec3d origin) const {
  const Transform to_flat = translation(-origin) * to_world_;
  const Vec3i size = cells_ * (1 << cell_shift_);
  const auto grid = [&](const std::vector<GridCell>& cells) {
    return GridView{.cells = memory.share(cells),
                    .root_size = cells_,
                    .root_shift = cell_shift_,
                    .high = size,
                    .domain = {{}, size.as<float>()}};
  };
  return {memory.share(velocities_),
          nodes_,
          inverse(to_flat).as<float>(),
          grid(density_reach_),
          memory.copy(std::vector{grid(glow_reach_)}).data,
          corner_.as<float>(),
          static_cast<float>(1 << node_shift_)};
}

}  // namespace sundog
