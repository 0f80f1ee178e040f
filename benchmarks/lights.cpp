// Compares the light tree with choice by power: the error that each leaves in the same time, under 10,000 emitters.
//
//     bench_lights cpu|cuda [SECONDS]
//
// SECONDS is the time for each image. The exit status is 1 if the tree leaves more than a third of the other's error.
#include <cstdio>
#include <cstdlib>

#include "core/random.h"
#include "core/stopwatch.h"
#include "session/render_session.h"

namespace sundog {
namespace {

constexpr int emitters = 10'000;
constexpr double hall_side = 80, hall_height = 3;

class Dice {
 public:
  double operator()() { return to_unit(hash(++count_)); }
  Vec3d direction() {
    return sample_sphere({static_cast<float>((*this)()), static_cast<float>((*this)())}).as<double>();
  }

 private:
  uint32_t count_ = 0;
};

/// A floor with crates. The camera looks down from beneath the lamps: their own edges would add the same noise to both.
Scene hall() {
  Scene scene{.materials = {{}},
              .camera = Camera{.is_placed = true, .eye = {0, 1.9, 12}, .target = {0, -1.6, 5}, .fov_degrees = 45},
              .settings = {.max_depth = 4}};
  Dice dice;
  std::vector<Shape> shapes{
      mesh_shape(quad_mesh({-hall_side / 2, 0, hall_side / 2}, {hall_side, 0, 0}, {0, 0, -hall_side}), 0)};
  for (int i = 0; i < 400; ++i) {
    const Vec3d place{hall_side * (dice() - 0.5), 0.3, hall_side * (dice() - 0.5)};
    shapes.push_back(mesh_shape(box_mesh({1, 0.6, 0.7}), 0, translation(place) * rotation(180 * dice(), {0, 1, 0})));
  }
  scene.add_shapes(std::move(shapes));
  return scene;
}

Vec3d lamp_place(Dice& dice) { return {hall_side * (dice() - 0.5), hall_height - dice(), hall_side * (dice() - 0.5)}; }

/// Small triangles that face any way, in 100 colours and strengths.
Scene scattered_triangles(int count) {
  Scene scene = hall();
  Dice dice;
  for (int kind = 0; kind < 100; ++kind) {
    Mesh mesh;
    for (uint32_t i = 0; i < static_cast<uint32_t>(count) / 100; ++i) {
      const Vec3d place = lamp_place(dice);
      for (int corner = 0; corner < 3; ++corner)
        mesh.positions.push_back((place + dice.direction() * 0.03).as<float>());
      mesh.triangles.push_back(splat(3 * i) + Triangle{0, 1, 2});
    }
    Shape shape = mesh_shape(std::move(mesh), 0);
    const Vec3d color = abs(dice.direction());
    shape.appearance.emission = {constant((color * (100 * std::exp(3 * dice()))).as<float>())};
    scene.add_shapes({shape});
  }
  return scene;
}

/// One mesh of small panels that face down, each with its own part of an image that is three quarters black.
Scene textured_panels() {
  constexpr int across = 71, cell = 8, side = across * cell;
  Scene scene = hall();
  Dice dice;
  Bitmap bitmap{.width = side, .height = side, .bytes = std::vector<uint32_t>(size_t{side} * side, 0xff000000)};
  Mesh mesh;
  for (int i = 0; i < emitters / 2; ++i) {
    const int left = i % across * cell, top = i / across * cell;
    Mesh panel = quad_mesh(lamp_place(dice), {0.05, 0, 0}, {0, 0, 0.05});
    for (Vec2& uv : panel.uvs)
      uv = {(static_cast<float>(left + 1) + uv.x * (cell - 2)) / side,
            1 - (static_cast<float>(top + 1) + uv.y * (cell - 2)) / side};
    mesh.append(panel);
    if (dice() > 0.25) continue;
    const uint32_t color = hash(static_cast<uint32_t>(i)) | 0xff404040;
    for (int texel = 0; texel < cell * cell; ++texel) {
      if (dice() < 0.85) bitmap.bytes[(top + texel / cell) * side + left + texel % cell] = color;
    }
  }
  const uint32_t image = append(scene.images, std::make_shared<TextureImage>(std::move(bitmap), srgb_encoding));
  Shape shape = mesh_shape(std::move(mesh), 0);
  shape.appearance.emission = {{gray(500), append(scene.textures, {image})}};
  scene.add_shapes({shape});
  return scene;
}

Scene spheres_points_and_spots() {
  Scene scene = hall();
  Dice dice;
  for (int i = 0; i < emitters; ++i) {
    const Vec3d place = lamp_place(dice);
    const Rgb intensity = (abs(dice.direction()) * (0.01 * std::exp(3 * dice()))).as<float>();
    if (i % 3 == 0) {
      Shape sphere = sphere_shape(place, 0.02, 0);
      sphere.appearance.emission = {constant(intensity / (pi * 0.02f * 0.02f))};
      scene.add_shapes({sphere});
    } else if (i % 3 == 1) {
      scene.point_lights.push_back({intensity, place});
    } else {
      scene.point_lights.push_back({intensity * 4, place, dice.direction() - Vec3d{0, 1.5, 0}, 25, 40});
    }
  }
  return scene;
}

struct TimedImage {
  Image image;
  uint32_t samples;
  double seconds;
};

/// With as many samples as fit. The first renders find how many that is.
TimedImage render_for(RenderSession& session, const Camera& camera, RenderSettings settings, double seconds) {
  const auto render = [&](double samples) {
    settings.samples = static_cast<uint32_t>(max(std::round(samples), 1.0));
    return TimedImage{session.render({&camera, 1}, settings).read_film().image, settings.samples,
                      session.figures().sampling_seconds};
  };
  TimedImage trial = render(1);
  while (trial.seconds < seconds / 4) trial = render(2.0 * trial.samples);
  return render(trial.samples * seconds / trial.seconds);
}

double mean_level(const Image& image) {
  double total = 0;
  for (const Rgb& pixel : image.pixels) total += average(pixel);
  return total / static_cast<double>(image.pixels.size());
}

/// The root mean square, over the reference's mean.
double relative_error(const Image& image, const Image& reference) {
  double total = 0;
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    const Rgb difference = image.pixels[i] - reference.pixels[i];
    total += average(difference * difference);
  }
  return std::sqrt(total / static_cast<double>(image.pixels.size())) / mean_level(reference);
}

/// Prints a row for each method, and returns the tree's error over the other's.
double compare(std::string_view name, const Scene& scene, const Device& device, double seconds) {
  Warnings warnings;
  const Camera camera = scene.camera.value_or(Camera{});
  RenderSettings settings = scene.settings;
  settings.width = device.is_gpu() ? 1280 : 96;
  settings.height = settings.width * 9 / 16;
  RenderSession by_power(device), by_tree(device);
  by_power.commit(std::make_shared<const FlatScene>(scene, warnings, FlatRequest{.light_choice = LightChoice::Power}));
  by_tree.commit(std::make_shared<const FlatScene>(scene, warnings, FlatRequest{.light_choice = LightChoice::Tree}));
  const TimedImage power = render_for(by_power, camera, settings, seconds);
  const TimedImage tree = render_for(by_tree, camera, settings, seconds);
  settings.seed = 1;
  settings.samples = 24 * tree.samples;
  const Image reference = by_tree.render({&camera, 1}, settings).read_film().image;

  const auto report = [&](std::string_view method, const TimedImage& timed) {
    // Corrected for what the render took beyond its time, or left of it.
    const double error = relative_error(timed.image, reference) * std::sqrt(timed.seconds / seconds);
    fmt::print("{:<24}{:<7}{:>8}{:>9.3f}{:>9.4f}{:>9.4f}\n", name, method, timed.samples, timed.seconds,
               mean_level(timed.image) / mean_level(reference), error);
    return error;
  };
  const double power_error = report("power", power), ratio = report("tree", tree) / power_error;
  fmt::print("{:<24}{:<7}{:>35.3f}\n", name, "ratio", ratio);
  return ratio;
}

void time_the_build() {
  Warnings warnings;
  const Scene scene = scattered_triangles(1'000'000);
  const FlatGeometry geometry(scene, {BvhChoice::Fast}, nullptr, warnings);
  const Stopwatch stopwatch;
  const std::shared_ptr<const FlatLights> lights = flatten_lights(light_sources_of(scene, geometry));
  fmt::print("{} emitters: {} nodes in {:.3f} s\n", lights->lights.size(), lights->tree.nodes.size(),
             stopwatch.seconds());
}

int run(std::span<char*> arguments) {
  const std::optional<DeviceRequest> request = parse_device(arguments.empty() ? "" : arguments[0]);
  const double seconds = arguments.size() > 1 ? std::strtod(arguments[1], nullptr) : 0.1;
  if (!request || arguments.size() > 2 || !(seconds > 0 && seconds <= 100)) {
    fmt::print(stderr, "usage: bench_lights cpu|cuda [SECONDS]\n");
    return 2;
  }
  const Device device(*request);
  fmt::print("{}\n{:<24}{:<7}{:>8}{:>9}{:>9}{:>9}\n", device.name(), "scene", "choice", "samples", "seconds", "mean",
             "error");
  double worst = compare("triangles", scattered_triangles(emitters), device, seconds);
  worst = max(worst, compare("textured panels", textured_panels(), device, seconds));
  worst = max(worst, compare("spheres, points, spots", spheres_points_and_spots(), device, seconds));
  time_the_build();
  return worst <= 1.0 / 3 ? 0 : 1;
}

}  // namespace
}  // namespace sundog

int main(int count, char** arguments) {
  try {
    return sundog::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
