// Transfer functions and colour maps as users state them, and their tables.
#pragma once

#include <span>
#include <vector>

#include "core/memory.h"
#include "core/names.h"
#include "volume/sparse_grid.h"
#include "volume/transfer.h"

namespace sundog {

enum class Colormap : uint8_t { Gray, Viridis, Magma, Inferno, Plasma, Coolwarm, Bone, Hot };
constexpr Named<Colormap> colormaps[] = {{"gray", Colormap::Gray},     {"viridis", Colormap::Viridis},
                                         {"magma", Colormap::Magma},   {"inferno", Colormap::Inferno},
                                         {"plasma", Colormap::Plasma}, {"coolwarm", Colormap::Coolwarm},
                                         {"bone", Colormap::Bone},     {"hot", Colormap::Hot}};

/// As sRGB code values, for a `share` from 0 to 1.
Rgb colormap_code(Colormap map, float share);

struct TransferPoint {
  float value = 0;
  Rgb color{1, 1, 1};
  float opacity = 0;  ///< Takes the place of the density: extinction is the medium's times this.
};

/// Linear between its points, which are sorted by value, and constant beyond them. Without points there is none.
struct TransferFunction {
  std::vector<TransferPoint> points;
  bool is_relative = false;  ///< The values run from 0 to 1 across the volume's range, and are not in its units.

  bool empty() const { return points.empty(); }
  ValueRange range() const { return {points.front().value, points.back().value}; }
  TransferPoint at(float value) const;
  /// In the volume's own units.
  TransferFunction over(ValueRange range) const;
  /// The same function without the points at its ends that change nothing, so that its table is finer.
  TransferFunction trimmed() const;
};

constexpr Rgb flesh_color{0.85f, 0.42f, 0.30f}, ivory_color{0.96f, 0.91f, 0.80f};
constexpr Rgb slate_color{0.36f, 0.42f, 0.52f}, pearl_color{0.88f, 0.90f, 0.93f};

enum class TransferPreset : uint8_t {
  None,
  Ramp,
  Core,
  Shells,
  Extremes,
  Ct,
  CtBone,
  CtSkin,
  CtLung,
  CtAngio,
  CtSoftTissue,
  Mri
};
constexpr Named<TransferPreset> transfer_presets[] = {{"none", TransferPreset::None},
                                                      {"ramp", TransferPreset::Ramp},
                                                      {"core", TransferPreset::Core},
                                                      {"shells", TransferPreset::Shells},
                                                      {"extremes", TransferPreset::Extremes},
                                                      {"ct", TransferPreset::Ct},
                                                      {"ct-bone", TransferPreset::CtBone},
                                                      {"ct-skin", TransferPreset::CtSkin},
                                                      {"ct-lung", TransferPreset::CtLung},
                                                      {"ct-angio", TransferPreset::CtAngio},
                                                      {"ct-soft-tissue", TransferPreset::CtSoftTissue},
                                                      {"mri", TransferPreset::Mri}};

TransferFunction preset_transfer(TransferPreset preset);

/// A function in the volume's units, with its colours replaced by the map's over `range`.
TransferFunction recolored(const TransferFunction& function, Colormap map, ValueRange range);
/// The map's code values over `range`, which may run downward.
TransferFunction colormap_palette(Colormap map, ValueRange range);

/// Owns the arrays behind a TransferView.
class TransferTable {
 public:
  /// `function` is in the volume's units, and not empty.
  explicit TransferTable(const TransferFunction& function);

  /// The arrays are copied, so the view does not depend on this table.
  TransferView view(Memory& memory) const;
  TransferView host_view() const;

 private:
  std::vector<Rgb> colors_;
  std::vector<float> peaks_;
  float low_, scale_;
};

}  // namespace sundog
