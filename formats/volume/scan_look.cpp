#include "formats/volume/scan_look.h"

#include <algorithm>

#include "scene/volume_style.h"

namespace sundog {
namespace {

/// Has air near -1000 and tissue near 0. Below air there is only the one value that pads a round field of view.
bool is_in_hounsfield_units(const ValueSample& all) {
  const ValueSample unpadded = all.within(all.quantile(0) < -1150 ? all.quantile(0) + 50 : -infinity, infinity);
  const auto share = [&](float low, float high) {
    return unpadded.within(low, high).voxels() / max(unpadded.voxels(), 1.0);
  };
  return share(-infinity, -1150) < 0.002 && share(-1100, -850) > 0.03 && share(-200, 150) > 0.01 &&
         share(5000, infinity) < 0.01;
}

/// Hounsfield units plus about 1,000, as scanners store them.
bool is_ct_above_air(const ValueSample& all) {
  const auto share = [&](float low, float high) { return all.within(low, high).voxels() / max(all.voxels(), 1.0); };
  return share(-1, 250) > 0.03 && share(850, 1200) > 0.05 && share(850, 1200) > 2 * share(400, 750) &&
         share(850, 1200) > 2 * share(1300, 1650);
}

/// A mask or a label map.
bool has_few_whole_values(const ValueSample& all) {
  const auto is_label = [](const ValueSample::Entry& entry) {
    return std::abs(entry.value - std::round(entry.value)) < 0.01f;
  };
  const ValueSample above_zero = all.within(0.5f, infinity);
  return all.entries().size() <= 2 ||
         (all.quantile(0) == 0 && std::ranges::all_of(all.entries(), is_label) && above_zero.entries().size() <= 48 &&
          above_zero.entries().size() * 50 < static_cast<size_t>(above_zero.voxels()));
}

/// Nothing for the lowest class of values, a translucent veil for the middle one, and ivory for the highest.
ScanLook three_classes(const GridStatistics& values) {
  const ValueRange range = range_without_outliers(values);
  const float air = range.low, bright = values.bright();
  if (has_few_whole_values(values.sample)) {
    const float next = values.sample.within(air + 1e-4f * (range.high - air), infinity).quantile(0);
    return {range,
            {{{mix(air, next, 0.4f), ivory_color, 0}, {mix(air, next, 0.6f), ivory_color, 1}}},
            mix(air, next, 0.5f)};
  }
  const float lower = values.sample.threshold(bright), upper = values.sample.within(lower, infinity).threshold(bright);
  return {range,
          {{{mix(air, lower, 0.8f), flesh_color, 0},
            {lower, flesh_color, 0.025f},
            {mix(lower, upper, 0.7f), flesh_color, 0.04f},
            {upper, ivory_color, 0.6f},
            {mix(lower, upper, 1.3f), ivory_color, 1}}},
          lower};
}

}  // namespace

ValueRange range_without_outliers(const GridStatistics& values) {
  const auto [low, high] = values.range;
  const float bulk = values.bright() - low;
  return {low, bulk > 0 && high - low > 8 * bulk ? low + 2 * bulk : high};
}

ScanLook first_scan_look(const GridStatistics& values) {
  const auto [low, high] = values.range;
  if (low == high)
    return {values.range, {{{low, ivory_color, low == 0 ? 0 : 0.02f}}}, low == 0 ? 0 : low - std::abs(low) / 2};
  if (is_in_hounsfield_units(values.sample))
    return {{-1000, min(high, 3000.0f)}, preset_transfer(TransferPreset::Ct), -300};
  // Where most voxels are near zero and many below it, zero is what is empty.
  const float least = values.sample.within(-infinity, -1e-30f).quantile(0.005), reach = max(-least, values.bright());
  if (-least > 0.2f * reach && std::abs(values.sample.quantile(0.5)) < 0.25f * reach)
    return {{-reach, reach}, preset_transfer(TransferPreset::Extremes), (high > -low ? 0.25f : -0.25f) * reach};
  return three_classes(values);
}

ScanLook choose_scan_look(const GridStatistics& values, const ScanFacts& facts) {
  ScanLook look = first_scan_look(values);
  const auto [low, high] = values.range;
  const std::optional<std::string_view> preset = preset_name(look.transfer);
  if (low == high || (preset == "extremes" && facts.modality != Modality::Ct)) return look;
  const float threshold = values.sample.threshold(values.bright());
  if (facts.is_channel)
    return {{low, values.bright()},
            {{{mix(low, threshold, 0.7f), gray(1), 0}, {max(values.bright(), threshold), gray(1), 0.5f}}},
            threshold};
  look.is_tissue = true;
  if (facts.modality != Modality::Mri && (preset == "ct" || (facts.modality == Modality::Ct && low < -500)))
    return {{-1000, min(high, 3000.0f)}, preset_transfer(TransferPreset::Ct), -300, true};
  if (facts.modality == Modality::Ct || (facts.modality != Modality::Mri && is_ct_above_air(values.sample)) ||
      has_few_whole_values(values.sample))
    return look;
  // An MRI's brightest tissue is no bone, and its values have no scale. It is shown whole, in neutral colours.
  look.transfer = {{{mix(low, threshold, 0.6f), slate_color, 0},
                    {threshold, slate_color, 1},
                    {max(values.bright(), threshold), pearl_color, 1}}};
  return look;
}

}  // namespace sundog
