#include "volume/transfer_function.h"

#include <algorithm>
#include <array>

namespace sundog {
namespace {

/// Evenly spaced sRGB colours. Viridis, magma, inferno and plasma are Smith and van der Walt's (CC0), and coolwarm is
/// from Moreland 2009, "Diverging Color Maps for Scientific Visualization".
std::vector<uint32_t> colormap_stops(Colormap map) {
  switch (map) {
    case Colormap::Gray: break;
    case Colormap::Viridis:
      return {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    case Colormap::Magma:
      return {0x000004, 0x1c1044, 0x4f127b, 0x812581, 0xb5367a, 0xe55064, 0xfb8761, 0xfec287, 0xfcfdbf};
    case Colormap::Inferno:
      return {0x000004, 0x1f0c48, 0x550f6d, 0x88226a, 0xba3655, 0xe35933, 0xf98e09, 0xf9cb35, 0xfcffa4};
    case Colormap::Plasma:
      return {0x0d0887, 0x4c02a1, 0x7e03a8, 0xaa2395, 0xcc4778, 0xe66c5c, 0xf89540, 0xfdc527, 0xf0f921};
    case Colormap::Coolwarm:
      return {0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb8d0f9, 0xdddddd, 0xf5c4ad, 0xf49a7b, 0xde604d, 0xb40426};
    case Colormap::Bone: return {0x000000, 0x38384e, 0x707b8f, 0xa7c7c7, 0xffffff};
    case Colormap::Hot: return {0x000000, 0xff0000, 0xffff00, 0xffffff};
  }
  return {0x000000, 0xffffff};
}

/// Five thin layers, like contour lines.
TransferFunction shells() {
  TransferFunction function{.is_relative = true};
  for (const float middle : {0.1f, 0.3f, 0.5f, 0.7f, 0.9f}) {
    const Rgb color = srgb_to_linear(colormap_code(Colormap::Viridis, mix(0.15f, 1, middle)));
    function.points.insert(function.points.end(),
                           {{middle - 0.04f, color, 0}, {middle, color, 0.25f + middle}, {middle + 0.04f, color, 0}});
  }
  return function;
}

/// The values at which a function that follows a colour map over `range` needs points.
std::vector<float> colormap_values(ValueRange range) {
  constexpr int pieces = 48;  // a multiple of each map's own
  std::vector<float> values;
  for (int i = 0; i <= pieces; ++i) values.push_back(range.at(static_cast<float>(i) / pieces));
  return values;
}

float share_of(ValueRange range, float value) {
  return clamp((value - range.low) / (range.high - range.low), 0.0f, 1.0f);
}

}  // namespace

Rgb colormap_code(Colormap map, float share) {
  const std::vector<uint32_t> stops = colormap_stops(map);
  const auto color = [&](size_t i) {
    return Vector3<uint32_t>{stops[i] >> 16, stops[i] >> 8 & 0xff, stops[i] & 0xff}.as<float>() / 255;
  };
  const float position = clamp(share, 0.0f, 1.0f) * static_cast<float>(stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
  return mix(color(below), color(below + 1), position - static_cast<float>(below));
}

TransferPoint TransferFunction::at(float value) const {
  const auto above = std::ranges::upper_bound(points, value, {}, &TransferPoint::value);
  const TransferPoint &a = above == points.begin() ? *above : above[-1], &b = above == points.end() ? a : *above;
  const float t = b.value > a.value ? (value - a.value) / (b.value - a.value) : 0;
  return {value, mix(a.color, b.color, t), mix(a.opacity, b.opacity, t)};
}

TransferFunction TransferFunction::over(ValueRange range) const {
  if (!is_relative) return *this;
  TransferFunction function{points};
  for (TransferPoint& point : function.points) point.value = range.at(point.value);
  if (range.high < range.low) std::ranges::reverse(function.points);
  return function;
}

TransferFunction TransferFunction::trimmed() const {
  const auto look_alike = [](const TransferPoint& a, const TransferPoint& b) {
    return a.opacity == b.opacity && a.color == b.color;
  };
  std::span<const TransferPoint> kept = points;
  while (kept.size() > 1 && look_alike(kept[0], kept[1])) kept = kept.subspan(1);
  while (kept.size() > 1 && look_alike(kept.back(), kept[kept.size() - 2])) kept = kept.first(kept.size() - 1);
  return {{kept.begin(), kept.end()}, is_relative};
}

TransferFunction preset_transfer(TransferPreset preset) {
  constexpr Rgb white = gray(1), muscle{0.80f, 0.20f, 0.14f}, cool{0.12f, 0.25f, 0.9f}, warm{0.9f, 0.12f, 0.08f},
                lung{0.9f, 0.55f, 0.6f}, blood{0.55f, 0.035f, 0.025f}, artery{0.72f, 0.07f, 0.05f},
                fat{0.9f, 0.68f, 0.36f};
  switch (preset) {
    case TransferPreset::None: break;
    case TransferPreset::Ramp: return {{{0, white, 0}, {1, white, 1}}, true};
    case TransferPreset::Core: return {{{0.4f, white, 0}, {0.6f, white, 1}}, true};
    case TransferPreset::Shells: return shells();
    case TransferPreset::Extremes: return {{{0, cool, 1}, {0.4f, cool, 0}, {0.6f, warm, 0}, {1, warm, 1}}, true};
    case TransferPreset::Mri: return {{{0.12f, slate_color, 0}, {0.3f, slate_color, 1}, {0.7f, pearl_color, 1}}, true};
    // These are in Hounsfield units: air is -1000, water 0, and bone above about 200.
    case TransferPreset::Ct:
      return {{{-400, flesh_color, 0},
               {-100, flesh_color, 0.015f},
               {100, muscle, 0.025f},
               {200, flesh_color, 0.1f},
               {400, ivory_color, 1}}};
    case TransferPreset::CtBone: return {{{150, flesh_color, 0}, {250, ivory_color, 0.4f}, {500, ivory_color, 1}}};
    case TransferPreset::CtSkin:
      return {{{-500, flesh_color, 0}, {-200, flesh_color, 1}, {100, muscle, 1}, {400, ivory_color, 1}}};
    case TransferPreset::CtLung:
      return {{{-900, lung, 0}, {-750, lung, 0.05f}, {-500, muscle, 0.2f}, {-400, muscle, 0}}};
    case TransferPreset::CtAngio:  // it rises slowly, so that rays pass a bone's blurred edge and find it white
      return {{{130, blood, 0}, {220, blood, 0.25f}, {330, artery, 0.5f}, {440, fat, 0.7f}, {540, ivory_color, 1}}};
    case TransferPreset::CtSoftTissue:
      return {
          {{-40, fat, 0}, {10, blood, 0.6f}, {60, blood, 1}, {160, muscle, 1}, {260, fat, 1}, {450, ivory_color, 1}}};
  }
  return {};
}

TransferFunction recolored(const TransferFunction& function, Colormap map, ValueRange range) {
  TransferFunction result = function;
  for (const float value : colormap_values(range))
    result.points.insert(std::ranges::upper_bound(result.points, value, {}, &TransferPoint::value), function.at(value));
  for (TransferPoint& point : result.points)
    point.color = srgb_to_linear(colormap_code(map, share_of(range, point.value)));
  return result;
}

TransferFunction colormap_palette(Colormap map, ValueRange range) {
  TransferFunction function;
  for (const float value : colormap_values(range))
    function.points.push_back({value, colormap_code(map, share_of(range, value)), share_of(range, value)});
  if (range.high < range.low) std::ranges::reverse(function.points);
  return function;
}

TransferTable::TransferTable(const TransferFunction& function)
    : colors_(transfer_entries), peaks_(size_t{transfer_entries} * transfer_levels), low_(function.range().low) {
  const ValueRange range = function.range();
  scale_ = 1 / max(range.high - range.low, 1e-30f);
  for (uint32_t i = 0; i < transfer_entries; ++i) {
    // The ends stand for all beyond them, also where two points share a value.
    const TransferPoint point = i == 0 ? function.points.front()
                                : i == transfer_entries - 1
                                    ? function.points.back()
                                    : function.at(range.at(static_cast<float>(i) / (transfer_entries - 1)));
    colors_[i] = point.color;
    peaks_[i] = point.opacity;
  }
  for (uint32_t level = 1; level < transfer_levels; ++level) {
    const float* const below = &peaks_[(level - 1) * transfer_entries];
    for (uint32_t i = 0; i + (1U << level) <= transfer_entries; ++i)
      peaks_[level * transfer_entries + i] = max(below[i], below[i + (1U << (level - 1))]);
  }
}

TransferView TransferTable::view(Memory& memory) const {
  return {memory.share(colors_), memory.share(peaks_), low_, scale_};
}

TransferView TransferTable::host_view() const {
  return {{colors_.data(), colors_.size()}, {peaks_.data(), peaks_.size()}, low_, scale_};
}

}  // namespace sundog
