#include "session/output/files.h"

#include <algorithm>

#include "core/parallel.h"
#include "formats/image/exr.h"
#include "session/output/metadata.h"
#include "session/output/straight_alpha.h"

namespace sundog {
namespace {

bool has_layers(const Path& output, bool has_pass_files) {
  return !has_pass_files && output_format(output) == ImageFormat::Exr;
}

/// One letter for each of the pass's channels.
std::string_view layer_channels(Pass pass) {
  if (pass == Pass::Albedo) return "RGB";
  if (pass == Pass::Alpha) return "A";
  if (pass == Pass::Depth || pass == Pass::Distance) return "Z";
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

/// Alone in a file, a pass has the channels that every reader looks for.
void write_pass(const Path& path, const Rendering& rendering, const PassImage& pass) {
  std::vector<FloatChannel> channels;
  add_channels(channels, "", channel_count(pass.pass) == 3 ? "RGB" : "Y", pass.values.data());
  Metadata metadata = rendering.metadata;
  metadata.emplace_back("sundog:pass", name_of(pass_names, pass.pass));
  write_channels(path, rendering.image.width, rendering.image.height, channels, metadata);
}

void write_exr_layers(const Path& path, const Rendering& rendering, std::span<const PassImage> layers) {
  std::vector<FloatChannel> channels;
  add_channels(channels, "", "RGB", reinterpret_cast<const float*>(rendering.image.pixels.data()));
  if (!rendering.alpha.empty()) add_channels(channels, "", "A", rendering.alpha.data());
  for (const auto& [pass, values] : layers)
    add_channels(channels, layer_prefix(pass), layer_channels(pass), values.data());
  write_channels(path, rendering.image.width, rendering.image.height, channels, rendering.metadata);
}

void write_display(const Path& path, const Rendering& rendering, const std::optional<ColorBar>& bar) {
  const RenderSettings& settings = rendering.settings;
  StraightImage shown =
      !rendering.alpha.empty() && output_format(path) == ImageFormat::Png
          ? tone_map_straight(rendering.image, rendering.alpha, settings, describes_fire(rendering.metadata))
          : StraightImage{tone_map(rendering.image, settings.exposure, settings.display_curve())};
  if (bar) draw_color_bar(*bar, shown.colors, shown.alpha);
  write_image(path, shown.colors, shown.alpha, rendering.metadata);
}

}  // namespace

Path pass_file(const Path& output, Pass pass) {
  return Path(output).replace_extension(
      fmt::format(".{}.{}", name_of(pass_names, pass), output_format(output) == ImageFormat::Pfm ? "pfm" : "exr"));
}

std::vector<Path> output_files(const Path& output, std::span<const Pass> passes, bool has_pass_files) {
  std::vector<Path> files;
  if (!has_layers(output, has_pass_files)) {
    for (const Pass pass : passes) files.push_back(pass_file(output, pass));
  }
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
}

void require_writable_outputs(const Path& output, std::span<const Pass> passes, bool has_pass_files) {
  require_writable(output);
  for (const Path& file : output_files(output, passes, has_pass_files)) require_writable(file);
}

void write_rendering(const Path& output, const Rendering& rendering, const OutputOptions& options) {
  require_whole(rendering, output);
  if (has_layers(output, options.has_pass_files)) {
    write_exr_layers(output, rendering, rendering.passes);
    return;
  }
  parallel_for(rendering.passes.size(), [&](size_t i) {
    write_pass(pass_file(output, rendering.passes[i].pass), rendering, rendering.passes[i]);
  });
  const ImageFormat format = output_format(output);
  if (format == ImageFormat::Exr) {
    write_exr_layers(output, rendering, {});
  } else if (is_linear(format)) {
    write_image(output, rendering.image, rendering.metadata);
  } else {
    write_display(output, rendering, options.color_bar);
  }
}

}  // namespace sundog
