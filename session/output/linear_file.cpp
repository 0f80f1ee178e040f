#include "session/output/linear_file.h"

#include <algorithm>

#include "session/output/display_image.h"

namespace sundog {
namespace {

/// One letter for each of the pass's channels.
std::string_view layer_channels(Pass pass) {
  if (pass == Pass::Alpha) return "A";
  return is_depth(pass) ? "Z" : std::string_view("XYZ").substr(0, channel_count(pass));
}

/// Compositors use a layer's name in expressions, where a hyphen is a minus.
std::string layer_prefix(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name + '.';
}

std::string_view backdrop_group(const RenderSettings& settings) {
  for (const auto& [name, members] : settings.light_groups) {
    if (std::ranges::count(members, "environment") > 0) return name;
  }
  return other_lights;
}

const float* floats_of(const Image& image) { return reinterpret_cast<const float*>(image.pixels.data()); }

}  // namespace

Metadata metadata_for(const Path& path, const Rendering& rendering) {
  Metadata metadata = rendering.metadata;
  if (file_extension(path) != ".exr")
    std::erase_if(metadata, [](const auto& entry) { return is_matrix_name(entry.first); });
  return metadata;
}

void LinearFile::add_channels(const std::string& prefix, std::string_view letters, const float* values, bool is_color) {
  for (size_t i = 0; i < letters.size(); ++i)
    channels_.push_back({prefix + letters[i], values + i, letters.size(), is_color});
}

void LinearFile::add_colors(const std::string& prefix, const float* values, bool gets_backdrop) {
  const RenderSettings& settings = rendering_.settings;
  const Image& picture = rendering_.image;
  gets_backdrop &= settings.has_backdrop();
  if (!gets_backdrop && settings.color_space == OutputSpace::Rec709) return add_channels(prefix, "RGB", values, true);
  Image& own = images_.emplace_back(gets_backdrop ? over_backdrop(rendering_) : picture);
  const Affine to_output = conversion_from_rec709(primaries_of(settings.color_space));
  for (size_t i = 0; i < own.pixels.size(); ++i) {
    Rgb& color = own.pixels[i];
    if (values != floats_of(picture))
      color = color - picture.pixels[i] + Rgb{values[3 * i], values[3 * i + 1], values[3 * i + 2]};
    color = to_output.vector(color);
  }
  add_channels(prefix, "RGB", floats_of(own), true);
}

void LinearFile::add_picture() {
  add_colors("", floats_of(rendering_.image), true);
  if (!rendering_.alpha.empty() && !rendering_.settings.has_backdrop() && output_format(path_) == ImageFormat::Exr)
    add_channels("", "A", rendering_.alpha.data(), true);
}

void LinearFile::add_pass(const PassImage& pass, bool is_alone) {
  const std::string prefix = is_alone ? "" : layer_prefix(pass.name());
  if (is_alone) metadata_.emplace_back("sundog:pass", pass.name());
  if (pass.pass == Pass::Cryptomatte) {
    std::ranges::copy(mattes_.emplace(pass.values, rendering_.objects).channels(), std::back_inserter(channels_));
    std::ranges::copy(mattes_->metadata, std::back_inserter(metadata_));
  } else if (holds_colors(pass.pass)) {
    add_colors(prefix, pass.values.data(),
               pass.pass == Pass::Background || pass.group == backdrop_group(rendering_.settings));
  } else if (!is_alone) {
    add_channels(prefix, layer_channels(pass.pass), pass.values.data(), pass.pass == Pass::Alpha);
  } else {
    const int count = channel_count(pass.pass);
    add_channels("", count == 1 ? "Y" : count == 2 ? "RG" : "RGB", pass.values.data(), false);
    if (count == 2)
      add_channels("", "B", floats_of(images_.emplace_back(rendering_.image.width, rendering_.image.height)), false);
  }
}

void LinearFile::write() const {
  const RenderSettings& settings = rendering_.settings;
  if (output_format(path_) == ImageFormat::Hdr)
    return write_image(path_, images_.empty() ? rendering_.image : images_.front(), metadata_);
  write_channels(path_, rendering_.image.width, rendering_.image.height, channels_, metadata_,
                 {settings.is_half, settings.compression, primaries_of(settings.color_space)});
}

}  // namespace sundog
