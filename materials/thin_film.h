// The colours of a thin film: Belcour and Barla 2017, "A Practical Extension to Microfacet Theory for the Modeling of
// Varying Iridescence". The Airy series is summed term by term against the eye's sensitivity, so nothing aliases.
#pragma once

#include "core/wavelengths.h"
#include "materials/ggx_albedo.h"

namespace sundog {

/// The colour of the spectrum cos(2 pi path / wavelength), with the path in micrometres. The CIE curves are the
/// paper's Gaussians over the wavenumber, whose Fourier transforms are known.
SUNDOG_HD Rgb fringe_color(float path) {
  const auto lobe = [path](float wavenumber, float damping) {
    return -circle_point(fraction(wavenumber * path)).x * expf(-damping * square(2 * pi * path));
  };
  const Vec3 xyz{0.8462f * lobe(1.6810f, 4.3278e-3f) + 0.1538f * lobe(2.2399f, 4.5282e-3f), lobe(1.7953f, 9.3046e-3f),
                 lobe(2.2084f, 6.6121e-3f)};
  // To Rec. 709, with each row scaled so that a flat spectrum is white.
  return {dot(xyz, {2.6897f, -1.2759f, -0.4138f}), dot(xyz, {-1.0221f, 1.9783f, 0.0438f}),
          dot(xyz, {0.0612f, -0.2245f, 1.1633f})};
}

SUNDOG_HD Spectrum fringe_spectrum(float path, const Wavelengths& wavelengths) {
  if (!wavelengths.are_in_use()) return to_spectrum(fringe_color(path));
  const Vec3 at = wavelengths.nanometres();
  return Spectrum::from_channels([&](int channel) { return -circle_point(fraction(1000 * path / at[channel])).x; });
}

/// The reflectance of a film in air, over a base that without it reflects `base_f0` head on.
SUNDOG_HD Spectrum film_reflectance(float cosine, float film_ior, float nanometres, Spectrum base_f0,
                                    const Wavelengths& wavelengths) {
  const float ior = mix(1, film_ior, smoothstep(0, 0.03f, nanometres));  // a film without thickness is no film
  const float inner_cosine = safe_sqrt(1 - (1 - cosine * cosine) / (ior * ior));
  const float top = min(fresnel_dielectric(cosine, ior), 0.9999f), path = 2e-3f * ior * nanometres * inner_cosine;
  const Spectrum fringes[3] = {fringe_spectrum(path, wavelengths), fringe_spectrum(2 * path, wavelengths),
                               fringe_spectrum(3 * path, wavelengths)};
  Spectrum result{};
  SUNDOG_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    const float root = sqrtf(min(base_f0[channel], 0.9999f)), base_ior = (1 + root) / (1 - root);
    const float bottom = mix(square((base_ior - ior) / (base_ior + ior)), 1, schlick_weight(inner_cosine));
    const float below = square(1 - top) * bottom / (1 - top * bottom);
    // What a round trip does to the amplitude. A reflection off the denser side turns the wave over.
    const float trip = sqrtf(top * bottom) * ((ior > 1) == (base_ior > ior) ? -1.0f : 1.0f);
    const float waves = trip * madd(trip, madd(trip, fringes[2][channel], fringes[1][channel]), fringes[0][channel]);
    result.set(channel, top + below + 2 * (below - (1 - top)) * waves);
  }
  return saturate(result);
}

}  // namespace sundog
