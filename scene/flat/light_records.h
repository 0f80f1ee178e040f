// Lights as kernels read them.
#pragma once

#include "bvh/layout.h"
#include "scene/environment.h"
#include "scene/flat/light_tree.h"
#include "scene/records.h"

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
    SpotFade fade;
  };

  Kind kind;
  uint32_t number_offset;        ///< Of the instance that `leaf` was moved by.
  uint32_t spectrum = no_index;  ///< Of a point or a distant light.
  union {
    Distant distant;
    Point point;
    Leaf leaf;        ///< A triangle or sphere, in world space.
    uint32_t medium;  ///< Of a fire.
  };
};

struct LightsView {
  Span<const Light> lights;  ///< Those at infinity, then fires, then the lamps: points and emitters.
  Distribution choice;       ///< A bin for each light, except that the lamps of a tree share the last.
  uint32_t at_infinity = 0;  ///< So many of the first lights can be seen by a ray that escapes.
  EnvironmentView environment;
  uint32_t key = 0;  ///< The bin of the brightest light.
  LightTreeView tree;
  uint32_t tree_bin = no_index;           ///< Also the number of the tree's first lamp.
  Span<const uint32_t> primitive_lights;  ///< For all the emitters' primitives. A dark one has no_index.
  Distribution sky_choice;                ///< Unless it is empty, a better `choice` that leaves out all lamps.

  /// If any light moves: all of them at each end of the shutter's segments, as in BvhView.
  Span<const Light> keys;
  uint32_t segment = 0;
  float blend = 0;

  /// As it is at the path's time.
  SUNDOG_HD Light at(uint32_t index) const {
    if (keys.empty()) return load_constant(lights[index]);
    Light light = load_constant(keys[segment * lights.size + index]);
    const Light end = load_constant(keys[(segment + 1) * lights.size + index]);
    const auto turn = [this](Vec3& from, Vec3 to) { from = normalize_or(mix(from, to, blend), from); };
    if (light.kind == Light::Kind::Distant) {
      turn(light.distant.direction, end.distant.direction);
    } else if (light.kind == Light::Kind::Point) {
      light.point.position = mix(light.point.position, end.point.position, blend);
      turn(light.point.direction, end.point.direction);
    } else if (light.kind == Light::Kind::Triangle || light.kind == Light::Kind::Sphere) {
      SUNDOG_UNROLL
      for (int row = 0; row < 3; ++row)
        light.leaf.rows[row].values = mix(light.leaf.rows[row].values, end.leaf.rows[row].values, blend);
    }
    return light;
  }

  SUNDOG_HD bool has_tree() const { return tree_bin != no_index; }

  /// How often light `index` is chosen from a point.
  SUNDOG_HD float probability(uint32_t index, Vec3 from) const {
    if (!has_tree()) return choice.probability(index);
    const float of_bin = choice.probability(min(index, tree_bin));
    return index < tree_bin ? of_bin : of_bin * tree.probability(from, index - tree_bin);
  }

  /// From a bin to a light. `u_more` is independent of the bin's offset, and lends it more bits.
  SUNDOG_HD BinSample resolve(const BinSample& bin, Vec3 from, float u_more) const {
    if (!has_tree() || bin.bin != tree_bin) return bin;
    const uint32_t seed = hash(float_bits(u_more), float_bits(bin.offset));
    const LampChoice chosen = tree.sample(from, bin.offset, seed, 0x1p-24f / choice.probability(tree_bin));
    return {tree_bin + chosen.lamp, bin.probability * chosen.probability, bin.offset};
  }
};

}  // namespace sundog
