#include "scene/import/automatic_look.h"

#include <algorithm>

namespace sundog {
namespace {

// Optical depths across a cube with a grid's occupied volume and mean value.
constexpr double cloud_depth = 14, fire_smoke_depth = 3, soot_depth = 1.2, x_ray_depth = 1.5;
/// Across the diagonal of a scan or level set, at opacity 1.
constexpr double solid_depth = 240;
/// Across a cube with a fire's occupied volume and mean brightness.
constexpr double fire_luminance = 1.6;
/// A temperature grid that gets hotter than this is taken to be in kelvin.
constexpr float least_kelvin_scale = 900, draper_point = 800;

float over(double numerator, double denominator) {
  return denominator > 0 ? static_cast<float>(min(numerator / denominator, 1e30)) : 1;
}

bool is_in_hounsfield_units(const GridStatistics& values) {
  return values.range.low <= -800 && values.range.low >= -4000 && values.range.high >= 200 && values.range.high < 1e5f;
}

/// Nothing for air, a translucent veil for the middle class of values, and ivory for the highest.
TransferFunction scan_transfer(const GridStatistics& values) {
  if (is_in_hounsfield_units(values)) return preset_transfer(TransferPreset::Ct);
  constexpr Rgb flesh{0.85f, 0.42f, 0.30f}, ivory{0.96f, 0.91f, 0.80f};
  const float air = values.range.low, lower = values.lower_threshold, upper = values.upper_threshold;
  if (air == values.range.high) return {{{air, ivory, air == 0 ? 0 : 0.02f}}};
  if (upper <= lower) return {{{mix(air, lower, 0.8f), ivory, 0}, {mix(air, lower, 1.2f), ivory, 1}}};  // two values
  return {{{mix(air, lower, 0.8f), flesh, 0},
           {lower, flesh, 0.025f},
           {mix(lower, upper, 0.7f), flesh, 0.04f},
           {upper, ivory, 0.6f},
           {mix(lower, upper, 1.3f), ivory, 1}}};
}

Fire automatic_fire(const VolumeGrids& volume, const VolumeSurvey& survey) {
  Fire fire{.flame = {volume.flame.grid, {0, max(survey.flame.bright, 1e-30f)}},
            .temperature = {volume.temperature.grid, {survey.ambient_temperature, survey.temperature.bright}}};
  ValueRange& range = fire.temperature.range;
  if (range.high > least_kelvin_scale && range.high < max_fire_kelvin && range.low < draper_point)
    fire.kelvin = range = {draper_point, range.high};
  if (!(range.high > range.low)) range.high = range.low + 1;
  // The fourth power leaves less of a temperature grid glowing.
  const GridStatistics& glow = fire.flame.grid ? survey.flame : survey.temperature;
  if (glow.typical_column > 0)
    fire.intensity = over(fire_luminance * (fire.flame.grid ? 1 : 2.5) * glow.bright, glow.typical_column);
  return fire;
}

void choose_density_look(Medium& medium, const VolumeSurvey& survey, const std::optional<TransferFunction>& transfer) {
  const GridStatistics& values = survey.density;
  const bool has_fire = survey.flame.voxels > 0 || (!medium.fire.flame.grid && survey.temperature.voxels > 0);
  medium.range = values.range;
  medium.surface.level = values.range.low < 0 ? 0 : 0.15f * values.bright;
  medium.transfer = transfer.value_or(survey.is_scan ? scan_transfer(values) : TransferFunction{});
  const double depth = survey.is_soot ? soot_depth : has_fire ? fire_smoke_depth : cloud_depth;
  float extinction = over(depth, values.typical_column);
  if (has_fire) medium.properties.albedo = gray(survey.is_soot ? 0.25f : 0.5f);

  if (survey.is_level_set) {
    const float band = max(std::abs(values.range.low), std::abs(values.range.high));
    medium.range = ValueRange{band, -band};
    medium.surface.level = 0;
    medium.is_level_set = medium.is_surface = true;
    medium.is_fog = false;
    extinction = over(4, values.diagonal);
  } else if (survey.is_scan) {
    if (is_in_hounsfield_units(values)) medium.range = ValueRange{-1000, min(values.range.high, 3000.0f)};
    medium.surface.level = is_in_hounsfield_units(values) ? -300 : values.lower_threshold;
    if (!medium.transfer.empty()) extinction = over(solid_depth, values.diagonal);
    medium.properties.anisotropy = 0;
  } else if (!medium.transfer.empty()) {
    // So that a ramp looks like the grid's own values. Signed ones may sum to nothing.
    extinction =
        values.range.low < 0 ? over(solid_depth / 4, values.diagonal) : min(extinction * values.range.high, 1e30f);
  } else if (values.range.low < 0) {
    extinction = over(solid_depth / 4, values.diagonal * values.range.high);
  }
  medium.properties.extinction = gray(extinction);
  medium.x_ray_share = survey.is_level_set                          ? 1
                       : survey.is_scan && !medium.transfer.empty() ? 0.05f
                                                                    : static_cast<float>(min(x_ray_depth / depth, 1.0));
}

void add_outline(const SparseGrid& grid, const std::vector<Vec3d>& corners, Framing& framing) {
  for (const Vec3d& corner : corners) framing.points.push_back(grid.grid_to_world().point(corner));
  framing.bounds.grow(transformed(grid.bounds(), grid.grid_to_world()));
}

}  // namespace

VolumeSurvey::VolumeSurvey(const VolumeGrids& volume)
    : temperature(volume.temperature.statistics),
      flame(volume.flame.statistics),
      color(volume.color.empty() ? GridStatistics{} : volume.color[0].statistics),
      ambient_temperature(max(volume.temperature.background, 0.0f)),
      is_scan(volume.is_scan),
      is_level_set(volume.is_level_set),
      is_soot(volume.roles.is_soot) {
  for (const MeasuredGrid& piece : volume.densities) density = merged(density, piece.statistics);
}

void VolumeSurvey::merge(const VolumeSurvey& other) {
  for (const auto role :
       {&VolumeSurvey::density, &VolumeSurvey::temperature, &VolumeSurvey::flame, &VolumeSurvey::color})
    this->*role = merged(this->*role, other.*role);
  ambient_temperature = max(ambient_temperature, other.ambient_temperature);
}

std::vector<Medium> automatic_media(const VolumeGrids& volume, const VolumeSurvey& survey,
                                    const std::optional<TransferFunction>& transfer) {
  Medium medium{.properties = {.albedo = gray(0.96f), .anisotropy = 0.3f},
                .is_free = true,
                .fire = automatic_fire(volume, survey)};
  choose_density_look(medium, survey, transfer);
  for (const MeasuredGrid& channel : volume.color) medium.tint.channels.push_back(channel.grid);
  medium.tint.range = survey.color.range;
  std::vector<Medium> media;
  for (const MeasuredGrid& piece : volume.densities) {
    medium.grid = piece.grid;
    media.push_back(medium);
    medium.fire = {};  // it burns once
  }
  return media;
}

Framing framing_of(const Medium& medium) {
  Framing framing;
  const std::vector<TransferPoint> points = medium.transfer.over(medium.value_range()).points;
  const auto first_shown = std::ranges::find_if(points, [](const TransferPoint& point) { return point.opacity > 0; });
  const bool has_floor = first_shown != points.begin() && first_shown != points.end();
  const SparseGrid& grid = *medium.grid;
  add_outline(grid,
              medium.is_level_set ? grid.outline({-infinity, 0})
              : has_floor         ? grid.outline({first_shown->value, infinity})
                                  : grid.outline(),
              framing);
  if (framing.points.empty()) add_outline(grid, grid.outline({-infinity, infinity}), framing);
  if (medium.fire.burns()) add_outline(*medium.fire.glow().grid, medium.fire.glow().grid->outline(), framing);
  return framing;
}

}  // namespace sundog
