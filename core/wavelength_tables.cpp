#include "core/wavelength_tables.h"

#include <array>

#include "core/measured_spectra.h"
#include "core/parallel.h"
#include "core/transform.h"

namespace sundog {
namespace {

double standard_daylight(double nanometres) {
  static const SpectralCurve curve = measured_spectrum("stdillum-D65");
  return spectrum_at(curve, nanometres);
}

/// Of the unit interval. The density follows the eye's response: Radziszewski, Boryczko and Alda 2009.
struct VisibleWavelength {
  explicit VisibleWavelength(double u) {
    constexpr double peak = 538, rate = 0.0072;
    const double slope =
        std::lerp(std::tanh(rate * (shortest_nanometres - peak)), std::tanh(rate * (longest_nanometres - peak)), u);
    nanometres = peak + std::atanh(slope) / rate;
    width = 1 / (1 - slope * slope);
  }

  Vec3d daylight_xyz() const { return standard_observer(nanometres) * (standard_daylight(nanometres) * width); }

  double nanometres, width;
};

/// Finds the sigmoid of a colour by Newton's method, in CIELAB as pbrt does.
class SigmoidFit {
 public:
  SigmoidFit() {
    for (size_t i = 0; i < samples; ++i) {
      const VisibleWavelength at((static_cast<double>(i) + 0.5) / samples);
      places_[i] = (at.nanometres - 360) / 470;
      white_ += xyz_[i] = at.daylight_xyz();
    }
    const Vec3d gain = xyz_to_rgb(white_);
    to_xyz_ = inverse({xyz_to_rgb({1, 0, 0}) / gain, xyz_to_rgb({0, 1, 0}) / gain, xyz_to_rgb({0, 0, 1}) / gain});
  }

  /// From a nearby colour's coefficients.
  Vec3d improved(Vec3d coefficients, Vec3d color) const {
    constexpr double most = 200;  // colours at the edge of the gamut would need a step function
    const Vec3d goal = lab_roots(to_xyz_.vector(color)).first;
    for (int step = 0; step < 15; ++step) {
      Transform sums{{}, {}, {}, {}};  // the derivatives of XYZ, and then XYZ itself
      for (size_t i = 0; i < samples; ++i) {
        const double t = places_[i], x = dot(coefficients, Vec3d{t * t, t, 1}), root = 1 / std::sqrt(1 + x * x);
        const Vec3d rise = xyz_[i] * (root * root * root / 2);
        sums = {madd(rise, t * t, sums.x), madd(rise, t, sums.y), sums.z + rise,
                madd(xyz_[i], 0.5 + x * root / 2, sums.origin)};
      }
      const auto [roots, slopes] = lab_roots(sums.origin);
      const Transform jacobian{sums.x * slopes, sums.y * slopes, sums.z * slopes};
      if (length(goal - roots) < 1e-5 || !(std::abs(jacobian.determinant()) > 1e-30)) break;
      coefficients += inverse(jacobian).vector(goal - roots);
      coefficients *= min(most / max_component(abs(coefficients)), 1.0);
    }
    return coefficients;
  }

 private:
  static constexpr size_t samples = 40;

  /// The terms of CIELAB, and their derivatives.
  std::pair<Vec3d, Vec3d> lab_roots(Vec3d xyz) const {
    constexpr double knee = 6.0 / 29;
    const Vec3d share = xyz / white_;
    const Vec3d bent = max(Vec3d{std::cbrt(share.x), std::cbrt(share.y), std::cbrt(share.z)}, splat(knee));
    const Vec3d slopes = splat(1.0 / 3) / (bent * bent);
    return {bent + (share - bent * bent * bent) * slopes, slopes / white_};
  }

  std::array<double, samples> places_{};
  std::array<Vec3d, samples> xyz_{};
  Vec3d white_{};
  Transform to_xyz_;
};

}  // namespace

const std::vector<WavelengthSet>& all_wavelength_sets() {
  static const std::vector<WavelengthSet> all = [] {
    std::vector<WavelengthSet> sets(wavelength_sets);
    const auto wavelength = [](uint32_t i) { return VisibleWavelength((i + 0.5) / (3 * wavelength_sets)); };
    Vec3d white{};
    for (uint32_t i = 0; i < 3 * wavelength_sets; ++i) white += xyz_to_rgb(wavelength(i).daylight_xyz());
    for (uint32_t i = 0; i < 3 * wavelength_sets; ++i) {
      WavelengthSet& set = sets[i % wavelength_sets];
      set.nanometres.set(static_cast<int>(i / wavelength_sets), static_cast<float>(wavelength(i).nanometres));
      set.colors[i / wavelength_sets] =
          (xyz_to_rgb(wavelength(i).daylight_xyz()) / white * double{wavelength_sets}).as<float>();
    }
    return sets;
  }();
  return all;
}

const std::vector<PaddedVec3>& sigmoid_nodes() {
  static const std::vector<PaddedVec3> all = [] {
    constexpr size_t side = SigmoidTable::side, layer = side * side, easiest = side / 5;
    std::vector<PaddedVec3> nodes(3 * layer * side);
    const SigmoidFit fit;
    parallel_for(3 * layer, [&](size_t column) {
      const size_t axis = column / layer;
      const auto share = [](size_t place) { return square(static_cast<double>(place % side) / (side - 1)); };
      Vec3d hue = splat(1.0);
      hue.set(static_cast<int>((axis + 1) % 3), share(column));
      hue.set(static_cast<int>((axis + 2) % 3), share(column / side));
      for (const size_t step : {size_t{1}, SIZE_MAX}) {
        Vec3d coefficients{};
        for (size_t z = easiest; z < side; z += step) {
          coefficients = fit.improved(coefficients, hue * double{SigmoidTable::size_at(static_cast<float>(z))});
          nodes[(axis * side + z) * layer + column % layer] = {coefficients.as<float>()};
        }
      }
    });
    return nodes;
  }();
  return all;
}

GivenSpectrum::GivenSpectrum(const SpectralCurve& curve, Rgb own_color) : color(own_color) {
  for (const WavelengthSet& set : all_wavelength_sets()) {
    const auto at = [&](int channel) {
      return static_cast<float>(clamp(spectrum_at(curve, set.nanometres[channel]) / average(color), 0.0, 1e6));
    };
    values.push_back({{at(0), at(1), at(2)}});
  }
}

GivenSpectrum GivenSpectrum::of_light(const SpectralCurve& power, Rgb own_color) {
  SpectralCurve relative;
  double lumens = 0;
  for (int channel = 0; channel < 3; ++channel) {
    for (const WavelengthSet& set : all_wavelength_sets()) {
      const double at = set.nanometres[channel];
      relative.push_back({at, spectrum_at(power, at) / standard_daylight(at)});
      lumens += relative.back().value * luminance(set.colors[channel]) / wavelength_sets;
    }
  }
  for (SpectrumPoint& point : relative) point.value = lumens > 0 ? point.value / lumens : 0;
  return {relative, own_color};
}

bool GivenSpectrum::fits(Rgb other) const {
  return sum(other) > 0 && max_component(abs(other / sum(other) - color / sum(color))) < 1e-3f;
}

}  // namespace sundog
