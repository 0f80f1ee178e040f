#include "formats/scene_file/scene_file_parts.h"

#include <mutex>

#include "core/measured_spectra.h"
#include "core/spectral_curve.h"
#include "formats/scene_file/table_json.h"
#include "materials/substances.h"
#include "scene/lamps.h"
#include "scene/sky.h"
#include "scene/table/render_table.h"
#include "volume/phase.h"

namespace sundog {
namespace {

constexpr double huge = 1e30;

Rgb color(const JsonNode& node, double high = huge) { return node.triple(0, high).as<float>(); }

Vec3d direction(const JsonNode& node) {
  const Vec3d vector = node.vector();
  if (!(length(vector) > 0)) node.reject("must not be zero");
  return vector;
}

Transform read_rotation(const JsonNode& node) {
  const auto turns = node.find("rotate");
  return euler_rotation(turns ? turns->vector() : Vec3d{});
}

/// "color" or "temperature", times "intensity".
Rgb light_color(const JsonNode& node) {
  Rgb value = gray(1);
  float intensity = 1;
  if (const auto given = node.find("color")) value = color(*given, 1e15);
  if (const auto kelvin = node.find("temperature")) value *= blackbody_to_rgb(kelvin->number(500, 1e5));
  node.read("intensity", intensity, 0, 1e15);
  return value * intensity;
}

/// It is placed as an object is, or else by a position and a direction or a target.
void read_area_light(const JsonNode& node, Scene& scene, Vec3d up) {
  Transform aim;
  if (const auto position = node.find("position")) {
    const Vec3d way =
        node.find("direction") ? direction(node.get("direction")) : node["target"].vector_or({}) - position->vector();
    if (way == Vec3d{}) position->reject("must not be the target");
    aim = aimed_pose(position->vector(), way, up);
  }
  std::vector<double> sides{1, 1};
  if (const auto size = node.find("size"))
    sides = size->is_number() ? std::vector(2, size->number(1e-12, 1e12)) : size->numbers(2, 1e-12, 1e12);
  const Transform pose = read_transform(node) * aim;
  if (!is_invertible(pose)) node.reject("has a singular transform");
  add_area_light(scene, pose, {static_cast<float>(sides[0]), static_cast<float>(sides[1])}, light_color(node),
                 {node["visible"].boolean(true), node["casts_shadow"].boolean(true)});
  if (const auto name = node.find("name")) scene.instances.back().tag = tag_named(name->string());
}

/// By pbrt's name, or no_index if it has no measurements.
uint32_t add_measured_spectrum(const std::string& name, Rgb color, Scene& scene) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const GivenSpectrum>> made;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = made.try_emplace(name);
  if (const SpectralCurve curve = is_new ? measured_spectrum(name) : SpectralCurve(); !curve.empty())
    entry->second = std::make_shared<GivenSpectrum>(curve, color);
  if (!entry->second) return no_index;
  const auto found = std::ranges::find(scene.spectra, entry->second);
  return found != scene.spectra.end() ? static_cast<uint32_t>(found - scene.spectra.begin())
                                      : append(scene.spectra, entry->second);
}

class MaterialReader {
 public:
  MaterialReader(const JsonNode& node, const Path& folder, ImportContext& context)
      : node_(node), folder_(folder), context_(context) {}

  Appearance read() {
    Material material = read_kind();
    if (material.kind == MaterialKind::Dielectric && node_["ior"].is_string())
      material.eta_spectrum = add_measured_spectrum("glass-" + std::string(name_of(glasses, material.ior())),
                                                    gray(material.ior()), context_.scene);
    if (const auto map = node_.find("normal_map")) material.normal_map = texture(*map, linear_encoding);
    if (const auto map = node_.find("bump_map")) material.bump_map = texture(*map, linear_encoding);
    if (const auto rank = node_.find("priority")) material.priority = static_cast<int8_t>(read_priority(*rank));
    Appearance appearance{.material = append(context_.scene.materials, material),
                          .alpha = scalar("alpha", 1, Channel::Alpha)};
    if (material.kind != MaterialKind::Boundary) appearance.emission.radiance = colored("emission", gray(0), huge);
    if (const auto flag = node_.find("two_sided_emission")) appearance.emission.is_two_sided = flag->boolean();
    if (const auto inside = node_.find("medium")) {
      appearance.fill = append(context_.scene.media, {});
      read_medium(*inside, context_.scene.media.back().properties);
    }
    return appearance;
  }

 private:
  Material read_kind() {
    using enum MaterialKind;
    constexpr Named<MaterialKind> kinds[] = {{"diffuse", Diffuse},
                                             {"conductor", Conductor},
                                             {"dielectric", Dielectric},
                                             {"thin_dielectric", ThinDielectric},
                                             {"coated_diffuse", CoatedDiffuse},
                                             {"diffuse_transmission", DiffuseTransmission},
                                             {"principled", MaterialKind::Principled},
                                             {"boundary", Boundary}};
    const auto type = node_.find("type");
    switch (type ? type->choice(kinds) : Diffuse) {
      case Diffuse: return diffuse_material(colored("color", gray(0.5f)));
      case Conductor: return conductor();
      case Dielectric: return dielectric_material(index_of_refraction(), roughness(), colored("color", gray(1)));
      case ThinDielectric: return thin_dielectric_material(index_of_refraction());
      case CoatedDiffuse: return coated_material(colored("color", gray(0.5f)), roughness(), index_of_refraction());
      case DiffuseTransmission:
        return transmission_material(colored("color", gray(0.25f)), colored("transmittance", gray(0.25f)));
      case MaterialKind::Principled: return principled();
      case Mix:
      case Boundary: break;
    }
    return boundary_material();
  }

  Material principled() {
    Material material =
        principled_material(colored("color", gray(0.8f)), scalar("metallic", 0), scalar("roughness", 0.5f));
    auto& p = material.principled;
    p.ior = index_of_refraction();
    p.specular = scalar("specular", 1);
    p.specular_color = colored("specular_color", gray(1), 100);
    p.transmission = scalar("transmission", 0);
    if (const auto flag = node_.find("solid")) p.is_solid = flag->boolean();
    if (const auto rate = node_.find("absorption")) p.absorption = color(*rate);
    node_.read("dispersion", p.dispersion, 0, 20);
    p.subsurface = scalar("subsurface", 0);
    if (const auto radius = node_.find("subsurface_radius")) p.subsurface_radius = color(*radius, 1e15);
    p.diffuse_transmission = scalar("diffuse_transmission", 0);
    p.diffuse_transmission_color = colored("diffuse_transmission_color", gray(1));
    p.clearcoat = scalar("clearcoat", 0);
    p.clearcoat_roughness = scalar("clearcoat_roughness", 0);
    p.sheen_color = colored("sheen_color", gray(0));
    p.sheen_roughness = scalar("sheen_roughness", 0.5f);
    node_.read("anisotropy", p.anisotropy, 0, 1);
    node_.read("anisotropy_rotation", p.anisotropy_rotation, -7, 7);
    p.iridescence = scalar("iridescence", 0);
    node_.read("film_ior", p.film_ior, 1, 4);
    node_.read("film_thickness", p.film_max_nanometres, 0, 2000);
    if (const auto flag = node_.find("unlit")) p.is_unlit = flag->boolean();
    return material;
  }

  Material conductor() {
    if (const auto name = node_.find("metal")) {
      const Metal metal = name->choice(metals);
      Material material = conductor_material(metal.eta, metal.k, roughness());
      material.eta_spectrum =
          add_measured_spectrum(fmt::format("metal-{}-eta", name->text()), metal.eta, context_.scene);
      material.second_spectrum =
          add_measured_spectrum(fmt::format("metal-{}-k", name->text()), metal.k, context_.scene);
      return material;
    }
    if (const auto eta = node_.find("eta"))
      return conductor_material(color(*eta, 1000), color(node_.get("k"), 1000), roughness());
    return conductor_material(colored("color", gray(0.9f)), roughness());
  }

  float index_of_refraction() const {
    const auto given = node_.find("ior");
    return !given ? 1.5f : given->is_string() ? given->choice(glasses) : static_cast<float>(given->number(0.1, 10));
  }

  Roughness roughness() {
    const Textured<float> u = scalar("roughness", 0);
    return {u, node_.find("roughness_v") ? scalar("roughness_v", 0) : u, false};
  }

  uint32_t texture(const JsonNode& node, float encoding, Channel channel = Channel::Average) {
    constexpr Named<Wrap> wraps[] = {
        {"repeat", Wrap::Repeat}, {"clamp", Wrap::Clamp}, {"black", Wrap::Black}, {"mirror", Wrap::Mirror}};
    constexpr Named<float> encodings[] = {{"srgb", srgb_encoding}, {"linear", linear_encoding}};
    const auto pair = [](const JsonNode& given) {
      const std::vector<double> values = given.numbers(2, -1e9, 1e9);
      return Vec2{static_cast<float>(values[0]), static_cast<float>(values[1])};
    };
    TextureMapping mapping{.channel = channel};
    if (node.is_object()) {
      if (const auto given = node.find("scale")) mapping.scale = given->triple().as<float>();
      if (const auto given = node.find("uv_scale")) mapping.uv_scale = pair(*given);
      if (const auto given = node.find("uv_offset")) mapping.uv_offset = pair(*given);
      if (const auto given = node.find("wrap")) mapping.wrap = given->choice(wraps);
      if (const auto given = node.find("encoding")) encoding = given->choice(encodings);
    }
    const Path path = folder_ / (node.is_object() ? node.get("file") : node).string();
    return append(context_.scene.textures, {context_.image_later(path, encoding, node.place()), mapping});
  }

  Textured<Rgb> colored(const std::string& key, Rgb fallback, double high = 1) {
    const auto given = node_.find(key);
    if (given && (given->is_string() || given->is_object())) return {gray(1), texture(*given, srgb_encoding)};
    return constant(given ? color(*given, high) : fallback);
  }

  Textured<float> scalar(const std::string& key, float fallback, Channel channel = Channel::Average) {
    const auto given = node_.find(key);
    if (given && (given->is_string() || given->is_object())) return {1, texture(*given, linear_encoding, channel)};
    return constant(given ? static_cast<float>(given->number(0, 1)) : fallback);
  }

  const JsonNode& node_;
  const Path& folder_;
  ImportContext& context_;
};

}  // namespace

std::string read_input(const JsonNode& node, const Path& folder) {
  const std::string name = node.string();
  return name.starts_with("builtin:") ? name : (folder / name).string();
}

Transform read_transform(const JsonNode& node) {
  Transform transform;
  if (const auto matrix = node.find("matrix")) {
    const std::vector<double> m = matrix->numbers(12);
    transform = {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
  }
  if (const auto scale = node.find("scale")) transform = scaling(scale->triple()) * transform;
  transform = read_rotation(node) * transform;
  if (const auto offset = node.find("translate")) transform = translation(offset->vector()) * transform;
  return transform;
}

Camera read_camera(const JsonNode& node, Camera camera) {
  for (const char* key : {"fov", "orthographic_size", "intrinsics", "fisheye", "panorama"}) {
    if (node.find(key)) camera.make_perspective();
  }
  for (const char* key : {"eye", "target", "up"}) {
    if (node.find(key) && node.find("world_to_camera")) node.get(key).reject("does not go with world_to_camera");
  }
  read_table(node, settings_of(camera));
  return camera;
}

void read_settings(const JsonNode& node, const Path& folder, RenderSettings& settings) {
  if (const auto mode = node.find("mode")) settings.choose_mode(mode->choice(render_modes));
  if (const auto look = node.find("look")) settings.choose_look(look->choice(looks));
  read_table(node, settings_of(settings));
  if (node.find("background") && !settings.background.file.empty())
    settings.background.file = folder / settings.background.file;
  if (std::string& config = settings.color_view.config; node.find("ocio") && !config.empty())
    config = (folder / config).lexically_normal();
}

int read_priority(const JsonNode& node) {
  const double rank = node.number(-100, 100);
  if (rank != std::floor(rank)) node.reject("must be a whole number");
  return static_cast<int>(rank);
}

Sky read_sky(const JsonNode& node) {
  Sky sky;
  node.read("elevation", sky.elevation_degrees, -10, 90);
  node.read("azimuth", sky.azimuth_degrees, -360, 360);
  node.read("sun_diameter", sky.sun_diameter_degrees, 0, 90);
  node.read("haze", sky.haze, 0, 100);
  return sky;
}

EnvironmentEdit read_environment_source(const JsonNode& node, const Path& folder) {
  if (const auto sky = node.find("sky")) return {.source = LightSource::Sky, .sky = read_sky(*sky)};
  if (const auto flag = node.find("studio"); flag && flag->boolean()) return {.source = LightSource::Studio};
  if (const auto flag = node.find("softbox"); flag && flag->boolean()) return {.source = LightSource::Softbox};
  if (const auto flag = node.find("tent"); flag && flag->boolean()) return {.source = LightSource::Tent};
  if (const auto file = node.find("file")) return {.source = LightSource::File, .file = folder / file->string()};
  return {.source = LightSource::Color};
}

EnvironmentChange read_environment_change(const JsonNode& node) { return {light_color(node), read_rotation(node)}; }

void adjust_environment(const JsonNode& node, Vec3d up, Environment& environment) {
  const EnvironmentChange change = read_environment_change(node);
  environment.brighten(change.gain);
  environment.transform(change.turn);
  environment.transform(rotation_to(up));
}

Vec3d read_up(const JsonNode& node) { return normalize(direction(node)); }

void read_light(const JsonNode& node, Scene& scene, Vec3d up) {
  enum class Type : uint8_t { Point, Spot, Distant, Area };
  constexpr Named<Type> types[] = {
      {"point", Type::Point}, {"spot", Type::Spot}, {"distant", Type::Distant}, {"area", Type::Area}};
  const Type type = node.get("type").choice(types);
  if (type == Type::Area) return read_area_light(node, scene, up);
  if (type == Type::Distant) {
    DistantLight& light =
        scene.distant_lights.emplace_back(DistantLight{light_color(node), -direction(node.get("direction"))});
    light.name = node["name"].text();
    node.read("diameter", light.diameter_degrees, 0, 180);
    return;
  }
  PointLight& light = scene.point_lights.emplace_back(PointLight{light_color(node), node.get("position").vector()});
  light.name = node["name"].text();
  if (type == Type::Point) return;
  light.direction = direction(node.get("direction"));
  light.cutoff_degrees = 30;
  node.read("outer_angle", light.cutoff_degrees, 0, 180);
  light.full_degrees = 0.8 * light.cutoff_degrees;
  node.read("inner_angle", light.full_degrees, 0, light.cutoff_degrees);
}

Appearance read_material(const JsonNode& node, const Path& folder, ImportContext& context) {
  return MaterialReader(node, folder, context).read();
}

void read_medium(const JsonNode& node, MediumProperties& medium) {
  if (const auto extinction = node.find("extinction")) medium.extinction = color(*extinction);
  if (const auto albedo = node.find("albedo")) medium.albedo = color(*albedo, 1);
  if (const auto emission = node.find("emission")) medium.emission = color(*emission);
  node.read("anisotropy", medium.anisotropy, -max_anisotropy - 1e-6, max_anisotropy + 1e-6);
}

}  // namespace sundog
