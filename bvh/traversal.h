// The walk of one ray through the tree, cut into steps so that a warp can interleave its lanes.
#pragma once

#include "bvh/intersect.h"

namespace sundog {

/// Children of one node that are still to be visited.
struct alignas(8) Group {
  uint32_t first;  ///< Index of the node's first child or leaf. On the stack, leaves are marked by the top bit.
  /// Nodes: bits 8 to 15 are those still to visit, the nearest highest; the low byte is the node mask.
  /// Leaves: the high half are those still to test; the low half is the leaf mask.
  uint32_t bits;
};

/// One group for each level below the root in each of two trees, two entries for entering an instance from the last
/// level, and one for the node that joins the still and the moving tree. The traversal keeps the count.
struct TraversalStack {
  static constexpr int capacity = 2 * (max_tree_depth - 1) + 3;
  Group entries[capacity];
};

/// Primitives that a ray passes through: the one that it leaves, and the light that it aims at.
struct Ignored {
  uint32_t source = no_index, target = no_index;
};

/// In place of a source and of a target. A point or parallel light is one that no scattered ray can find.
constexpr uint32_t from_camera = no_index - 1, to_delta_light = no_index - 1;
/// In place of a target, for a ray from a rough surface. It must see the lights that a shadow ray would.
constexpr uint32_t to_any_light = no_index - 2;

SUNDOG_HD bool is_from_behind(uint32_t flags, const TriangleHit& hit) {
  return hit.is_clockwise != ((flags & LeafFlag::flipped) != 0);
}

/// Whether a camera ray sees through this hit.
SUNDOG_HD bool is_culled(const Leaf& leaf, const TriangleHit& hit) {
  return (leaf.flags() & LeafFlag::one_sided) != 0 && is_from_behind(leaf.flags(), hit);
}

/// A hit on a leaf marked LeafFlag::filtered, which a filter accepts or not.
struct Candidate {
  Vec3 weights, point;  ///< In the leaf's own space.
  uint32_t number, instance;
  bool is_for_delta_light;
};

struct AcceptAll {
  SUNDOG_HD bool operator()(const Leaf& /*leaf*/, const Ray& /*ray*/, const Candidate& /*hit*/) const { return true; }
};

/// A decal's hits count as nearer by this share, which is more than coplanar triangles differ by rounding.
constexpr float decal_lead = 0x1p-17f;

/// Without that lead. The hit may be on something that is no leaf.
SUNDOG_HD float true_distance(const BvhView& bvh, const Hit& hit) {
  return hit.leaf < bvh.leaves.size && (bvh.leaves[hit.leaf].flags() & LeafFlag::decal) ? hit.t / (1 - decal_lead)
                                                                                        : hit.t;
}

enum class Query : uint8_t { Closest, Any };

/// Repeat visit_node(), test_leaf() and advance(), as traverse() does, until advance() returns false.
/// `Plain` leaves out spheres, instances, filters, and leaves that only some rays meet.
template <Query Wanted, bool Plain>
class Traversal {
 public:
  SUNDOG_HD void begin(const BvhView& bvh, const Ray& ray, Ignored ignored) {
    world_ray_ = ray;
    ignored_ = ignored;
    hit_ = {.t = ray.t_max};
    instance_ = no_index;
    number_offset_ = 0;
    depth_ = 0;
    visits_ = {};
    blend_ = bvh.blend;
    enter(ray.origin, ray.direction, bvh.root);
    if (!ray.is_usable()) nodes_.bits = 0;
  }

  SUNDOG_HD const Hit& hit() const { return hit_; }
  SUNDOG_HD bool has_nodes() const { return nodes_.bits > 0xff; }
  SUNDOG_HD bool has_leaves() const { return leaves_.bits > 0xffff; }

  /// Opens the nearest waiting node. No leaves may be waiting.
  SUNDOG_HD void visit_node(const BvhView& bvh, TraversalStack& stack) {
    visits_.step(bvh.nodes.size * (bvh.instances.size + 1));
    const int bit = highest_bit(nodes_.bits);
    nodes_.bits ^= 1U << bit;
    const uint32_t slot = (static_cast<uint32_t>(bit) ^ octant_) & 7;
    const uint32_t index = nodes_.first + count_bits(nodes_.bits & ((1U << slot) - 1));
    const WideNode& node = load_constant(bvh.nodes[index]);
    if (has_nodes()) push(stack, nodes_);

    const uint32_t slots =
        intersect_children(node, origin_, reciprocal_, leads_decals(bvh) ? hit_.t * (1 + 2 * decal_lead) : hit_.t);
    nodes_ = {node.first_child, nearest_highest(slots & node.node_mask) << 8 | node.node_mask};
    leaves_ = {node.first_leaf, (slots * 0x0101 & node.leaf_mask) << 16 | node.leaf_mask};
  }

  template <class Filter>
  SUNDOG_HD void test_leaf(const BvhView& bvh, TraversalStack& stack, const Filter& filter) {
    const uint32_t bit = 1U << highest_bit(leaves_.bits);
    leaves_.bits ^= bit;
    const uint32_t index = leaves_.first + count_bits(leaves_.bits & ((bit >> 16) - 1));
    const Leaf& leaf = bvh.leaves[index];
    const uint32_t flags = Plain ? 0 : leaf.flags() & bvh.heeded_flags;

    if (flags & LeafFlag::instance) {
      enter_instance(bvh, stack, leaf.owner());
    } else if (flags & LeafFlag::sphere) {
      Vec2 t;
      const Leaf sphere = bvh.leaf_at(leaf, instance_, blend_);
      if (!intersect_sphere(origin_, direction_, sphere.center(), sphere.radius(), t)) return;
      if (!offer(bvh, filter, index, flags, {t.x, {}})) offer(bvh, filter, index, flags, {t.y, {}});
    } else if (TriangleHit candidate; intersect_triangle(sheared_, bvh, leaf, instance_, blend_, candidate)) {
      offer(bvh, filter, index, flags, candidate);
    }
  }

  /// Takes more work from the stack if there is room for it. False when the walk is over.
  SUNDOG_HD bool advance(TraversalStack& stack) {
    if (has_nodes()) return true;
    if (depth_ == 0) return has_leaves();
    const Group top = stack.entries[depth_ - 1];
    if (Plain || top.first < leaf_mark) {
      nodes_ = top;
    } else if (has_leaves()) {
      return true;
    } else if (top.first != instance_mark) {
      leaves_ = {top.first ^ leaf_mark, top.bits};
    } else {
      instance_ = no_index;
      number_offset_ = 0;
      set_ray(world_ray_.origin, world_ray_.direction);
    }
    --depth_;
    return true;
  }

 private:
  static constexpr uint32_t leaf_mark = 0x80000000, instance_mark = 0xffffffff;

  SUNDOG_HD static bool leads_decals(const BvhView& bvh) {
    return !Plain && Wanted == Query::Closest && (bvh.heeded_flags & LeafFlag::decal) != 0;
  }

  SUNDOG_HD void set_ray(Vec3 origin, Vec3 direction) {
    origin_ = origin;
    direction_ = direction;
    reciprocal_ = safe_reciprocal(direction);
    sheared_ = shear_ray(origin, direction);
    octant_ = (reciprocal_.x < 0 ? 0 : 1) | (reciprocal_.y < 0 ? 0 : 2) | (reciprocal_.z < 0 ? 0 : 4);
  }

  SUNDOG_HD void enter(Vec3 origin, Vec3 direction, uint32_t root) {
    set_ray(origin, direction);
    nodes_ = {root, 0x100};
    leaves_ = {0, 0};
  }

  SUNDOG_HD void enter_instance(const BvhView& bvh, TraversalStack& stack, uint32_t index) {
    if (has_nodes()) push(stack, nodes_);
    if (has_leaves()) push(stack, {leaves_.first | leaf_mark, leaves_.bits});
    push(stack, {instance_mark, 0});
    const TreeInstance instance = bvh.instance_at(index, blend_);
    instance_ = index;
    number_offset_ = instance.number_offset;
    enter(instance.to_object.point(world_ray_.origin), instance.to_object.vector(world_ray_.direction), instance.root);
  }

  SUNDOG_HD void push(TraversalStack& stack, Group group) {
    check(depth_ < TraversalStack::capacity, Check::Stack, static_cast<uint32_t>(depth_));
    stack.entries[depth_++] = group;
    if constexpr (is_checked_build) atomic_max(check_context().log->deepest_stack, static_cast<uint32_t>(depth_));
  }

  /// Moves bit s to bit s XOR octant, by swapping halves, pairs and neighbours.
  SUNDOG_HD uint32_t nearest_highest(uint32_t slots) const {
    const uint32_t pairs = octant_ & 2, neighbors = octant_ & 1;
    slots = slots * 0x0101 >> (octant_ & 4);
    slots = (slots << pairs & 0xcc) | (slots >> pairs & 0x33);
    return (slots << neighbors & 0xaa) | (slots >> neighbors & 0x55);
  }

  template <class Filter>
  SUNDOG_HD bool accepts(const Filter& filter, const Leaf& leaf, const TriangleHit& hit, uint32_t number) const {
    return filter(leaf, world_ray_,
                  {hit.weights, madd(direction_, hit.t, origin_), number, instance_,
                   Wanted == Query::Any && ignored_.target == to_delta_light});
  }

  /// Keeps the candidate if it is the best so far. Of two at the same distance, the lower number wins.
  template <class Filter>
  SUNDOG_HD bool offer(const BvhView& bvh, const Filter& filter, uint32_t index, uint32_t flags,
                       TriangleHit candidate) {
    const float t = leads_decals(bvh) && (flags & LeafFlag::decal) ? candidate.t * (1 - decal_lead) : candidate.t;
    if (!(t > world_ray_.t_min && t <= hit_.t)) return false;
    const Leaf& leaf = bvh.leaves[index];
    const uint32_t number = leaf.number() + (Plain ? 0 : number_offset_);
    if (number == ignored_.source || number == ignored_.target) return false;
    if (t == hit_.t && (Wanted == Query::Any || !hit_.found() || number > primitive_number(bvh, hit_))) {
      return false;
    }
    if (ignored_.source == from_camera && is_culled(leaf, candidate)) return false;
    if (flags & LeafFlag::twin) {
      const bool is_reversed = Wanted == Query::Closest && bvh.runs_from_lights && (flags & LeafFlag::lamp);
      if (is_from_behind(flags, candidate) != is_reversed) return false;
    }
    if ((flags & LeafFlag::unseen) && ignored_.source == from_camera) return false;
    if ((flags & LeafFlag::shadowless) && (Wanted == Query::Any || ignored_.target == to_any_light)) return false;
    if ((flags & LeafFlag::filtered) && !accepts(filter, bvh.leaf_at(leaf, instance_, blend_), candidate, number))
      return false;
    hit_ = {t, index, Plain ? no_index : instance_};
    if (Wanted == Query::Any) {
      nodes_.bits = leaves_.bits = 0;
      depth_ = 0;
    }
    return true;
  }

  Ray world_ray_;
  Ignored ignored_;
  Hit hit_;
  // The ray in the space of the current instance.
  Vec3 origin_{}, direction_{}, reciprocal_{};
  ShearedRay sheared_{};
  uint32_t octant_ = 0;  ///< Bit k is set when the ray runs towards +axis k.
  uint32_t instance_ = no_index, number_offset_ = 0;
  Group nodes_{}, leaves_{};
  int depth_ = 0;
  float blend_ = 0;
  StepCount visits_;
};

/// Runs one ray's walk to its end. On a miss the distance is the ray's t_max.
template <Query Wanted, bool Plain = false, class Filter = AcceptAll>
SUNDOG_HD Hit traverse(const BvhView& bvh, const Ray& ray, Ignored ignored = {}, const Filter& filter = {}) {
  TraversalStack stack;
  Traversal<Wanted, Plain> traversal;
  traversal.begin(bvh, ray, ignored);
  do {
    if (traversal.has_nodes()) traversal.visit_node(bvh, stack);
    while (traversal.has_leaves()) traversal.test_leaf(bvh, stack, filter);
  } while (traversal.advance(stack));
  return traversal.hit();
}

}  // namespace sundog
