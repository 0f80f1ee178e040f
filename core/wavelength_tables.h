// The tables behind core/wavelengths.h.
#pragma once

#include "core/spectral_curve.h"
#include "core/wavelengths.h"

namespace sundog {

// The first call of each makes its table, which then lasts as long as the process.
const std::vector<WavelengthSet>& all_wavelength_sets();
const std::vector<PaddedVec3>& sigmoid_nodes();

/// A spectrum that a file gives as such, and not as a colour.
struct GivenSpectrum {
  Rgb color;  ///< What stands for it in RGB. It counts for as long as its user's colour is a multiple of this.
  std::vector<PaddedVec3> values;  ///< As in Wavelengths::curves.

  GivenSpectrum(const SpectralCurve& curve, Rgb own_color);
  /// As in pbrt, a light's spectrum is scaled to a luminance of 1.
  static GivenSpectrum of_light(const SpectralCurve& power, Rgb own_color);

  bool fits(Rgb other) const;
};

}  // namespace sundog
