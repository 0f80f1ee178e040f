#include "session/output/files.h"

#include <algorithm>

#include "core/parallel.h"
#include "formats/image/exr.h"
#include "formats/image/plane_files.h"
#include "session/output/display_image.h"
#include "session/output/object_table.h"
#include "session/output/slice_marks.h"

namespace sundog {
namespace {

bool is_depth(Pass pass) { return pass == Pass::Depth || pass == Pass::Distance; }

/// One letter for each of the pass's channels.
std::string_view layer_channels(Pass pass) {
  if (pass == Pass::Albedo) return "RGB";
  if (pass == Pass::Alpha) return "A";
  if (is_depth(pass)) return "Z";
  return channel_count(pass) == 3 ? "XYZ" : "X";
}

/// Compositors use a layer's name in expressions, where a hyphen is a minus.
std::string layer_prefix(Pass pass) {
  std::string name(name_of(pass_names, pass));
  std::ranges::replace(name, '-', '_');
  return name + '.';
}

void add_channels(std::vector<FloatChannel>& channels, const std::string& prefix, std::string_view letters,
                  const float* values) {
  for (size_t i = 0; i < letters.size(); ++i) channels.push_back({prefix + letters[i], values + i, letters.size()});
}

void require_whole(const Rendering& rendering, const Path& output) {
  const size_t pixels = rendering.image.pixels.size();
  require_image_size(rendering.image.width, rendering.image.height, output.string());
  if (!rendering.alpha.empty() && rendering.alpha.size() != pixels)
    fail("{}: the alpha is not of the image's size", output.string());
  for (const auto& [pass, values] : rendering.passes) {
    if (values.size() != pixels * static_cast<size_t>(channel_count(pass)))
      fail("{}: the pass {} is not of the image's size", output.string(), name_of(pass_names, pass));
  }
}

/// A depth that does not fit becomes 0, as a sensor's does.
void write_depth_png(const Path& path, const Rendering& rendering, std::span<const float> depths,
                     const Metadata& metadata, Warnings& warnings) {
  const double scale = rendering.settings.depth_scale;
  std::vector<uint16_t> steps(depths.size());
  bool is_any_lost = false;
  for (size_t i = 0; i < steps.size(); ++i) {
    const double rounded = std::round(depths[i] * scale);
    steps[i] = rounded <= UINT16_MAX ? static_cast<uint16_t>(max(rounded, 0.0)) : 0;
    is_any_lost |= steps[i] == 0 && depths[i] > 0;
  }
  if (is_any_lost)
    warnings.add(path.filename().string(),
                 "depths outside {:g} to {:g} do not fit in 16 bits, and are 0; see --depth-scale", 0.5 / scale,
                 UINT16_MAX / scale);
  write_plain_png(path, rendering.image.width, rendering.image.height, steps, 16, metadata);
}

/// Alone in a file, a pass has the channels that every reader looks for.
void write_pass(const Path& path, const Rendering& rendering, const PassImage& pass, Warnings& warnings) {
  Metadata metadata = rendering.metadata;
  metadata.emplace_back("sundog:pass", name_of(pass_names, pass.pass));
  if (path.extension() == ".png") return write_depth_png(path, rendering, pass.values, metadata, warnings);
  if (path.extension() == ".npy") return write_npy(path, rendering.image.width, rendering.image.height, pass.values);
  std::vector<FloatChannel> channels;
  add_channels(channels, "", channel_count(pass.pass) == 3 ? "RGB" : "Y", pass.values.data());
  write_channels(path, rendering.image.width, rendering.image.height, channels, metadata);
}

void write_exr_layers(const Path& path, const Image& image, const Rendering& rendering,
                      std::span<const PassImage* const> layers) {
  std::vector<FloatChannel> channels;
  add_channels(channels, "", "RGB", reinterpret_cast<const float*>(image.pixels.data()));
  if (!rendering.alpha.empty() && !rendering.settings.has_backdrop())
    add_channels(channels, "", "A", rendering.alpha.data());
  for (const PassImage* layer : layers)
    add_channels(channels, layer_prefix(layer->pass), layer_channels(layer->pass), layer->values.data());
  write_channels(path, image.width, image.height, channels, rendering.metadata);
}

void write_display(const Path& path, const Rendering& rendering, const std::optional<ColorBar>& bar) {
  StraightImage shown = tone_map(rendering, output_format(path) == ImageFormat::Png);
  const Canvas canvas(shown.colors, shown.alpha);
  if (bar) draw_color_bar(*bar, rendering.settings, canvas);
  if (!rendering.settings.slice.is_bare)
    draw_slice_marks(rendering.metadata,
                     canvas.width() - (bar ? color_bar_width(*bar, canvas.width(), canvas.height()) : 0), canvas);
  write_image(path, shown.colors, shown.alpha, rendering.metadata);
}

}  // namespace

Path pass_file(const Path& output, Pass pass, const RenderSettings& settings, bool has_pass_files) {
  const ImageFormat format = output_format(output);
  const bool has_own_format = is_depth(pass) && settings.depth_format != DepthFormat::Exr;
  if (format == ImageFormat::Exr && !has_pass_files && !has_own_format) return output;
  const std::string_view extension = has_own_format               ? name_of(depth_formats, settings.depth_format)
                                     : format == ImageFormat::Pfm ? "pfm"
                                                                  : "exr";
  return Path(output).replace_extension(fmt::format(".{}.{}", name_of(pass_names, pass), extension));
}

Path object_table_file(const Path& output) { return Path(output).replace_extension(".objects.json"); }

std::vector<Path> output_files(const Path& output, const RenderSettings& settings, bool has_pass_files) {
  std::vector<Path> files;
  for (const Pass pass : settings.passes) {
    if (Path file = pass_file(output, pass, settings, has_pass_files); file != output) files.push_back(std::move(file));
  }
  if (settings.has_pass(Pass::ObjectId)) files.push_back(object_table_file(output));
  files.push_back(output);
  return files;
}

void check_output_format(const Path& output, const RenderSettings& settings, Warnings& warnings) {
  const ImageFormat format = output_format(output);
  if (settings.is_transparent && format != ImageFormat::Png && format != ImageFormat::Exr) {
    warnings.add(output.string(),
                 "this format has no alpha, so the background is black; .png and .exr have one, and --aov alpha "
                 "writes it to a file of its own");
  }
  if (settings.depth_format != DepthFormat::Exr && std::ranges::none_of(settings.passes, is_depth))
    warnings.add(output.string(), "--depth-format changes nothing without --aov depth or distance");
  if (settings.depth_format != DepthFormat::Png && settings.depth_scale != RenderSettings{}.depth_scale)
    warnings.add(output.string(), "--depth-scale changes nothing without --depth-format png");
}

void require_writable_outputs(const Path& output, const RenderSettings& settings, bool has_pass_files) {
  require_writable(output);
  for (const Path& file : output_files(output, settings, has_pass_files)) require_writable(file);
}

std::vector<std::string> write_rendering(const Path& output, const Rendering& rendering, const OutputOptions& options) {
  require_whole(rendering, output);
  const Image& image = rendering.image;
  const auto file_of = [&](const PassImage& pass) {
    return pass_file(output, pass.pass, rendering.settings, options.has_pass_files);
  };
  std::vector<const PassImage*> layers, apart;
  for (const PassImage& pass : rendering.passes) {
    (file_of(pass) == output ? layers : apart).push_back(&pass);
    if (pass.pass == Pass::ObjectId && rendering.objects)
      write_file(object_table_file(output),
                 json_text(object_table_json(rendering.objects, pass.values, image.width, image.height)));
  }
  Warnings warnings;
  parallel_for(apart.size(), [&](size_t i) { write_pass(file_of(*apart[i]), rendering, *apart[i], warnings); });
  const ImageFormat format = output_format(output);
  const Image composed = is_linear(format) && rendering.settings.has_backdrop() ? over_backdrop(rendering) : Image();
  const Image& linear = composed.pixels.empty() ? image : composed;
  if (format == ImageFormat::Exr) {
    write_exr_layers(output, linear, rendering, layers);
  } else if (is_linear(format)) {
    write_image(output, linear, rendering.metadata);
  } else {
    write_display(output, rendering, options.color_bar);
  }
  return warnings.list();
}

}  // namespace sundog
