#include "core/text.h"
#include "formats/image/environment_file.h"
#include "formats/pbrt/entities.h"

namespace sundog::pbrt {
namespace {

/// The light's colour times its "scale".
Rgb emitted_color(Parameters& parameters, std::string_view name) {
  const Rgb color = parameters.color(name, gray(1), SpectrumUse::Emission) * parameters.real("scale", 1, 0);
  if (!(max_component(color) <= 1e30f)) parameters.reject("scale", "makes the light too bright");
  return color;
}

/// The factor that brings a light to the "power" or "illuminance" asked for, if one is.
float normalization(Parameters& parameters, std::string_view name, double unscaled) {
  const double wanted = parameters.number(name, -1);
  return wanted > 0 && unscaled > 0 ? static_cast<float>(wanted / unscaled) : 1;
}

/// From "from" to "to", in world space.
Vec3d aim(Parameters& parameters, const Transform& to_world) {
  const Vec3d direction = to_world.vector(parameters.point("to", {0, 0, 1}) - parameters.point("from", {}));
  if (!(length(direction) > 0)) parameters.reject("to", "must differ from \"from\"");
  return direction;
}

PointLight point_light(Parameters& parameters, const Transform& to_world, bool is_spot, SpectrumTable& spectra) {
  PointLight light{emitted_color(parameters, "I"), to_world.point(parameters.point("from", {}))};
  light.spectrum = spectra.of(parameters, "I", SpectrumUse::Emission);
  if (is_spot) {
    light.direction = aim(parameters, to_world);
    light.cutoff_degrees = parameters.number("coneangle", 30, 0, 180);
    light.full_degrees = max(light.cutoff_degrees - parameters.number("conedeltaangle", 5, 0, 180), 0.0);
  }
  const double mean_cosine = (std::cos(radians(light.full_degrees)) + std::cos(radians(light.cutoff_degrees))) / 2;
  light.intensity *= normalization(parameters, "power", 2 * std::numbers::pi * (1 - mean_cosine));
  return light;
}

/// The illuminance on a plane that faces the map's +z, as pbrt sums it: each pixel counts for half its solid angle.
double upper_illuminance(const EnvironmentMap& map) {
  HostMemory memory;
  const EnvironmentView view = map.view(memory);
  double total = 0;
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const Vec2 uv{(static_cast<float>(x) + 0.5f) / static_cast<float>(view.width),
                    (static_cast<float>(y) + 0.5f) / static_cast<float>(view.height)};
      total += luminance(view.pixel(x, y)) * max(map_to_direction(MapLayout::EqualArea, uv).z, 0.0f);
    }
  }
  return total * 2 * std::numbers::pi / view.width / view.height;
}

Environment infinite_light(Parameters& parameters, const Transform& to_world, SpectrumTable& spectra,
                           Warnings& warnings) {
  Environment environment{.scale = emitted_color(parameters, "L"),
                          .to_world = to_world,
                          .spectrum = spectra.of(parameters, "L", SpectrumUse::Emission)};
  double illuminance = std::numbers::pi;
  if (const std::string_view key = parameters.has("mapname") ? "mapname" : "filename";
      !parameters.string(key).empty()) {
    const Path path = parameters.file(key);
    environment.map = named_at(parameters.place(), [&] { return read_environment_map(path, warnings); });
    if (environment.map->layout() == MapLayout::LatitudeLongitude) {
      parameters.warn("the environment map is not square; reading it as latitude-longitude, as pbrt-v3 does");
      environment.to_world = to_world * Transform{{0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {}};
      illuminance *= environment.map->mean_radiance();
    } else if (parameters.has("illuminance")) {
      illuminance = upper_illuminance(*environment.map);
    }
  }
  environment.scale *= normalization(parameters, "illuminance", illuminance);
  return environment;
}

void merge(const Environment& light, std::optional<Environment>& environment, const Parameters& parameters) {
  if (environment && !environment->map && !light.map) {
    environment->scale += light.scale;
    return;
  }
  if (environment)
    parameters.warn("an environment map cannot be combined with another infinite light; using the first map alone");
  if (!environment || !environment->map) environment = light;
}

}  // namespace

void add_light(const std::string& type, Parameters& parameters, const Transform& to_world,
               std::optional<Environment>& environment, SpectrumTable& spectra, ImportContext& context) {
  if (!is_invertible(to_world)) {
    parameters.substitute("a light with a singular transform", "it is left out");
  } else if (type == "infinite") {
    merge(infinite_light(parameters, to_world, spectra, context.warnings), environment, parameters);
  } else if (type == "distant") {
    context.scene.distant_lights.push_back(
        {emitted_color(parameters, "L") * normalization(parameters, "illuminance", 1), -aim(parameters, to_world)});
    context.scene.distant_lights.back().spectrum = spectra.of(parameters, "L", SpectrumUse::Emission);
  } else if (type == "point" || type == "spot") {
    context.scene.point_lights.push_back(point_light(parameters, to_world, type == "spot", spectra));
  } else if (type == "goniometric" || type == "projection") {
    parameters.substitute("the light " + quote(type),
                          type == "projection" ? "using a spot light" : "using a point light");
    context.scene.point_lights.push_back(point_light(parameters, to_world, type == "projection", spectra));
  } else {
    parameters.substitute("the light " + quote(type), "it is left out");
  }
}

AreaLight make_area_light(const std::string& type, Parameters& parameters, const TextureTable& textures,
                          SpectrumTable& spectra) {
  if (type != "diffuse") parameters.substitute("the area light " + quote(type), "using diffuse");
  AreaLight light{{constant(emitted_color(parameters, "L")), parameters.boolean("twosided", false)},
                  max(parameters.number("power", 0), 0.0)};
  light.emission.spectrum = spectra.of(parameters, "L", SpectrumUse::Emission);
  if (!parameters.string("filename").empty()) {
    light.emission.radiance.texture =
        textures.image_texture(parameters.file("filename"), srgb_encoding, {.wrap = Wrap::Clamp}, parameters.place());
  }
  return light;
}

}  // namespace sundog::pbrt
