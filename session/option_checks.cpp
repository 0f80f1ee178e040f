#include "session/option_checks.h"

#include <algorithm>

#include "scene/motion.h"
#include "scene/patient_axes.h"

namespace sundog {
namespace {

std::string describe_box(const Boxd& box) {
  return fmt::format("({:g}, {:g}, {:g}) to ({:g}, {:g}, {:g})", box.low.x, box.low.y, box.low.z, box.high.x,
                     box.high.y, box.high.z);
}

bool is_drawn_as_surface(const Medium& medium, RenderMode mode) {
  return mode == RenderMode::Iso || mode == RenderMode::Voxels || (medium.is_surface && !is_flat(mode));
}

auto idle_warner(RenderMode mode, const std::string& place, Warnings& warnings) {
  return [mode, &place, &warnings](bool applies, bool is_given, std::string_view flag) {
    if (is_given && !applies)
      warnings.add(place, "{} changes nothing here, in the mode {}", flag, name_of(render_modes, mode));
  };
}

void warn_of_idle_options(const SceneRequest& request, const Scene& scene, Warnings& warnings) {
  const RenderMode mode = scene.settings.mode;
  warn_of_idle_settings(request.render, mode, request.inputs.front(), warnings);
  const SlicePlane& slice = scene.settings.slice;
  const std::string& place = request.inputs.front();
  const bool has_patient = patient_axes(scene.media).has_value();
  if (slice.anatomy && !has_patient)
    warnings.add(place, "no scan says where the patient lies, so z is taken to be superior and y anterior");
  if (request.render.names_any({"convention", "no-marks"}) && !slice.is_flat)
    warnings.add(place, "--convention and --no-marks change nothing without --flat");
  if (request.render.names_any({"convention"}) && !has_patient)
    warnings.add(place, "--convention changes nothing, since no scan says where the patient lies");
  if (!request.load.series.empty() && scene.grids.empty())
    warnings.add(place, "--series changes nothing without a scan");
  if (scene.grids.empty()) return;
  const VolumeStyle& style = request.load.style;
  const auto any = [&scene](const auto& holds) { return std::ranges::any_of(scene.media, holds); };
  const auto warn_unless = idle_warner(mode, request.inputs.front(), warnings);
  const bool shows_values = mode == RenderMode::Mip || mode == RenderMode::Slice;
  warn_unless(!shows_values, style.transfer.has_value(), "--transfer");
  warn_unless(!is_flat(mode) && any([](const Medium& medium) { return !medium.transfer.empty(); }),
              style.gloss.has_value(), "--gloss, without a transfer function and light,");
  warn_unless(shows_values || any([](const Medium& medium) {
                return medium.colormap || medium.transfer.is_relative || medium.tint.channels.size() == 1;
              }),
              style.range.has_value(), "--range, without a colour map or a preset,");
  warn_unless(any([mode](const Medium& medium) { return medium.is_level_set || is_drawn_as_surface(medium, mode); }),
              style.isovalue.has_value(), "--isovalue, without --as surface,");
}

void warn_of_fine_transfer(const std::string& place, const Medium& medium, Warnings& warnings) {
  const TransferFunction function = medium.transfer.over(medium.value_range()).trimmed();
  for (size_t i = 2; i < function.points.size(); ++i) {
    const float entry = (function.range().high - function.range().low) / (transfer_entries - 1);
    if (function.points[i].value - function.points[i - 2].value >= entry) continue;
    warnings.add(place, "the transfer function is stored in steps of {:g}, which blur its detail near {:g}", entry,
                 function.points[i].value);
    return;
  }
}

}  // namespace

void warn_of_idle_settings(const Overrides<RenderSettings>& given, RenderMode mode, const std::string& place,
                           Warnings& warnings) {
  const SlicePlane& slice = given.values().slice;
  const auto warn_unless = idle_warner(mode, place, warnings);
  warn_unless(mode == RenderMode::Slice, slice.normal || slice.point || slice.is_flat || slice.anatomy, "the slice");
  const RenderSettings& values = given.values();
  warn_unless(!is_flat(mode), values.background.kind == Background::Kind::Blurred, "a blurred background");
  warn_unless(!is_flat(mode), !values.lights.empty(), "--light");
  if (values.is_transparent && values.background.kind != Background::Kind::Environment)
    warnings.add(place, "--background changes nothing with --transparent");
  warn_unless(mode == RenderMode::PathTrace, values.guiding == Guiding::On, "--guiding on");
  warn_unless(mode == RenderMode::PathTrace, values.is_spectral, "--spectral");
  warn_unless(mode == RenderMode::PathTrace, values.shutter.is_used(), "--shutter");
  if (given.has(&RenderSettings::tone_map) && !values.color_view.config.empty())
    warnings.add(place, "--tone-map changes nothing with --ocio");
  warn_unless(mode == RenderMode::Bricks, given.has(&RenderSettings::bricks), "--bricks");
  warn_unless(!is_flat(mode), given.has(&RenderSettings::tone_map), "--tone-map");
  warn_unless(mode == RenderMode::March || (is_flat(mode) && mode != RenderMode::Slice),
              given.has(&RenderSettings::step), "--step");
}

void check_model_options(const SceneRequest& request, const Scene& scene, Warnings& warnings) {
  const ModelOptions& model = request.load.model;
  const auto warn_if = [&](bool is_idle, std::string_view flags, std::string_view lack) {
    if (is_idle) warnings.add(request.inputs.front(), "{} changes nothing here, without {}", flags, lack);
  };
  const bool chooses = !(model.scene + model.camera + model.variant + model.animation).empty();
  warn_if(chooses && scene.models.empty(), "--scene, --camera, --variant or --animation", "a model that has any");
  const bool is_still =
      std::ranges::all_of(scene.models, [](const ModelInfo& info) { return info.animations.empty(); });
  const bool flows =
      std::ranges::any_of(scene.media, [](const Medium& medium) { return !medium.velocity.axes.empty(); });
  warn_if(!flows && request.load.style.velocity_scale, "--velocity-scale", "a velocity grid and --shutter");
  warn_if(is_still && (model.seconds || (model.frames_per_second && !flows)), "--at or --fps", "an animation");
  warn_if(model.light_scale &&
              std::ranges::none_of(scene.models,
                                   [](const ModelInfo& info) { return info.punctual_lights > 0 || info.has_lamps; }),
          "--light-scale", "lights in a model");
  if (model.seconds && request.load.frame && !is_still)
    warnings.add(request.inputs.front(), "--at holds the animation still in all frames");
}

void check_motion(const SceneRequest& request, const Scene& scene, const Camera& camera, Warnings& warnings) {
  const std::string& place = request.inputs.front();
  const Drift& drift = request.load.object.drift;
  const bool is_given = !(drift.velocity == Vec3d{} && drift.spin == Vec3d{}) ||
                        request.camera.names_any({"eye-velocity", "target-velocity"}) ||
                        !request.load.velocity_grid.empty();
  if (is_given && !scene.settings.needs_motion())
    warnings.add(place, "a velocity changes nothing without --shutter or --aov motion");
  const bool is_at_rest = animation_seconds(scene.models) > 0 && scene.sampled_frames.empty();
  if (request.render.values().shutter.is_used() && !request.is_turntable && !request.load.frame && !camera.moves() &&
      !has_motion(scene))
    warnings.add(place, "--shutter changes nothing, since nothing moves{}",
                 is_at_rest ? "; --at or --frames plays the animation" : "");
}

void check_volume_options(const SceneRequest& request, const Scene& scene, const Camera& camera, Warnings& warnings) {
  warn_of_idle_options(request, scene, warnings);
  const std::string& place = request.inputs.front();
  Boxd all;
  bool is_any_kept = false;
  for (const Medium& medium : scene.media) {
    if (!medium.grid || medium.grid->nonzero_voxels() == 0) continue;
    const Boxd bounds = medium.framing_bounds();
    all.grow(bounds);
    const Boxd kept = medium.kept_bounds();
    is_any_kept |= !Boxd{max(kept.low, bounds.low), min(kept.high, bounds.high)}.empty();
    const auto [low, high] = medium.grid->range();
    const float level = medium.surface_level();
    if (!medium.labels && is_drawn_as_surface(medium, scene.settings.mode) &&
        (medium.is_level_set ? level <= low : level >= high))
      warnings.add(place, "nothing is inside the isovalue {:g}; the values run from {:g} to {:g}", level, low, high);
    warn_of_fine_transfer(place, medium, warnings);
  }
  if (all.empty()) return;
  if (!is_any_kept) warnings.add(place, "the clipping box keeps nothing; the volumes reach from {}", describe_box(all));
  const auto [point, normal] = place_slice(scene.settings.slice, scene.media, camera);
  if (scene.settings.mode == RenderMode::Slice &&
      std::abs(dot(all.center() - point, normal)) > dot(all.size(), abs(normal)) / 2)
    warnings.add(place, "the slice misses the volumes, which reach from {}", describe_box(all));
}

}  // namespace sundog
