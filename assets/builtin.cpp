#include "assets/builtin.h"

#include <algorithm>

#include "assets/cumulus.h"
#include "assets/hostile.h"
#include "core/random.h"
#include "core/text.h"
#include "materials/substances.h"
#include "scene/sky.h"

namespace sundog {
namespace {

constexpr int default_resolution = 144;

/// From "cloud", "cloud:RESOLUTION", or "cloud:200M" for so many million voxels. Nothing for other scenes.
std::optional<int> cloud_resolution(const std::string& name) {
  constexpr std::string_view prefix = "cloud:";
  if (name == "cloud") return default_resolution;
  if (!name.starts_with(prefix)) return std::nullopt;
  const bool counts_voxels = name.ends_with('M') || name.ends_with('m');
  const double number =
      parse_number(name.substr(prefix.size(), name.size() - prefix.size() - (counts_voxels ? 1 : 0))).value_or(0);
  const double resolution = counts_voxels ? std::ceil(std::cbrt(number * 1e6 / cumulus_volume)) : number;
  if (!(resolution >= min_cumulus_resolution && resolution <= max_cumulus_resolution) ||
      resolution != std::floor(resolution)) {
    fail("builtin:{}: expected a resolution from {} to {}, or millions of voxels up to 200M", name,
         min_cumulus_resolution, max_cumulus_resolution);
  }
  return static_cast<int>(resolution);
}

Camera camera_at(Vec3d eye, Vec3d target, double fov_degrees) {
  return {.is_placed = true, .eye = eye, .target = target, .fov_degrees = fov_degrees};
}

Mesh floor_mesh(double half_side) {
  return quad_mesh({-half_side, 0, half_side}, {2 * half_side, 0, 0}, {0, 0, -2 * half_side});
}

/// Those of the last object.
void name_shapes(Scene& scene, std::initializer_list<const char*> names) {
  for (auto shape = scene.objects.back().shapes.begin(); const char* name : names) shape++->name = name;
}

Material metal(std::string_view name, float alpha) {
  const Metal constants = find_named(metals, name).value_or(Metal{});
  return conductor_material(constants.eta, constants.k, ggx_alpha(alpha));
}

void add_cumulus(Scene& scene, const Transform& to_world, double size, int resolution = default_resolution) {
  const std::shared_ptr<const SparseGrid> grid = make_cumulus(resolution);
  scene.grids.push_back({"density", "float", grid->nonzero_voxels(), true});
  scene.media.push_back(
      {.properties = {.extinction = gray(static_cast<float>(42 / size)), .albedo = gray(0.999f), .anisotropy = 0.35f},
       .grid = grid,
       .to_world = to_world * scaling(splat(size)),
       .is_free = true});
}

/// A tube along a trefoil knot, about 2 units wide, upright in the xy plane and touching y = 0.
Mesh trefoil_mesh() {
  constexpr double turn = 2 * std::numbers::pi;
  const auto curve = [](double t) {
    return Vec3d{std::sin(t) + 2 * std::sin(2 * t), 2 * std::cos(2 * t) - std::cos(t), -1.2 * std::sin(3 * t)} * 0.3;
  };
  Mesh mesh = tessellate(48, 384, [&](double u, double v) {
    const double along = turn * std::fmod(v, 1), around = turn * std::fmod(u, 1);
    const Vec3d tangent = normalize(curve(along + 1e-4) - curve(along - 1e-4)),
                side = normalize(cross(tangent, {0, 0, 1}));
    const Vec3d normal = side * std::cos(around) + cross(tangent, side) * std::sin(around);
    return SurfaceSample{curve(along) + normal * 0.19, normal, {static_cast<float>(u), static_cast<float>(v)}};
  });
  mesh.origin.y = -std::ranges::min(mesh.positions, {}, &Vec3::y).y;
  return mesh;
}

void add_showcase(Scene& scene) {
  const auto material = [&scene](const Material& entry) { return append(scene.materials, entry); };
  const auto ball = [&](double x, double z, double radius, const Material& entry) {
    return sphere_shape({x, radius, z}, radius, material(entry));
  };
  Shape sea_glass = ball(1.15, 2.1, 0.42, dielectric_material(1.5f, ggx_alpha(0)));
  sea_glass.appearance.media.inside =
      append(scene.media, {.properties = {.extinction = {2.6f, 0.45f, 0.35f}, .albedo = gray(0)}});
  scene.add_shapes(
      {mesh_shape(floor_mesh(2000),
                  material(coated_material(constant(Rgb{0.05f, 0.06f, 0.075f}), ggx_alpha(0.012f), 1.4f))),
       mesh_shape(trefoil_mesh(), material(metal("Au", 0.09f)), translation({2.8, 0, -0.2}) * rotation(-28, {0, 1, 0})),
       ball(-0.1, 0.2, 1, dielectric_material(1.5f, ggx_alpha(0))), ball(-2.7, -0.5, 0.85, metal("Ag", 0)),
       ball(-1.55, 1.9, 0.36, metal("Cu", 0.22f)), sea_glass,
       ball(-3.3, 1.5, 0.26, coated_material(constant(Rgb{0.75f, 0.05f, 0.03f}), ggx_alpha(0))),
       ball(3.3, 1.9, 0.24, coated_material(constant(gray(0.9f)), ggx_alpha(0)))});
  name_shapes(
      scene, {"floor", "gold knot", "glass ball", "silver ball", "copper ball", "sea glass", "red ball", "white ball"});
  add_cumulus(scene, translation({-2, 7.4, -46}) * rotation(12, {0, 1, 0}) * scaling({1.3, 0.9, 1}), 15);
  scene.environment =
      sun_and_sky({.elevation_degrees = 17, .azimuth_degrees = -62, .sun_diameter_degrees = 3, .intensity = 1.5f});
  scene.camera = camera_at({0, 1.15, 10.5}, {0, 2.25, 0}, 36);
  scene.settings = {.samples = 1024, .max_depth = 128, .clamp = 24, .exposure = 0.9f, .tone_map = ToneMap::Aces};
}

void add_cloud(Scene& scene, int resolution) {
  add_cumulus(scene, {}, 1, resolution);
  scene.environment = sun_and_sky({.elevation_degrees = 30, .azimuth_degrees = -55});
  scene.camera = camera_at({0, -1.4, 4.2}, {0, 0.45, 0}, 19);
  scene.settings = {.max_depth = 128, .exposure = 0.8f, .tone_map = ToneMap::Aces};
}

/// After the cover of Shirley's "Ray Tracing in One Weekend".
void add_spheres(Scene& scene) {
  const auto material = [&scene](const Material& entry) { return append(scene.materials, entry); };
  const uint32_t glass = material(dielectric_material(1.5f, ggx_alpha(0)));
  std::vector<Shape> shapes{
      sphere_shape({0, 1, 0}, 1, glass),
      sphere_shape({-4, 1, 0}, 1, material(diffuse_material(constant(Rgb{0.4f, 0.2f, 0.1f})))),
      sphere_shape({4, 1, 0}, 1, material(conductor_material(constant(Rgb{0.7f, 0.6f, 0.5f}), ggx_alpha(0))))};
  PhiloxStream random(1, 0, 0, 0);
  const auto triple = [&random] {
    const RandomBits bits = random.next();
    return Vec3{to_unit(bits.a), to_unit(bits.b), to_unit(bits.c)};
  };
  for (int cell = 0; cell < 23 * 22; ++cell) {
    const Vec3 choice = triple(), first = triple(), second = triple();
    const int row = cell / 23;
    const Vec3d center{cell % 23 - 11 + 0.6 * choice.x, 0.2, row - 11 + 0.6 * choice.y};
    if (std::ranges::any_of(std::span(shapes).first(3),
                            [&](const Shape& big) { return length(big.to_object.origin - center) < 1.25; }))
      continue;
    const uint32_t look =
        choice.z < 0.72f ? material(diffuse_material(constant(first * second)))
        : choice.z < 0.92f
            ? material(conductor_material(constant(first * 0.5f + gray(0.45f)), ggx_alpha(0.3f * square(second.x))))
            : glass;
    shapes.push_back(sphere_shape(center, 0.2, look));
  }
  shapes.push_back(mesh_shape(floor_mesh(1000), material(diffuse_material(constant(gray(0.45f))))));
  scene.add_shapes(std::move(shapes));
  // A bright, hazy day with a veiled sun, whose caustics converge.
  Environment day = sun_and_sky(
      {.elevation_degrees = 40, .azimuth_degrees = 20, .sun_diameter_degrees = 25, .haze = 6, .intensity = 0.4f});
  day.scale = gray(2.6f);
  scene.environment = day;
  scene.camera = camera_at({13, 2, 3}, {0, 0, 0}, 20);
  scene.camera->lens_radius = 0.05;
  scene.camera->focus_distance = 10;
  scene.settings = {.exposure = 0.2f, .tone_map = ToneMap::Neutral};
}

void add_cornell(Scene& scene) {
  const auto paint = [&scene](Rgb color) { return append(scene.materials, diffuse_material(constant(color))); };
  const uint32_t white = paint({0.73f, 0.71f, 0.68f});
  const Vec3d across{2, 0, 0}, up{0, 2, 0}, deep{0, 0, 2}, corner{-1, 0, -1};
  Shape lamp = mesh_shape(quad_mesh({-0.24, 1.99, -0.2}, {0.48, 0, 0}, {0, 0, 0.4}), paint(gray(0)));
  lamp.appearance.emission.radiance = constant(Rgb{22, 18, 12});
  scene.add_shapes(
      {mesh_shape(quad_mesh(corner, deep, across), white), mesh_shape(quad_mesh(corner + up, across, deep), white),
       mesh_shape(quad_mesh(corner, across, up), white),
       mesh_shape(quad_mesh(corner, up, deep), paint({0.63f, 0.065f, 0.05f})),
       mesh_shape(quad_mesh(corner + across, deep, up), paint({0.14f, 0.45f, 0.09f})),
       mesh_shape(box_mesh({0.6, 1.2, 0.6}), white, translation({-0.34, 0.6, -0.3}) * rotation(18, {0, 1, 0})),
       mesh_shape(box_mesh(splat(0.6)), white, translation({0.34, 0.3, 0.36}) * rotation(-17, {0, 1, 0})), lamp});
  name_shapes(scene, {"floor", "ceiling", "back wall", "red wall", "green wall", "tall box", "short box", "lamp"});
  scene.camera = camera_at({0, 1, 3.9}, {0, 1, 0}, 38);
  scene.settings = {.width = 800, .height = 800};
}

constexpr Named<void (*)(Scene&)> builtins[] = {
    {"showcase", add_showcase}, {"spheres", add_spheres}, {"cornell", add_cornell}};

}  // namespace

void add_builtin(const std::string& name, Scene& scene) {
  if (const std::optional<int> resolution = cloud_resolution(name)) {
    add_cloud(scene, *resolution);
    return;
  }
  if (add_hostile_scene(name, scene)) return;
  const auto add = find_named(builtins, name);
  if (!add)
    fail("builtin:{}: there is no such scene; the built-in ones are {}, cloud, hostile:NAME", name,
         list_names(builtins));
  (*add)(scene);
}

VoxelGrid builtin_volume(const std::string& name) {
  const std::optional<int> resolution = name == "showcase" ? default_resolution : cloud_resolution(name);
  if (!resolution) fail("builtin:{}: not a built-in scene with a volume; those are cloud and showcase", name);
  return cumulus_voxels(*resolution);
}

}  // namespace sundog
