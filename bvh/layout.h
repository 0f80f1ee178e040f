// The tree as kernels read it.
#pragma once

#include "core/transform.h"

namespace sundog {

/// No tree has more levels of wide nodes than this; the builder guarantees it.
constexpr int max_tree_depth = 30;
/// Coordinates beyond this would overflow the triangle test, which multiplies three of them.
constexpr float max_coordinate = 1e12f;

/// Up to eight children with their boxes quantised to bytes, after Ylitie, Karras and Laine 2017, "Efficient
/// Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs". A child is a node, or one or two leaves.
///
/// Bit k of a slot's number is set when its child lies towards +axis k, so slot order XOR the ray's signs is roughly
/// front to back. Child nodes and leaves are stored in the order of their bits in the masks.
struct alignas(16) WideNode {
  struct Planes {
    Bytes8 low, high;  ///< One byte a slot: the plane is at origin + byte * step.
  };

  Vec3 origin;
  uint32_t first_child;
  uint32_t first_leaf;
  uint16_t leaf_mask;  ///< Bit s: slot s has a leaf. Bit 8 + s: it has a second one.
  uint16_t node_mask;  ///< Bit s: slot s is a node.
  uint16_t steps[4];   ///< The upper halves of three floats.
  Planes planes[3];

  SUNDOG_HD float step(int axis) const { return bits_float(static_cast<uint32_t>(steps[axis]) << 16); }
};
static_assert(sizeof(WideNode) == 80);

/// Bits of Leaf::flags(). A leaf with neither of the first two is a triangle.
struct LeafFlag {
  static constexpr uint32_t sphere = 1;
  static constexpr uint32_t instance = 2;
  static constexpr uint32_t filtered = 4;      ///< Hits count only if the traversal's filter accepts them.
  static constexpr uint32_t flipped = 8;       ///< The outside is opposite to the winding, or is a sphere's inside.
  static constexpr uint32_t one_sided = 16;    ///< Camera rays pass through a triangle from behind.
  static constexpr uint32_t cutaway = 32;      ///< The filter lets all rays through while the camera is behind it.
  static constexpr uint32_t twin = 64;         ///< All rays pass through a triangle from behind.
  static constexpr uint32_t unseen = 128;      ///< Camera rays pass through it.
  static constexpr uint32_t shadowless = 256;  ///< Rays that look for light pass through it.
  static constexpr uint32_t lamp = 512;        ///< A twin without a partner, so it stops light from one side only.
  static constexpr uint32_t decal = 1024;      ///< It is met before any other that lies in the same place.
  static constexpr uint32_t swept = 2048;  ///< It deforms, and holds the box around its way in place of its corners.

  static constexpr uint16_t all = 0xffff;
  /// What triangles that are otherwise plain may have, once they move.
  static constexpr uint16_t simple = instance | flipped | one_sided | swept;
};

/// One triangle, sphere or instance. Each row holds one coordinate of all three corners, so the triangle test gets
/// its permutation of the axes from the addresses that it loads.
struct alignas(16) Leaf {
  struct alignas(16) Row {
    Vec3 values;
    uint32_t tag;
  };
  Row rows[3];

  /// Unique among the primitives of one tree and the trees that it instances.
  SUNDOG_HD uint32_t number() const { return rows[0].tag; }
  /// The caller's shape, or the index of an instance.
  SUNDOG_HD uint32_t owner() const { return rows[1].tag; }
  SUNDOG_HD uint32_t flags() const { return rows[2].tag; }

  SUNDOG_HD Vec3 corner(int i) const { return {rows[0].values[i], rows[1].values[i], rows[2].values[i]}; }
  SUNDOG_HD Vec3 center() const { return corner(0); }
  SUNDOG_HD float radius() const { return rows[0].values.y; }
};
static_assert(sizeof(Leaf) == 48);

SUNDOG_HD Leaf triangle_leaf(Vec3 a, Vec3 b, Vec3 c, uint32_t number, uint32_t owner, uint32_t flags) {
  return {{{{a.x, b.x, c.x}, number}, {{a.y, b.y, c.y}, owner}, {{a.z, b.z, c.z}, flags}}};
}

SUNDOG_HD Leaf sphere_leaf(Vec3 center, float radius, uint32_t number, uint32_t owner, uint32_t flags) {
  return triangle_leaf(center, {radius, 0, 0}, {}, number, owner, flags | LeafFlag::sphere);
}

struct alignas(16) TreeInstance {
  Affine to_object;
  uint32_t root = 0;
  /// Added to the numbers of the instanced leaves, modulo 2^32, to tell the copies apart.
  uint32_t number_offset = 0;
  uint32_t owner_offset = 0;  ///< Added to their owners, so that each copy can have its own materials.
  uint32_t label : 31 = 0;    ///< The caller's name for it.
  /// It is followed by a record whose `to_world` is its pose at the end of the segment. For a swept leaf, that record's
  /// two offsets lead from the leaf's number to its SweptCorners at the start, and from those to the ones at the end.
  uint32_t moves : 1 = 0;
  alignas(16) Affine to_world;
};

/// A leaf whose tags are the packed normals of its corners.
using SweptCorners = Leaf;

struct BvhView {
  Span<const WideNode> nodes;
  Span<const Leaf> leaves;
  Span<const TreeInstance> instances;
  /// Only unfiltered triangles, which a leaner traversal handles.
  bool is_plain = true;
  /// A traversal heeds no other flags of a leaf. Where this is a constant, the compiler leaves their code out.
  uint16_t heeded_flags = LeafFlag::all;
  uint32_t root = 0;
  bool runs_from_lights = false;  ///< Closest hits are sought the way that light goes, and not from the camera.
  /// The time that the shutter is open is cut into segments. Each has a tree, in which all motion is straight.
  Span<const uint32_t> segment_roots;
  float blend = 0;  ///< How far into the segment of `root` the rays are.

  SUNDOG_HD bool moves() const { return !segment_roots.empty(); }

  /// `time` runs from 0 to 1. Returns the segment.
  SUNDOG_HD uint32_t set_time(float time) {
    const float place = time * static_cast<float>(segment_roots.size);
    const uint32_t segment = min(static_cast<uint32_t>(place), static_cast<uint32_t>(segment_roots.size) - 1);
    root = segment_roots[segment];
    blend = place - static_cast<float>(segment);
    return segment;
  }

  SUNDOG_HD TreeInstance instance_at(uint32_t index, float within) const {
    TreeInstance instance = instances[index];
    if (moves() && instance.moves) {
      instance.to_world = mix(instance.to_world, instances[index + 1].to_world, within);
      instance.to_object = inverted(instance.to_world);
    }
    return instance;
  }

  SUNDOG_HD const SweptCorners& swept_corners(const Leaf& leaf, uint32_t instance, bool at_end) const {
    const TreeInstance& end = instances[instance + 1];
    return leaves[leaf.number() + end.number_offset + (at_end ? end.owner_offset : 0)];
  }

  /// A swept leaf as it is at that time.
  SUNDOG_HD Leaf leaf_at(Leaf leaf, uint32_t instance, float within) const {
    if (!moves() || !(leaf.flags() & LeafFlag::swept)) return leaf;
    const Leaf start = load_constant(swept_corners(leaf, instance, false)),
               end = load_constant(swept_corners(leaf, instance, true));
    SUNDOG_UNROLL
    for (int row = 0; row < 3; ++row) leaf.rows[row].values = mix(start.rows[row].values, end.rows[row].values, within);
    return leaf;
  }

  SUNDOG_HD uint32_t owner_offset(uint32_t instance) const {
    return instance == no_index ? 0 : instances[instance].owner_offset;
  }
};

/// Leaves of the store's array, as one instance or none places them.
struct LeafRun {
  uint32_t first, count, instance;
};

struct Hit {
  float t = infinity;
  uint32_t leaf = no_index;
  uint32_t instance = no_index;

  SUNDOG_HD bool found() const { return leaf != no_index; }
};

/// The number of the primitive that was hit, distinct for each instance of it.
SUNDOG_HD uint32_t primitive_number(const BvhView& bvh, const Hit& hit) {
  const uint32_t number = bvh.leaves[hit.leaf].number();
  return hit.instance == no_index ? number : number + bvh.instances[hit.instance].number_offset;
}

}  // namespace sundog
