#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "scene/flat/emitter_brightness.h"
#include "scene/flat/flat_scene.h"

namespace sundog {
namespace {

/// A disc narrower than this cannot be told from its centre in floats, and becomes parallel light.
constexpr double min_cap_height = 1e-9;
constexpr size_t lamp_grain = 4096;

double area(const Leaf& leaf) {
  if (!is_usable(leaf)) return 0;
  if (leaf.flags() & LeafFlag::sphere) return 4 * std::numbers::pi * square<double>(leaf.radius());
  const Vec3d first = leaf.corner(0).as<double>();
  return length(cross(leaf.corner(1).as<double>() - first, leaf.corner(2).as<double>() - first)) / 2;
}

/// All but the power.
Lamp lamp_of(const Light& light, std::span<const ShapeRecord> shapes) {
  if (light.kind == Light::Kind::Point) {
    const Light::Point& point = light.point;
    // A spot may be bright up to its edge, where the tree's lobe would fade to nothing, so it counts as wider.
    const float spread = 1.25f * std::acos(max(point.cos_cutoff, -1.0f));
    if (spread >= pi || !is_finite(point.direction)) return {point.position};
    return {point.position, 0, point.direction, spread};
  }
  const Leaf& leaf = light.leaf;
  if (light.kind == Light::Kind::Sphere) return {leaf.center(), leaf.radius()};
  const Vec3d a = leaf.corner(0).as<double>(), b = leaf.corner(1).as<double>(), c = leaf.corner(2).as<double>();
  const Vec3d center = (a + b + c) / 3.0;
  const auto radius = static_cast<float>(max(length(a - center), max(length(b - center), length(c - center))));
  if (shapes[leaf.owner()].appearance.emission.is_two_sided) return {center.as<float>(), radius};
  const Vec3 winding = normalize(cross(b - a, c - a)).as<float>();
  return {center.as<float>(), radius, leaf.flags() & LeafFlag::flipped ? -winding : winding, pi / 2};
}

/// Scales the weights to a sum of 1, of which `by_roots` is shared by their square roots.
void share_out(std::span<double> weights, double by_roots) {
  const double total = std::reduce(weights.begin(), weights.end());
  const double roots =
      std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(), [](double w) { return std::sqrt(w); });
  for (double& weight : weights)
    weight = total > 0 ? (1 - by_roots) * weight / total + by_roots * std::sqrt(weight) / roots : 0;
}

class LightList {
 public:
  void add(const Light& light, double weight) {
    lights_.push_back(light);
    weights_.push_back(max(weight, 0.0));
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

  void add_emitters(const FlatGeometry& geometry, std::span<const ShapeRecord> shapes, Textures textures) {
    HostMemory host;
    const SceneView view{.shapes = {shapes.data(), shapes.size()},
                         .triangles = host.share(geometry.triangles),
                         .vertices = host.share(geometry.vertices),
                         .materials = {.textures = textures},
                         .extras = host.share(geometry.extras)};
    const std::vector<float> brightness = emitter_brightness(view, geometry.emitters);
    const size_t first = lights_.size();
    lights_.resize(first + brightness.size());
    weights_.resize(lights_.size());
    const auto write = [&](size_t i) {
      const Leaf& leaf = geometry.emitters[i];
      Light& light = lights_[first + i];
      light.kind = leaf.flags() & LeafFlag::sphere ? Light::Kind::Sphere : Light::Kind::Triangle;
      light.leaf = leaf;
      const double sides = shapes[leaf.owner()].appearance.emission.is_two_sided ? 2 : 1;
      weights_[first + i] = sides * pi * brightness[i] * area(leaf);
    };
    parallel_for(brightness.size(), write, lamp_grain);
  }

  uint32_t size() const { return static_cast<uint32_t>(lights_.size()); }

  /// Over the lights from `first` on.
  LightTree build_tree(uint32_t first, std::span<const ShapeRecord> shapes) const {
    std::vector<Lamp> lamps(lights_.size() - first);
    const auto write = [&](size_t i) {
      lamps[i] = lamp_of(lights_[first + i], shapes);
      lamps[i].power = weights_[first + i];
    };
    parallel_for(lamps.size(), write, lamp_grain);
    return build_light_tree(lamps);
  }

  /// Power says nothing about how lights at infinity compare with the others, so each family gets half of the samples.
  FlatLights finish(uint32_t at_infinity, double by_roots, LightTree tree) {
    share_out(std::span(weights_).first(at_infinity), by_roots);
    share_out(std::span(weights_).subspan(at_infinity), by_roots);
    auto key = static_cast<uint32_t>(std::ranges::max_element(weights_) - weights_.begin());
    if (!tree.nodes.empty()) {
      const auto tree_bin = static_cast<uint32_t>(lights_.size() - tree.lamp_parents.size());
      weights_[tree_bin] = std::reduce(weights_.begin() + tree_bin, weights_.end());
      weights_.resize(tree_bin + 1);
      key = min(key, tree_bin);
    }
    return {std::move(lights_), make_cdf(weights_), at_infinity, key, std::move(tree)};
  }

 private:
  std::vector<Light> lights_;
  std::vector<double> weights_;
};

}  // namespace

FlatLights flatten_lights(const Scene& scene, const FlatGeometry& geometry, std::span<ShapeRecord> shapes,
                          Textures textures, std::span<const double> fire_powers, LightChoice choice) {
  LightList list;
  if (const std::optional<Environment>& environment = scene.environment) {
    const float radiance = average(environment->scale) * (environment->map ? environment->map->mean_radiance() : 1);
    if (radiance > 0) list.add({Light::Kind::Environment, {}}, pi * radiance);
    if (environment->sun) list.add_distant(*environment->sun);
  }
  for (const DistantLight& light : scene.distant_lights) list.add_distant(light);
  const uint32_t at_infinity = list.size();
  for (uint32_t medium = 0; medium < fire_powers.size(); ++medium) {
    Light light{Light::Kind::Fire, {}};
    light.medium = medium;
    if (fire_powers[medium] > 0) list.add(light, fire_powers[medium]);
  }
  const uint32_t first_lamp = list.size();
  for (const PointLight& light : scene.point_lights) list.add_point(light, geometry.origin);
  for (ShapeRecord& shape : shapes) shape.light_offset += list.size();
  list.add_emitters(geometry, shapes, textures);

  const bool wants_tree = choice == LightChoice::Tree ||
                          (choice == LightChoice::Automatic && list.size() - first_lamp > max_lamps_without_tree);
  // A part of the table is shared by the square root of power, so that a faint light nearby is still found.
  return list.finish(at_infinity, choice == LightChoice::Power ? 0 : 0.25,
                     wants_tree ? list.build_tree(first_lamp, shapes) : LightTree{});
}

FlatLights flatten_lights(const Scene& scene, FlatGeometry& geometry, Textures textures,
                          std::span<const double> fire_powers) {
  return flatten_lights(scene, geometry, geometry.shapes, textures, fire_powers, LightChoice::Automatic);
}

}  // namespace sundog
