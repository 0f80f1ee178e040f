// Spectra from standards and handbooks.
#pragma once

#include <string_view>

#include "core/spectral_curve.h"

namespace sundog {

/// The CIE 1931 colour matching functions, from their tables.
Vec3d standard_observer(double nanometres);

/// By pbrt's name, such as stdillum-F11, metal-Au-k or glass-BK7. Empty if there is none.
SpectralCurve measured_spectrum(std::string_view name);

}  // namespace sundog
