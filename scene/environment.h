// Light from infinitely far away, as kernels read it.
#pragma once

#include "core/color.h"
#include "core/distribution.h"
#include "core/sampling.h"

namespace sundog {

enum class MapLayout : uint8_t {
  LatitudeLongitude,  ///< OpenEXR's: +y at the top, +z in the middle, +x a quarter of the way from the left.
  EqualArea,          ///< pbrt's square: +z in the middle. Clarberg 2008.
};

/// `uv` runs from the image's top left corner.
SUNDOG_HD Vec3 map_to_direction(MapLayout layout, Vec2 uv) {
  if (layout == MapLayout::LatitudeLongitude) {
    const Vec2 around = circle_point(uv.x), down = circle_point(0.5f + uv.y / 2);
    return {-down.y * around.y, down.x, down.y * around.x};
  }
  const Vec2 p{2 * uv.x - 1, 2 * uv.y - 1};
  const float side = 1 - fabsf(p.x) - fabsf(p.y), r = 1 - fabsf(side), sine = r * safe_sqrt(2 - r * r);
  const float angle = pi / 4 * (r > 0 ? (fabsf(p.y) - fabsf(p.x)) / r + 1 : 1);
  return {copysignf(sine * cosf(angle), p.x), copysignf(sine * sinf(angle), p.y), copysignf(1 - r * r, side)};
}

SUNDOG_HD Vec2 direction_to_map(MapLayout layout, Vec3 d) {
  if (layout == MapLayout::LatitudeLongitude) {
    return {0.5f - atan2f(d.x, d.z) * (inverse_pi / 2), atan2f(sqrtf(madd(d.x, d.x, d.z * d.z)), d.y) * inverse_pi};
  }
  const float r = sqrtf(madd(d.x, d.x, d.y * d.y) / (1 + fabsf(d.z)));
  const float v = r * atan2f(fabsf(d.y), fabsf(d.x)) * (2 * inverse_pi), u = r - v;
  const Vec2 p = d.z < 0 ? Vec2{1 - v, 1 - u} : Vec2{u, v};
  return {(copysignf(p.x, d.x) + 1) / 2, (copysignf(p.y, d.y) + 1) / 2};
}

struct EnvironmentValue {
  Rgb radiance{};
  float pdf = 0;
};

struct EnvironmentSample {
  Vec3 direction{};
  EnvironmentValue value;
};

/// Without pixels it is `scale` in every direction.
struct EnvironmentView {
  Rgb scale{};
  Span<const Rgb> pixels;
  int width = 0, height = 0;
  MapLayout layout = MapLayout::LatitudeLongitude;
  Frame axes{};
  Distribution rows;
  Span<const float> column_cdfs;  ///< One table of width + 1 entries for each row.
  uint32_t spectrum = no_index;

  /// Without the tables, a map's density is 0.
  template <bool HasTables = true>
  SUNDOG_HD EnvironmentValue evaluate(Vec3 direction) const {
    if (pixels.empty()) return {scale, uniform_sphere_pdf};
    const Vec3 local = axes.to_local(direction);
    const Vec2 uv = direction_to_map(layout, local);
    const Vec2 position{uv.x * static_cast<float>(width), uv.y * static_cast<float>(height)};
    const int x = clamp(static_cast<int>(position.x), 0, width - 1),
              y = clamp(static_cast<int>(position.y), 0, height - 1);
    return value(x, y, position, local, HasTables ? rows.probability(y) * columns(y).probability(x) : 0);
  }

  SUNDOG_HD EnvironmentSample sample(Vec2 u) const {
    if (pixels.empty()) return {sample_sphere(u), {scale, uniform_sphere_pdf}};
    const BinSample row = rows.sample(u.y), column = columns(static_cast<int>(row.bin)).sample(u.x);
    const Vec2 position{static_cast<float>(column.bin) + column.offset, static_cast<float>(row.bin) + row.offset};
    const Vec3 local =
        map_to_direction(layout, {position.x / static_cast<float>(width), position.y / static_cast<float>(height)});
    return {axes.to_world(local), value(static_cast<int>(column.bin), static_cast<int>(row.bin), position, local,
                                        row.probability * column.probability)};
  }

  /// Wraps around in x and stops at the poles.
  SUNDOG_HD Rgb pixel(int x, int y) const {
    const int column = x < 0 ? width - 1 : x >= width ? 0 : x;
    return pixels[static_cast<size_t>(clamp(y, 0, height - 1)) * static_cast<size_t>(width) + column];
  }

  SUNDOG_HD Distribution columns(int row) const {
    const size_t size = static_cast<size_t>(width) + 1;
    return {{&column_cdfs[static_cast<size_t>(row) * size], size}};
  }

  /// Equal-area maps are read without filtering, as pbrt reads them.
  SUNDOG_HD EnvironmentValue value(int x, int y, Vec2 position, Vec3 local, float probability) const {
    const float density = probability * static_cast<float>(width) * static_cast<float>(height);
    if (layout == MapLayout::EqualArea) return {pixel(x, y) * scale, density * uniform_sphere_pdf};
    const float left = floorf(position.x - 0.5f), top = floorf(position.y - 0.5f);
    const auto row = [&](int at) {
      return mix(pixel(static_cast<int>(left), at), pixel(static_cast<int>(left) + 1, at), position.x - 0.5f - left);
    };
    const Rgb radiance = mix(row(static_cast<int>(top)), row(static_cast<int>(top) + 1), position.y - 0.5f - top);
    const float sine = max(sqrtf(madd(local.x, local.x, local.z * local.z)), 1e-6f);
    return {radiance * scale, density / (2 * pi * pi * sine)};
  }
};

}  // namespace sundog
