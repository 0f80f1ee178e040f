// Top-down, a level at a time. Each cut is across the feature in which the lamps' power varies most, be it a
// coordinate, the size or a component of the direction, and lies where it leaves the least variance.
#include "scene/flat/light_tree_builder.h"

#include <algorithm>
#include <array>

#include "core/box.h"
#include "core/parallel.h"

namespace sundog {
namespace {

/// From this level on, cuts halve the count, which bounds the depth whatever the powers are.
constexpr int balanced_light_level = 16;

struct LampItem {
  static constexpr int features = 7, size_feature = 3, first_axis_feature = 4;

  std::array<float, features> feature;
  float spread, power;
  uint32_t lamp;

  Vec3d center() const { return {feature[0], feature[1], feature[2]}; }
  double radius() const { return feature[size_feature]; }
  Vec3d axis() const { return {feature[4], feature[5], feature[6]}; }
};

/// Some lamps, with the moments of their features by power.
struct LampGroup {
  std::span<LampItem> items;
  double power = 0;
  std::array<double, LampItem::features> mean{}, variance{};

  LampGroup() = default;
  explicit LampGroup(std::span<LampItem> lamps) : items(lamps) {
    // About one of the lamps, so that a small group far from zero keeps its variance.
    const std::array<float, LampItem::features> first = items[0].feature;
    for (const LampItem& item : items) {
      power += item.power;
      for (int i = 0; i < LampItem::features; ++i) {
        const double offset = item.feature[i] - first[i], moment = offset * item.power;
        mean[i] += moment;
        variance[i] += moment * offset;
      }
    }
    const double scale = 1 / power;
    for (int i = 0; i < LampItem::features; ++i) {
      variance[i] = max(variance[i] * scale - square(mean[i] * scale), 0.0);
      mean[i] = mean[i] * scale + first[i];
    }
  }

  Vec3d center() const { return {mean[0], mean[1], mean[2]}; }
  Vec3d axis() const { return {mean[4], mean[5], mean[6]}; }
  /// The mean square distance of the light from the centre.
  double core2() const {
    const int size = LampItem::size_feature;
    return variance[0] + variance[1] + variance[2] + (variance[size] + square(mean[size])) / 4;
  }

  /// Directions count in proportion to the group's size, and little: cutting by place first leaves less noise.
  int widest_feature() const {
    std::array<double, LampItem::features> scaled = variance;
    const double turn = core2() / 4 + 1e-100;
    for (int i = LampItem::first_axis_feature; i < LampItem::features; ++i) scaled[i] *= turn;
    return static_cast<int>(std::ranges::max_element(scaled) - scaled.begin());
  }
};

/// Moves the lower part to the front and returns its size, or 0 if the feature does not tell the lamps apart.
/// Otsu 1979, "A Threshold Selection Method from Gray-Level Histograms".
size_t cut_by_variance(const LampGroup& group, int feature) {
  constexpr int bins = 16;
  if (!(group.variance[feature] > 0)) return 0;
  const double mean = group.mean[feature], scale = bins / (4 * std::sqrt(group.variance[feature]));
  const auto place = [&](const LampItem& item) { return (item.feature[feature] - mean) * scale + bins / 2.0; };
  std::array<double, bins> powers{}, moments{};
  for (const LampItem& item : group.items) {
    const auto bin = static_cast<int>(clamp(place(item), 0.0, bins - 1.0));
    powers[bin] += item.power;
    moments[bin] += item.power * (item.feature[feature] - mean);
  }
  int cut = bins / 2;
  double power = 0, moment = 0, best = 0;
  for (int bin = 0; bin + 1 < bins; ++bin) {
    power += powers[bin];
    moment += moments[bin];
    const double balance = power * (group.power - power);
    if (balance > 1e-12 * square(group.power) && square(moment) > best * balance) {
      best = square(moment) / balance;
      cut = bin + 1;
    }
  }
  const size_t upper =
      std::ranges::partition(group.items, [&](const LampItem& item) { return place(item) < cut; }).size();
  return upper == 0 ? 0 : group.items.size() - upper;
}

std::pair<LampGroup, LampGroup> split_lamps(const LampGroup& group, bool is_balanced) {
  const int feature = group.widest_feature();
  size_t lower = is_balanced || group.items.size() == 2 ? 0 : cut_by_variance(group, feature);
  if (lower == 0) {
    lower = group.items.size() / 2;
    std::ranges::nth_element(group.items, group.items.begin() + static_cast<std::ptrdiff_t>(lower), {},
                             [feature](const LampItem& item) { return item.feature[feature]; });
  }
  return {LampGroup(group.items.first(lower)), LampGroup(group.items.subspan(lower))};
}

/// Rounds up, and never to zero.
uint32_t root_byte(double value, float unit) {
  return static_cast<uint32_t>(clamp(std::ceil(std::sqrt(value / unit)), 1.0, 255.0));
}

/// All of the cluster but its link.
LightCluster pack_cluster(const LampGroup& group, const LightNode& node, double node_power) {
  const double scale = node.cells_per_unit, agreement = length(group.axis());
  const Vec3d origin = node.origin.as<double>(), place = (group.center() - origin) * scale;
  const auto nearest = [](double value, double last) { return static_cast<uint32_t>(clamp(value + 0.5, 0.0, last)); };
  constexpr double last_cell = LightCluster::last_cell;
  const Vector3<uint32_t> cell{nearest(place.x, last_cell), nearest(place.y, last_cell), nearest(place.z, last_cell)};
  const Vec3d center = origin + cell.as<double>() / scale;
  const Vec3d axis = agreement > 1e-6 ? group.axis() / agreement : Vec3d{0, 0, 1};

  double radius = 0, cosine = 1, spread = 0;
  for (const LampItem& item : group.items) {
    radius = max(radius, length(item.center() - center) + item.radius());
    cosine = min(cosine, dot(item.axis(), axis));
    spread = max<double>(spread, item.spread);
  }
  // Where some light goes every way, the lobe's slope follows the mean direction, but leaves the back a fair part.
  const double angle = spread + (group.items.size() > 1 ? std::acos(max(cosine, -1.0)) : 0);
  const double chord = angle < pi ? 2 * std::sin(angle / 2) : std::sqrt(2 + 2 / clamp(2 * agreement, 0.01, 0.7));
  const Vec3d code = axis / LightCluster::axis_unit + splat(128.0);
  // Half of the root-mean-square radius gave the least variance, over ceilings, clouds and clumps of lamps.
  const double core = std::sqrt(group.core2() + square(length(group.center() - center))) * scale / 2;
  const uint32_t power = (float_bits(static_cast<float>(max(group.power / node_power, 1e-12))) + 0x8000) & 0xffff0000;
  return {.center = cell.x | cell.y << 10 | cell.z << 20,
          .bytes = {root_byte(radius * scale, LightCluster::radius_unit) |
                        root_byte(core, LightCluster::radius_unit) << 8 | power,
                    nearest(code.x, 255) | nearest(code.y, 255) << 8 | nearest(code.z, 255) << 16 |
                        root_byte(chord + LightCluster::axis_unit, LightCluster::spread_unit) << 24}};
}

using LampParts = std::array<std::span<LampItem>, LightNode::width>;

/// Fills in all of `node` but its links, and returns its children's lamps.
LampParts make_light_node(std::span<LampItem> items, bool is_balanced, LightNode& node) {
  const LampGroup whole(items);
  std::array<LampGroup, LightNode::width> groups{whole};
  int count = 1;
  for (; count < LightNode::width; ++count) {
    int widest = -1;
    double most = -1;
    for (int i = 0; i < count; ++i) {
      const LampGroup& group = groups[i];
      // The parts of a tight group would share a cell of this node's grid. It gets a node of its own.
      const bool is_tight = group.items.size() > LightNode::width && group.core2() < 1e-4 * whole.core2();
      const double cost =
          is_balanced ? static_cast<double>(group.items.size()) : group.power * (group.core2() + 1e-100);
      if (group.items.size() > 1 && !is_tight && cost > most) {
        widest = i;
        most = cost;
      }
    }
    if (widest < 0) break;
    std::tie(groups[widest], groups[count]) = split_lamps(groups[widest], is_balanced);
  }

  Boxd box;
  for (const LampItem& item : items) {
    box.grow(item.center() - splat(item.radius()));
    box.grow(item.center() + splat(item.radius()));
  }
  node.origin = box.low.as<float>();
  node.cells_per_unit =
      static_cast<float>(LightCluster::last_cell / max(max_component(box.high - node.origin.as<double>()), 1e-25));
  LampParts parts;
  for (int i = 0; i < LightNode::width; ++i) {
    // An unused slot has no power, and a shape whose importance is finite.
    node.children[i] =
        i < count ? pack_cluster(groups[i], node, whole.power) : LightCluster{.bytes = {0xffff, 0xff000000}};
    parts[i] = groups[i].items;
  }
  return parts;
}

std::vector<LampItem> lamp_items(std::span<const Lamp> lamps) {
  const auto shines = [](const Lamp& lamp) {
    return lamp.power > 0 && is_finite(lamp.power) && is_finite(lamp.center);
  };
  double brightest = 0;
  for (const Lamp& lamp : lamps) brightest = shines(lamp) ? max(brightest, lamp.power) : brightest;
  std::vector<LampItem> items;
  items.reserve(lamps.size());
  for (uint32_t index = 0; index < lamps.size(); ++index) {
    const auto& [center, radius, axis, spread, power] = lamps[index];
    if (!shines(lamps[index])) continue;
    items.push_back({{center.x, center.y, center.z, radius, axis.x, axis.y, axis.z},
                     spread,
                     static_cast<float>(max(power / brightest, 1e-30)),
                     index});
  }
  return items;
}

}  // namespace

LightTree build_light_tree(std::span<const Lamp> lamps) {
  std::vector<LampItem> items = lamp_items(lamps);
  if (items.empty()) return {};
  LightTree tree{.node_parents = {no_index}, .lamp_parents = std::vector<uint32_t>(lamps.size(), no_index)};
  tree.nodes.reserve(items.size() / 2 + 1);  // enough for most
  std::vector<std::span<LampItem>> level{items};
  for (int depth = 0; !level.empty(); ++depth) {
    const size_t first = tree.nodes.size();
    tree.nodes.resize(first + level.size());
    std::vector<LampParts> parts(level.size());
    parallel_for(level.size(), [&](size_t i) {
      parts[i] = make_light_node(level[i], depth >= balanced_light_level, tree.nodes[first + i]);
    });
    level.clear();
    for (size_t i = 0; i < parts.size(); ++i) {
      for (int slot = 0; slot < LightNode::width; ++slot) {
        const std::span<LampItem> part = parts[i][slot];
        const auto place = static_cast<uint32_t>((first + i) * LightNode::width + slot);
        uint32_t& link = tree.nodes[first + i].children[slot].link;
        if (part.size() == 1) {
          link = part[0].lamp | LightCluster::lamp_bit;
          tree.lamp_parents[part[0].lamp] = place;
        } else if (!part.empty()) {
          link = static_cast<uint32_t>(tree.node_parents.size());
          tree.node_parents.push_back(place);
          level.push_back(part);
        }
      }
    }
  }
  return tree;
}

}  // namespace sundog
