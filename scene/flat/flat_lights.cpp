#include "scene/flat/flat_lights.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"
#include "scene/flat/emitter_brightness.h"
#include "scene/flat/flat_geometry.h"
#include "scene/motion.h"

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

Leaf placed_leaf(const Leaf& leaf, const Emitter& emitter) {
  if (!emitter.to_world) return leaf;
  const Transform& to_world = *emitter.to_world;
  const auto corner = [&](int i) { return to_world.point(leaf.corner(i).as<double>()).as<float>(); };
  if (leaf.flags() & LeafFlag::sphere)
    return sphere_leaf(corner(0), static_cast<float>(leaf.radius() * length(to_world.x)), leaf.number(), emitter.shape,
                       leaf.flags());
  return triangle_leaf(corner(0), corner(1), corner(2), leaf.number(), emitter.shape,
                       leaf.flags() ^ (to_world.determinant() < 0 ? LeafFlag::flipped : 0));
}

using Brightness = std::shared_ptr<const std::vector<float>>;

/// It does not depend on where a shape stands.
std::vector<Brightness> measure_emitters(const LightSources& sources, const FlatLights* earlier) {
  const auto key_of = [](const LightSources& all, size_t i) {
    const auto& [color, texture] = all.emissions[i].radiance;
    return std::tuple(all.emitters[i].primitives.get(), color.x, color.y, color.z, texture);
  };
  std::map<decltype(key_of(sources, 0)), Brightness> known;
  if (earlier != nullptr && earlier->sources.textures == sources.textures) {
    for (size_t i = 0; i < earlier->brightness.size(); ++i) known[key_of(earlier->sources, i)] = earlier->brightness[i];
  }
  HostMemory host;
  const EmitterMeter measure = make_emitter_meter({host.copy(sources.textures.views(host))});
  std::vector<Brightness> all;
  for (size_t i = 0; i < sources.emitters.size(); ++i) {
    Brightness& own = known[key_of(sources, i)];
    if (!own)
      own = std::make_shared<std::vector<float>>(
          measure(sources.emitters[i].primitives->mesh.get(), sources.emissions[i].radiance));
    all.push_back(own);
  }
  return all;
}

/// All but the power.
Lamp lamp_of(const Light& light, bool is_two_sided) {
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
  if (is_two_sided) return {center.as<float>(), radius};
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
    are_two_sided_.push_back(false);
    weights_.push_back(max(weight, 0.0));
  }

  void add_distant(const DistantLight& source) {
    const double height = 1 - std::cos(radians(source.diameter_degrees) / 2);
    Light light{Light::Kind::Distant, 0, source.spectrum, {}};
    light.distant = {source.irradiance, normalize(source.towards_light).as<float>(),
                     static_cast<float>(height < min_cap_height ? 0 : height)};
    if (!is_black(source.irradiance)) add(light, average(source.irradiance));
  }

  void add_point(const PointLight& source) {
    const auto cosine = [](double degrees) {
      return degrees < 180 ? static_cast<float>(std::cos(radians(degrees))) : -2;
    };
    Light light{Light::Kind::Point, 0, source.spectrum, {}};
    light.point = {source.intensity,
                   source.position.as<float>(),
                   normalize(source.direction).as<float>(),
                   cosine(source.cutoff_degrees),
                   cosine(source.full_degrees),
                   source.fade};
    const float solid_angle = 2 * pi * (1 - max((light.point.cos_cutoff + light.point.cos_full) / 2, -1.0f));
    add(light, average(source.intensity) * solid_angle);
  }

  /// Most of an emissive texture is black, so only the primitives that shine become lights.
  void add_emitter(const Emitter& emitter, bool is_two_sided, const std::vector<float>& brightness) {
    std::vector<uint32_t> shining;
    const size_t first = lights_.size(), first_primitive = primitive_lights_.size();
    primitive_lights_.resize(first_primitive + brightness.size(), no_index);
    for (uint32_t i = 0; i < brightness.size(); ++i) {
      if (!(brightness[i] > 0)) continue;
      primitive_lights_[first_primitive + i] = static_cast<uint32_t>(first + shining.size());
      shining.push_back(i);
    }
    const size_t count = shining.size();
    lights_.resize(first + count);
    weights_.resize(first + count);
    are_two_sided_.resize(first + count, is_two_sided);
    const auto write = [&](size_t i) {
      const Leaf leaf = placed_leaf(emitter.primitives->leaves[shining[i]], emitter);
      Light& light = lights_[first + i];
      light.kind = leaf.flags() & LeafFlag::sphere ? Light::Kind::Sphere : Light::Kind::Triangle;
      light.leaf = leaf;
      light.number_offset = emitter.number_offset;
      weights_[first + i] = (is_two_sided ? 2.0 : 1.0) * pi * brightness[shining[i]] * area(leaf);
    };
    parallel_for(count, write, lamp_grain);
  }

  uint32_t size() const { return static_cast<uint32_t>(lights_.size()); }
  size_t primitives() const { return primitive_lights_.size(); }

  /// Over the lights from `first` on.
  LightTree build_tree(uint32_t first) const {
    std::vector<Lamp> lamps(lights_.size() - first);
    const auto write = [&](size_t i) {
      lamps[i] = lamp_of(lights_[first + i], are_two_sided_[first + i]);
      lamps[i].power = weights_[first + i];
    };
    parallel_for(lamps.size(), write, lamp_grain);
    return build_light_tree(lamps);
  }

  /// Whether the tree chooses just those of the lights from `first` on that have power.
  bool suits(const LightTree& tree, uint32_t first) const {
    return std::ranges::equal(std::span(weights_).subspan(first), tree.lamp_parents,
                              [](double weight, uint32_t parent) { return (weight > 0) == (parent != no_index); });
  }

  /// Power says nothing about how lights at infinity compare with the others, so each family gets half of the samples.
  FlatLights finish(uint32_t at_infinity, double by_roots, LightTree tree) {
    std::vector<double> powers = weights_;
    share_out(std::span(weights_).first(at_infinity), by_roots);
    share_out(std::span(weights_).subspan(at_infinity), by_roots);
    auto key = static_cast<uint32_t>(std::ranges::max_element(weights_) - weights_.begin());
    if (!tree.nodes.empty()) {
      const auto tree_bin = static_cast<uint32_t>(lights_.size() - tree.lamp_parents.size());
      weights_[tree_bin] = std::reduce(weights_.begin() + tree_bin, weights_.end());
      weights_.resize(tree_bin + 1);
      key = min(key, tree_bin);
    }
    return {std::move(lights_), std::move(primitive_lights_), make_cdf(weights_), at_infinity, key, std::move(tree),
            std::move(powers)};
  }

 private:
  std::vector<Light> lights_;
  std::vector<uint32_t> primitive_lights_;
  std::vector<double> weights_;
  std::vector<bool> are_two_sided_;
};

std::optional<Transform> common_pose(const LightSources& sources) {
  if (!sources.points.empty() || sources.emitters.empty()) return std::nullopt;
  const std::optional<Transform>& first = sources.emitters.front().to_world;
  return std::ranges::all_of(sources.emitters, [&](const Emitter& own) { return own.to_world == first; })
             ? first
             : std::nullopt;
}

/// Lamps that move as one have their tree in their own space, so that a new pose needs no new tree.
LightTree choose_tree(const LightList& list, uint32_t first_lamp, const LightSources& sources,
                      const std::vector<Brightness>& brightness, const FlatLights* earlier) {
  const std::optional<Transform> pose = common_pose(sources);
  if (!pose) return list.build_tree(first_lamp);
  LightTree tree;
  if (earlier != nullptr && earlier->tree.to_tree != Affine{} && earlier->brightness == brightness &&
      earlier->sources.emissions == sources.emissions) {
    tree = earlier->tree;
  } else {
    LightList at_rest;
    for (size_t i = 0; i < brightness.size(); ++i)
      at_rest.add_emitter({sources.emitters[i].primitives}, sources.emissions[i].is_two_sided, *brightness[i]);
    tree = at_rest.build_tree(0);
  }
  tree.to_tree = inverse(*pose).as<float>();
  return list.suits(tree, first_lamp) ? tree : list.build_tree(first_lamp);
}

/// Whether the lamps are all emitters, none much brighter than the sky, and together give next to nothing beside the
/// light that the sky sends through the space that they take up.
bool are_lamps_faint(const FlatLights& flat) {
  constexpr double most_radiance = 4, most_power = 0.05;
  const LightSources& sources = flat.sources;
  const double sky = sources.environment_radiance;
  if (sky == 0 || flat.at_infinity == flat.lights.size()) return false;
  Box bounds;
  double power = 0;
  for (size_t i = flat.at_infinity; i < flat.lights.size(); ++i) {
    const Light& light = flat.lights[i];
    if (light.kind != Light::Kind::Triangle || (light.leaf.flags() & LeafFlag::shadowless)) return false;
    if (flat.powers[i] > most_radiance * sky * pi * area(light.leaf)) return false;
    for (int corner = 0; corner < 3; ++corner) bounds.grow(light.leaf.corner(corner));
    power += flat.powers[i];
  }
  return power < most_power * sky * pi * 2 * bounds.half_area();
}

}  // namespace

LightSources light_sources_of(const Scene& scene, const FlatGeometry& geometry, std::vector<double> fire_powers,
                              LightChoice choice) {
  LightSources sources{.fire_powers = std::move(fire_powers),
                       .points = scene.point_lights,
                       .emitters = geometry.emitters,
                       .choice = choice};
  if (const std::optional<Environment>& environment = scene.environment) {
    sources.environment_radiance =
        average(environment->scale) * (environment->map ? environment->map->mean_radiance() : 1);
    if (environment->sun) sources.distant.push_back(*environment->sun);
  }
  sources.distant.insert(sources.distant.end(), scene.distant_lights.begin(), scene.distant_lights.end());
  for (DistantLight& light : sources.distant) keep_if_fitting(light.spectrum, light.irradiance, scene);
  for (PointLight& light : sources.points) {
    light.position = light.position - geometry.origin;
    keep_if_fitting(light.spectrum, light.intensity, scene);
    // A tree knows where a spot shines at one time only, and no scattered ray would make up for the others.
    if (light.motion && light.cutoff_degrees < 180 && !geometry.blur.frames.empty())
      sources.choice = LightChoice::Power;
  }
  for (const Emitter& emitter : sources.emitters) {
    const Appearance& appearance = geometry.shapes[emitter.shape].appearance;
    sources.emissions.push_back(appearance.emission);
    sources.has_invisible_emitter |= appearance.is_invisible();
  }
  if (std::ranges::any_of(sources.emissions, [](const Emission& own) { return own.radiance.texture != no_index; }))
    sources.textures = {scene.textures, scene.images};
  return sources;
}

void FlatLights::number(std::span<ShapeRecord> shapes) const {
  auto end = static_cast<uint32_t>(primitive_lights.size());
  for (size_t i = sources.emitters.size(); i-- > 0;) {
    const Emitter& emitter = sources.emitters[i];
    end -= static_cast<uint32_t>(emitter.primitives->leaves.size());
    shapes[emitter.shape].light_offset = end - emitter.primitives->leaves.front().number() - emitter.number_offset;
  }
}

std::shared_ptr<const FlatLights> flatten_lights(LightSources sources,
                                                 const std::shared_ptr<const FlatLights>& earlier) {
  if (earlier && earlier->sources == sources) return earlier;
  LightList list;
  if (sources.environment_radiance > 0)
    list.add({Light::Kind::Environment, 0, no_index, {}}, pi * sources.environment_radiance);
  for (const DistantLight& light : sources.distant) list.add_distant(light);
  const uint32_t at_infinity = list.size();
  for (uint32_t medium = 0; medium < sources.fire_powers.size(); ++medium) {
    Light light{Light::Kind::Fire, 0, no_index, {}};
    light.medium = medium;
    if (sources.fire_powers[medium] > 0) list.add(light, sources.fire_powers[medium]);
  }
  const uint32_t first_lamp = list.size();
  for (const PointLight& light : sources.points) list.add_point(light);
  std::vector<Brightness> brightness = measure_emitters(sources, earlier.get());
  for (size_t i = 0; i < brightness.size(); ++i)
    list.add_emitter(sources.emitters[i], sources.emissions[i].is_two_sided, *brightness[i]);

  const LightChoice choice = sources.choice;
  const bool wants_tree =
      choice == LightChoice::Tree ||
      (choice == LightChoice::Automatic && sources.points.size() + list.primitives() > max_lamps_without_tree);
  // A part of the table is shared by the square root of power, so that a faint light nearby is still found.
  const auto flat = std::make_shared<FlatLights>(
      list.finish(at_infinity, choice == LightChoice::Power ? 0 : 0.25,
                  wants_tree ? choose_tree(list, first_lamp, sources, brightness, earlier.get()) : LightTree{}));
  flat->sources = std::move(sources);
  flat->brightness = std::move(brightness);
  if (!flat->sources.has_invisible_emitter && are_lamps_faint(*flat)) {
    flat->sky_cdf = flat->cdf;
    for (float& share : flat->sky_cdf) share = min(share / flat->cdf[at_infinity], 1.0f);
  }
  return flat;
}

std::vector<Light> light_keys(const Scene& scene, const FlatGeometry& geometry,
                              const std::shared_ptr<const FlatLights>& lights) {
  const SweptGeometry& blur = geometry.blur;
  const auto moves = [](const auto& light) { return light.motion != nullptr; };
  if (blur.frames.empty() || (blur.emitters.front().empty() && std::ranges::none_of(scene.point_lights, moves) &&
                              std::ranges::none_of(scene.distant_lights, moves)))
    return {};
  std::vector<Light> keys;
  for (size_t key = 0; key < blur.frames.size(); ++key) {
    LightSources then = lights->sources;
    then.choice = LightChoice::Power;  // only the list is wanted
    std::ranges::copy_backward(blur.emitters[key], then.emitters.end());
    for (DistantLight& light : then.distant) light = light_after(light, blur.frames[key]);
    for (size_t i = 0; i < then.points.size(); ++i) {
      const PointLight moved = light_after(scene.point_lights[i], blur.frames[key]);
      then.points[i].position = moved.position - geometry.origin;
      then.points[i].direction = moved.direction;
    }
    const std::vector<Light> list = flatten_lights(std::move(then), lights)->lights;
    keys.insert(keys.end(), list.begin(), list.end());
  }
  return keys;
}

}  // namespace sundog
