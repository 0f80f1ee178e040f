// Work that tests a processor or the renderer's walks, beside the stages of a render.
#pragma once

#include "core/random.h"
#include "renderer/checks/dense_walk.h"
#include "shaders/surface.h"

namespace sundog {

/// An index that is put together at run time, as those of voxels and paths are.
struct IndexCase {
  uint64_t base;
  uint32_t stride, count;
  uint64_t offset, quotient;  ///< Answers: of the byte at base + stride * count, and that index over `stride`.
};

struct PhiloxCase {
  uint32_t counter[4], key[2];
  RandomBits bits;  ///< The answer.
};

struct WalkProbe {
  Ray ray;  ///< In the grid's coordinates.
  uint32_t medium;
  bool is_voxel_by_voxel;
  WalkVerdict verdict;  ///< The answer.
};

struct TestJob {
  enum class Kind : uint8_t { Index, FarWrite, Philox, Compact, BruteForce, DenseWalk };

  Kind kind = Kind::Index;
  CheckLog* checks = nullptr;  ///< As in a RenderView. The last two kinds exist in the checked build alone.
  Span<IndexCase> indices;
  Span<uint8_t> bytes;  ///< What the indices point into, or the flags to compact.
  Span<PhiloxCase> philox;
  Span<uint32_t> slots;  ///< The first counts the others.

  SceneView scene;
  Span<const Ray> rays;
  Span<const LeafRun> runs;
  Span<uint64_t> nearest;  ///< For each ray, the least hit_key().
  Span<WalkProbe> walks;
};

/// Orders hits as the traversal does: by distance, then by number.
SUNDOG_HD uint64_t hit_key(float t, uint32_t number) { return uint64_t{float_bits(t)} << 32 | number; }
constexpr uint64_t no_hit_key = ~uint64_t{0};

/// Tests one ray against one run of leaves, without looking at any node.
SUNDOG_HD void brute_force_entry(const TestJob& job, uint32_t i) {
  const BvhView& bvh = job.scene.surfaces;
  const Ray world_ray = job.rays[i % job.rays.size];
  const LeafRun run = job.runs[i / job.rays.size];
  Ray ray = world_ray;
  uint32_t number_offset = 0;
  if (!ray.is_usable()) return;
  if (run.instance != no_index) {
    const TreeInstance instance = bvh.instance_at(run.instance, bvh.blend);
    ray = {.origin = instance.to_object.point(ray.origin), .direction = instance.to_object.vector(ray.direction)};
    number_offset = instance.number_offset;
  }
  const ShearedRay sheared = shear_ray(ray.origin, ray.direction);
  for (uint32_t index = run.first; index < run.first + run.count; ++index) {
    const Leaf leaf = bvh.leaf_at(bvh.leaves[index], run.instance, bvh.blend);
    const bool is_sphere = (leaf.flags() & LeafFlag::sphere) != 0;
    TriangleHit hit{};
    Vec2 sides{};
    if (leaf.flags() & LeafFlag::instance) continue;
    if (is_sphere ? !intersect_sphere(ray.origin, ray.direction, leaf.center(), leaf.radius(), sides)
                  : !intersect_triangle(sheared, bvh, bvh.leaves[index], run.instance, bvh.blend, hit))
      continue;
    if ((leaf.flags() & LeafFlag::twin) && is_from_behind(leaf.flags(), hit)) continue;
    SUNDOG_NO_UNROLL
    for (int side = 0; side < (is_sphere ? 2 : 1); ++side) {
      const float t = !is_sphere  ? hit.t
                      : side == 0 ? sides.x
                                  : sides.y,
                  led = leaf.flags() & LeafFlag::decal ? t * (1 - decal_lead) : t;
      const uint32_t number = leaf.number() + number_offset;
      if (led > 0 && led < world_ray.t_max &&
          (!(leaf.flags() & LeafFlag::filtered) ||
           AlphaFilter{&job.scene}(leaf, world_ray, {hit.weights, ray.at(t), number, run.instance, false})))
        atomic_min(job.nearest[i % job.rays.size], hit_key(led, number));
    }
  }
}

template <TestJob::Kind Kind>
SUNDOG_HD void test_entry(const TestJob& job, uint32_t i) {
  if constexpr (Kind == TestJob::Kind::Index || Kind == TestJob::Kind::FarWrite) {
    IndexCase& entry = job.indices[i];
    const size_t index = entry.base + size_t{entry.stride} * entry.count;
    if (Kind == TestJob::Kind::FarWrite) job.bytes[index] = static_cast<uint8_t>(i + 1);
    entry.offset = reinterpret_cast<uintptr_t>(&job.bytes[index]) - reinterpret_cast<uintptr_t>(job.bytes.data);
    entry.quotient = index / entry.stride;
  } else if constexpr (Kind == TestJob::Kind::Philox) {
    PhiloxCase& entry = job.philox[i];
    entry.bits = philox_block({entry.counter[0], entry.counter[1], entry.counter[2], entry.counter[3]},
                              {entry.key[0], entry.key[1]});
  } else if constexpr (Kind == TestJob::Kind::Compact) {
    if (job.bytes[i] != 0) job.slots[1 + take_slot(job.slots[0])] = i;
  } else if constexpr (Kind == TestJob::Kind::BruteForce && is_checked_build) {
    brute_force_entry(job, i);
  } else if constexpr (is_checked_build) {
    WalkProbe& probe = job.walks[i];
    probe.verdict = compare_with_dense_walk(job.scene.media[probe.medium].grid, probe.ray, probe.is_voxel_by_voxel);
  }
}

/// Calls run.template operator()<kind>().
template <class Run>
void for_test_kind(TestJob::Kind kind, const Run& run) {
  using Kind = TestJob::Kind;
  switch (kind) {
    case Kind::Index: return run.template operator()<Kind::Index>();
    case Kind::FarWrite: return run.template operator()<Kind::FarWrite>();
    case Kind::Philox: return run.template operator()<Kind::Philox>();
    case Kind::Compact: return run.template operator()<Kind::Compact>();
    case Kind::BruteForce: return run.template operator()<Kind::BruteForce>();
    case Kind::DenseWalk: return run.template operator()<Kind::DenseWalk>();
  }
}

}  // namespace sundog
