#include "formats/stage/lights.h"

#include "core/spectral_curve.h"
#include "formats/gltf/lights.h"
#include "scene/merge.h"

namespace sundog::stage {
namespace {

constexpr double half_turn = std::numbers::pi;

/// Of size 1, as USD has them.
std::shared_ptr<const Mesh> lamp_mesh(std::string_view type) {
  const auto round = [](auto surface) {
    return std::make_shared<const Mesh>(tessellate(48, 1, [&](double u, double v) {
      return surface(std::cos(2 * half_turn * u), std::sin(2 * half_turn * u), v);
    }));
  };
  static const auto rect = std::make_shared<const Mesh>(quad_mesh({-0.5, 0.5, 0}, {1, 0, 0}, {0, -1, 0})),
                    disk = round([](double x, double y, double v) { return SurfaceSample{Vec3d{x, y, 0} * (v / 2)}; }),
                    cylinder =
                        round([](double y, double z, double v) { return SurfaceSample{{v - 0.5, y / 2, z / 2}}; });
  return type == "rect" ? rect : type == "disk" ? disk : type == "cylinder" ? cylinder : nullptr;
}

Shape lamp_shape(std::string_view type, const Transform& sized) {
  return {
      .mesh = lamp_mesh(type), .radius = 0.5, .to_object = sized, .visibility = {.is_seen = false}, .is_lamp = true};
}

double area_of(const Shape& lamp) {
  if (!lamp.mesh) return half_turn * std::cbrt(square(lamp.to_object.determinant()));
  double area = 0;
  for (const Triangle& corners : lamp.mesh->triangles) {
    const auto side = [&](int i) {
      return lamp.to_object.vector(lamp.mesh->position(corners[i]) - lamp.mesh->position(corners.x));
    };
    area += length(cross(side(1), side(2))) / 2;
  }
  return area;
}

Environment dome_of(const Placed& placed, Rgb radiance, const Path& file, ImportContext& context) {
  const std::string_view name = placed.source["image"].text();
  const std::optional<Path> found = name.empty() ? std::nullopt : find_companion(file.parent_path(), name);
  Environment dome{.scale = gray(1)};
  try {
    if (found)
      dome = context.sequences().editor.source_of({.source = LightSource::File, .file = *found}, context.warnings);
    if (!found && !name.empty()) throw Error(why_not_found(name));
  } catch (const Error& error) {
    context.warnings.add(file.string(), "left out a dome's texture: {}", error.what());
  }
  dome.brighten(radiance);
  dome.transform({placed.to_world.x, placed.to_world.y, placed.to_world.z});
  return dome;
}

}  // namespace

Scene build_lights(std::span<const Placed> lights, const Boxd& subject, const Path& file, ImportContext& context) {
  Scene scene{.materials = {diffuse_material(constant(gray(0)))}};
  for (const Placed& placed : lights) {
    const auto& [light, to_world] = placed;
    const std::string_view type = light["type"].text();
    const std::string name = light["name"].string();
    const auto times = [&](double factor) {
      const Rgb hue =
          light["kelvin"] ? max(blackbody_to_rgb(clamp(light["kelvin"].number(), 1000.0, 40000.0)), gray(0)) : gray(1);
      return hue * min(max(light["color"].vector() * factor, splat(0.0)), splat(1e15)).as<float>();
    };
    const bool is_normalized = light["normalize"].boolean();
    const double cone = clamp(light["cone"].number_or(180), 0.0, 180.0);
    const Shape lamp =
        lamp_shape(type, Transform{to_world.x, to_world.y, to_world.z} * scaling(light["size"].vector_or(splat(1.0))));
    const double area = area_of(lamp);
    if (is_black(times(1))) continue;
    if (!is_invertible(to_world)) {
      context.warnings.add(file.string(), "skipped a light whose transform is singular");
    } else if (type == "dome") {
      if (scene.environment) context.warnings.add(file.string(), "of several domes, only the last shines");
      scene.environment = dome_of(placed, times(1), file, context);
    } else if (type == "distant") {
      const double degrees = clamp(light["angle"].number_or(0), 0.0, 179.0);
      scene.distant_lights.push_back(
          {times(is_normalized || degrees == 0 ? 1 : half_turn * square(std::sin(radians(degrees) / 2))),
           normalize(to_world.z), degrees, name});
    } else if (type == "point" || cone < 180 || !(area > 0) || light["is_point"].boolean()) {
      // A sphere shows a quarter of its area. The lights of older formats do not fade, and are matched at the subject.
      const double seen = (is_normalized ? 1 : area) / (lamp.mesh ? 1 : 4);
      const double reach =
          subject.empty() ? 1 : max(length(subject.center() - to_world.origin), length(subject.size()) / 2);
      scene.point_lights.push_back(
          {times(type == "point" ? square(reach) : seen), to_world.origin, -normalize(to_world.z),
           cone * (1 - clamp(light["softness"].number_or(0), 0.0, 1.0)), cone, SpotFade::Smooth, name});
    } else {
      scene.add_shapes({lamp});
      Shape& shape = scene.objects.back().shapes[0];
      shape.appearance.emission.radiance = constant(times(is_normalized ? 1 / area : 1));
      shape.source = file.string();
      scene.instances.back().to_world = translation(to_world.origin);
      scene.instances.back().tag = tag_named(name);
    }
  }
  return scene;
}

double illuminance_of(const Scene& lights, std::span<const Vec3d> places) {
  gltf::PunctualLights points{lights.point_lights, lights.distant_lights};
  for (const Instance& instance : lights.instances) {
    const Shape& lamp = lights.objects[instance.object].shapes[0];
    points.points.push_back(
        {lamp.appearance.emission.radiance.value * static_cast<float>(area_of(lamp) / 4), instance.to_world.origin});
  }
  if (lights.environment) points.distant.push_back({lights.environment->scale * pi});
  return points.typical_illuminance(places);
}

void add_lights(Scene lights, float scale, Scene& scene) {
  for (PointLight& light : lights.point_lights) light.intensity *= scale;
  for (DistantLight& light : lights.distant_lights) light.irradiance *= scale;
  for (Object& lamp : lights.objects) lamp.shapes[0].appearance.emission.radiance.value *= scale;
  if (lights.environment) (scene.environment = lights.environment)->brighten(gray(scale));
  append_objects(scene, lights, append_resources(scene, lights));
}

}  // namespace sundog::stage
