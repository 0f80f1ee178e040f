#include "session/output/finishing.h"

#include "renderer/backend.h"

namespace sundog {
namespace {

Rendering assemble(DevelopedFilm film, PassResult passes, const Finishing& finishing) {
  Rendering rendering{.image = std::move(film.image),
                      .passes = std::move(passes.images),
                      .settings = finishing.settings,
                      .metadata = finishing.metadata,
                      .guide_albedo = std::move(passes.guide_albedo),
                      .guide_normal = std::move(passes.guide_normal),
                      .objects = finishing.objects};
  if (finishing.settings.has_pass(Pass::Alpha))
    rendering.passes.insert(rendering.passes.begin(), {Pass::Alpha, film.alpha});
  if (finishing.settings.is_cut_out()) rendering.alpha = std::move(film.alpha);
  return rendering;
}

}  // namespace

void check_finishing(const Finishing& finishing, const Path& output, Warnings& warnings) {
  check_output_format(output, finishing.settings, warnings);
  if (!finishing.color_bar || is_linear(output_format(output)))
    color_bar_to_draw(output, {}, finishing.settings, warnings);  // says why one that was asked for is left out
}

std::unique_ptr<Denoiser> make_denoiser(const Device& device, Denoiser::Warn warn, Denoiser::Use use) {
  return std::make_unique<Denoiser>(device.is_gpu() ? std::optional(device.backend().gpu_index()) : std::nullopt,
                                    std::move(warn), use);
}

size_t image_bytes(const DevelopedFilm& film, const PassResult& passes) {
  size_t floats = 3 * (film.image.pixels.size() + 2 * passes.guide_albedo.pixels.size()) + film.alpha.size();
  for (const PassImage& pass : passes.images) floats += pass.values.size();
  return floats * sizeof(float);
}

Rendering finish(DevelopedFilm film, PassResult passes, const Finishing& finishing, Denoiser* denoiser) {
  Rendering rendering = assemble(std::move(film), std::move(passes), finishing);
  if (finishing.settings.denoises && denoiser != nullptr) denoiser->denoise(rendering);
  rendering.guide_albedo = rendering.guide_normal = {};
  return rendering;
}

std::vector<std::string> finish_image(const Path& output, DevelopedFilm film, PassResult passes,
                                      const Finishing& finishing, Denoiser* denoiser) {
  Rendering rendering = assemble(std::move(film), std::move(passes), finishing);
  std::optional<std::string> failure;
  try {
    if (finishing.settings.denoises && denoiser != nullptr) denoiser->denoise(rendering);
  } catch (const std::exception& error) {
    failure = error.what();
    std::erase_if(rendering.metadata, [](const auto& entry) { return entry.first == "sundog:denoise"; });
  }
  rendering.guide_albedo = rendering.guide_normal = {};
  std::vector<std::string> warnings =
      write_rendering(output, rendering, {finishing.has_pass_files, finishing.color_bar});
  if (failure) throw DenoiserFailure(output, "written without denoising: " + *failure);
  return warnings;
}

}  // namespace sundog
