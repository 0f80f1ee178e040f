#include <algorithm>
#include <array>

#include "bvh/leaf_box.h"
#include "bvh/splits.h"

namespace sundog {
namespace {

constexpr int slab_count = 16;
/// A plane is sought only where the object split's halves share this much of the node's area, and is taken only if it
/// costs less than this share of that split: references are rationed.
constexpr float least_overlap = 0.05f;
constexpr float required_saving = 0.95f;

Box bounds_of(std::span<const Reference> items) {
  Box box;
  for (const Reference& item : items) box.grow(item.box);
  return box;
}

/// The boxes of what is below and above the plane, of the triangle's part in `box`. Either may be empty.
std::array<Box, 2> cut_triangle(const Leaf& leaf, const Box& box, int axis, float plane) {
  Box below, above;
  for (int corner = 0; corner < 3; ++corner) {
    const Vec3 from = leaf.corner(corner), to = leaf.corner(corner == 2 ? 0 : corner + 1);
    if (from[axis] <= plane) below.grow(from);
    if (from[axis] >= plane) above.grow(from);
    if ((from[axis] < plane) == (to[axis] < plane)) continue;
    Vec3 crossing = madd(to - from, (plane - from[axis]) / (to[axis] - from[axis]), from);
    crossing.set(axis, plane);
    below.grow(crossing);
    above.grow(crossing);
  }
  return {overlap_of(below, box), overlap_of(above, box)};
}

struct Slab {
  Box box;
  uint32_t entries = 0, exits = 0;

  void add(const Slab& other) {
    box.grow(other.box);
    entries += other.entries;
    exits += other.exits;
  }
};

/// Equal slabs of a node along each axis.
class Slabs {
 public:
  Slabs(const Box& box, std::span<const Leaf> leaves)
      : low_(box.low), width_(box.size() / float{slab_count}), leaves_(leaves) {
    for (int axis = 0; axis < 3; ++axis) scale_.set(axis, width_[axis] > 1e-30f ? 1 / width_[axis] : 0);
  }

  /// Where a slab begins.
  float plane(int axis, int slab) const { return madd(width_[axis], static_cast<float>(slab), low_[axis]); }

  /// The first and the last that a reference is in. Spheres and instances stay whole, in the slab of their centre.
  std::pair<int, int> reach(const Reference& item, int axis) const {
    const int first = slab_of(item.box.low[axis], axis), last = slab_of(item.box.high[axis], axis);
    if (first == last || is_triangle(leaves_[item.index])) return {first, last};
    const int middle = slab_of(item.box.center()[axis], axis);
    return {middle, middle};
  }

  void fill(std::span<const Reference> items, std::span<Slab> slabs) const {
    for (const Reference& item : items) {
      for (int axis = 0; axis < 3; ++axis) {
        Slab* const row = &slabs[static_cast<size_t>(axis) * slab_count];
        const auto [first, last] = reach(item, axis);
        Box rest = item.box;
        for (int slab = first; slab < last; ++slab) {
          const auto [below, above] = cut_triangle(leaves_[item.index], rest, axis, plane(axis, slab + 1));
          if (!below.empty()) row[slab].box.grow(below);
          if (!above.empty()) rest = above;
        }
        row[last].box.grow(rest);
        ++row[first].entries;
        ++row[last].exits;
      }
    }
  }

 private:
  int slab_of(float position, int axis) const {
    return min(static_cast<int>((position - low_[axis]) * scale_[axis]), slab_count - 1);
  }

  Vec3 low_, width_, scale_{};
  std::span<const Leaf> leaves_;
};

float side_cost(const Box& box, size_t count) { return box.half_area() * static_cast<float>(count); }

struct SplitPlane {
  int axis, first_right_slab;
  Slab left, right;
};

std::optional<SplitPlane> cheapest_plane(std::span<const Slab> slabs, size_t room, float cost_to_beat) {
  std::optional<SplitPlane> best;
  for (int axis = 0; axis < 3; ++axis) {
    const std::span<const Slab> row = slabs.subspan(static_cast<size_t>(axis) * slab_count, slab_count);
    std::array<Slab, slab_count + 1> from;
    for (int slab = slab_count - 1; slab > 0; --slab) (from[slab] = from[slab + 1]).add(row[slab]);
    Slab left;
    for (int slab = 1; slab < slab_count; ++slab) {
      left.add(row[slab - 1]);
      const Slab& right = from[slab];
      if (left.box.empty() || right.box.empty() || size_t{left.entries} + right.exits > room) continue;
      const float cost = side_cost(left.box, left.entries) + side_cost(right.box, right.exits);
      if (!(cost < cost_to_beat)) continue;
      cost_to_beat = cost;
      best = {axis, slab, left, right};
    }
  }
  return best;
}

/// Cuts a reference that crosses the plane, unless it is cheaper whole on one side.
void place_crossing(const Reference& item, const std::array<Box, 2>& parts, SplitPlane& plane,
                    std::vector<Reference>& left, std::vector<Reference>& right) {
  const Box &left_box = plane.left.box, &right_box = plane.right.box;
  const size_t lefts = plane.left.entries, rights = plane.right.exits;
  const float as_both = side_cost(left_box, lefts) + side_cost(right_box, rights);
  const float as_left = side_cost(joined(left_box, item.box), lefts) + side_cost(right_box, rights - 1);
  const float as_right = side_cost(left_box, lefts - 1) + side_cost(joined(right_box, item.box), rights);
  if (parts[1].empty() || (!parts[0].empty() && as_left <= min(as_both, as_right))) {
    left.push_back(item);
    plane.left.box.grow(item.box);
    --plane.right.exits;
  } else if (parts[0].empty() || as_right <= as_both) {
    right.push_back(item);
    plane.right.box.grow(item.box);
    --plane.left.entries;
  } else {
    left.push_back({parts[0], item.index});
    right.push_back({parts[1], item.index});
  }
}

}  // namespace

std::optional<Halves> partition_space(std::span<Reference> room, Halves halves, std::span<const Leaf> leaves) {
  const std::span<const Reference> items = room.first(halves.left + halves.right);
  const Box left_box = bounds_of(items.first(halves.left)), right_box = bounds_of(items.last(halves.right));
  const Box whole = joined(left_box, right_box), shared = overlap_of(left_box, right_box);
  if (shared.empty() || !(shared.half_area() > least_overlap * whole.half_area())) return {};

  const Slabs slabs(whole, leaves);
  const auto fill = [&slabs](std::span<const Reference> piece, std::span<Slab> bins) { slabs.fill(piece, bins); };
  std::optional<SplitPlane> plane =
      cheapest_plane(fill_bins<Slab>(items, size_t{3} * slab_count, fill), room.size(),
                     required_saving * (side_cost(left_box, halves.left) + side_cost(right_box, halves.right)));
  if (!plane) return {};

  const int axis = plane->axis;
  const float position = slabs.plane(axis, plane->first_right_slab);
  std::vector<Reference> left, right;
  left.reserve(plane->left.entries);
  right.reserve(plane->right.exits);
  for (const Reference& item : items) {
    const auto [first, last] = slabs.reach(item, axis);
    if (last < plane->first_right_slab) {
      left.push_back(item);
    } else if (first >= plane->first_right_slab) {
      right.push_back(item);
    } else {
      place_crossing(item, cut_triangle(leaves[item.index], item.box, axis, position), *plane, left, right);
    }
  }
  if (left.empty() || right.empty()) return {};
  std::ranges::copy(right, std::ranges::copy(left, room.begin()).out);
  return Halves{left.size(), right.size()};
}

}  // namespace sundog
