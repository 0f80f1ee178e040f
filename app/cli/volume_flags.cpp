// The flags for volumes, the raymarcher and sequences.

#include <algorithm>

#include "app/cli/flags.h"
#include "volume/phase.h"
#include "volume/raymarch.h"

namespace sundog {
namespace {

auto range_within(double low, double high, bool may_be_one_value = false) {
  return [=](const std::string& text) {
    const std::vector<double> ends = split_numbers(text);
    if (ends.size() != 2 || !std::ranges::all_of(ends, [&](double end) { return end >= low && end <= high; }))
      fail("expected LOW,HIGH, each from {:g} to {:g}, not {}", low, high, quote(text));
    const ValueRange range{static_cast<float>(ends[0]), static_cast<float>(ends[1])};
    if (range.low == range.high && !may_be_one_value) fail("the two ends must differ");
    return range;
  };
}

/// Three numbers, or one for all three.
auto triple_within(double low, double high) {
  return [=](const std::string& text) {
    const Vec3d triple = split_numbers(text).size() == 1 ? splat(real_in(low, high)(text)) : to_vector(text);
    if (min_component(triple) < low || max_component(triple) > high)
      fail("expected numbers from {:g} to {:g}, not {}", low, high, quote(text));
    return triple;
  };
}

Rgb to_albedo(const std::string& text) { return triple_within(0, 1)(text).as<float>(); }

Boxd to_box(const std::string& text) {
  const std::vector<double> v = split_numbers(text);
  if (v.size() != 6 || !std::ranges::all_of(v, [](double value) { return std::abs(value) <= 1e30; }))
    fail("expected six finite numbers, two corners, not {}", quote(text));
  const Boxd box{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
  if (!(min_component(box.size()) > 0)) fail("the second corner must be above the first on every axis");
  return box;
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

Vec3i to_raw_size(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == 'x' || c == 'X'; }, ',');
  const std::vector<double> sides = split_numbers(text);
  const auto is_side = [](double side) { return side >= 1 && side <= max_grid_side && side == std::floor(side); };
  if (sides.size() != 3 || !std::ranges::all_of(sides, is_side))
    fail("expected three whole numbers from 1 to {}, such as 64x64x93", max_grid_side);
  return Vec3d{sides[0], sides[1], sides[2]}.as<int>();
}

/// x, y or z, perhaps with =COORDINATE; or a normal.
void read_plane(const std::string& text, SlicePlane& plane) {
  const size_t axis = std::string_view("xyz").find(text.empty() ? ' ' : text[0]);
  if (axis == std::string::npos) {
    plane.normal = to_direction(text);
    return;
  }
  plane.normal = unit_vector(static_cast<int>(axis)).as<double>();
  if (text.size() == 1) return;
  if (text[1] != '=') fail("expected x, y or z, such as z or z=12.5, or a normal X,Y,Z");
  plane.point = *plane.normal * real_in(-1e30, 1e30)(text.substr(2));
}

FrameRange to_frames(const std::string& text) {
  constexpr int64_t limit = 1'000'000'000;
  const size_t dash = text.find('-', 1);
  const auto first = parse_integer(text.substr(0, dash)),
             last = dash == std::string::npos ? first : parse_integer(text.substr(dash + 1));
  if (!first || !last || *first > *last || *first < -limit || *last > limit)
    fail("expected FIRST-LAST, such as 1-120, or one frame, not {}", quote(text));
  return {*first, *last};
}

}  // namespace

void add_volume_file_flags(CLI::App& command, Options& options, bool takes_roles) {
  LoadOptions& load = options.load;
  Flags flags(command, "Volume files");
  flags.add("--grid", "NAME", load.grid, std::identity(),
            takes_roles ? "Which grid is density" : "Convert this grid alone");
  if (takes_roles) {
    flags.add("--temperature-grid", "NAME", load.temperature_grid, std::identity(), "Which grid colours fire; or none")
        .add("--flame-grid", "NAME", load.flame_grid, std::identity(), "Which grid is the brightness of fire; or none")
        .add("--color-grid", "NAME", load.color_grid, std::identity(), "Which grid tints; or none");
  }
  flags.add("--raw-size", "XxYxZ", load.raw.size, to_raw_size, "Voxels in a .raw file (default: from its name)")
      .add("--raw-type", "NAME", load.raw.type, lowercase, "Such as uint8, int16 or float32 (default: from its name)")
      .add("--raw-spacing", "X,Y,Z", load.raw.spacing, triple_within(1e-30, 1e30), "World units a voxel (default: 1)")
      .add("--raw-endian", "NAME", load.raw.is_big_endian, one_of(byte_orders), "little (default) or big")
      .add("--raw-offset", "BYTES", load.raw.offset, whole_in(0, UINT64_MAX), "A header to skip");
}

void add_volume_style_flags(CLI::App& command, Options& options) {
  VolumeStyle& style = options.load.style;
  static constexpr Named<bool> forms[] = {{"fog", false}, {"surface", true}};
  const auto any_range = range_within(-1e30, 1e30);
  Flags(command, "Volumes (each replaces an automatic value, which info prints)")
      .add("--density-scale", "K", options.load.density_scale, real_in(0, 1e30),
           "Extinction per world unit at grid value 1, or at opacity 1 with --transfer")
      .add("--albedo", "R,G,B", style.albedo, to_albedo, "The share of collisions that scatter")
      .add("--anisotropy", "G", style.anisotropy, real_in(-max_anisotropy - 1e-6, max_anisotropy + 1e-6),
           "Positive scatters forward")
      .add("--transfer", "NAME|V:A,...", style.transfer, to_transfer,
           list_names(transfer_presets) + "; or VALUE:OPACITY points")
      .add("--colormap", "NAME", style.colormap, one_of(colormaps), list_names(colormaps))
      .add("--range", "LOW,HIGH", style.range, any_range, "The values that colour maps and presets span")
      .add("--clip", "X,Y,Z,X,Y,Z", style.clip, to_box, "Keep only what is in this box")
      .add("--as", "NAME", style.is_surface, one_of(forms), "fog or surface, in the modes path and march")
      .add("--isovalue", "V", style.isovalue, real_in(-1e30, 1e30), "Where the surface lies")
      .add("--interpolation", "NAME", style.is_tricubic, one_of(interpolations),
           "Of surfaces: trilinear (default) or tricubic");
  Flags(command, "Fire")
      .add("--fire-gain", "K", style.fire_gain, real_in(0, 1e15), "Multiplies the brightness; 0 puts it out")
      .add("--fire-intensity", "L", style.fire_intensity, real_in(0, 1e30),
           "Luminance per world unit at the top of the range")
      .add("--flame-range", "LOW,HIGH", style.flame_range, any_range, "The flame grid's values from dark to full")
      .add("--temperature-range", "LOW,HIGH", style.temperature_range, any_range,
           "The temperature grid's values from coldest to hottest")
      .add("--kelvin", "LOW,HIGH", style.kelvin, range_within(min_fire_kelvin, max_fire_kelvin, true),
           "The colours at those two ends");
}

void add_raymarch_flags(CLI::App& command, Options& options) {
  const std::string heading = "Modes";
  const auto to_step = [](const std::string& text) {
    return max(static_cast<float>(real_in(0.01, max_march_step)(text)), min_march_step);
  };
  Flags(command, heading)
      .add("--mode", "NAME", options.mode, one_of(render_modes), list_names(render_modes))
      .add("--step", "VOXELS", options.step, to_step, "The raymarcher's step (default: 0.5)")
      .add("--slice", "AXIS[=AT]|X,Y,Z", "The plane of the mode slice, such as z, z=12.5 or a normal",
           [&options](const std::string& text) { read_plane(text, options.slice); })
      .add("--slice-point", "X,Y,Z", options.slice.point, to_vector, "A point on it (default: the middle)")
      .add("--bricks", "NAME", options.bricks, one_of(brick_views),
           "What the mode bricks shows: nodes (default) or steps");
  command.add_flag("--flat", options.slice.is_flat, "Face the slice, without perspective")->group(heading);
  command.add_flag("--color-bar", options.has_color_bar, "Draw a key to the colours into .png and .jpg")
      ->group("Output");
  Flags(command, "Output")
      .add("--frames", "A-B", options.frames, to_frames,
           "Render these frames of a glTF animation, or of inputs such as smoke.####.vdb or fire_%d.vdb");
}

}  // namespace sundog
