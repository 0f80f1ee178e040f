#include "scene/table/render_table.h"

#include "core/image.h"
#include "volume/raymarch.h"

namespace sundog {
namespace {

Binding image_size(RenderSettings& settings) {
  return {&settings.width,
          {Syntax::Form::Sides, 1, max_image_side, 2},
          [&settings](const std::string& text) {
            const size_t cross = text.find_first_of("xX");
            const auto width = parse_integer(text.substr(0, cross)), height = parse_integer(text.substr(cross + 1));
            if (cross == std::string::npos || !width || !height)
              fail("expected WIDTHxHEIGHT, such as 1920x1080, not {}", quote(text));
            require_image_size(*width, *height, quote(text));
            settings.width = static_cast<int>(*width);
            settings.height = static_cast<int>(*height);
          },
          [&settings] { return fmt::format("{}x{}", settings.width, settings.height); }};
}

/// A filter of another size or shape, as pbrt files have, is described but cannot be typed.
Parser<PixelFilter> any_filter() {
  Parser<PixelFilter> parser = one_of(pixel_filters);
  parser.print = [](const PixelFilter& filter) {
    if (const std::string_view name = name_of(pixel_filters, filter); !name.empty()) return std::string(name);
    const auto* const like =
        std::ranges::find(pixel_filters, filter.kind, [](auto& known) { return known.value.kind; });
    return fmt::format("{}, radius {},{}, shape {},{}", like->name, filter.radius.x, filter.radius.y, filter.shape.x,
                       filter.shape.y);
  };
  return parser;
}

Parser<std::vector<Pass>> any_passes() {
  return {{.form = Syntax::Form::Choices, .choices = one_of(pass_names).syntax.choices},
          [](const std::string& text) {
            std::vector<Pass> passes;
            if (text.empty()) return passes;
            for (const std::string& name : split_list(text)) {
              if (name == "all") {
                for (const auto& named : pass_names) passes.push_back(named.value);
              } else {
                passes.push_back(one_of(pass_names)(name));
              }
            }
            std::ranges::sort(passes);
            passes.erase(std::ranges::unique(passes).begin(), passes.end());
            return passes;
          },
          [](const std::vector<Pass>& passes) {
            std::string names;
            for (const Pass pass : passes) names.append(names.empty() ? "" : ",").append(name_of(pass_names, pass));
            return names;
          }};
}

/// x, y or z, perhaps with =COORDINATE; or a normal.
Binding slice_plane(SlicePlane& plane) {
  Binding binding = bound(plane.normal, any_direction());
  binding.set = [&plane](const std::string& text) {
    const size_t axis = std::string_view("xyz").find(text.empty() ? ' ' : text[0]);
    const Vec3d normal =
        axis == std::string::npos ? any_direction()(text) : unit_vector(static_cast<int>(axis)).as<double>();
    if (axis != std::string::npos && text.size() > 1) {
      if (text[1] != '=') fail("expected x, y or z, such as z or z=12.5, or a normal X,Y,Z");
      plane.point = normal * real_in(-1e30, 1e30)(text.substr(2));
    }
    plane.normal = normal;
  };
  return binding;
}

/// A row for what follows from the scene: it is recorded unless `text` is empty, and cannot be set.
Setting recorded_fact(std::string_view name, const std::string& text) {
  return {.name = name, .value = {.text = [text] { return text; }}, .invalidates = Invalidates::Samples};
}

template <class T>
void add_records(T& source, Invalidates least, NamedSettings& records) {
  const SettingTable changed = changed_rows(source);
  for (const Setting& row : settings_of(source)) {
    const auto& [when, as, as_typed] = row.recording;
    if (row.invalidates >= least && when.value_or(std::ranges::count(changed, row.name, &Setting::name) > 0))
      records.emplace_back(as.empty() ? row.name : as, row.value.text());
  }
}

}  // namespace

NamedSettings recorded_settings(RenderSettings settings, Camera camera, Invalidates least) {
  settings.tone_map = settings.display_curve();
  NamedSettings records;
  add_records(settings, least, records);
  add_records(camera, least, records);
  return records;
}

// The rows are in the order of an image's metadata.
// clang-format off
SettingTable settings_of(RenderSettings& settings) {
  using enum Invalidates;
  RenderSettings& s = settings;
  const Recording always{true}, never{false};
  const Ground ground = s.ground.value_or(Ground{});
  return {
      {"size", "WxH", image_size(s), "size", Samples,
       heading::output, {"Sets the width and height of the image in pixels."}, always},
      {"spp", "N", bound(s.samples, whole_in(1, max_samples)), "spp", Display,
       heading::rendering, {"Sets the number of samples per pixel."}, always},
      {"seed", "N", bound(s.seed, whole_in(0, UINT64_MAX)), "seed", Samples,
       heading::rendering, {"Seeds the random numbers. The same seed gives the same image."}, always},
      {"max-depth", "N", bound(s.max_depth, whole_in(0, max_path_depth)), "max_depth", Samples,
       heading::rendering, {"Limits the bounces of a path: 0 shows only emitters, and 1 adds direct light."}, always},
      {"mode", "NAME", bound(s.mode, one_of(render_modes)), "mode", Samples,
       heading::modes, {"Chooses between path tracing and the raymarched views of a volume."}, always},
      {"sampler", "NAME", bound(s.sampler, one_of(samplers)), "sampler", Samples,
       heading::rendering, {"Chooses between low-discrepancy (Sobol) and independent (Philox) samples."}, always},
      {"filter", "NAME", bound(s.filter, any_filter()), "filter", Samples,
       heading::rendering, {"Chooses the pixel reconstruction filter."}, always},
      {"tone-map", "NAME", bound(s.tone_map, one_of(tone_maps)), "tone_map", Display,
       heading::output, {"Chooses the tone mapping curve for .png and .jpg images."}, always},
      {"exposure", "STOPS", bound(s.exposure, real_in(-max_exposure, max_exposure)), "exposure", Display,
       heading::output, {"Brightens or darkens .png and .jpg images by this many stops."}, always},
      {"transparent", "", bound(s.is_transparent, on_or_off()), "transparent", Samples,
       heading::passes, {"Makes the background transparent, and gives the image an alpha channel."}, always},
      recorded_fact("sensitivity", s.sensitivity == 1 ? "" : fmt::format("{}", s.sensitivity)),
      {"clamp", "MAX", bound(s.clamp, real_in(1e-30, infinity)), "clamp", Samples,
       heading::rendering,
       {"Limits the radiance that one scattered path adds to a pixel. This removes fireflies, but adds bias."}},
      {"noise", "T", bound(s.noise, real_or_off(1e-4, 1)), "noise", Samples,
       heading::rendering, {"Turns on adaptive sampling: a pixel stops once its relative error is below T."}},
      {"ground", "", bound(s.wants_ground, on_or_off()), "ground", Scene,
       heading::passes,
       {"Puts a shadow catcher under the scene: a floor that shows only the shadows on it."},
       {.when = false, .as_typed = true}},
      recorded_fact("ground-point", s.shows_ground() ? print_triple(ground.point) : ""),
      recorded_fact("ground-up", s.shows_ground() ? print_triple(ground.up) : ""),
      {"step", "VOXELS", bound(s.step, real_in(min_march_step, max_march_step)), "step", Samples,
       heading::modes, {"Sets the raymarcher's step length in voxels."}, {s.mode != RenderMode::PathTrace}},
      {"bricks", "NAME", bound(s.bricks, one_of(brick_views)), "bricks", Samples,
       heading::modes,
       {"Chooses what the bricks mode shows of the sparse grid."},
       {.when = s.mode == RenderMode::Bricks, .as_typed = true}},
      {"slice", "AXIS[=AT]|X,Y,Z", slice_plane(s.slice), "slice.normal", Samples,
       heading::modes,
       {"Sets the plane of the slice mode by an axis or a normal, such as z, z=12.5 or 1,1,0.",
        "the axis nearest to the view"}, {.as = "slice-normal", .as_typed = true}},
      {"slice-point", "X,Y,Z", bound(s.slice.point, any_vector()), "slice.point", Samples,
       heading::modes, {"Makes the slice pass through this point.", "the centre of the volumes"}},
      {"flat", "", bound(s.slice.is_flat, on_or_off()), "slice.flat", Scene,
       heading::modes, {"Shows the slice face on, with an orthographic camera."}, {.when = false, .as_typed = true}},
      {"color-bar", "", bound(s.has_color_bar, on_or_off()), "color_bar", Display,
       heading::output, {"Draws a legend of the colour map into .png and .jpg images."}, never},
      {"aov", "NAME,...", bound(s.passes, any_passes()), "aov", Display,
       heading::passes, {"Also renders these AOVs (passes). The name all stands for every one."}, never},
      {"denoise", "", bound(s.denoises, on_or_off()), "denoise", Display,
       heading::passes, {"Denoises the image with Open Image Denoise."}, never},
  };
}

SettingTable settings_of(Camera& camera) {
  using enum Invalidates;
  Camera& c = camera;
  const Recording always{true};
  const std::optional<Camera::Window>& w = c.window;
  return {
      {"eye", "X,Y,Z", bound(c.eye, any_vector()), "eye", Samples,
       heading::camera, {"Sets the position of the camera.", "a view of the whole scene"}, always},
      {"target", "X,Y,Z", bound(c.target, any_vector()), "target", Samples,
       heading::camera, {"Sets the point that the camera looks at.", "the centre of the scene"}, always},
      {"up", "X,Y,Z", bound(c.up, any_direction()), "up", Samples,
       heading::camera, {"Sets the direction that is up for the camera, the environment and the ground."}, always},
      {"fov", "DEG", bound(c.fov_degrees, real_in(min_fov_degrees, max_fov_degrees)), "fov", Samples,
       heading::camera,
       {"Sets the field of view in degrees, across the shorter side of the image."}, {c.orthographic_size == 0}},
      {"ortho", "SIZE", bound(c.orthographic_size, real_or_off(1e-30, 1e30)), "orthographic_size", Samples,
       heading::camera, {"Makes the camera orthographic, with this many world units across the shorter side."}},
      {"lens-radius", "R", bound(c.lens_radius, real_in(0, 1e30)), "lens_radius", Samples,
       heading::camera, {"Sets the radius of the aperture in world units, for depth of field."}},
      {"focus", "DISTANCE", bound(c.focus_distance, real_or_off(1e-30, 1e30)), "focus_distance", Samples,
       heading::camera,
       {"Sets the distance to the plane of focus in world units.", "the distance to the target"},
       {.when = c.lens_radius > 0, .as = "focus-distance", .as_typed = true}},
      {"left-handed", "", bound(c.is_left_handed, on_or_off()), "left_handed", Samples,
       heading::none, {"Mirrors the image, as pbrt's cameras do."}},
      recorded_fact("window", w ? fmt::format("{},{},{},{}", w->left, w->right, w->bottom, w->top) : ""),
  };
}
// clang-format on

}  // namespace sundog
