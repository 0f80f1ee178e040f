// The display colour of a point in a slice, from the volumes that overlap there.
#pragma once

#include "volume/isosurface.h"

namespace sundog {

/// Nothing if the point is outside the grid, or clipped away. Labels are never interpolated.
SUNDOG_HD bool value_in_slice(const MediumView& medium, Vec3 point, float& value) {
  const Vec3 local = medium.world_to_grid.point(point);
  const Box& domain = medium.grid.domain;
  if (min_component(min(local - domain.low, domain.high - local)) < 0 || !medium.clip.contains(point)) return false;
  value = grid_value(medium.grid, medium.labels.empty() ? local : nearest_voxel(local));
  return true;
}

/// Of scans, the one that is highest in its own range shows. Channels add up, and labels lie over all else.
class SliceBlend {
 public:
  SUNDOG_HD void add(const MediumView& medium, Vec3 point) {
    float value = 0;
    if (!value_in_slice(medium, point, value)) return;
    is_covered_ = true;
    if (!medium.labels.empty()) {
      if (const Rgba label = medium.labels[static_cast<size_t>(rintf(value))]; label.alpha > 0) label_ = label;
    } else if (medium.is_channel) {
      color_ += medium.window.color(value);
      highest_ = infinity;
    } else if (medium.window.opacity(value) > highest_) {
      highest_ = medium.window.opacity(value);
      const Rgb tint = medium.tint.at(point);
      color_ = medium.tint.is_picture ? linear_to_srgb(tint) : medium.window.color(value) * tint;
    }
  }

  SUNDOG_HD bool is_covered() const { return is_covered_; }
  SUNDOG_HD Rgb color() const {
    constexpr float overlay_share = 0.5f;
    return label_.alpha == 0 ? color_
                             : mix(saturate(color_), label_.color, label_.alpha * (highest_ < 0 ? 1 : overlay_share));
  }

 private:
  Rgb color_{};
  Rgba label_{};
  float highest_ = -1;
  bool is_covered_ = false;
};

}  // namespace sundog
