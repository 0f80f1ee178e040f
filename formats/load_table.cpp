#include "formats/load_table.h"

#include <fmt/format.h>

#include "formats/volume/picks.h"

namespace sundog {
namespace {

Parser<ValueRange> range_in(double low, double high, bool may_be_one_value = false) {
  Syntax syntax{Syntax::Form::Numbers, low, high, 2};
  if (!may_be_one_value) syntax.rule = "must have two different ends";
  return {syntax,
          [=](const std::string& text) {
            const std::vector<double> ends = split_numbers(text);
            if (ends.size() != 2 || !std::ranges::all_of(ends, [&](double end) { return end >= low && end <= high; }))
              fail("expected LOW,HIGH, each from {:g} to {:g}, not {}", low, high, quote(text));
            const ValueRange range{static_cast<float>(ends[0]), static_cast<float>(ends[1])};
            if (range.low == range.high && !may_be_one_value) fail("the two ends must differ");
            return range;
          },
          [](ValueRange range) { return fmt::format("{},{}", range.low, range.high); }};
}

/// Or the name of a window for CT.
Parser<ValueRange> any_window() {
  Parser<ValueRange> parser = range_in(-1e30, 1e30);
  for (const auto& [name, window] : ct_windows) parser.syntax.choices.push_back(name);
  parser.parse = [numbers = parser.parse, names = parser.syntax.choices](const std::string& text) {
    const bool is_name = !text.empty() && text.find(',') == std::string::npos && !parse_number(text);
    return is_name ? ct_windows[find_choice(names, text)].value : numbers(text);
  };
  return parser;
}

Binding volume_form(VolumeStyle& style) {
  enum class Form : uint8_t { Fog, Surface, Labels };
  static constexpr Named<Form> forms[] = {{"fog", Form::Fog}, {"surface", Form::Surface}, {"labels", Form::Labels}};
  return {&style.is_surface, one_of(forms).syntax,
          [&style](const std::string& text) {
            const Form form = one_of(forms)(text);
            style.is_surface = form == Form::Labels ? std::nullopt : std::optional(form == Form::Surface);
            style.is_labels = form == Form::Labels ? std::optional(true) : std::nullopt;
          },
          [&style] {
            return style.is_surface ? (*style.is_surface ? "surface" : "fog") : style.is_labels == true ? "labels" : "";
          }};
}

Binding scan_unit(std::optional<double>& unit) {
  Binding binding = bound(unit, one_of(length_units));
  binding.text = [&unit] { return std::string(name_of(length_units, unit.value_or(0))); };
  return binding;
}

Parser<std::string> any_picks(bool allows_opacity) {
  Parser<std::string> parser = any_text();
  parser.parse = [allows_opacity](const std::string& text) { return parse_picks(text, allows_opacity), text; };
  return parser;
}

Parser<Rgb> any_albedo() {
  const Parser<Vec3d> triple = triple_in(0, 1);
  return {triple.syntax, [triple](const std::string& text) { return triple(text).as<float>(); }, print_triple<float>};
}

Parser<std::string> any_folder() {
  return {{Syntax::Form::Text},
          [](const std::string& text) {
            if (std::error_code ignored; !std::filesystem::is_directory(text, ignored))
              fail("expected a folder, not {}", quote(text));
            return text;
          },
          [](const std::string& text) { return text; }};
}

Parser<std::vector<std::string>> any_names() {
  return {{Syntax::Form::Choices},
          [](const std::string& text) { return text.empty() ? std::vector<std::string>() : split_list(text); },
          [](const std::vector<std::string>& names) { return fmt::to_string(fmt::join(names, ",")); }};
}

Parser<Boxd> any_box() {
  return {{.form = Syntax::Form::Box, .rule = "must have its second corner above the first on every axis"},
          [](const std::string& text) {
            const std::vector<double> v = split_numbers(text);
            if (v.size() != 6 || !std::ranges::all_of(v, [](double value) { return std::abs(value) <= 1e30; }))
              fail("expected six finite numbers, two corners, not {}", quote(text));
            const Boxd box{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
            if (!(min_component(box.size()) > 0)) fail("the second corner must be above the first on every axis");
            return box;
          },
          [](const Boxd& box) { return fmt::format("{},{}", print_triple(box.low), print_triple(box.high)); }};
}

/// A preset, or VALUE:OPACITY,VALUE:OPACITY,...
TransferFunction to_transfer(std::string text) {
  const auto points = static_cast<size_t>(std::ranges::count(text, ':'));
  if (points == 0) return preset_transfer(one_of(transfer_presets)(text));
  std::ranges::replace(text, ':', ',');
  const std::vector<double> numbers = split_numbers(text);
  if (numbers.size() != 2 * points) fail("expected a preset, or points as VALUE:OPACITY,VALUE:OPACITY");
  TransferFunction function;
  for (size_t i = 0; i < numbers.size(); i += 2) {
    const bool is_in_order = i == 0 || numbers[i] >= numbers[i - 2];
    if (!(is_in_order && std::abs(numbers[i]) <= 1e30 && numbers[i + 1] >= 0 && numbers[i + 1] <= 1e15))
      fail("the values must be finite and rise, and the opacities must be from 0 to 1e15");
    function.points.push_back({static_cast<float>(numbers[i]), gray(1), static_cast<float>(numbers[i + 1])});
  }
  return function;
}

/// The text has no room for the points' colours, so scene files read and write it by themselves.
Parser<TransferFunction> any_transfer() {
  return {{.choices = one_of(transfer_presets).syntax.choices}, to_transfer, [](const TransferFunction& function) {
            if (const auto name = preset_name(function)) return std::string(*name);
            std::string text;
            for (const TransferPoint& point : function.points)
              text += fmt::format("{}{}:{}", text.empty() ? "" : ",", point.value, point.opacity);
            return text;
          }};
}

Parser<Vec3i> any_raw_size() {
  return {{Syntax::Form::Sides, 1, max_grid_side, 3},
          [](std::string text) {
            std::ranges::replace_if(text, [](char c) { return c == 'x' || c == 'X'; }, ',');
            const std::vector<double> sides = split_numbers(text);
            const auto is_side = [](double x) { return x >= 1 && x <= max_grid_side && x == std::floor(x); };
            if (sides.size() != 3 || !std::ranges::all_of(sides, is_side))
              fail("expected three whole numbers from 1 to {}, such as 64x64x93", max_grid_side);
            return Vec3d{sides[0], sides[1], sides[2]}.as<int>();
          },
          [](Vec3i size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }};
}

}  // namespace

// clang-format off
SettingTable settings_of(VolumeStyle& style) {
  using enum Invalidates;
  VolumeStyle& s = style;
  const Parser<ValueRange> any_range = range_in(-1e30, 1e30);
  return {
      {"albedo", "R,G,B", bound(s.albedo, any_albedo()), "albedo", Load,
       heading::volumes, {"Sets the single-scattering albedo: the share of collisions that scatter.", "automatic"}},
      {"anisotropy", "G", bound(s.anisotropy, real_in(-0.9991, 0.9991)), "anisotropy", Load,
       heading::volumes,
       {"Sets the Henyey-Greenstein phase function's g. Positive values scatter forward.", "automatic"}},
      {"transfer", "NAME|V:A,...", bound(s.transfer, any_transfer()), "transfer", Load,
       heading::volumes, {"Sets the transfer function, as VALUE:OPACITY points in rising order or as a preset."}},
      {"colormap", "NAME", bound(s.colormap, one_of(colormaps)), "colormap", Load,
       heading::volumes, {"Colours the volume by its values."}},
      {"range", "LOW,HIGH|WINDOW", bound(s.range, any_window()), "range", Load,
       heading::volumes, {"Sets the values that colour maps and transfer presets span, or names a window for CT.", "automatic"}},
      {"clip", "X,Y,Z,X,Y,Z", bound(s.clip, any_box()), "clip", Load,
       heading::volumes, {"Keeps only the part of the volume inside the box with these two corners."}},
      {"as", "NAME", volume_form(s), "", Load,
       heading::volumes, {"Chooses how the path and march modes draw a volume, or takes a scan as labels.", "automatic"}},
      {"label-map", "", bound(s.is_labels, on_or_off()), "label_map", Load,
       heading::none, {"Says whether a scan is a label map, as --as labels does."}},
      {"gloss", "K", bound(s.gloss, real_in(0, 1)), "gloss", Load,
       heading::volumes,
       {"Makes a transfer function's opaque parts solid and wet, from 0 to 1.", "1 for a scan, and otherwise 0"}},
      {"surface", "", bound(s.is_surface, on_or_off()), "surface", Load,
       heading::none, {"Draws a volume as an isosurface if true and as fog if false, as --as does."}},
      {"isovalue", "V", bound(s.isovalue, real_in(-1e30, 1e30)), "isovalue", Load,
       heading::volumes, {"Sets the value at which the isosurface lies.", "automatic"}},
      {"interpolation", "NAME", bound(s.is_tricubic, one_of(interpolations)), "interpolation", Load,
       heading::volumes, {"Chooses how an isosurface interpolates the voxels.", "trilinear"}},
      {"velocity-scale", "K", bound(s.velocity_scale, real_in(-1e15, 1e15)), "velocity_scale", Load,
       heading::volumes, {"Multiplies the velocity grid, whose unit is otherwise the file's length in a second.", "1"}},
      {"fire-gain", "K", bound(s.fire_gain, real_in(0, 1e15)), "fire.gain", Load,
       heading::fire, {"Multiplies the brightness of fire. 0 puts it out.", "1"}},
      {"fire-intensity", "L", bound(s.fire_intensity, real_in(0, 1e30)), "fire.intensity", Load,
       heading::fire, {"Sets the luminance that fire emits per world unit at the top of its range.", "automatic"}},
      {"flame-range", "LOW,HIGH", bound(s.flame_range, any_range), "fire.flame_range", Load,
       heading::fire,
       {"Sets the flame grid's values at which fire is dark and at which it is brightest.", "automatic"}},
      {"temperature-range", "LOW,HIGH", bound(s.temperature_range, any_range), "fire.temperature_range", Load,
       heading::fire, {"Sets the temperature grid's values at which fire is coldest and hottest.", "automatic"}},
      {"kelvin", "LOW,HIGH", bound(s.kelvin, range_in(min_fire_kelvin, max_fire_kelvin, true)), "fire.kelvin", Load,
       heading::fire, {"Sets the blackbody temperatures of the coldest and the hottest fire.", "automatic"}},
  };
}

SettingTable settings_of(RawLayout& raw) {
  using enum Invalidates;
  return {
      {"raw-size", "XxYxZ", bound(raw.size, any_raw_size()), "raw.size", Load,
       heading::volume_files, {"Gives the number of voxels along each axis of a .raw file.", "from the file's name"}},
      {"raw-type", "NAME", bound(raw.type, Parser<std::string>{{Syntax::Form::Text}, lowercase, lowercase}), "raw.type",
       Load, heading::volume_files,
       {"Gives the type of a .raw file's voxels, such as uint8, int16 or float32.", "from the file's name"}},
      {"raw-spacing", "X,Y,Z", bound(raw.spacing, triple_in(1e-30, 1e30)), "raw.spacing", Load,
       heading::volume_files, {"Gives the size of a .raw file's voxels in world units."}},
      {"raw-endian", "NAME", bound(raw.is_big_endian, one_of(byte_orders)), "raw.endian", Load,
       heading::volume_files, {"Gives the byte order of a .raw file."}},
      {"raw-offset", "BYTES", bound(raw.offset, whole_in(0, UINT64_MAX)), "raw.offset", Load,
       heading::volume_files, {"Skips a header of this many bytes in a .raw file."}},
  };
}

SettingTable settings_of(ObjectOptions& object) {
  using enum Invalidates;
  return {
      {"name", "TEXT", bound(object.name, any_text()), "name", Load,
       heading::objects, {"Names each input, and makes it one object.", "from the file"}},
      {"label", "CLASS", bound(object.class_label, any_text(Syntax::Form::Label)), "label", Load,
       heading::objects, {"Gives each input a class, as a name or a number, and makes it one object."}},
      {"ids", "NAME", bound(object.ids, one_of(id_levels)), "ids", Load,
       heading::objects,
       {"Says what gets an object ID. Parts are also an OBJ's objects and a pbrt file's shapes.", "instance"}},
      {"normalize", "", bound(object.normalizes, on_or_off()), "normalize", Load,
       heading::objects, {"Centres each input on the origin, and scales its longest side to 1."}},
      {"visible", "", bound(object.visibility.is_seen, on_or_off()), "visible", Load,
       heading::none, {"If false, the camera does not see the object. Mirrors still do."}},
      {"casts-shadow", "", bound(object.visibility.casts_shadow, on_or_off()), "casts_shadow", Load,
       heading::none, {"If false, light passes through the object."}},
      {"is-holdout", "", bound(object.visibility.is_holdout, on_or_off()), "is_holdout", Load,
       heading::none, {"If true, the camera sees a hole in the image in the object's place."}},
      {"velocity", "X,Y,Z", bound(object.drift.velocity, triple_in(-1e12, 1e12)), "velocity", Load,
       heading::objects, {"Says how far each input moves in a frame, for --shutter and the motion pass."}},
      {"angular-velocity", "X,Y,Z", bound(object.drift.spin, triple_in(-720, 720)), "angular_velocity", Load,
       heading::objects, {"Says about which axis each input turns. The length is the degrees in a frame."}},
  };
}

SettingTable settings_of(LoadOptions& load) {
  using enum Invalidates;
  ModelOptions& model = load.model;
  const Parser<std::string> label = any_text(Syntax::Form::Label);
  SettingTable table{
      {"up-axis", "x|y|z", bound(model.up_axis, one_of(up_axes)), "up_axis", Load,
       heading::models, 
       {"Says which axis is up in meshes and models. They are turned so that it becomes +y.", "the file's own, or y"}},
      {"scene", "NAME|N", bound(model.scene, label), "scene", Load,
       heading::models, {"Chooses a scene of a glTF file.", "the file's own choice"}},
      {"camera", "NAME|N|none", bound(model.camera, label), "camera", Load,
       heading::models, {"Chooses a camera of a model. With none, the model is framed.", "the first"}},
      {"variant", "NAME|N", bound(model.variant, label), "variant", Load,
       heading::models, {"Chooses a variant of a glTF file, or of a USD file as SET=NAME,..."}},
      {"animation", "NAME|N", bound(model.animation, label), "animation", Load,
       heading::models, {"Chooses an animation of a model.", "the first, and any that move other parts"}},
      {"at", "SECONDS", bound(model.seconds, real_in(-max_model_seconds, max_model_seconds)), "at", Load,
       heading::models, {"Poses the animation at this time in seconds.", "the rest pose"}},
      {"fps", "RATE", bound(model.frames_per_second, real_in(min_frame_rate, max_frame_rate)), "fps", Load,
       heading::models, {"Sets the frame rate: frame N of --frames is at N / RATE seconds.", "24"}},
      {"light-scale", "K", bound(model.light_scale, real_in(0, max_light_scale)), "light_scale", Load,
       heading::models,
       {"Multiplies the intensity of a model's lights.", "1, or less if they would overexpose"}},
      {"subdivide", "N", bound(model.subdivisions, whole_in(0, 6)), "subdivide", Load,
       heading::models, {"Refines USD's subdivision surfaces so many times.", "up to 4, by the number of faces"}},
      {"grid", "NAME", bound(load.grid, any_text()), "grid", Load,
       heading::volume_files, {"Names the grid that holds density.", "automatic"}},
      {"temperature-grid", "NAME", bound(load.temperature_grid, any_text()), "temperature_grid", Load,
       heading::volume_files, {"Names the grid that holds the temperature of fire, or none.", "automatic"}},
      {"flame-grid", "NAME", bound(load.flame_grid, any_text()), "flame_grid", Load,
       heading::volume_files, {"Names the grid that holds the brightness of fire, or none.", "automatic"}},
      {"color-grid", "NAME", bound(load.color_grid, any_text()), "color_grid", Load,
       heading::volume_files, {"Names the grid that tints the volume, or none.", "automatic"}},
      {"velocity-grid", "NAME", bound(load.velocity_grid, any_text()), "velocity_grid", Load,
       heading::volume_files, {"Names the grid that blurs the volume under --shutter, or none.", "automatic"}},
      {"keep-motion", "", bound(load.keeps_motion, on_or_off()), "keep_motion", Load,
       heading::none, {"Reads how inputs move within a frame either way, for a shutter that is chosen later."}},
      {"series", "NAME|N", bound(load.series, label), "series", Load,
       heading::volume_files, {"Chooses a series of a DICOM folder or an OME-TIFF file."}},
      {"channels", "NAME|N[:COLOR],...", bound(load.channels, any_picks(false)), "channels", Load,
       heading::volume_files, {"Chooses and colours a scan's channels, as in 0:green,2:#ff00ff.", "the first eight"}},
      {"labels", "NAME|N[:COLOR][:OPACITY],...", bound(load.labels, any_picks(true)), "labels", Load,
       heading::volume_files, {"Chooses, colours and fades a label map's labels, as in all:0.2,liver:red,7:0.", "all"}},
      {"scan-space", "NAME", bound(load.scan_space.patient, one_of(patient_spaces)), "scan_space", Load,
       heading::volume_files, {"Brings scans into this patient space.", "the first scan's"}},
      {"scan-unit", "NAME", scan_unit(load.scan_space.unit), "scan_unit", Load,
       heading::volume_files, {"Brings scans into this unit.", "the first scan's"}},
      {"volume-up", "NAME", bound(load.volume_up, one_of(volume_ups)), "volume_up", Load,
       heading::volume_files,
       {"Turns a volume that says which way is up so that it is this axis, or leaves it its own.",
        "the world's beside a model or in a scene file, and otherwise own"}},
      {"density-scale", "K", bound(load.density_scale, real_in(0, 2e30)), "density_scale", Load,
       heading::volumes,
       {"Sets the extinction per world unit at grid value 1, or at opacity 1 with --transfer.", "automatic"}},
      {"keep-negative", "", bound(load.keeps_signs, on_or_off()), "keep_negative", Load,
       heading::none, {"Keeps the negative values of fog, which are otherwise set to 0."}},
      {"frame", "N", bound(load.frame, real_in(-1e9, 1e9)), "frame", Load,
       heading::none, {"Chooses the frame of a sequence or an animation."}},
      {"with", "JSON", bound(load.with, any_text()), "", Load,
       heading::general, {"Adds the keys of a scene file, given as JSON. The inputs become its objects."}},
      {"confine", "DIR", bound(load.confine, any_folder()), "", Nothing,
       heading::general, {"Refuses an input that lies outside this folder, or that names a file outside it."}},
      {"hide", "NAME,...", bound(load.unseen, any_names()), "hide", Load,
       heading::objects, {"Hides the objects with these names or labels from the camera. Their shadows stay."}},
      {"no-shadow", "NAME,...", bound(load.shadowless, any_names()), "no_shadow", Load,
       heading::objects, {"Lets light pass through the objects with these names or labels."}},
      {"holdout", "NAME,...", bound(load.holdouts, any_names()), "holdout", Load,
       heading::objects, {"Cuts the objects with these names or labels out of the image. Their light and shadows stay."}},
  };
  add_rows(table, settings_of(load.object));
  add_rows(table, settings_of(load.raw));
  add_rows(table, settings_of(load.style));
  return table;
}
// clang-format on

}  // namespace sundog
