#include "formats/gltf/lights.h"

#include <algorithm>

namespace sundog::gltf {

double PunctualLights::typical_illuminance(std::span<const Vec3d> places) const {
  double from_afar = 0;
  for (const DistantLight& light : distant) from_afar += max_component(light.irradiance);
  std::vector<double> values;
  for (const Vec3d& place : places) {
    double value = from_afar;
    for (const PointLight& light : points) {
      const Vec3d way = place - light.position;
      if (dot(way, light.direction) > std::cos(radians(light.cutoff_degrees)) * length(way) ||
          light.cutoff_degrees == 180)
        value += max_component(light.intensity) / dot(way, way);
    }
    if (value > 0 && is_finite(value)) values.push_back(value);  // a spot is judged by what it shines on
  }
  std::ranges::sort(values);
  return values.empty() ? from_afar : values[values.size() / 2];
}

void PunctualLights::add_to(Scene& scene, float scale) const {
  for (const PointLight& light : points) scene.point_lights.emplace_back(light).intensity *= scale;
  for (const DistantLight& light : distant) scene.distant_lights.emplace_back(light).irradiance *= scale;
}

PunctualLights read_lights(const Asset& asset, std::span<const uint32_t> nodes, std::span<const Transform> to_world,
                           Warnings& warnings) {
  const JsonNode all = asset["extensions"]["KHR_lights_punctual"]["lights"];
  PunctualLights lights;
  for (const uint32_t node : nodes) {
    const JsonNode index = asset["nodes"].at(node)["extensions"]["KHR_lights_punctual"]["light"];
    if (!index) continue;
    const JsonNode light = all.at(index.index_in(all));
    const Vec3d color = light["color"].vector_or({1, 1, 1}) * light["intensity"].number_or(1);
    const Rgb power = min(max(color, splat(0.0)), splat(1e15)).as<float>();
    const Vec3d back = normalize(to_world[node].z), position = to_world[node].origin;
    const std::string_view type = light.get("type").text();
    const std::string name(asset["nodes"].at(node)["name"].text(light["name"].text()));
    if (light["range"].number_or(0) > 0)
      warnings.add(asset.name(), "ignored a light's range; it fades with the square of distance alone");
    if (is_black(power)) continue;
    if (!is_finite(position) || (type != "point" && !(length(back) > 0.5))) {
      warnings.add(asset.name(), "skipped a light whose transform is singular");
    } else if (type == "directional") {
      lights.distant.push_back({.irradiance = power, .towards_light = back, .name = name});
    } else if (type == "point") {
      lights.points.push_back({.intensity = power, .position = position, .name = name});
    } else if (type == "spot") {
      const auto degrees = [&light](std::string_view key, double absent) {
        return clamp(light["spot"][key].number_or(radians(absent)) * 180 / std::numbers::pi, 0.0, 90.0);
      };
      const double outer = degrees("outerConeAngle", 45);
      lights.points.push_back(
          {power, position, -back, min(degrees("innerConeAngle", 0), outer), outer, SpotFade::Squared, name});
    } else {
      light["type"].reject("must be directional, point or spot");
    }
  }
  return lights;
}

}  // namespace sundog::gltf
