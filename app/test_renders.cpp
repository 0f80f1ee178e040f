#include "app/test_renders.h"

#include "session/render_session.h"

namespace sundog {
namespace {

constexpr Rgb swatch_color{0.8f, 0.4f, 0.1f}, backlight{0.2f, 0.3f, 0.6f};
/// Of glass with an index of 1.5: what it reflects head on, and of diffuse light from within.
constexpr float glass_f0 = 0.04f, glass_inner_reflectance = 0.5963f;
/// Several times the noise of these renders, and far less than the difference between any two materials.
constexpr float answer_tolerance = 0.01f;

std::string color_text(Rgb color) { return fmt::format("({:.4f}, {:.4f}, {:.4f})", color.x, color.y, color.z); }

Image render_on(const Device& device, const Scene& scene) {
  Warnings warnings;
  RenderSession session(device);
  session.commit(scene, warnings, {BvhChoice::Auto});
  const Camera camera = scene.camera.value_or(Camera{});
  const DeviceFrames frames = session.render({&camera, 1}, scene.settings);
  if (const uint64_t count = session.figures().nonfinite_samples; count > 0)
    fail("{} samples are NaN or infinite", count);
  return frames.read_film().image;
}

SelfTest render_test(std::string name, Scene scene, Rgb answer) {
  scene.camera = {.is_placed = true, .eye = {0, 0, 3}, .fov_degrees = 1};
  scene.settings = {.width = 16, .height = 16, .samples = 64, .filter = pixel_filters[0].value};
  const auto run = [scene = std::move(scene), answer](Backend& backend) {
    const Image image = render_on(Device(backend), scene);
    const auto mean_of = [&image](const auto& value) {
      Rgb total{};
      for (size_t i = 0; i < image.pixels.size(); ++i) total += value(i);
      return total / static_cast<float>(image.pixels.size());
    };
    const Rgb mean = mean_of([&](size_t i) { return image.pixels[i]; });
    if (!(max_component(abs(mean - answer)) < answer_tolerance))
      fail("the image is {}, not {}", color_text(mean), color_text(answer));
    if (!backend.is_gpu()) return std::string();
    // Both draw the same random numbers, so only the few paths that rounding turns elsewhere differ.
    const Image other = render_on(Device({DeviceRequest::Kind::Cpu}), scene);
    const Rgb distance = mean_of([&](size_t i) { return abs(image.pixels[i] - other.pixels[i]); });
    if (!(max_component(distance) < answer_tolerance))
      fail("the pixels are {} away from the CPU's", color_text(distance));
    return std::string();
  };
  return {std::move(name), run};
}

/// A wall of the last material, seen head on, with white light before it and a glowing black wall behind.
Scene wall_of(std::vector<Material> materials) {
  Scene scene{.materials = std::move(materials), .environment = Environment{.scale = gray(1)}};
  const auto wall = [](double z, uint32_t material) {
    return mesh_shape(quad_mesh({-100, -100, z}, {200, 0, 0}, {0, 200, 0}), material);
  };
  const Shape front = wall(0, static_cast<uint32_t>(scene.materials.size() - 1));
  Shape back = wall(-0.1, append(scene.materials, diffuse_material(constant(gray(0)))));
  back.appearance.emission.radiance.value = backlight;
  scene.add_shapes({front, back});
  return scene;
}

/// Inside a room whose walls all glow and reflect alike, the radiance is the sum of a geometric series. Fog that only
/// scatters changes nothing.
Scene foggy_room(Rgb glow, Rgb reflectance) {
  Scene scene;
  Shape room = mesh_shape(box_mesh(splat(8.0)), append(scene.materials, diffuse_material(constant(reflectance))));
  room.appearance.emission = {constant(glow), true};
  scene.add_shapes({room, sphere_shape({0, 0, -2}, 1,
                                       append(scene.materials, conductor_material(constant(gray(1)), ggx_alpha(0))))});
  VoxelSet voxels;
  VoxelSet::Block block{};
  for (uint32_t i = 0; i < block.size(); ++i) block[i] = to_unit(hash(i));
  voxels.add_block({}, block);
  scene.media.push_back(
      {.grid = std::make_shared<SparseGrid>(voxels, translation(splat(-1.0)) * scaling(splat(0.25)), "the self-test"),
       .is_free = true});
  return scene;
}

}  // namespace

std::vector<SelfTest> render_tests() {
  const Textured<Rgb> color = constant(swatch_color);
  const Roughness smooth = ggx_alpha(0);
  const auto under_glass = [](Rgb below) { return gray(glass_f0) + below * (1 - glass_f0); };
  constexpr float pane = 2 * glass_f0 / (1 + glass_f0);
  Material lacquered = principled_material(color, constant(1.0f), constant(0.0f));
  lacquered.principled.clearcoat.value = 1;
  const std::tuple<const char*, std::vector<Material>, Rgb> walls[] = {
      {"diffuse", {diffuse_material(color)}, swatch_color},
      {"conductor",
       {conductor_material(gray(0.2f), {1, 2, 3}, smooth)},
       Rgb{1.64f / 2.44f, 4.64f / 5.44f, 9.64f / 10.44f}},
      {"dielectric", {dielectric_material(1.5f, smooth)}, under_glass(backlight / 2.25f)},
      {"thin dielectric", {thin_dielectric_material(1.5f)}, gray(pane) + backlight * (1 - pane)},
      {"coated diffuse",
       {coated_material(color, smooth)},
       under_glass(swatch_color * (1 - glass_inner_reflectance) / (gray(1) - swatch_color * glass_inner_reflectance))},
      {"diffuse transmission",
       {transmission_material(constant(gray(0.2f)), constant(gray(0.5f)))},
       gray(0.2f) + backlight * 0.5f},
      {"boundary", {boundary_material()}, backlight},
      {"principled",
       {principled_material(constant(gray(0.5f)), constant(0.0f), constant(0.0f))},
       under_glass(gray(0.5f))},
      {"principled with layers", {lacquered}, under_glass(swatch_color)},
      {"mix",
       {diffuse_material(color), diffuse_material(constant(gray(0.5f))), mix_material(0, 1, constant(0.25f))},
       mix(swatch_color, gray(0.5f), 0.25f)}};
  std::vector<SelfTest> tests;
  for (const auto& [name, materials, answer] : walls)
    tests.push_back(render_test(fmt::format("material: {}", name), wall_of(materials), answer));
  tests.push_back(render_test("a render of a room with fog", foggy_room(gray(0.25f), {0.5f, 0.3f, 0}),
                              {0.5f, 0.25f / 0.7f, 0.25f}));
  return tests;
}

}  // namespace sundog
