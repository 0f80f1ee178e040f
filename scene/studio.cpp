#include "scene/sky.h"

namespace sundog {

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
