// The bottom-up builder: Benthin, Meister, Barczak, Mehalwal, Tsakok and Kensler 2024, "H-PLOC: Hierarchical Parallel
// Locally-Ordered Clustering for Bounding Volume Hierarchy Construction".
//
// Primitives are sorted along a Morton curve, whose prefixes form a hierarchy of ranges. Going up that hierarchy, each
// range merges its clusters with their nearest neighbours until few enough are left for the next.
#pragma once

#include <optional>

#include "bvh/leaf_box.h"
#include "bvh/linked_tree.h"

namespace sundog {

/// What a range may keep. Its parent starts with twice as many, one for each lane of a warp.
constexpr uint32_t kept_clusters = 16, window_size = 2 * kept_clusters;

struct alignas(16) Cluster {
  Box box;
  uint32_t node;
  /// Each leaf brings one inner node. A merge uses up that of its right cluster, and so needs no counter.
  uint32_t spare_node;
};

/// What a team of threads shares while it merges one range.
struct ClusterWindow {
  Cluster clusters[2][window_size];
  uint8_t nearest[window_size];
};

/// Sorted primitives from `first` to `last`, of which those from `middle` on came from the right child.
struct MortonRange {
  uint32_t first, middle, last;
};

struct Clustering {
  LinkedView tree;
  Span<const uint64_t> keys;
  Span<Cluster> clusters;   ///< A range's own, from its first place on.
  Span<uint8_t> counts;     ///< How many those are, once the range has been merged.
  Span<uint32_t> meetings;  ///< For each gap between keys, 1 + the far end of the first range to arrive there.

  SUNDOG_HD uint32_t size() const { return tree.leaves(); }
  SUNDOG_HD bool is_whole(const MortonRange& range) const { return range.last - range.first + 1 == size(); }
  SUNDOG_HD bool needs_merging(const MortonRange& range) const {
    return range.last - range.first >= kept_clusters || is_whole(range);
  }

  /// Grows the range to its parent, unless its sibling is not ready: then that one's thread will. Apetrei 2014, "Fast
  /// and Simple Agglomerative LBVH Construction".
  SUNDOG_HD bool climb(MortonRange& range) const {
    if (is_whole(range)) return false;
    const bool is_left = range.first == 0 || (range.last + 1 < size() && is_closer(range.last, range.first - 1));
    const uint32_t gap = is_left ? range.last : range.first - 1;
    const uint32_t other = hand_over(meetings[gap], 1 + (is_left ? range.first : range.last));
    range.middle = gap + 1;
    (is_left ? range.last : range.first) = other - 1;
    return other != 0;
  }

  /// All of `team` call this together. It has for_each(count, work), and ballot(count, test) for a mask of results.
  template <class Team>
  SUNDOG_HD void merge(const MortonRange& range, ClusterWindow& window, const Team& team) const {
    const uint32_t lefts = cluster_count(range.first, range.middle);
    uint32_t count = lefts + cluster_count(range.middle, range.last + 1), side = 0;
    team.for_each(count, [&](uint32_t i) {
      window.clusters[0][i] = clusters[i < lefts ? range.first + i : range.middle + i - lefts];
    });
    for (; count > (is_whole(range) ? 1 : kept_clusters); side ^= 1) {
      const Cluster* const now = window.clusters[side];
      team.for_each(count, [&](uint32_t i) { window.nearest[i] = nearest_cluster(now, count, i); });
      const auto is_paired = [&](uint32_t i) { return window.nearest[window.nearest[i]] == i; };
      const uint32_t gone = team.ballot(count, [&](uint32_t i) { return is_paired(i) && window.nearest[i] < i; });
      team.for_each(count, [&](uint32_t i) {
        if (gone >> i & 1) return;
        window.clusters[side ^ 1][i - count_bits(gone & ((1U << i) - 1))] =
            is_paired(i) ? join(now[i], now[window.nearest[i]]) : now[i];
      });
      count -= count_bits(gone);
    }
    team.for_each(count, [&](uint32_t i) {
      clusters[range.first + i] = window.clusters[side][i];
      if (i == 0) counts[range.first] = static_cast<uint8_t>(count);
    });
  }

 private:
  /// Whether the keys on the two sides of gap `a` share a longer prefix than those of `b`. Places break ties.
  SUNDOG_HD bool is_closer(uint32_t a, uint32_t b) const {
    const uint64_t across_a = keys[a] ^ keys[a + 1], across_b = keys[b] ^ keys[b + 1];
    return across_a != across_b ? across_a < across_b : (a ^ (a + 1)) < (b ^ (b + 1));
  }

  SUNDOG_HD uint32_t cluster_count(uint32_t first, uint32_t end) const {
    return end - first <= kept_clusters ? end - first : counts[first];
  }

  /// Pairs have one order for both their members, so the best pair always agrees. Among equal areas, places 0 and 1
  /// pair up, 2 and 3, and so on, which keeps a heap of identical boxes shallow.
  SUNDOG_HD static uint8_t nearest_cluster(const Cluster* all, uint32_t count, uint32_t own) {
    const Box box = all[own].box;
    uint32_t best = no_index;
    for (uint32_t other = 0; other < count; ++other) {
      const uint32_t rank =
          (float_bits(fabsf(joined(box, all[other].box).half_area())) & ~(window_size - 1)) | (own ^ other);
      best = other == own ? best : min(best, rank);
    }
    return static_cast<uint8_t>(best % window_size ^ own);
  }

  SUNDOG_HD Cluster join(const Cluster& left, const Cluster& right) const {
    const Box box = joined(left.box, right.box);
    tree.link(right.spare_node, box, left.node, right.node);
    return {box, right.spare_node, left.spare_node};
  }
};

/// Entry i bounds the centres of every `partial.size`-th leaf, or the boxes of an earlier such step.
struct CenterBoundsStep {
  Span<const Leaf> leaves;
  Span<const Box> boxes;
  Span<Box> partial;

  SUNDOG_HD void operator()(uint32_t i) const {
    Box box;
    for (size_t n = i; n < leaves.size; n += partial.size) box.grow(leaf_box(load_constant(leaves[n])).center());
    for (size_t n = i; n < boxes.size; n += partial.size) box.grow(boxes[n]);
    partial[i] = box;
  }
};

struct MortonStep {
  Span<const Leaf> leaves;
  Span<const Box> centers;
  Span<uint64_t> keys;
  Span<uint32_t> order;

  /// Puts two zero bits after each of 21.
  SUNDOG_HD static uint64_t spread(uint64_t bits) {
    bits = (bits | bits << 32) & 0x1f00000000ffff;
    bits = (bits | bits << 16) & 0x1f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & 0x1249249249249249;
  }

  SUNDOG_HD void operator()(uint32_t i) const {
    constexpr float cells = (1 << 21) - 1;
    // Cells are cubes. Division in double is exact on both processors.
    const auto scale = static_cast<float>(cells / max(double{max_component(centers[0].size())}, 1e-30));
    const Vec3 at = min((leaf_box(load_constant(leaves[i])).center() - centers[0].low) * scale, splat(cells));
    const Vector3<uint32_t> cell = at.as<uint32_t>();
    keys[i] = spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z);
    order[i] = i;
  }
};

struct FirstClustersStep {
  Clustering job;
  Span<const Leaf> leaves;
  Span<const uint32_t> order;
  Span<int64_t> crowded;

  SUNDOG_HD void operator()(uint32_t i) const {
    const Box box = leaf_box(load_constant(leaves[order[i]]));
    job.tree.nodes[i] = {box, order[i], no_index};
    job.clusters[i] = {box, i, job.size() + i - 1};
    if (i % kept_clusters == 0 && i + kept_clusters < job.size() && job.keys[i] == job.keys[i + kept_clusters])
      atomic_add(crowded[0], kept_clusters);
  }
};

struct MarkRootStep {
  Clustering job;

  SUNDOG_HD void operator()(uint32_t /*i*/) const { job.tree.parents[job.clusters[0].node] = no_index; }
};

struct ClusteredTree {
  LinkedView tree;
  uint32_t root;
};

/// Gives nothing if an outlier has pressed an eighth of the primitives into cells so full that the curve cannot sort
/// them. `leaves` must not be empty.
template <class Processor>
std::optional<ClusteredTree> cluster_leaves(Processor& processor, Span<const Leaf> leaves) {
  const size_t size = leaves.size;
  Span<const Box> centers;
  for (const size_t count : {min<size_t>(size, 1 << 16), size_t{1024}, size_t{32}, size_t{1}}) {
    const Span<Box> partial = processor.template scratch<Box>(count);
    processor.run(count, CenterBoundsStep{centers.empty() ? leaves : Span<const Leaf>{}, centers, partial});
    centers = partial;
  }
  Span<uint64_t> keys = processor.template scratch<uint64_t>(size);
  Span<uint32_t> order = processor.template scratch<uint32_t>(size);
  processor.run(size, MortonStep{leaves, centers, keys, order});
  processor.sort(keys, order);

  const Clustering job{
      {processor.template scratch<LinkedNode>(2 * size - 1), processor.template scratch<uint32_t>(2 * size - 1)},
      keys,
      processor.template scratch<Cluster>(size),
      processor.template scratch<uint8_t>(size),
      processor.template zeros<uint32_t>(size)};
  const Span<int64_t> crowded = processor.template zeros<int64_t>(1);
  processor.run(size, FirstClustersStep{job, leaves, order, crowded});
  if (static_cast<size_t>(processor.read(crowded.data)) > size / 8) return {};
  processor.cluster(job);
  processor.run(1, MarkRootStep{job});
  return ClusteredTree{job.tree, processor.read(job.clusters.data).node};
}

}  // namespace sundog
