// What guiding has learned of a scene, and what it learns from, as kernels read them.
#pragma once

#include "shaders/guiding/warp.h"

namespace sundog {

/// Each kind of vertex has an octree of its own, so that the two sides of a wall share nothing. The first three kinds
/// come in six orientations each.
enum class GuideRoot : uint8_t { Rough = 0, Glossy = 6, DirectedMedium = 12, EvenMedium = 18, Count };

/// The light that a white vertex in the cell sends on.
struct alignas(16) GuideCell {
  float mean;        ///< Of all of it. 0 if nothing is known.
  float scattered;   ///< The root mean square of what a scattered ray brings.
  float cost;        ///< The vertices that such a ray leads to.
  float visibility;  ///< The root mean square of the share of a shadow ray's light that arrives.
};

struct GuideView {
  static constexpr int levels = 22;
  /// Errors are relative to a pixel's value, but hardly show in one that is darker than this share of the level.
  static constexpr float darkness = 0.25f;

  /// Eight for each cell, with the roots first. Where there is none (0), the cell itself serves that octant.
  Span<const uint32_t> children;
  Span<GuideCell> cells;
  Warps<32> directions;  ///< Over the equal-area map of the sphere.
  Warps<16> lights;      ///< Over the random numbers that choose a light and a point on it.
  Vec3 corner{};         ///< Of the octrees' cube.
  float inverse_side = 0;
  float level = 1;           ///< The image's typical brightness.
  float cost_per_error = 0;  ///< The root of a pixel sample's vertices over its relative variance.

  SUNDOG_HD bool is_in_use() const { return !cells.empty(); }

  /// Returns the cell times 8, plus the octant of it.
  SUNDOG_HD uint32_t octant_at(uint32_t root, Vec3 position) const {
    const Vec3 place = min(max((position - corner) * inverse_side, splat(0.0f)), splat(below_one));
    const auto steps = (place * (1 << levels)).as<uint32_t>();
    uint32_t octant = 0;
    SUNDOG_NO_UNROLL
    for (uint32_t cell = root, bit = levels - 1;; --bit) {
      octant = 8 * cell + (steps.x >> bit & 1) + 2 * (steps.y >> bit & 1) + 4 * (steps.z >> bit & 1);
      cell = children[octant];
      if (cell == 0 || bit == 0) return octant;
    }
  }
};

/// For paths that start at the lights.
struct LightPathView {
  static constexpr float sun_reach = 32;

  Distribution choice;  ///< By power, with a bin for each light. Empty unless such paths are traced.
  float total_power = 0;
  /// Distant lights shine mostly within a radius of this point, and ever more thinly up to `sun_reach` times as far.
  Vec3 sun_target{};
  float sun_radius = 0;
  bool has_delta_lights = false;  ///< Points and parallel light take part.
  bool is_tracing = false;        ///< The wavefront holds them, in place of paths from the camera.

  SUNDOG_HD bool is_in_use() const { return !choice.cdf.empty(); }
  /// The inverse of the density of a distant light's rays, so far from the target.
  SUNDOG_HD float sun_area(float offset) const {
    return pi * logf(1 + sun_reach * sun_reach) * (square(sun_radius) + square(offset));
  }
};

/// One vertex of a training path. Weights are means over the channels.
struct alignas(16) VertexRecord {
  Vec3 position;
  uint16_t depth;
  uint8_t root, light_bin;
  float carried;        ///< The throughput, times the albedo.
  float offered;        ///< What the shadow ray delivers if it arrives, or 0 without one.
  float onward;         ///< The throughput of the scattered ray, or 0 without one.
  float survival;       ///< That ray's chance, or 0 if roulette ended it.
  float light_density;  ///< Of the warp that chose the shadow ray, or 0 if none did.
  float light_survival;
  float breadth;
  uint16_t direction_bin;  ///< Beyond the last, unless a direction was drawn that is not specular.
  uint16_t lobe;           ///< The BSDF's density in that direction, in 65,535ths and at most 1.
};

/// What is summed for each cell, beside the bins of its warps.
enum class CellSum : uint8_t { Vertices, Light, ScatteredSquares, Rays, Cost, ShadowRays, VisibleSquares, Count };

enum class LearningStep : uint8_t { CountOctants, Inherit, Gather, Judge, Weigh, SumRows, Fit, Fade };

/// Training paths add nothing to the image. In place of a pixel each carries the number of one of the `slots`, which
/// moves on with the path, so that the light found at each vertex is known.
struct TrainingView {
  /// Each chosen pixel gets a group of paths: two sequences of samples, whose difference gives its variance.
  static constexpr uint32_t sequence_size = 16, group_size = 2 * sequence_size;
  /// So many groups lie close together in the image.
  static constexpr uint32_t block_groups = 8;

  uint32_t paths = 0;        ///< 0 unless the wavefront holds training paths.
  uint32_t max_records = 0;  ///< For each path.
  /// Slot 0 has what the camera sees, 2k + 1 the shadow ray of record k, and 2k + 2 the rest up to the next record.
  Span<int64_t> slots;
  Span<VertexRecord> records;
  Span<uint32_t> last_depths;  ///< Of each path's last vertex, plus 1.

  LearningStep step = LearningStep::Gather;
  uint32_t stride = 1;  ///< Only every such path counts towards the growth of the trees.
  Span<int64_t> octant_counts;
  uint32_t first_new_cell = 0;
  Span<const uint32_t> ancestors;  ///< For each new cell, an old one.
  Span<int64_t> sums;              ///< For each cell: each CellSum, and then a count and a sum of squares for each bin.
  Span<float> bin_weights, row_weights;
  float memory = 0;          ///< The share of the sums that is kept for the next round.
  Span<Vec2> pixel_moments;  ///< The mean and variance of each group.

  /// Early vertices are all recorded, and later ones more and more rarely.
  SUNDOG_HD static uint32_t depth_of_record(uint32_t k) { return k < 4 ? k : 3 + (k - 3) * (k - 2) / 2; }
  SUNDOG_HD uint32_t place(uint32_t index, uint32_t path) const { return index * paths + path; }
};

}  // namespace sundog
