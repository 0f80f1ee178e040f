// Chooses among many lamps by what each may give to a point, after Conty Estevez and Kulla 2018, "Importance Sampling
// of Many Lights with Adaptive Tree Splitting". The choice depends on the position alone, so it serves in media too,
// and a ray that runs into a lamp can work out its probability from the ray's origin.
#pragma once

#include "core/random.h"
#include "core/transform.h"

namespace sundog {

/// The lamps below one branch, in the grid of their parent node.
struct LightCluster {
  static constexpr uint32_t last_cell = 1023;
  /// Set in a link to a single lamp.
  static constexpr uint32_t lamp_bit = 0x80000000;

  /// Lengths are a byte squared times a unit, so that small ones keep their precision.
  static constexpr float radius_unit = 0.03f, spread_unit = 8.0f / (255 * 255), axis_unit = 1.0f / 127;
  enum Byte : uint8_t {
    Radius = 0,  ///< Around all of the lamps.
    Core = 1,    ///< Nearer than this, the light is taken to grow no more.
    Axis = 4,    ///< Three bytes about 128: the mean direction of the light.
    Spread = 7   ///< The chord from the axis to the last direction that gets light. Far over 2, all get the same.
  };

  uint32_t center = 0;       ///< Of the power, in 10 bits an axis.
  Bytes8 bytes;              ///< Bytes 2 and 3 are the upper half of a float: the share of the node's power.
  uint32_t link = no_index;  ///< A node, a lamp, or nothing.
};

struct alignas(16) LightNode {
  static constexpr int width = 4;

  Vec3 origin{};
  float cells_per_unit = 0;
  LightCluster children[width];  ///< Those in use come first.
};
static_assert(sizeof(LightNode) == 80);

/// Estimates the light that reaches `from`, which is in cells. The intensity falls linearly with the cosine from the
/// axis, as a flat lamp's does. The lobe widens by the angle that the cluster fills, and keeps its integral.
SUNDOG_HD float importance(const LightCluster& cluster, Vec3 from) {
  constexpr uint32_t mask = LightCluster::last_cell;
  const auto byte = [&](int index) { return biased_byte<false>(cluster.bytes, index) - byte_bias; };
  const auto axis = [&](int i) { return biased_byte<true>(cluster.bytes, LightCluster::Axis + i) - (byte_bias + 128); };
  const Vec3 offset =
      from - Vector3<uint32_t>{cluster.center & mask, cluster.center >> 10 & mask, cluster.center >> 20}.as<float>();
  const float distance2 = dot(offset, offset), inverse_distance = inverse_sqrt(max(distance2, 1e-12f));

  // The cube makes this at least the chord of the angle, and 2 from within the cluster.
  const float sine = min(square(byte(LightCluster::Radius)) * LightCluster::radius_unit * inverse_distance, 4.0f);
  const float widening = madd(sine * sine, sine, sine);
  const float edge2 = square(madd(square(byte(LightCluster::Spread)), LightCluster::spread_unit, widening));
  const Vec3 chord = madd(Vec3{axis(0), axis(1), axis(2)}, -LightCluster::axis_unit, offset * inverse_distance);
  const float lobe = max(edge2 - dot(chord, chord), 0.0f), integral = edge2 < 4 ? square(edge2) : madd(edge2, 8, -16);

  const float core = square(byte(LightCluster::Core)) * LightCluster::radius_unit;
  return bits_float(cluster.bytes.low & 0xffff0000) * lobe / (integral * max(distance2, core * core));
}

/// The probabilities of a node's children.
struct LightShares {
  float of[LightNode::width];
};

SUNDOG_HD LightShares light_shares(const LightNode& node, Vec3 from) {
  // A very distant point is drawn nearer, in its own direction, so that nothing overflows.
  const Vec3 offset = from - node.origin;
  const Vec3 cell = offset * min(node.cells_per_unit, 0x1p30f / max(max_component(abs(offset)), 1e-28f));
  LightShares shares;
  float total = 0;
  SUNDOG_UNROLL
  for (int i = 0; i < LightNode::width; ++i) total += shares.of[i] = importance(node.children[i], cell);
  // Every child gets a little. Its brighter siblings may be hidden, and no rounding can then lose a lamp.
  const float least = madd(total, 0x1p-9f, 1e-30f);
  total = 0;
  SUNDOG_UNROLL
  for (int i = 0; i < LightNode::width; ++i)
    total += shares.of[i] = node.children[i].link == no_index ? 0 : shares.of[i] + least;
  const float scale = 1 / total;
  SUNDOG_UNROLL
  for (float& share : shares.of) share *= scale;
  return shares;
}

struct LampChoice {
  uint32_t lamp;
  float probability;
};

struct LightTreeView {
  Span<const LightNode> nodes;  ///< The root is node 0.
  /// A parent's index times its width, plus the slot in it. The root and the lamps without power have no_index.
  Span<const uint32_t> node_parents, lamp_parents;
  Affine to_tree;  ///< From the world.

  SUNDOG_HD bool empty() const { return nodes.empty(); }

  /// `u` is stretched over each chosen child in turn, so stratified numbers stay stratified. That uses up its bits, of
  /// which a million lamps need more than it has, so the gaps are filled at random from `seed`. `gap` is the first:
  /// the distance between the values that `u` can have.
  SUNDOG_HD LampChoice sample(Vec3 from, float u, uint32_t seed, float gap = 0x1p-24f) const {
    from = to_tree.point(from);
    uint32_t link = 0;
    float probability = 1;
    SUNDOG_NO_UNROLL
    do {
      const LightNode& node = load_constant(nodes[link]);
      const LightShares shares = light_shares(node, from);
      seed = seed * 0x2c9277b5U + 0xac564b05U;
      u = madd(to_unit(seed), gap, u);
      float share = shares.of[0], start = 0, end = share;
      link = node.children[0].link;
      SUNDOG_UNROLL
      for (int i = 1; i < LightNode::width; ++i) {
        if (u >= end && shares.of[i] > 0) {
          share = shares.of[i];
          start = end;
          link = node.children[i].link;
        }
        end += shares.of[i];
      }
      probability *= share;
      const float stretch = 1 / share;
      u = (u - start) * stretch;
      gap = 0x1p-24f * stretch;
    } while (!(link & LightCluster::lamp_bit));
    return {link & ~LightCluster::lamp_bit, probability};
  }

  /// Climbs from the lamp, so the next node's address does not wait for the work on this one.
  SUNDOG_HD float probability(Vec3 from, uint32_t lamp) const {
    from = to_tree.point(from);
    uint32_t place = lamp_parents[lamp];
    float product = place == no_index ? 0 : 1;
    SUNDOG_NO_UNROLL
    while (place != no_index) {
      const uint32_t index = place / LightNode::width, slot = place % LightNode::width;
      place = node_parents[index];
      const LightShares shares = light_shares(load_constant(nodes[index]), from);
      product *= slot < 2 ? (slot == 0 ? shares.of[0] : shares.of[1]) : (slot == 2 ? shares.of[2] : shares.of[3]);
    }
    return product;
  }
};

}  // namespace sundog
