#include "session/output/finishing.h"

namespace sundog {
namespace {

Rendering assemble(DeviceFrames image, const Finishing& finishing) {
  image.passes.guide_albedo = image.passes.guide_normal = {};
  DevelopedFilm film = image.read_film();
  Rendering rendering{.image = std::move(film.image),
                      .passes = image.read_passes().images,
                      .settings = finishing.settings,
                      .metadata = finishing.metadata,
                      .objects = finishing.objects};
  if (finishing.settings.has_pass(Pass::Alpha))
    rendering.passes.insert(rendering.passes.begin(), {Pass::Alpha, film.alpha});
  std::vector<PassImage> layers = finishing.settings.light_layers();
  for (size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].pass != Pass::LightGroup && !finishing.settings.has_pass(layers[i].pass)) continue;
    const Image layer = std::move(film.layers.at(i));
    const auto* const first = reinterpret_cast<const float*>(layer.pixels.data());
    layers[i].values.assign(first, first + 3 * layer.pixels.size());
    rendering.passes.push_back(std::move(layers[i]));
  }
  if (finishing.settings.is_cut_out()) rendering.alpha = std::move(film.alpha);
  return rendering;
}

}  // namespace

void check_finishing(const Finishing& finishing, const Path& output, Warnings& warnings) {
  check_output_format(output, finishing.settings, warnings);
  if (!finishing.color_bar || is_linear(output_format(output)))
    color_bar_to_draw(output, {}, finishing.settings, warnings);  // says why one that was asked for is left out
}

Metadata::value_type denoiser_record(const Denoiser& denoiser) { return {"sundog:denoiser", denoiser.library()}; }

Rendering finish(const DeviceFrames& image, const Finishing& finishing, Denoiser* denoiser) {
  const RenderSettings& settings = finishing.settings;
  if (!settings.denoises || denoiser == nullptr) return assemble(image, finishing);
  std::vector<float> raw_alpha = settings.has_pass(Pass::Alpha) ? image.read_plane(Pass::Alpha) : std::vector<float>();
  denoiser->denoise(image, settings.is_cut_out());
  Rendering rendering = assemble(image, finishing);
  if (!raw_alpha.empty()) rendering.passes.front().values = std::move(raw_alpha);
  rendering.metadata.push_back(denoiser_record(*denoiser));
  return rendering;
}

std::vector<std::string> finish_image(const Path& output, const DeviceFrames& image, const Finishing& finishing,
                                      Denoiser* denoiser) {
  Rendering rendering;
  std::optional<std::string> failure;
  try {
    rendering = finish(image, finishing, denoiser);
  } catch (const std::exception& error) {
    if (!finishing.settings.denoises || denoiser == nullptr) throw;
    failure = error.what();
    rendering = assemble(image, finishing);
    std::erase_if(rendering.metadata, [](const auto& entry) { return entry.first == "sundog:denoise"; });
  }
  std::vector<std::string> warnings =
      write_rendering(output, rendering, {finishing.has_pass_files, finishing.color_bar});
  if (failure) throw DenoiserFailure(output, "written without denoising: " + *failure);
  return warnings;
}

}  // namespace sundog
