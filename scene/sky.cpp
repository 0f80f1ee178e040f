// Single scattering through a spherical atmosphere, with the coefficients of Hillaire 2020, "A Scalable and Production
// Ready Sky and Atmosphere Rendering Technique". An isotropic term stands in for the higher orders. Lengths are in km.
#include "scene/sky.h"

#include "core/parallel.h"
#include "volume/phase.h"

namespace sundog {
namespace {

constexpr double ground_radius = 6360, top_radius = 6440;
constexpr Vec3d viewer{0, ground_radius + 0.2, 0};
constexpr float sun_irradiance = 3.6f, ground_albedo = 0.18f, higher_orders = 0.9f;
constexpr int map_width = 256, map_height = 128;

struct Air {
  Rgb molecules;  ///< Scattering per km, as is the next.
  float aerosols;
  Rgb extinction;
};

Air air_at(Vec3d point, double haze) {
  const auto height = static_cast<float>(std::max(length(point) - ground_radius, 0.0));
  const Rgb molecules = Rgb{5.802e-3f, 13.558e-3f, 33.1e-3f} * std::exp(-height / 8);
  const float aerosols = 8e-3f * static_cast<float>(haze) * std::exp(-height / 1.2f);
  const Rgb ozone = Rgb{0.650e-3f, 1.881e-3f, 0.085e-3f} * max(1 - std::abs(height - 25) / 15, 0.0f);
  return {molecules, aerosols, molecules + gray(aerosols * 1.11f) + ozone};
}

/// Calls visit(point, length) on steps that lengthen on the way out of the atmosphere.
template <class Visit>
void march(Vec3d start, Vec3d direction, int steps, Visit visit) {
  const double along = dot(start, direction);
  const double distance = std::sqrt(max(along * along + top_radius * top_radius - dot(start, start), 0.0)) - along;
  for (int step = 0; step < steps; ++step) {
    const double near = distance * square(static_cast<double>(step) / steps),
                 far = distance * square((step + 1.0) / steps);
    visit(start + direction * ((near + far) / 2), static_cast<float>(far - near));
  }
}

Rgb sunlight_at(Vec3d point, Vec3d sun, double haze) {
  const double along = dot(point, sun);
  if (along < 0 && dot(point, point) - along * along < ground_radius * ground_radius) return {};
  Rgb depth{};
  march(point, sun, 8, [&](Vec3d at, float step) { depth += air_at(at, haze).extinction * step; });
  return exp(-depth) * sun_irradiance;
}

Rgb sky_radiance(Vec3d direction, Vec3d sun, double haze) {
  const auto cosine = static_cast<float>(dot(direction, sun));
  const float rayleigh_phase = 0.75f * uniform_sphere_pdf * (1 + cosine * cosine),
              mie_phase = evaluate_phase(0.76f, cosine);
  const Rgb ambient = sunlight_at({0, ground_radius + 8, 0}, sun, haze) * Rgb{0.45f, 0.7f, 1} *
                      (higher_orders * uniform_sphere_pdf * safe_sqrt(static_cast<float>(sun.y) + 0.1f));
  Rgb radiance{}, transmittance = gray(1);
  march(viewer, direction, 20, [&](Vec3d at, float step) {
    const Air air = air_at(at, haze);
    const Rgb source = sunlight_at(at, sun, haze) * (air.molecules * rayleigh_phase + gray(air.aerosols * mie_phase)) +
                       ambient * (air.molecules + gray(air.aerosols));
    const Rgb passed = exp(air.extinction * -step);
    radiance += transmittance * source * (gray(1) - passed) / air.extinction;
    transmittance *= passed;
  });
  return radiance;
}

/// With the sun in the map's middle column, about which the map is symmetric.
Image paint_sky(Vec3d sun, double haze) {
  Image image(map_width, map_height);
  const auto direction = [](int x, int y) {
    return map_to_direction(MapLayout::LatitudeLongitude,
                            {(static_cast<float>(x) + 0.5f) / map_width, (static_cast<float>(y) + 0.5f) / map_height});
  };
  parallel_for(map_height / 2, [&](size_t row) {
    const int y = static_cast<int>(row);
    for (int x = 0; x < map_width / 2; ++x) {
      image.at(x, y) = image.at(map_width - 1 - x, y) = sky_radiance(direction(x, y).as<double>(), sun, haze);
    }
  });
  const Rgb ground = (sunlight_at(viewer, sun, haze) * (inverse_pi * static_cast<float>(max(sun.y, 0.0))) +
                      image.at(map_width / 4, map_height / 3)) *
                     ground_albedo;
  for (int y = map_height / 2; y < map_height; ++y) {
    for (int x = 0; x < map_width; ++x) {
      image.at(x, y) = mix(ground, image.at(x, map_height / 2 - 1), std::exp(7 * direction(x, y).y));
    }
  }
  return image;
}

}  // namespace

Environment sun_and_sky(const Sky& sky) {
  const Vec3d sun{0, std::sin(radians(sky.elevation_degrees)), std::cos(radians(sky.elevation_degrees))};
  const Transform turn = rotation(sky.azimuth_degrees, {0, 1, 0});
  return {gray(sky.intensity), std::make_shared<EnvironmentMap>(paint_sky(sun, sky.haze), MapLayout::LatitudeLongitude),
          turn,
          DistantLight{sunlight_at(viewer, sun, sky.haze) * sky.intensity, turn.vector(sun), sky.sun_diameter_degrees}};
}

}  // namespace sundog
