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
  std::optional<float> gloss, velocity_scale;
  std::optional<bool> is_labels;  ///< It counts only while the file is read.

  bool sets_fire() const { return flame_range || temperature_range || kelvin || fire_intensity || fire_gain; }
  bool is_given() const;
  bool maps_values() const { return transfer || colormap || range || isovalue || is_surface; }
  /// Whether it speaks of negative values, which fog otherwise loses.
  bool needs_signs() const;

  /// `clip_to_file` takes the clipping box into the space of the medium's grids.
  void apply(Medium& medium, const Transform& clip_to_file) const;
};

/// Nothing for a function that is none of the presets.
std::optional<std::string_view> preset_name(const TransferFunction& function);

/// In Hounsfield units.
constexpr Named<ValueRange> ct_windows[] = {{"angio", {0, 600}},    {"bone", {-500, 1300}},
                                            {"brain", {0, 80}},     {"liver", {-45, 105}},
                                            {"lung", {-1350, 150}}, {"soft-tissue", {-160, 240}}};

constexpr Named<bool> interpolations[] = {{"trilinear", false}, {"tricubic", true}};

}  // namespace sundog
