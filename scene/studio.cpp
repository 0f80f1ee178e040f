#include "scene/sky.h"

namespace sundog {
namespace {

/// A rectangle of light with soft edges.
struct Panel {
  Vec3 towards;
  Vec2 half_size;  ///< At a distance of 1.
  float radiance;

  float along(Vec3 way) const {
    const Vec3 z = normalize(towards), x = normalize(cross({0, 1, 0}, z)),
               local = Frame{x, cross(z, x), z}.to_local(way);
    const auto inside = [&local](float offset, float half) {
      return smoothstep(-1.15f, -0.85f, -std::abs(offset) / (half * local.z));
    };
    return local.z > 0 ? radiance * inside(local.x, half_size.x) * inside(local.y, half_size.y) : 0;
  }
};

/// `room` gives the radiance between the panels.
Environment panelled_room(std::span<const Panel> panels, float (*room)(Vec3)) {
  constexpr int width = 256, height = 128;
  Image image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Vec3 way = map_to_direction(MapLayout::LatitudeLongitude, {(static_cast<float>(x) + 0.5f) / width,
                                                                       (static_cast<float>(y) + 0.5f) / height});
      float radiance = room(way);
      for (const Panel& panel : panels) radiance += panel.along(way);
      image.at(x, y) = gray(radiance);
    }
  }
  return {gray(1), std::make_shared<EnvironmentMap>(std::move(image), MapLayout::LatitudeLongitude)};
}

}  // namespace

Environment softbox() {
  // The key, the fill, a top light and two rims. None is in a level view, so the backdrop stays plain.
  constexpr Panel panels[] = {{{-0.7f, 0.65f, 0.8f}, {0.34f, 0.28f}, 6},
                              {{0.9f, 0.2f, 0.65f}, {0.16f, 0.3f}, 1.6f},
                              {{0.1f, 1, -0.15f}, {0.45f, 0.25f}, 3},
                              {{1, 0.45f, -0.5f}, {0.07f, 0.3f}, 3},
                              {{-1, 0.35f, -0.45f}, {0.09f, 0.35f}, 2.5f}};
  return panelled_room(panels, [](Vec3 way) {
    return mix(0.13f, 0.22f, smoothstep(-0.9f, 0.4f, way.y)) + 0.25f * smoothstep(0.0f, 1.0f, way.z);
  });
}

Environment light_tent() {
  // The key, the fill, a top light and a strip.
  constexpr Panel panels[] = {{{-0.8f, 0.7f, 0.65f}, {0.36f, 0.32f}, 5},
                              {{0.9f, 0.15f, 0.6f}, {0.2f, 0.4f}, 0.9f},
                              {{0.05f, 1, -0.2f}, {0.6f, 0.55f}, 1.6f},
                              {{1, 0.35f, -0.35f}, {0.06f, 0.4f}, 2.5f}};
  return panelled_room(panels, [](Vec3 way) {
    const float sweep = smoothstep(0.55f, 0.88f, dot(way, normalize(Vec3{0, -0.4f, -1})));
    const float floor = mix(0.06f, 0.3f, smoothstep(0.0f, 0.35f, -way.y)) + 0.16f * smoothstep(0.2f, 1.0f, way.z);
    return mix(floor, 1.25f, sweep);
  });
}

Environment studio(float intensity) {
  constexpr int width = 128, height = 64;
  constexpr Rgb floor{0.012f, 0.015f, 0.022f}, wall{0.035f, 0.05f, 0.08f}, softbox{0.20f, 0.25f, 0.36f};
  Image image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Vec3 way = map_to_direction(MapLayout::LatitudeLongitude, {(static_cast<float>(x) + 0.5f) / width,
                                                                       (static_cast<float>(y) + 0.5f) / height});
      image.at(x, y) = mix(floor, wall, smoothstep(-0.8f, 0.2f, way.y)) +
                       softbox * smoothstep(-0.35f, 0.8f, dot(way, normalize(Vec3{0.3f, 0.6f, 0.75f})));
    }
  }
  return {gray(intensity),
          std::make_shared<EnvironmentMap>(std::move(image), MapLayout::LatitudeLongitude),
          {},
          DistantLight{Rgb{5.6f, 5.1f, 4.4f} * intensity, normalize(Vec3d{-0.85, 0.65, 0.25}), 4}};
}

}  // namespace sundog
