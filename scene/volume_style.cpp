#include "scene/volume_style.h"

#include "core/file.h"

namespace sundog {

bool VolumeStyle::is_given() const {
  return albedo || anisotropy || transfer || colormap || range || clip || isovalue || is_surface || is_tricubic ||
         gloss || velocity_scale || is_labels || sets_fire();
}

bool VolumeStyle::needs_signs() const {
  return (transfer && !transfer->empty()) || (range && min(range->low, range->high) < 0) ||
         (isovalue && *isovalue <= 0);
}

void VolumeStyle::apply(Medium& medium, const Transform& clip_to_file) const {
  if (clip) medium.clip = clip_to_file * box_transform(*clip);
  if (medium.labels) return;
  medium.velocity.scale = velocity_scale.value_or(medium.velocity.scale);
  medium.gloss = gloss.value_or(medium.gloss);
  medium.properties.albedo = albedo.value_or(medium.properties.albedo);
  medium.properties.anisotropy = anisotropy.value_or(medium.properties.anisotropy);
  if (transfer) medium.transfer = *transfer;
  if (colormap) medium.colormap = colormap;
  if (range) medium.range = range;
  if (range && medium.tint.channels.size() == 1) medium.tint.range = *range;
  if (range && medium.scan) medium.scan->window.reset();
  if (isovalue) medium.surface.level = isovalue;
  if (is_surface) medium.is_fog = !(medium.is_surface = *is_surface);
  medium.surface.is_tricubic = is_tricubic.value_or(medium.surface.is_tricubic);

  Fire& fire = medium.fire;
  fire.flame.range = flame_range.value_or(fire.flame.range);
  fire.temperature.range = temperature_range.value_or(fire.temperature.range);
  fire.kelvin = kelvin.value_or(fire.kelvin);
  fire.intensity = min(fire_intensity.value_or(fire.intensity) * fire_gain.value_or(1), 1e30f);
}

std::optional<std::string_view> preset_name(const TransferFunction& function) {
  for (const auto& [name, preset] : transfer_presets) {
    const TransferFunction known = preset_transfer(preset);
    if (known.is_relative == function.is_relative &&
        bytes_of<TransferPoint>(known.points) == bytes_of<TransferPoint>(function.points))
      return name;
  }
  return std::nullopt;
}

}  // namespace sundog
