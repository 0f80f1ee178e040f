#include "assets/presets.h"

namespace sundog {

std::vector<Named<MaterialEdit>> material_presets() {
  const auto preset = [](Rgb color, float roughness, MaterialEdit more = {}) {
    more.replaces = true;
    more.color = color;
    more.roughness = roughness;
    return more;
  };
  const MaterialEdit metal{.numbers = {{"metallic", 1}}}, glass{.numbers = {{"transmission", 1}}, .is_solid = true};
  return {{"Clay", preset({0.62f, 0.58f, 0.54f}, 0.9f, {.numbers = {{"specular", 0.2f}}})},
          {"Plastic", preset({0.05f, 0.22f, 0.7f}, 0.3f)},
          {"Rubber", preset(gray(0.025f), 0.65f)},
          {"Ceramic", preset(gray(0.88f), 0.05f)},
          {"Paint", preset({0.55f, 0.02f, 0.02f}, 0.4f, {.numbers = {{"metallic", 0.6f}, {"clearcoat", 1}}})},
          {"Velvet",
           preset({0.1f, 0.01f, 0.16f}, 1,
                  {.numbers = {{"specular", 0}, {"sheen_roughness", 0.4f}}, .sheen_color = Rgb{0.8f, 0.45f, 0.9f}})},
          {"Chrome", preset(gray(0.9f), 0.02f, metal)},
          {"Steel", preset({0.56f, 0.57f, 0.58f}, 0.35f, metal)},
          {"Gold", preset({1, 0.77f, 0.34f}, 0.18f, metal)},
          {"Copper", preset({0.95f, 0.55f, 0.42f}, 0.25f, metal)},
          {"Glass", preset(gray(1), 0, glass)},
          {"Frosted", preset(gray(1), 0.35f, glass)}};
}

std::vector<Named<EnvironmentEdit>> environment_presets() {
  using enum LightSource;
  return {
      {"Softbox", {Softbox}},
      {"Tent", {Tent}},
      {"Studio", {Studio}},
      {"Noon", {Sky, {.elevation_degrees = 60}}},
      {"Sunset", {.source = Sky, .sky = {.elevation_degrees = 5, .azimuth_degrees = -70, .haze = 2}, .intensity = 2}},
      {"Haze", {Sky, {.sun_diameter_degrees = 40, .haze = 10}}},
      {"White", {Color}},
      {"Dark", {.source = Color, .color = {0.01f, 0.012f, 0.02f}}}};
}

Scene preset_sampler(const MaterialEdit& material, const EnvironmentEdit& environment, SceneEditor& editor) {
  Scene scene{.materials = {material.applied_to(plain_material()), diffuse_material(constant(gray(0.45f))),
                            diffuse_material(constant(gray(0.15f)))},
              .camera = Camera{.is_placed = true, .eye = {0, 2.1, 5}, .target = {0, 0.95, 0}, .fov_degrees = 28}};
  std::vector shapes{sphere_shape({0, 1, 0}, 1, 0)};
  // Tiles, for glass to bend and for metal to mirror.
  for (int z = -3; z < 3; ++z) {
    for (int x = -3; x < 3; ++x)
      shapes.push_back(mesh_shape(quad_mesh({0.8 * x, 0, 0.8 * z}, {0, 0, 0.8}, {0.8, 0, 0}), 1 + ((x + z) & 1)));
  }
  scene.add_shapes(std::move(shapes));
  Warnings none;
  editor.apply({.environment = environment}, scene, "", none);
  return scene;
}

}  // namespace sundog
