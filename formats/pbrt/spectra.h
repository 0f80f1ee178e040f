// The spectra that a file gives as such, kept beside the colours that stand for them in RGB.
#pragma once

#include <map>

#include "formats/pbrt/parameters.h"
#include "scene/scene.h"

namespace sundog::pbrt {

/// Each function gives an index into the scene's spectra, or no_index if there is no curve. Equal ones are shared.
class SpectrumTable {
 public:
  explicit SpectrumTable(Scene& scene) : scene_(scene) {}

  uint32_t add(const SpectralCurve& curve, Rgb color, SpectrumUse use = SpectrumUse::Coefficient) {
    if (curve.empty() || is_black(color)) return no_index;
    const auto [found, is_new] =
        known_.try_emplace({std::string(bytes_of<SpectrumPoint>(curve)), {color.x, color.y, color.z}, use});
    if (is_new)
      found->second = append(scene_.spectra, std::make_shared<GivenSpectrum>(use == SpectrumUse::Emission
                                                                                 ? GivenSpectrum::of_light(curve, color)
                                                                                 : GivenSpectrum(curve, color)));
    return found->second;
  }

  uint32_t of(Parameters& parameters, std::string_view name, SpectrumUse use = SpectrumUse::Coefficient) {
    const SpectralCurve curve = parameters.curve(name);
    // A blackbody's curve has no scale of its own.
    const SpectrumUse own = parameters.type_of(name) == "blackbody" ? SpectrumUse::Emission : use;
    return curve.empty() ? no_index : add(curve, parameters.color(name, {}, use), own);
  }

 private:
  Scene& scene_;
  std::map<std::tuple<std::string, std::array<float, 3>, SpectrumUse>, uint32_t> known_;
};

}  // namespace sundog::pbrt
