#include "bvh/binary_tree.h"

#include <algorithm>

#include "bvh/leaf_box.h"
#include "bvh/splits.h"

namespace sundog {
namespace {

/// Subtrees over fewer boxes are built by one thread.
constexpr size_t serial_size = 2048;
/// Bounds the recursion on input that SAH peels one box at a time.
constexpr int max_sah_depth = 96;
/// Less spare room than one place for so many references would let hardly any plane through.
constexpr size_t most_references_per_spare = 16;

/// How much a set of references stands to gain from being cut. By area itself, a floor would take all the room.
double claim_to_spare(std::span<const Reference> items) {
  double claim = 0;
  for (const Reference& item : items) claim += std::sqrt(item.box.half_area());
  return claim;
}

/// Each subtree has a stretch of the references' array, with spare room at its end, and two nodes for each place in it.
class TopDown {
 public:
  TopDown(size_t room, std::span<const Leaf> leaves) : nodes_(2 * room - 1), leaves_(leaves) {}

  std::vector<BinaryNode> take_nodes() { return std::move(nodes_); }

  void build(std::span<Reference> room, size_t count, uint32_t index, int sah_levels) {
    if (count == 1) {
      nodes_[index] = {safe_box(room[0]), 1, room[0].index};
      return;
    }
    Halves halves{partition_objects(room.first(count), sah_levels > 0), 0};
    halves.right = count - halves.left;
    if ((room.size() - count) * most_references_per_spare >= count && sah_levels > 0)
      halves = partition_space(room, halves, leaves_).value_or(halves);
    const size_t left_room = share_room(room, halves);

    const uint32_t left = index + 1, right = index + 2 * static_cast<uint32_t>(left_room);
    run_both(
        count > serial_size, [&] { build(room.first(left_room), halves.left, left, sah_levels - 1); },
        [&] { build(room.subspan(left_room), halves.right, right, sah_levels - 1); });
    nodes_[index] = {joined(nodes_[left].box, nodes_[right].box), nodes_[left].count + nodes_[right].count, right};
  }

 private:
  /// The errors of cutting, and of the triangle test, follow the whole triangle however small the part is.
  Box safe_box(const Reference& item) const {
    if (leaves_.empty()) return item.box;
    const Box whole = leaf_box(leaves_[item.index]);
    return overlap_of(widened(item.box, rounding_margin(whole, 32)), whole);
  }

  /// Moves the right half up by the left's share of the spare room, and returns where it now begins.
  static size_t share_room(std::span<Reference> room, Halves halves) {
    const size_t count = halves.left + halves.right, spare = room.size() - count;
    if (spare == 0) return halves.left;
    const double left = claim_to_spare(room.first(halves.left)),
                 both = left + claim_to_spare(room.subspan(halves.left, halves.right));
    const auto shift = static_cast<size_t>(std::lround(both > 0 ? static_cast<double>(spare) * (left / both) : 0));
    const size_t moved = min(shift, halves.right);
    std::ranges::copy(room.subspan(halves.left, moved), room.subspan(count + shift - moved).begin());
    return halves.left + shift;
  }

  std::vector<BinaryNode> nodes_;
  std::span<const Leaf> leaves_;
};

template <class BoxOf>
std::vector<BinaryNode> build_top_down(size_t count, size_t spare, const BoxOf& box_of, std::span<const Leaf> leaves,
                                       int sah_levels) {
  std::vector<Reference> items(count + spare);
  parallel_for(count, [&](size_t i) { items[i] = {box_of(i), static_cast<uint32_t>(i)}; }, 32768);
  TopDown builder(items.size(), leaves);
  builder.build(items, count, 0, sah_levels);
  return builder.take_nodes();
}

}  // namespace

std::vector<BinaryNode> build_binary_tree(std::span<const Box> boxes, SplitRule rule) {
  return build_top_down(
      boxes.size(), 0, [boxes](size_t i) { return boxes[i]; }, {}, rule == SplitRule::SurfaceArea ? max_sah_depth : 0);
}

std::vector<BinaryNode> build_split_tree(std::span<const Leaf> leaves, size_t spare) {
  return build_top_down(
      leaves.size(), spare, [leaves](size_t i) { return leaf_box(leaves[i]); }, leaves, max_sah_depth);
}

}  // namespace sundog
