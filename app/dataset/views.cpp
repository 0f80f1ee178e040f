#include "app/dataset/views.h"

#include "core/random.h"
#include "core/spectral_curve.h"

namespace sundog {
namespace {

constexpr double default_elevation = 20;
/// The sine of the steepest view, and of a hemisphere's flattest: clear of the poles and of the floor.
constexpr double steepest_view = 0.985, flattest_view = 0.05;

/// `purpose` keeps one kind of choice the same when another is added.
PhiloxStream stream_of(const BatchOptions& options, std::string_view source, uint32_t view, uint32_t purpose) {
  uint32_t key = 0;
  for (const char c : source) key = hash(key, static_cast<unsigned char>(c));
  return {options.request.render.values().seed, key, view, purpose};
}

/// Just short of a pole, the azimuth still counts.
double elevation_of(const BatchOptions& options, size_t index) {
  return options.elevations_degrees.empty() ? default_elevation
                                            : clamp(options.elevations_degrees[index], -89.9999, 89.9999);
}

/// Off the ring, a Fibonacci lattice that the seed shifts: each view has a band of equal area, and alone is uniform.
Vec3d view_direction(const BatchOptions& options, uint32_t i, const RandomBits& random) {
  if (const size_t count = options.azimuths_degrees.size(); count > 0)
    return direction_at_degrees(options.azimuths_degrees[i % count],
                                elevation_of(options, options.elevations_degrees.size() == count ? i : i / count));
  const bool is_ring = options.layout == ViewLayout::Ring;
  const double lowest = options.layout == ViewLayout::Hemisphere ? flattest_view : -steepest_view;
  const double turn = to_unit(random.a) + (is_ring ? static_cast<double>(i) / options.views : i / std::numbers::phi);
  const double y = is_ring
                       ? std::sin(radians(elevation_of(options, 0)))
                       : std::lerp(steepest_view, lowest, (i + static_cast<double>(to_unit(random.b))) / options.views);
  const double across = std::sqrt(1 - y * y), azimuth = radians(360 * turn);
  return {across * std::sin(azimuth), y, across * std::cos(azimuth)};
}

Variation draw_variation(const BatchOptions& options, std::string_view source, uint32_t view) {
  const auto between = [](uint32_t bits, double low, double high) {
    return std::lerp(low, high, double{to_unit(bits)});
  };
  const auto one_of_files = [](uint32_t bits, const std::vector<std::string>& files) {
    return files[bits * files.size() >> 32];
  };
  Variation drawn;
  const RandomBits sky = stream_of(options, source, view, 1).next(), back = stream_of(options, source, view, 2).next();
  if (!options.environment_files.empty()) drawn.environment_file = one_of_files(sky.a, options.environment_files);
  if (options.varies(Varied::EnvironmentTurn)) drawn.environment_turn_degrees = between(sky.b, 0, 360);
  if (options.varies(Varied::EnvironmentIntensity)) drawn.environment_intensity = std::exp2(between(sky.c, -1, 1));
  if (!options.background_files.empty()) {
    drawn.background = {.kind = Background::Kind::File, .file = one_of_files(back.a, options.background_files)};
  } else if (options.varies(Varied::Background)) {
    drawn.background = {.kind = Background::Kind::Color,
                        .color = srgb_to_linear(Rgb{to_unit(back.a), to_unit(back.b), to_unit(back.c)})};
  }
  PhiloxStream lamps = stream_of(options, source, view, 3);
  drawn.lights.resize(options.varies(Varied::Lights) ? 1 + lamps.next().a % 3 : 0);
  for (StudioLight& light : drawn.lights) {
    const RandomBits place = lamps.next(), power = lamps.next();
    light = {between(place.a, -180, 180), between(place.b, 5, 80),
             between(power.a, 0.4, 1.2) / static_cast<double>(drawn.lights.size()), between(place.c, 0.2, 1.5),
             blackbody_to_rgb(1e6 / between(power.b, 125, 285))};  // 3,500 to 8,000 K, evenly in mireds
  }
  return drawn;
}

}  // namespace

std::vector<Camera> place_views(const BatchOptions& options, std::string_view source, double radius, Vec3d center) {
  if (options.listed_cameras) return *options.listed_cameras;
  const RenderSettings& settings = options.request.render.values();
  const RandomBits random = stream_of(options, source, 0, 0).next();
  // Room for the pixel filter, and a little air.
  const double share =
      options.margin ? 1 - 2 * *options.margin : max(0.97 - 4.0 / min(settings.width, settings.height), 0.5);
  const double distance =
      options.radius.value_or(radius / std::sin(std::atan(std::tan(radians(options.fov_degrees) / 2) * share)));
  std::vector<Camera> views(options.views);
  for (uint32_t i = 0; i < options.views; ++i)
    views[i] = {.is_placed = true,
                .eye = center + view_direction(options, i, random) * distance,
                .target = center,
                .fov_degrees = options.fov_degrees};
  return views;
}

std::vector<DatasetView> plan_views(const BatchOptions& options, const std::string& source,
                                    std::span<const Camera> cameras, Warnings& warnings) {
  const RenderSettings& settings = options.request.render.values();
  std::vector<DatasetView> views;
  for (const Camera& camera : cameras) {
    DatasetView view{camera, settings.width, settings.height,
                     draw_variation(options, source, static_cast<uint32_t>(views.size()))};
    // The light tent turns with the camera, as it does in a render.
    if (const Vec3d back = camera.eye - camera.target;
        settings.look == Look::Product && !options.request.environment && !view.variation.environment_turn_degrees)
      view.variation.environment_turn_degrees = std::atan2(back.x, back.z) / radians(1.0);
    if (camera.calibrated_width > 0 && !options.flags.contains("--size")) {
      view.width = camera.calibrated_width;
      view.height = camera.calibrated_height;
      require_image_size(view.width, view.height, options.camera_file);
    } else if (camera.intrinsics &&
               std::abs(1.0 * view.width * camera.calibrated_height / camera.calibrated_width - view.height) > 1) {
      warnings.add(options.camera_file, "--size has another shape than its images, so the pixels are not square");
    }
    views.push_back(std::move(view));
  }
  return views;
}

}  // namespace sundog
