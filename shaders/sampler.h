// The random numbers of a path, keyed on seed, pixel, sample and depth.
#pragma once

#include "core/sobol.h"
#include "shaders/path.h"

namespace sundog {

/// Later vertices use Philox: stratification no longer helps there.
constexpr uint32_t sobol_depth = 4;

enum class Purpose : uint8_t { Camera, Vertex, Collision, Transmittance };

SUNDOG_HD uint32_t stream_number(PathKey key, Purpose purpose) {
  return static_cast<uint32_t>(key.depth) << 2 | static_cast<uint32_t>(purpose);
}

SUNDOG_HD PhiloxStream path_stream(const RenderView& view, uint32_t pixel, PathKey key, Purpose purpose) {
  return {view.seed, view.lone_pixel(pixel), key.sample, stream_number(key, purpose)};
}

SUNDOG_HD uint32_t pixel_seed(const RenderView& view, uint32_t pixel, PathKey key, Purpose purpose) {
  const uint32_t image_seed = hash(hash(static_cast<uint32_t>(view.seed)), static_cast<uint32_t>(view.seed >> 32));
  return hash(hash(image_seed, view.lone_pixel(pixel)), stream_number(key, purpose));
}

template <int Count>
SUNDOG_HD void draw_pairs(const RenderView& view, uint32_t pixel, PathKey key, Purpose purpose, Vec2 (&pairs)[Count]) {
  static_assert(Count % 2 == 0);
  if (view.sampler == SamplerKind::Sobol && key.depth < sobol_depth) {
    const uint32_t seed = pixel_seed(view, pixel, key, purpose);
    SUNDOG_UNROLL
    for (int i = 0; i < Count; ++i) pairs[i] = sobol_point(key.sample, hash(seed, static_cast<uint32_t>(i)));
    return;
  }
  PhiloxStream stream = path_stream(view, pixel, key, purpose);
  SUNDOG_UNROLL
  for (int i = 0; i < Count; i += 2) {
    const RandomBits bits = stream.next();
    pairs[i] = {to_unit(bits.a), to_unit(bits.b)};
    pairs[i + 1] = {to_unit(bits.c), to_unit(bits.d)};
  }
}

struct VertexRandoms {
  Vec2 light_point, direction;
  float light_choice, lobe, roulette, fire_cell;
};

SUNDOG_HD VertexRandoms draw_vertex_randoms(const RenderView& view, const PathState& path,
                                            Purpose purpose = Purpose::Vertex) {
  const PathKey key = path.history.key;
  if (!view.has_first_sampler && view.sampler == SamplerKind::Sobol && key.depth < sobol_depth) {
    // The samples that choose one light, or one lobe, are then well spread over it too.
    const uint32_t seed = pixel_seed(view, path.throughput.pixel, key, purpose);
    const uint32_t for_light = hash(seed, 0U), for_lobe = hash(seed, 1U);
    const Vec2 rest = sobol_point(key.sample, hash(seed, 2U));
    return {sobol_point(key.sample, for_light),
            sobol_point(key.sample, for_lobe),
            sobol_third(key.sample, for_light),
            sobol_third(key.sample, for_lobe),
            rest.x,
            rest.y};
  }
  Vec2 pairs[4];
  draw_pairs(view, path.throughput.pixel, key, purpose, pairs);
  return {pairs[0], pairs[1], pairs[2].x, pairs[3].x, pairs[3].y, pairs[2].y};
}

}  // namespace sundog
