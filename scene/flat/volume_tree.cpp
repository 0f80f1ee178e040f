#include <algorithm>

#include "bvh/binary_tree.h"
#include "scene/flat/flat_media.h"

namespace sundog {
namespace {

/// Wide enough for the rounding of a ray on its way into a grid.
Box padded(const Boxd& box) {
  const Vec3d margin = splat(1e-5 * max_component(max(abs(box.low), abs(box.high))));
  return {max(box.low - margin, splat(-1e30)).as<float>(), min(box.high + margin, splat(1e30)).as<float>()};
}

void append_in_order(const std::vector<BinaryNode>& tree, uint32_t index, Vec3 way, std::span<const VolumeItem> items,
                     std::vector<VolumeNode>& nodes) {
  const BinaryNode& node = tree[index];
  nodes.push_back(
      {node.box.low, 2 * node.count - 1, node.box.high, node.count == 1 ? items[node.link].item : no_index});
  if (node.count == 1) return;
  const Vec3 apart = tree[node.link].box.center() - tree[index + 1].box.center();
  const int axis = largest_axis(abs(apart));
  const bool is_left_first = apart[axis] * way[axis] >= 0;
  append_in_order(tree, is_left_first ? index + 1 : node.link, way, items, nodes);
  append_in_order(tree, is_left_first ? node.link : index + 1, way, items, nodes);
}

}  // namespace

std::vector<VolumeNode> build_volume_tree(std::vector<VolumeItem> items) {
  std::erase_if(items, [](const VolumeItem& item) { return item.box.empty(); });
  if (items.empty()) return {};
  std::vector<Box> boxes(items.size());
  std::ranges::transform(items, boxes.begin(), padded, &VolumeItem::box);
  const std::vector<BinaryNode> tree = build_binary_tree(boxes, SplitRule::SurfaceArea);
  std::vector<VolumeNode> nodes;
  for (int octant = 0; octant < 8; ++octant)
    append_in_order(tree, 0, Box{splat(1.0f), splat(-1.0f)}.corner(octant), items, nodes);
  return nodes;
}

}  // namespace sundog
