#include "assets/hostile.h"

#include "scene/motion.h"

namespace sundog {
namespace {

uint32_t matte(Scene& scene, Rgb color) { return append(scene.materials, diffuse_material(constant(color))); }

/// Voxels from 0 to side - 1, which is a multiple of 8.
VoxelSet cube_of_voxels(int side, const std::function<float(Vec3i)>& value) {
  VoxelSet voxels;
  const int blocks = side / 8;
  for (int index = 0; index < blocks * blocks * blocks; ++index) {
    const Vec3i corner = Vec3i{index % blocks, index / blocks % blocks, index / blocks / blocks} * 8;
    VoxelSet::Block block{};
    for (int i = 0; i < 512; ++i) block[i] = value(corner + VoxelSet::position(i));
    if (block != VoxelSet::Block{}) voxels.add_block(corner, block);
  }
  return voxels;
}

float speckle(Vec3i at) { return mix(0.2f, 1, to_unit(hash(0U, at.as<float>()))); }

VoxelSet speckled_ball() {
  return cube_of_voxels(16, [](Vec3i at) { return length(at.as<float>() - splat(7.5f)) < 7 ? speckle(at) : 0; });
}

Medium& add_fog(Scene& scene, const VoxelSet& voxels, Rgb extinction, const Transform& to_world = {}) {
  return scene.media.emplace_back(
      Medium{.properties = {.extinction = extinction, .albedo = gray(0.8f), .anisotropy = 0.3f},
             .grid = std::make_shared<SparseGrid>(voxels, Transform{}, "a hostile scene"),
             .to_world = to_world,
             .is_free = true});
}

Mesh one_triangle() { return {.positions = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}}; }

void add_identical(Scene& scene) {
  Mesh mesh = one_triangle();
  mesh.triangles.resize(10000, mesh.triangles[0]);
  scene.add_shapes({mesh_shape(std::move(mesh), matte(scene, {0.7f, 0.4f, 0.2f}))});
}

/// Triangles that shrink towards a point, from 2^largest to 2^smallest. The builder can only peel off a few at a level.
Mesh shrinking_triangles(int largest, int smallest) {
  constexpr int per_halving = 4;
  Mesh mesh;
  for (int step = largest * per_halving; step > smallest * per_halving; --step) {
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (int corner = 0; corner < 3; ++corner)
      mesh.positions.push_back(unit_vector(corner) * std::exp2(static_cast<float>(step) / per_halving));
    mesh.triangles.push_back({first, first + 1, first + 2});
  }
  return mesh;
}

/// One such tree at the bottom of another, over most of the range that coordinates may have.
void add_deep(Scene& scene) {
  const uint32_t material = matte(scene, gray(0.7f));
  scene.add_shapes({mesh_shape(shrinking_triangles(39, -39), material)});
  const uint32_t object = append(scene.objects, {{mesh_shape(shrinking_triangles(39, -39), material)}});
  for (const double scale : {0x1p-78, 0x1p-79}) scene.instances.push_back({object, scaling(splat(scale))});
}

std::vector<Material> one_of_each_material() {
  Material layered = principled_material(constant(Rgb{0.2f, 0.3f, 0.8f}), constant(0.3f), constant(0.4f));
  Principled& layers = layered.principled;
  layers.clearcoat.value = layers.iridescence.value = layers.anisotropy = layers.transmission.value = 0.5f;
  layers.sheen_color.value = gray(0.4f);
  Material prism = principled_material(constant(gray(1)), constant(0.0f), constant(0.2f));
  prism.principled.transmission.value = prism.principled.dispersion = 1;
  prism.principled.is_solid = true;
  return {diffuse_material(constant(Rgb{0.7f, 0.2f, 0.2f})),
          conductor_material(constant(Rgb{0.9f, 0.7f, 0.3f}), ggx_alpha(0.3f, 0.002f)),
          dielectric_material(1.5f, ggx_alpha(0)),
          dielectric_material(1.002f, ggx_alpha(1)),
          thin_dielectric_material(1.5f),
          coated_material(constant(Rgb{0.2f, 0.6f, 0.3f}), ggx_alpha(0.1f)),
          transmission_material(constant(gray(0.4f)), constant(gray(0.4f))),
          layered,
          prism};
}

/// A floor with boxes and spheres of the first `material_count` materials, a lamp and a cut-out, from -2 to 2.
Object still_life(Scene& scene, size_t material_count) {
  Object object{{mesh_shape(quad_mesh({-2, 0, -2}, {0, 0, 4}, {4, 0, 0}), matte(scene, gray(0.6f)))}};
  const std::vector<Material> materials = one_of_each_material();
  for (size_t i = 0; i < min(material_count, materials.size()); ++i) {
    const uint32_t material = append(scene.materials, materials[i]);
    const Vec3d place = Vector3<size_t>{i % 3, 0, i / 3}.as<double>() * 1.25 + Vec3d{-1.25, 0.25, -1.25};
    object.shapes.push_back(mesh_shape(box_mesh(splat(0.5)), material, translation(place)));
    object.shapes.push_back(sphere_shape(place + Vec3d{0, 0.5, 0}, 0.25, material));
  }
  Shape lamp = mesh_shape(quad_mesh({-0.25, 2, -0.25}, {0.5, 0, 0}, {0, 0, 0.5}), matte(scene, gray(0)));
  lamp.appearance.emission.radiance.value = gray(20);
  Shape veil = mesh_shape(quad_mesh({-2, 0, 2}, {2, 0, 0}, {0, 1, 0}), matte(scene, gray(0.8f)));
  veil.appearance.alpha.value = 0.5f;
  object.shapes.insert(object.shapes.end(), {lamp, veil});
  return object;
}

void add_copy(Scene& scene, double scale, Vec3d offset, size_t material_count) {
  const Transform place = translation(offset) * scaling(splat(scale));
  scene.instances.push_back({append(scene.objects, still_life(scene, material_count)), place});
  add_fog(scene, speckled_ball(), gray(static_cast<float>(3 / scale)),
          place * translation({0, 0.75, 0}) * scaling(splat(1.0 / 16)));
}

void add_mirrored(Scene& scene) {
  const uint32_t object = append(scene.objects, still_life(scene, SIZE_MAX));
  for (const Transform& place :
       {Transform{}, translation({4, 0, 0}) * scaling({-1, 1, 1}), translation({0, -0.5, 4}) * scaling({-1, -1, -1}),
        translation({4.5, 0, 4.5}) * rotation(45, {0, 1, 0}) * scaling({0.5, 3, -0.01})})
    scene.instances.push_back({object, place});
}

/// Its cells end exactly where the root table does, so that one step too far leaves the table.
void add_faces(Scene& scene) {
  const auto shell = [](Vec3i at) {
    const int inset = min(min_component(at - splat(1)), min_component(splat(63) - at));
    return inset >= 0 && inset < 2 ? speckle(at) : 0;
  };
  add_fog(scene, cube_of_voxels(64, shell), gray(0.3f));
}

void add_tiles(Scene& scene) {
  VoxelSet voxels;
  voxels.add_tile({0, 0, 0}, 64, 1);
  voxels.add_tile({64, 0, 0}, 32, 0.5f);
  voxels.add_tile({-8, -8, -8}, 8, 4);
  add_fog(scene, voxels, gray(0.03f));
}

/// Two specks under three levels of tables, in a sheared grid with negative indices.
void add_sparse(Scene& scene) {
  VoxelSet voxels;
  voxels.add_tile({-4096, -64, 8}, 8, 1);
  voxels.add_tile({4096, 512, -1024}, 16, 1e6f);
  add_fog(scene, voxels, gray(1), rotation(45, {1, 1, 0}) * scaling({1, 1, 10}));
}

/// All kinds of medium at once, overlapping.
void add_media(Scene& scene) {
  const Transform small = scaling(splat(0.125));
  add_fog(scene, speckled_ball(), {1, 2, 4}, translation({-1.5, 0, -1}) * small);
  add_fog(scene, speckled_ball(), gray(1e6f), translation({0.5, 0, 0.5}) * scaling(splat(0.04)));
  Medium& fire = add_fog(scene, speckled_ball(), gray(1), translation({-0.5, 0, -1}) * small);
  fire.fire = {.flame = {fire.grid, {0, 1}}, .intensity = 2};
  for (const bool is_tricubic : {false, true}) {
    Medium& solid =
        add_fog(scene, speckled_ball(), gray(2), translation({is_tricubic ? -2.0 : -1.0, 0, 1}) * scaling(splat(0.06)));
    solid.is_surface = true;
    solid.is_fog = is_tricubic;
    solid.surface.is_tricubic = is_tricubic;
  }
  Shape filled = sphere_shape({1, 0.5, -1}, 0.5, append(scene.materials, dielectric_material(1.3f, ggx_alpha(0))));
  filled.appearance.fill = append(scene.media, {.properties = {.extinction = {3, 1, 0}, .albedo = gray(0.9f)}});
  Shape bounded =
      mesh_shape(box_mesh(splat(1.0)), append(scene.materials, boundary_material()), translation({0, 0.5, 0}));
  bounded.appearance.media.inside = append(scene.media, {.properties = {.extinction = gray(1), .albedo = gray(0.5f)}});
  scene.add_shapes(
      {filled, bounded, mesh_shape(quad_mesh({-2, 0, -2}, {0, 0, 4}, {4, 0, 0}), matte(scene, gray(0.6f)))});
  scene.point_lights.push_back({.intensity = gray(2), .position = {0, 0.5, 0}});
}

/// More solids within each other than a path keeps track of, panes, a decal, a holdout, and walks under closed and
/// open surfaces, for all the layers of light.
void add_solids(Scene& scene) {
  Object object = still_life(scene, 1);
  for (int i = 0; i < 6; ++i) {
    Material glass = dielectric_material(1.2f + 0.1f * static_cast<float>(i % 3), ggx_alpha(i == 2 ? 0.2f : 0));
    glass.priority = static_cast<int8_t>(i % 2);
    object.shapes.push_back(sphere_shape({0.05 * i, 0.7, 0}, 0.7 - 0.1 * i, append(scene.materials, glass)));
  }
  Material wax = principled_material(constant(Rgb{1, 0.7f, 0.3f}), constant(0.0f), constant(0.3f)), pane = wax;
  wax.principled.subsurface.value = 0.9f;
  wax.principled.subsurface_radius = {0.2f, 0.02f, 1e-6f};
  wax.principled.diffuse_transmission.value = pane.principled.transmission.value = 0.5f;
  for (const Material& material : {wax, pane}) {
    const uint32_t index = append(scene.materials, material);
    const double side = material.has_subsurface() ? 1 : -1;
    object.shapes.push_back(mesh_shape(box_mesh(splat(0.8)), index, translation({1.3 * side, 0.4, 1})));
    object.shapes.push_back(mesh_shape(quad_mesh({side - 0.5, 1.5, -1}, {0, 0, 1}, {1, 0, 0}), index));
  }
  object.shapes.push_back(mesh_shape(quad_mesh({0, 0, 0}, {0, 0, 2}, {2, 0, 0}), matte(scene, {1, 0, 0})));
  object.shapes.back().appearance.is_blended = true;
  object.shapes.push_back(sphere_shape({1.3, 0.4, -1.3}, 0.4, matte(scene, gray(0.5f))));
  object.shapes.back().visibility.is_holdout = true;
  scene.instances.push_back({append(scene.objects, std::move(object))});
  scene.point_lights.push_back({.intensity = gray(2), .position = {-1, 3, 0}});
  RenderSettings& settings = scene.settings;
  settings.is_transparent = settings.wants_ground = true;
  settings.light_groups = {{"lamps", {"lamps"}}};
  for (const auto& [name, pass] : pass_names) {
    if (pass >= Pass::Cryptomatte) settings.passes.push_back(pass);
  }
}

/// A lamp among things that spin, a mesh that turns inside out, a fire that swirls, and a moving camera.
void add_motions(Scene& scene) {
  scene.instances.push_back({append(scene.objects, still_life(scene, 3))});
  const auto mesh = std::make_shared<Mesh>(box_mesh(splat(1.0))), later = std::make_shared<Mesh>(*mesh);
  for (Vec3& position : later->positions) position.y *= -3;
  Medium& fire = add_fog(scene, speckled_ball(), gray(2), translation({0, 0.5, 0}) * scaling(splat(0.1)));
  fire.fire = {.flame = {fire.grid, {0, 1}}, .intensity = 2};
  for (int axis = 0; axis < 3; ++axis) {
    const auto swirl = [axis](Vec3i at) { return cross(Vec3{0, 1, 0.3f}, at.as<float>() - splat(7.5f))[axis]; };
    fire.velocity.axes.push_back(
        std::make_shared<SparseGrid>(cube_of_voxels(16, swirl), Transform{}, "a hostile scene"));
  }
  scene.point_lights.push_back({.intensity = gray(2), .position = {1, 1, 1}});
  add_drift(scene, Mark(), {}, {{0.5, 0, 0}, {0, 60, 10}});
  scene.add_shapes({{.mesh = mesh,
                     .to_object = translation({-1, 2, 1}),
                     .appearance = {.material = matte(scene, gray(0.7f))},
                     .deformation = std::make_shared<Deformation>(Deformation{{{0, mesh}, {1, later}}})}});
  scene.add_shapes({mesh_shape(one_triangle(), matte(scene, gray(0.5f)))});
  scene.camera = {.eye_velocity = {0.1, 0.2, 0}};
  scene.settings.shutter = {-0.25, 0.5};
  scene.settings.passes = {Pass::Motion, Pass::Cryptomatte};
}

void add_spectral(Scene& scene) {
  add_media(scene);
  scene.instances.push_back({append(scene.objects, still_life(scene, SIZE_MAX)), translation({0, 0, -4})});
  scene.settings.is_spectral = true;
}

constexpr Named<void (*)(Scene&)> hostile_scenes[] = {
    {"empty", [](Scene& /*scene*/) {}},
    {"triangle", [](Scene& scene) { scene.add_shapes({mesh_shape(one_triangle(), matte(scene, gray(0.5f)))}); }},
    {"faces", add_faces},
    {"identical", add_identical},
    {"deep", add_deep},
    {"voxel",
     [](Scene& scene) {
       add_fog(scene, cube_of_voxels(8, [](Vec3i at) { return at == splat(7) ? 1.0f : 0; }), gray(4));
     }},
    {"tiny", [](Scene& scene) { add_copy(scene, 1e-6, {}, 7); }},
    {"huge", [](Scene& scene) { add_copy(scene, 1e8, {}, 7); }},
    {"far", [](Scene& scene) { add_copy(scene, 1, {1e7, -3e6, 1e9}, SIZE_MAX); }},
    {"mirrored", add_mirrored},
    {"tiles", add_tiles},
    {"sparse", add_sparse},
    {"media", add_media},
    {"solids", add_solids},
    {"motion", add_motions},
    {"spectral", add_spectral}};

constexpr std::string_view hostile_prefix = "hostile:";

}  // namespace

std::vector<std::string> hostile_scene_names() {
  std::vector<std::string> names;
  for (const auto& entry : hostile_scenes) names.push_back(fmt::format("{}{}", hostile_prefix, entry.name));
  return names;
}

int hostile_cost(std::string_view input) {
  return input.ends_with("hostile:identical") ? 8 : input.ends_with("hostile:deep") ? 2 : 1;
}

bool add_hostile_scene(const std::string& name, Scene& scene) {
  if (!(name + ":").starts_with(hostile_prefix)) return false;
  const auto add = find_named(hostile_scenes, name.substr(min(hostile_prefix.size(), name.size())));
  if (!add)
    fail("builtin:{}: there is no such scene; after \"hostile:\" comes one of {}", name, list_names(hostile_scenes));
  (*add)(scene);
  scene.environment = {.scale = {0.25f, 0.3f, 0.4f}};
  scene.distant_lights.push_back({.irradiance = gray(1.5f)});  // straight down an axis
  return true;
}

}  // namespace sundog
