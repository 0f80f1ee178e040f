#include <algorithm>
#include <numeric>

#include "core/sobol.h"
#include "scene/flat_scene.h"

namespace sundog {
namespace {

/// A disc narrower than this cannot be told from its centre in floats, and becomes parallel light.
constexpr double min_cap_height = 1e-9;

double mean_brightness(const Textured<Rgb>& radiance, Textures textures) {
  const uint32_t probes = radiance.texture == no_index ? 1 : 4096;
  double total = 0;
  for (uint32_t i = 0; i < probes; ++i) total += max(average(value_at(radiance, textures, sobol_point(i, 0))), 0.0f);
  return total / probes;
}

double area(const Leaf& leaf) {
  if (!is_usable(leaf)) return 0;
  if (leaf.flags() & LeafFlag::sphere) return 4 * std::numbers::pi * square<double>(leaf.radius());
  const Vec3d first = leaf.corner(0).as<double>();
  return length(cross(leaf.corner(1).as<double>() - first, leaf.corner(2).as<double>() - first)) / 2;
}

class LightList {
 public:
  void add(const Light& light, double weight) {
    lights_.push_back(light);
    weights_.push_back(weight);
  }

  void add_distant(const DistantLight& source) {
    const double height = 1 - std::cos(radians(source.diameter_degrees) / 2);
    Light light{Light::Kind::Distant, {}};
    light.distant = {source.irradiance, normalize(source.towards_light).as<float>(),
                     static_cast<float>(height < min_cap_height ? 0 : height)};
    if (!is_black(source.irradiance)) add(light, average(source.irradiance));
  }

  void add_point(const PointLight& source, Vec3d origin) {
    const auto cosine = [](double degrees) {
      return degrees < 180 ? static_cast<float>(std::cos(radians(degrees))) : -2;
    };
    Light light{Light::Kind::Point, {}};
    light.point = {source.intensity, (source.position - origin).as<float>(), normalize(source.direction).as<float>(),
                   cosine(source.cutoff_degrees), cosine(source.full_degrees)};
    const float solid_angle = 2 * pi * (1 - max((light.point.cos_cutoff + light.point.cos_full) / 2, -1.0f));
    add(light, average(source.intensity) * solid_angle);
  }

  uint32_t size() const { return static_cast<uint32_t>(lights_.size()); }

  /// Power says nothing about how lights at infinity compare with lamps, so each family gets half of the samples.
  /// Within one, a part is shared by the square root of power, so that a faint lamp nearby is still found.
  FlatLights finish(uint32_t at_infinity) {
    for (const std::span family : {std::span(weights_).first(at_infinity), std::span(weights_).subspan(at_infinity)}) {
      const double total = std::reduce(family.begin(), family.end());
      const double roots =
          std::transform_reduce(family.begin(), family.end(), 0.0, std::plus(), [](double w) { return std::sqrt(w); });
      for (double& weight : family) weight = total > 0 ? 0.75 * weight / total + 0.25 * std::sqrt(weight) / roots : 0;
    }
    const auto key = static_cast<uint32_t>(std::ranges::max_element(weights_) - weights_.begin());
    return {std::move(lights_), make_cdf(weights_), at_infinity, key};
  }

 private:
  std::vector<Light> lights_;
  std::vector<double> weights_;
};

}  // namespace

FlatLights flatten_lights(const Scene& scene, FlatGeometry& geometry, Textures textures,
                          std::span<const double> fire_powers) {
  LightList list;
  if (const std::optional<Environment>& environment = scene.environment) {
    const float radiance = average(environment->scale) * (environment->map ? environment->map->mean_radiance() : 1);
    if (radiance > 0) list.add({Light::Kind::Environment, {}}, pi * radiance);
    if (environment->sun) list.add_distant(*environment->sun);
  }
  for (const DistantLight& light : scene.distant_lights) list.add_distant(light);
  const uint32_t at_infinity = list.size();
  for (const PointLight& light : scene.point_lights) list.add_point(light, geometry.origin);
  for (uint32_t medium = 0; medium < fire_powers.size(); ++medium) {
    Light light{Light::Kind::Fire, {}};
    light.medium = medium;
    if (fire_powers[medium] > 0) list.add(light, fire_powers[medium]);
  }

  for (ShapeRecord& shape : geometry.shapes) shape.light_offset += list.size();
  uint32_t shape = no_index;
  double exitance = 0;
  for (const Leaf& leaf : geometry.emitters) {
    if (leaf.owner() != shape) {
      shape = leaf.owner();
      const Emission& emission = geometry.shapes[shape].appearance.emission;
      exitance = pi * mean_brightness(emission.radiance, textures) * (emission.is_two_sided ? 2 : 1);
    }
    Light light{leaf.flags() & LeafFlag::sphere ? Light::Kind::Sphere : Light::Kind::Triangle, {}};
    light.leaf = leaf;
    list.add(light, exitance * area(leaf));
  }
  return list.finish(at_infinity);
}

}  // namespace sundog
