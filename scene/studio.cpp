#include "scene/sky.h"

namespace sundog {

Environment studio(float intensity) {
  constexpr int width = 128, height = 64;
  constexpr Rgb floor{0.012f, 0.015f, 0.022f}, wall{0.035f, 0.05f, 0.08f}, softbox{0.42f, 0.50f, 0.66f};
  Image image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Vec3 way = map_to_direction(MapLayout::LatitudeLongitude, {(static_cast<float>(x) + 0.5f) / width, (static_cast<float>(y) + 0.5f) / height});
      image.at(x, y) = mix(floor, wall, smoothstep(-0.8f, 0.2f, way.y)) + softbox * smoothstep(-0.35f, 0.8f, dot(way, normalize(Vec3{0.3f, 0.6f, 0.75f})));
    }
  }
  return {gray(intensity), std::make_shared<EnvironmentMap>(std::move(image), MapLayout::LatitudeLongitude), {},
          DistantLight{Rgb{4.4f, 4.0f, 3.5f} * intensity, normalize(Vec3d{-0.75, 0.7, 0.3}), 4}};
}

}  // namespace sundog
