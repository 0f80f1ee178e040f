#include "formats/volume/automatic_look.h"

#include <algorithm>

#include "formats/volume/scan_look.h"
#include "scene/volume_style.h"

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

/// The typical column of a fire's brightness, where it glows at all.
double brightness_column(const Fire& fire, const GridStatistics& glow) {
  const TransferFunction brightness = fire_brightness(fire);
  double voxels = 0, total = 0;
  for (const auto& [value, count] : glow.sample.entries()) {
    const float opacity = brightness.at(value).opacity;
    voxels += opacity > 0 ? count : 0;
    total += opacity * count;
  }
  return voxels > 0 ? total / voxels * std::cbrt(voxels / glow.frames) * glow.voxel_size : 0;
}

Fire automatic_fire(const VolumeGrids& volume, const VolumeSurvey& survey) {
  const GridStatistics& temperatures = survey.temperature;
  const float ambient = max(survey.ambient_temperature, temperatures.range.low);
  Fire fire{.flame = {volume.flame.grid, {0, max(survey.flame.bright(), 1e-30f)}},
            .temperature = {volume.temperature.grid, {ambient, temperatures.bright()}}};
  ValueRange& range = fire.temperature.range;
  const float hottest = temperatures.range.high;
  if (hottest > least_kelvin_scale && hottest < max_fire_kelvin && ambient < draper_point)
    fire.kelvin = range = {draper_point,
                           max(temperatures.sample.within(draper_point, infinity).quantile(0.995), least_kelvin_scale)};
  if (!(range.high > range.low)) range = {min(range.high, 0.0f), range.high > 0 ? range.high : range.high + 1};
  const double column = fire.glow().grid ? brightness_column(fire, fire.flame.grid ? survey.flame : temperatures) : 0;
  if (column > 0) fire.intensity = over(fire_luminance, column);
  return fire;
}

void choose_level_set_look(Medium& medium, const GridStatistics& values) {
  medium.range = band_range(values.range);
  medium.is_level_set = medium.is_surface = true;
  medium.is_fog = false;
  medium.properties.extinction = gray(over(4, values.diagonal));
}

void choose_fog_look(Medium& medium, const VolumeSurvey& survey) {
  const GridStatistics& values = survey.density;
  const bool has_fire = medium.fire.intensity > 0, is_signed = values.range.low < 0;
  const double depth = survey.is_soot ? soot_depth : has_fire ? fire_smoke_depth : cloud_depth;
  medium.range = range_without_outliers(values);
  medium.surface.level = is_signed ? 0 : fog_isovalue_share * values.bright();
  if (has_fire) medium.properties.albedo = gray(survey.is_soot ? 0.25f : 0.5f);
  // A ramp is to look like the grid's own values. Signed ones may sum to nothing, so the size decides for them.
  const double top = medium.transfer.empty() ? 1 : medium.range->high;
  medium.properties.extinction =
      gray(is_signed ? over(solid_depth / 4, values.diagonal * (medium.transfer.empty() ? values.range.high : 1))
                     : over(depth * top, values.typical_column));
  medium.x_ray_share = static_cast<float>(min(x_ray_depth / depth, 1.0));
}

void choose_density_look(Medium& medium, const VolumeGrids& volume, const VolumeSurvey& survey,
                         const std::optional<TransferFunction>& transfer) {
  medium.transfer = transfer.value_or(TransferFunction{});
  if (survey.is_level_set) {
    choose_level_set_look(medium, survey.density);
    return;
  }
  choose_fog_look(medium, survey);
  if (!survey.is_scan || survey.is_soot) return;
  const ScanLook look = volume.has_first_look ? first_scan_look(survey.density)
                                              : choose_scan_look(survey.density, volume.scan.value_or(ScanFacts{}));
  medium.range = look.range;
  medium.surface.level = look.isovalue;
  medium.transfer = transfer.value_or(look.transfer);
  medium.properties.anisotropy = 0;
  if (medium.transfer.empty()) return;
  medium.properties.extinction = gray(over(solid_depth, survey.density.diagonal));
  medium.x_ray_share = 0.05f;
  // Presets that follow the range are for data of any kind, which should not look wet.
  if (transfer ? !volume.has_first_look && (!transfer->is_relative || preset_name(*transfer) == "mri") : look.is_tissue)
    medium.gloss = 1;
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
      is_soot(volume.roles.is_soot),
      is_labels(volume.labels != nullptr) {
  for (const MeasuredGrid& piece : volume.densities) density = merged(density, piece.statistics);
}

void VolumeSurvey::merge(const VolumeSurvey& other) {
  // Soot stands in only while no frame has a density.
  if (is_soot == other.is_soot) density = merged(density, other.density);
  if (is_soot && !other.is_soot) density = other.density;
  is_soot &= other.is_soot;
  for (const auto role : {&VolumeSurvey::temperature, &VolumeSurvey::flame, &VolumeSurvey::color})
    this->*role = merged(this->*role, other.*role);
  ambient_temperature = max(ambient_temperature, other.ambient_temperature);
}

std::vector<Medium> automatic_media(const VolumeGrids& volume, const VolumeSurvey& survey,
                                    const std::optional<TransferFunction>& transfer) {
  Medium medium{.properties = {.albedo = gray(0.96f), .anisotropy = 0.3f},
                .is_free = true,
                .fire = automatic_fire(volume, survey)};
  if (volume.labels) {
    medium.labels = volume.labels;
    medium.is_fog = false;
  } else {
    choose_density_look(medium, volume, survey, transfer);
  }
  if (!volume.has_first_look) medium.scan = volume.scan;
  medium.tint.is_picture = volume.is_scan && volume.color.size() == 3 &&
                           volume.roles.densities == std::vector{volume.roles.color.value_or(0)};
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
  const SparseGrid& grid = *medium.grid;
  const float level = medium.surface_level();
  if (medium.is_level_set) {
    add_outline(grid, grid.outline({-infinity, level}), framing);
  } else if (medium.transfer.empty()) {
    add_outline(grid, grid.outline(), framing);
  } else {
    const TransferTable table(medium.density_transfer());
    const TransferView transfer = table.host_view();
    const float faint = 0.002f * transfer.peak(-infinity, infinity);
    const bool low_values_are_empty = transfer.opacity(-infinity) == 0;  // so the isosurface is the subject's too
    const auto is_shown = [&](float low, float high) {
      return transfer.peak(low, high) > faint || (low_values_are_empty && high > level);
    };
    add_outline(grid, grid.outline_of(is_shown), framing);
  }
  if (framing.points.empty()) add_outline(grid, grid.outline({-infinity, infinity}), framing);
  if (medium.fire.burns()) add_outline(*medium.fire.glow().grid, medium.fire.glow().grid->outline(), framing);
  return framing;
}

}  // namespace sundog
