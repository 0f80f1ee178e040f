#include "session/output/files.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/image/plane_files.h"
#include "session/output/display_image.h"
#include "session/output/linear_file.h"
#include "session/output/object_table.h"
#include "session/output/slice_marks.h"

namespace sundog {
namespace {

void require_whole(const Rendering& rendering, const Path& output) {
  const size_t pixels = rendering.image.pixels.size();
  require_image_size(rendering.image.width, rendering.image.height, output.string());
  if (!rendering.alpha.empty() && rendering.alpha.size() != pixels)
    fail("{}: the alpha is not of the image's size", output.string());
  for (const auto& [pass, values, group] : rendering.passes) {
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

void write_pass(const Path& path, const Rendering& rendering, const PassImage& pass, Warnings& warnings) {
  if (path.extension() == ".npy") return write_npy(path, rendering.image.width, rendering.image.height, pass.values);
  if (path.extension() == ".png") {
    Metadata metadata = metadata_for(path, rendering);
    metadata.emplace_back("sundog:pass", pass.name());
    return write_depth_png(path, rendering, pass.values, metadata, warnings);
  }
  LinearFile file(path, rendering);
  file.add_pass(pass, true);
  file.write();
}

bool is_shown_in_srgb(const RenderSettings& settings) {
  const ColorView& view = settings.color_view;
  if (is_flat(settings.mode)) return true;
  if (view.config.empty()) return settings.tone_map != ToneMap::None;
  return view.display.empty() || lowercase(view.display).find("srgb") != std::string::npos;
}

void check_color_options(const Path& output, const RenderSettings& settings, Warnings& warnings) {
  const auto warn_if = [&](bool holds, std::string_view text) {
    if (holds) warnings.add(output.string(), "{}", text);
  };
  const ImageFormat format = output_format(output);
  const std::vector<Path> files = output_files(output, settings, false);
  const bool has_exr = std::ranges::any_of(files, [](const Path& file) { return file_extension(file) == ".exr"; }),
             has_layers = !settings.light_layers().empty(), has_view = !settings.color_view.config.empty();
  warn_if(!has_exr && (settings.is_half || settings.compression != ExrCompression::Zip),
          "--half and --compression change nothing without an .exr");
  warn_if(
      format == ImageFormat::Exr && rounds_floats(settings.compression) &&
          std::ranges::any_of(settings.passes, [](Pass pass) { return !holds_colors(pass) && pass != Pass::Alpha; }),
      "this compression would spoil passes that are not colours, so a file that has any gets zip; --aov-files keeps "
      "them apart");
  warn_if(settings.color_space != OutputSpace::Rec709 && !is_linear(format) && !has_view && !has_layers &&
              !settings.has_pass(Pass::Albedo),
          "--color-space changes nothing in this format, which is sRGB");
  warn_if(has_view && (is_linear(format) || is_flat(settings.mode)),
          "--ocio changes nothing in a linear format or a flat mode");
  warn_if(!has_view && !(settings.color_view.display + settings.color_view.view).empty(),
          "--ocio-display and --ocio-view change nothing without --ocio");
  warn_if(settings.denoises && has_layers,
          "the light passes are not denoised, so they add up to the picture with its noise");
}

void write_display(const Path& path, const Rendering& rendering, const std::optional<ColorBar>& bar) {
  StraightImage shown = tone_map(rendering, output_format(path) == ImageFormat::Png);
  const Canvas canvas(shown.colors, shown.alpha);
  if (bar) draw_color_bar(*bar, rendering.settings, canvas);
  if (!rendering.settings.slice.is_bare)
    draw_slice_marks(rendering.metadata,
                     canvas.width() - (bar ? color_bar_width(*bar, canvas.width(), canvas.height()) : 0), canvas);
  write_image(path, shown.colors, shown.alpha, metadata_for(path, rendering), is_shown_in_srgb(rendering.settings));
}

}  // namespace

Path pass_file(const Path& output, const PassImage& image, const RenderSettings& settings, bool has_pass_files) {
  const ImageFormat format = output_format(output);
  const Pass pass = image.pass;
  const bool has_own_format = is_depth(pass) && settings.depth_format != DepthFormat::Exr;
  if (format == ImageFormat::Exr && !has_pass_files && !has_own_format) return output;
  const std::string_view extension = has_own_format ? name_of(depth_formats, settings.depth_format)
                                     : format == ImageFormat::Pfm && pass != Pass::Cryptomatte ? "pfm"
                                                                                               : "exr";
  return Path(output).replace_extension(fmt::format(".{}.{}", image.name(), extension));
}

Path object_table_file(const Path& output) { return Path(output).replace_extension(".objects.json"); }

std::vector<Path> output_files(const Path& output, const RenderSettings& settings, bool has_pass_files) {
  std::vector<Path> files;
  for (const PassImage& pass : settings.written_passes()) {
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
  check_color_options(output, settings, warnings);
}

void require_writable_outputs(const Path& output, const RenderSettings& settings, bool has_pass_files) {
  require_writable(output);
  for (const Path& file : output_files(output, settings, has_pass_files)) require_writable(file);
}

std::vector<std::string> write_rendering(const Path& output, const Rendering& rendering, const OutputOptions& options) {
  require_whole(rendering, output);
  const Image& image = rendering.image;
  const auto file_of = [&](const PassImage& pass) {
    return pass_file(output, pass, rendering.settings, options.has_pass_files);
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
  if (is_linear(output_format(output))) {
    LinearFile file(output, rendering);
    file.add_picture();
    for (const PassImage* layer : layers) file.add_pass(*layer, false);
    file.write();
  } else {
    write_display(output, rendering, options.color_bar);
  }
  return warnings.list();
}

}  // namespace sundog
