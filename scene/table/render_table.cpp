#include "scene/table/render_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <cctype>

#include "core/image.h"
#include "core/text.h"
#include "volume/raymarch.h"

namespace sundog {
namespace {

Binding image_size(int& columns, int& rows) {
  return {&columns,
          {Syntax::Form::Sides, 1, max_image_side, 2},
          [&columns, &rows](const std::string& text) {
            const size_t cross = text.find_first_of("xX");
            const auto width = parse_integer(text.substr(0, cross)), height = parse_integer(text.substr(cross + 1));
            if (cross == std::string::npos || !width || !height)
              fail("expected WIDTHxHEIGHT, such as 1920x1080, not {}", quote(text));
            require_image_size(*width, *height, quote(text));
            columns = static_cast<int>(*width);
            rows = static_cast<int>(*height);
          },
          [&columns, &rows] { return columns > 0 ? fmt::format("{}x{}", columns, rows) : ""; }};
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

/// x, y or z, perhaps with =COORDINATE; a plane of the patient; or a normal.
Binding slice_plane(SlicePlane& plane) {
  Binding binding = bound(plane.normal, any_direction());
  binding.set = [&plane](const std::string& text) {
    if (const std::optional<AnatomicalPlane> anatomy = find_named(anatomical_planes, text)) {
      plane.anatomy = anatomy;
      plane.normal.reset();
      return;
    }
    if (text.find_first_of("acs") == 0)
      fail("expected {}, an axis such as z or z=12.5, or a normal X,Y,Z", list_names(anatomical_planes));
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

Background to_background(const std::string& text) {
  using enum Background::Kind;
  if (text.empty()) fail("expected a colour, an image file, blur or environment");
  if (text == "environment") return {};
  if (text == "blur") return {Blurred};
  if (text.starts_with("blur:")) return {Blurred, real_in(2, 90)(text.substr(5))};
  if (text == "white" || text == "black") return {.kind = Color, .color = gray(text == "white" ? 1 : 0)};
  if (const std::optional<Rgb> code = parse_hex_color(text)) return {.kind = Color, .color = srgb_to_linear(*code)};
  if (split_numbers(text).empty()) return {.kind = File, .file = text};
  return {.kind = Color, .color = triple_in(0, 1)(text).as<float>()};
}

Parser<Background> any_background() {
  return {{Syntax::Form::Paint}, to_background, [](const Background& background) -> std::string {
            using enum Background::Kind;
            if (background.kind == Blurred) return fmt::format("blur:{}", background.blur_degrees);
            return background.kind == Color  ? print_triple(background.color)
                   : background.kind == File ? background.file
                                             : "environment";
          }};
}

Parser<std::vector<StudioLight>> any_studio_lights() {
  return {
      {Syntax::Form::Text},
      [](const std::string& text) {
        std::vector<StudioLight> lights;
        for (const std::string& part : split_list(text, ':')) {
          std::vector<double> values = list_of({2, 3, 4})(part);
          values.resize(4, 1);
          if (std::abs(values[1]) > 90 || values[2] < 0 || values[2] > 1e6 || values[3] < 1e-3 || values[3] > 100)
            fail("the elevation must be from -90 to 90, the intensity from 0 to 1e6, and the size from 0.001 to 100");
          lights.push_back({values[0], values[1], values[2], values[3]});
        }
        return lights;
      },
      [](const std::vector<StudioLight>& lights) {
        std::string text;
        for (const StudioLight& light : lights)
          text += fmt::format("{}{},{},{},{}", text.empty() ? "" : ":", light.azimuth_degrees, light.elevation_degrees,
                              light.intensity, light.size);
        return text;
      }};
}

/// The name all stands for the passes that need neither another frame nor the picture's samples.
Parser<std::vector<Pass>> any_passes() {
  Parser<std::vector<Pass>> parser = some_of(pass_names);
  parser.syntax.choices.emplace_back("light");
  parser.parse = [listed = parser.parse, choices = parser.syntax.choices](const std::string& text) {
    std::vector<std::string> names;
    for (const std::string& word : text.empty() ? std::vector<std::string>() : split_list(text)) {
      if (word != "all") find_choice(choices, word);
      for (const auto& [name, pass] : pass_names) {
        if (word == name || (word == "all" && pass < Pass::Motion) || (word == "light" && is_light(pass)))
          names.emplace_back(name);
      }
    }
    return listed(fmt::to_string(fmt::join(names, ",")));
  };
  return parser;
}

Parser<std::vector<SurfaceFix>> any_surface_fixes() {
  const Parser<std::vector<SurfaceFix>> some = some_of(surface_fix_names);
  Syntax syntax = some.syntax;
  syntax.choices.emplace_back("none");
  return {syntax, [some](const std::string& text) { return some(text == "none" ? "" : text); },
          [some](const std::vector<SurfaceFix>& fixes) { return fixes.empty() ? "none" : some.print(fixes); }};
}

/// One number is how long it is open, around the frame's own time.
Parser<Shutter> any_shutter() {
  return {{Syntax::Form::List},
          [](const std::string& text) {
            const std::vector<double> given = list_of({1, 2})(text);
            const Shutter shutter =
                given.size() == 1 ? Shutter{-given[0] / 2, given[0] / 2} : Shutter{given[0], given[1]};
            if (shutter.open > shutter.close) fail("the shutter cannot close before it opens");
            if (max(-shutter.open, shutter.close) > max_shutter_frames)
              fail("the shutter is in frames, and must stay within {} of its own; 0.5 is that of 180 degrees",
                   max_shutter_frames);
            return shutter;
          },
          [](const Shutter& s) {
            return s.open == -s.close ? fmt::format("{}", s.close - s.open) : fmt::format("{},{}", s.open, s.close);
          }};
}

/// A group's name goes into those of channels and files.
std::string layer_name(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text;
}

std::vector<LightGroup> to_light_groups(const std::string& text) {
  std::vector<LightGroup> groups;
  for (const std::string& entry : text.empty() ? std::vector<std::string>() : split_list(text)) {
    const size_t sign = entry.find('=');
    const LightGroup group{layer_name(std::string(trimmed(entry.substr(0, sign)))),
                           sign == std::string::npos ? std::vector{entry} : split_list(entry.substr(sign + 1), '+')};
    if (group.name.empty() || group.name.size() > 64 || std::ranges::count(group.members, "") > 0)
      fail("expected NAME or NAME=LIGHT+LIGHT, not {}", quote(entry));
    if (group.name == other_lights || std::ranges::count(groups, group.name, &LightGroup::name) > 0)
      fail("the name {} is taken", quote(group.name));
    groups.push_back(group);
    if (groups.size() > max_light_groups) fail("there can be at most {} groups", max_light_groups);
  }
  return groups;
}

Parser<std::vector<LightGroup>> any_light_groups() {
  return {{Syntax::Form::Choices}, to_light_groups, [](const std::vector<LightGroup>& groups) {
            std::string text;
            for (const auto& [name, members] : groups)
              text += (text.empty() ? "" : ",") +
                      (members == std::vector{name} ? name : fmt::format("{}={}", name, fmt::join(members, "+")));
            return text;
          }};
}

/// Four numbers, or OpenCV's whole matrix.
Parser<Intrinsics> any_intrinsics() {
  const Parser<std::vector<double>> numbers = list_of({4, 9});
  return {numbers.syntax,
          [numbers](const std::string& text) {
            const std::vector<double> k = numbers(text);
            const bool is_matrix = k.size() == 9;
            if (is_matrix && (k[1] != 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1))
              fail("expected the rows fx, 0, cx and 0, fy, cy and 0, 0, 1");
            const Intrinsics read = is_matrix ? Intrinsics{k[0], k[4], k[2], k[5]} : Intrinsics{k[0], k[1], k[2], k[3]};
            if (min(read.fx, read.fy) < 1e-3) fail("the focal lengths must be positive");
            return read;
          },
          [](const Intrinsics& k) { return fmt::format("{},{},{},{}", k.fx, k.fy, k.cx, k.cy); }};
}

/// It sets the eye, the target and up, and has no value of its own.
Binding opencv_pose(Camera& camera) {
  const Parser<std::vector<double>> numbers = list_of({12, 16});
  return {&camera.eye, numbers.syntax,
          [&camera, numbers](const std::string& text) { set_opencv_pose(camera, numbers(text)); },
          [] { return std::string(); }};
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
      {"size", "WxH", image_size(s.width, s.height), "size", Samples,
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
      {"guiding", "NAME", bound(s.guiding, one_of(guiding_choices)), "guiding", Samples,
       heading::rendering,
       {"Learns where the light comes from, and sends more rays there. With auto, it does so only where that pays."},
       {s.guiding_in_mode() != Guiding::Off}},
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
      {"ground-level", "H", bound(s.ground_level, real_in(-1e30, 1e30)), "ground_level", Scene,
       heading::passes, {"Puts the ground at this height along the up axis.", "the scene's lowest point"},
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
       {"Sets the plane of the slice mode by an axis or a normal, such as z, z=12.5 or 1,1,0, or as axial, coronal or sagittal.",
        "the axis nearest to the view"}, {.as = "slice-normal", .as_typed = true}},
      {"slice-point", "X,Y,Z", bound(s.slice.point, any_vector()), "slice.point", Samples,
       heading::modes, {"Makes the slice pass through this point.", "the centre of the labels, or of the volumes"}},
      {"flat", "", bound(s.slice.is_flat, on_or_off()), "slice.flat", Scene,
       heading::modes, {"Shows the slice face on, with an orthographic camera."}, {.when = false, .as_typed = true}},
      {"slice-anatomy", "NAME", bound(s.slice.anatomy, one_of(anatomical_planes)), "slice.anatomy", Samples,
       heading::none, {"Chooses a plane of the patient, if the slice has no normal."}},
      {"convention", "NAME", bound(s.slice.convention, one_of(conventions)), "slice.convention", Scene,
       heading::modes, {"Shows the patient's left at the right of a flat slice, or at its left."}},
      {"no-marks", "", bound(s.slice.is_bare, on_or_off()), "slice.no_marks", Display,
       heading::modes, {"Leaves the letters and the scale bar out of a scan's flat slice."}, never},
      {"color-bar", "", bound(s.has_color_bar, on_or_off()), "color_bar", Display,
       heading::output, {"Draws a legend of the colour map into .png and .jpg images."}, never},
      {"aov", "NAME,...", bound(s.passes, any_passes()), "aov", Display,
       heading::passes, {"Also renders these AOVs (passes). The name all stands for the first nine, and light for the light passes."}, never},
      {"denoise", "", bound(s.denoises, on_or_off()), "denoise", Display,
       heading::passes, {"Denoises the image with Open Image Denoise."}, never},
      {"look", "NAME", bound(s.look, one_of(looks)), "look", Scene,
       heading::rendering,
       {"Chooses the default light and tone map: each format's own, one for all, or those of a shop picture."}},
      {"background", "COLOR|FILE|blur[:DEG]", bound(s.background, any_background()), "background", Samples,
       heading::rendering,
       {"Shows R,G,B, #RRGGBB, white, black, an image or the blurred environment behind the scene. It gives no light."}},
      {"light", "AZ,EL[,K[,SIZE]][:...]", bound(s.lights, any_studio_lights()), "light", Scene,
       heading::rendering,
       {"Adds unseen area lights around the subject, each by its azimuth, elevation, intensity and relative size."}},
      {"shadow-reach", "K", bound(s.shadow_reach, real_in(0, 100)), "shadow_reach", Samples,
       heading::passes, {"Fades the ground's shadow out within K times the subject's size. With 0 it does not end."}},
      {"depth-format", "NAME", bound(s.depth_format, one_of(depth_formats)), "depth_format", Display,
       heading::passes, {"Writes depth and distance as floats in an EXR, as a 16-bit PNG, or as a NumPy array."}, never},
      {"depth-scale", "K", bound(s.depth_scale, real_in(1e-9, 1e9)), "depth_scale", Display,
       heading::passes, {"Sets the steps of a 16-bit depth in one world unit."},
       {s.depth_format == DepthFormat::Png}},
      {"surface-fixes", "NAME,...", bound(s.surface_fixes, any_surface_fixes()), "surface_fixes", Samples,
       heading::rendering,
       {"Chooses the slightly biased fixes of stepped shadows, dark normal maps, and lamps behind glass.",
        "all, or none in a pbrt scene"}},
      {"spectral", "", bound(s.is_spectral, on_or_off()), "spectral", Samples,
       heading::rendering, {"Follows wavelengths in place of red, green and blue, as pbrt-v4 does."}},
      {"shutter", "FRAMES|OPEN,CLOSE", bound(s.shutter, any_shutter()), "shutter", Load,
       heading::rendering,
       {"Blurs motion over so many frames around the frame's own time, or between two times that count from it."}},
      {"light-groups", "NAME[=LIGHT+...],...", bound(s.light_groups, any_light_groups()), "light_groups", Samples,
       heading::passes,
       {"Also renders the light of each of these groups. A light goes by its name, its label or its kind."}},
      {"color-space", "NAME", bound(s.color_space, one_of(output_spaces)), "color_space", Display,
       heading::output, {"Chooses the primaries of linear images and of their colour passes."}},
      {"half", "", bound(s.is_half, on_or_off()), "half", Display,
       heading::output, {"Stores an EXR's colours in 16 bits. Depths, positions, motion and IDs keep 32."}, never},
      {"compression", "NAME", bound(s.compression, one_of(exr_compressions)), "compression", Display,
       heading::output, {"Chooses how an EXR is compressed. From pxr24 on, the choices lose detail."}, never},
      {"ocio", "FILE", bound(s.color_view.config, any_text()), "ocio", Display,
       heading::output, {"Shows .png and .jpg images through a view of this OpenColorIO config, in place of the tone map."}},
      {"ocio-display", "NAME", bound(s.color_view.display, any_text()), "ocio_display", Display,
       heading::output, {"Chooses a display of that config.", "the config's default"}},
      {"ocio-view", "NAME", bound(s.color_view.view, any_text()), "ocio_view", Display,
       heading::output, {"Chooses a view of that display.", "the display's default"}},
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
       {"Sets the field of view in degrees, across the shorter side of the image."}, 
       {c.orthographic_size == 0 && c.fisheye_degrees == 0 && !c.is_panorama && !c.intrinsics}},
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
      {"spare-width", "SHARE", bound(c.spare_width, real_in(0, 0.5)), "spare_width", Samples,
       heading::none, {"Fits the view into the image less this share of its width, at the right."}},
      {"azimuth", "DEG", bound(c.azimuth_degrees, real_in(-360, 360)), "azimuth", Samples,
       heading::camera, {"Views the scene from this angle about the up axis, from +z towards +x.", "automatic"}},
      {"elevation", "DEG", bound(c.elevation_degrees, real_in(-90, 90)), "elevation", Samples,
       heading::camera, {"Views the scene from this angle above the horizon.", "automatic"}},
      {"margin", "SHARE", bound(c.margin, real_in(0, 0.45)), "margin", Samples,
       heading::camera, {"Frames the scene so that this share of the image stays empty on each side.", "automatic"}},
      {"eye-velocity", "X,Y,Z", bound(c.eye_velocity, any_vector()), "eye_velocity", Samples,
       heading::camera, {"Says how far the eye moves in a frame, for --shutter and the motion pass."}},
      {"target-velocity", "X,Y,Z", bound(c.target_velocity, any_vector()), "target_velocity", Samples,
       heading::camera, {"Says the same of the target."}},
      {"world-to-camera", "R11,R12,R13,T1,...", opencv_pose(c), "world_to_camera", Samples,
       heading::camera, {"Places the camera by OpenCV's matrix [R|t], row by row, in place of --eye and --target."}},
      {"intrinsics", "FX,FY,CX,CY", bound(c.intrinsics, any_intrinsics()), "intrinsics", Samples,
       heading::camera, {"Sets OpenCV's focal lengths and principal point in pixels, in place of --fov."}},
      {"intrinsics-size", "WxH", image_size(c.calibrated_width, c.calibrated_height), "intrinsics_size", Samples,
       heading::camera, {"Gives the size of image that the intrinsics are for.", "that of the render"}},
      {"distortion", "K1,K2,P1,P2,...", bound(c.distortion, list_of({4, 5, 8, 12})), "distortion", Samples,
       heading::camera, {"Sets OpenCV's 4, 5, 8 or 12 distortion coefficients, or a fisheye's k1 to k4."}},
      {"fisheye", "DEG", bound(c.fisheye_degrees, real_or_off(1, 360)), "fisheye", Samples,
       heading::camera, {"Makes the lens an equidistant fisheye with this field of view."}},
      {"panorama", "", bound(c.is_panorama, on_or_off()), "panorama", Samples,
       heading::camera, {"Renders all directions as an equirectangular panorama."}},
  };
}
// clang-format on

}  // namespace sundog
