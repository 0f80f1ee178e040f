// What a user says about the look of a volume, on the command line or in a scene file.
#pragma once

#include "scene/medium.h"

namespace sundog {

/// Each part that is given replaces the automatic one.
struct VolumeStyle {
  std::optional<Rgb> albedo;
  std::optional<float> anisotropy;
  std::optional<TransferFunction> transfer;
  std::optional<Colormap> colormap;
  std::optional<ValueRange> range;
  std::optional<Boxd> clip;
  std::optional<float> isovalue;
  std::optional<bool> is_surface, is_tricubic;
  std::optional<ValueRange> flame_range, temperature_range, kelvin;
  std::optional<float> fire_intensity, fire_gain;

  bool sets_fire() const { return flame_range || temperature_range || kelvin || fire_intensity || fire_gain; }
  bool is_given() const;
  /// Whether it speaks of negative values, which fog otherwise loses.
  bool needs_signs() const;

  /// `clip_to_file` takes the clipping box into the space of the medium's grids.
  void apply(Medium& medium, const Transform& clip_to_file) const;
};

/// Nothing for a function that is none of the presets.
std::optional<std::string_view> preset_name(const TransferFunction& function);

constexpr Named<bool> interpolations[] = {{"trilinear", false}, {"tricubic", true}};

}  // namespace sundog
