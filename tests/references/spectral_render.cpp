// spectral_render SCENE DEVICE WIDTH HEIGHT DEPTH SPP OUT.pfm
//
// Tells how much of a difference from pbrt-v4 is owed to RGB transport. The unchanged renderer is run on three bands
// of wavelengths at a time, with each coloured reflectance replaced by the spectrum that pbrt gives it, and the bands
// are then combined. Only for scenes with white lights and no textures.
#include <array>

#include "core/spectral_curve.h"
#include "formats/image/image_file.h"
#include "formats/load.h"
#include "tests/support/rendering.h"

namespace sundog {
namespace {

constexpr int bands = 12;

double band_center(int band) { return 420 + 22.0 * band; }

/// Jakob and Hanika 2019, "A Low-Dimensional Function Space for Efficient Spectral Upsampling".
double sigmoid_spectrum(Vec3d coefficients, double nanometers) {
  const double t = (nanometers - 560) / 200, x = dot(coefficients, Vec3d{t * t, t, 1});
  return 0.5 + x / (2 * std::sqrt(1 + x * x));
}

Vec3d sigmoid_color(Vec3d coefficients) {
  SpectralCurve spectrum;
  for (int at = 380; at <= 780; at += 5)
    spectrum.push_back({static_cast<double>(at), sigmoid_spectrum(coefficients, at)});
  return reflectance_to_rgb(spectrum).as<double>();
}

/// Newton's method, with the goal moved out from grey in steps.
Vec3d fit_sigmoid(Rgb color) {
  Vec3d coefficients{};
  for (int step = 1; step <= 60; ++step) {
    const Vec3d goal = mix(gray(0.5f), color, min(static_cast<float>(step) / 50, 1.0f)).as<double>(),
                now = sigmoid_color(coefficients);
    const auto slope = [&](Vec3d axis) { return (sigmoid_color(coefficients + axis * 1e-2) - now) / 1e-2; };
    coefficients += inverse({slope({1, 0, 0}), slope({0, 1, 0}), slope({0, 0, 1}), {}}).vector(goal - now);
  }
  if (!(length(sigmoid_color(coefficients) - color.as<double>()) < 1e-3)) fail("no spectrum was found for a colour");
  return coefficients;
}

/// What a band adds to RGB. It is measured as a dip in white, because colours are clipped at zero.
Rgb band_weight(int band) {
  SpectralCurve dipped;
  for (int other = 0; other < bands; ++other) dipped.push_back({band_center(other), other == band ? 0.5 : 1});
  return (gray(1) - reflectance_to_rgb(dipped)) * 2.0f;
}

/// The scene with its three channels standing for the bands from `first` on.
Scene in_bands(Scene scene, int first) {
  const auto values = [first](const auto& at) {
    return Vec3d{at(band_center(first)), at(band_center(first + 1)), at(band_center(first + 2))}.as<float>();
  };
  const auto interpolated = [&](Rgb c) {
    return values([c](double at) { return spectrum_at({{450, c.z}, {550, c.y}, {610, c.x}}, at); });
  };
  for (Material& material : scene.materials) {
    if (!is_gray(material.color.value)) {
      material.color.value =
          values([fit = fit_sigmoid(material.color.value)](double at) { return sigmoid_spectrum(fit, at); });
    }
    if (material.kind != MaterialKind::Conductor) continue;
    material.conductor.eta = interpolated(material.conductor.eta);
    material.conductor.k = interpolated(material.conductor.k);
  }
  return scene;
}

void render_in_bands(const std::vector<std::string>& arguments) {
  if (arguments.size() != 7) fail("usage: spectral_render SCENE DEVICE WIDTH HEIGHT DEPTH SPP OUT.pfm");
  Warnings warnings;
  const Scene scene = load_scene(std::span(arguments).first(1), {}, warnings);
  const Device device(parse_device(arguments[1]).value_or(DeviceRequest{}));
  RenderSettings settings = scene.settings;
  settings.width = std::stoi(arguments[2]);
  settings.height = std::stoi(arguments[3]);
  settings.max_depth = std::stoi(arguments[4]);
  settings.samples = std::stoi(arguments[5]);

  Image image(settings.width, settings.height);
  for (int first = 0; first < bands; first += 3) {
    RenderSession session = session_of(in_bands(scene, first), warnings, device);
    const Image part = render_one(session, camera_or_default(scene), settings).image;
    const std::array weights{band_weight(first), band_weight(first + 1), band_weight(first + 2)};
    for (size_t i = 0; i < image.pixels.size(); ++i)
      image.pixels[i] += combine(weights[0], weights[1], weights[2], part.pixels[i]);
  }
  write_image(arguments[6], image);
}

}  // namespace
}  // namespace sundog

int main(int argc, char** argv) try {
  sundog::render_in_bands({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "spectral_render: %s\n", error.what());
  return 1;
}
