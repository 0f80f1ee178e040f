// Lights as kernels read them.
#pragma once

#include "bvh/layout.h"
#include "scene/environment.h"

namespace sundog {

struct Light {
  enum class Kind : uint8_t { Environment, Distant, Point, Triangle, Sphere, Fire };

  struct Distant {
    Rgb irradiance;
    Vec3 direction;    ///< Towards the light.
    float cap_height;  ///< 1 - cos(angular radius); 0 for parallel light.
  };
  struct Point {
    Rgb intensity;
    Vec3 position, direction;
    float cos_cutoff, cos_full;
  };

  Kind kind;
  union {
    Distant distant;
    Point point;
    Leaf leaf;        ///< A triangle or sphere, in world space.
    uint32_t medium;  ///< Of a fire.
  };
};

struct LightsView {
  Span<const Light> lights;
  Distribution choice;
  uint32_t at_infinity = 0;  ///< So many of the first lights can be seen by a ray that escapes.
  EnvironmentView environment;
  uint32_t key = 0;  ///< The light that is chosen most often.
};

}  // namespace sundog
