#include "app/jobs/finishing.h"

#include <algorithm>

#include "app/jobs/identity.h"
#include "renderer/backend.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

Metadata with_scene_flags(Metadata metadata, const JobOptions& options) {
  Identity flags = scene_flags(options);
  if (const Path* map = options.request.environment_file()) flags["--env"] = map->filename();
  for (const auto& [flag, value] : flags) {
    const std::string name = fmt::format("sundog:{}", flag.substr(2));
    if (std::ranges::count(metadata, name, &Metadata::value_type::first) == 0) metadata.emplace_back(name, value);
  }
  return metadata;
}

}  // namespace

Finishing plan_finishing(const JobOptions& options, const Shot& shot, uint32_t samples) {
  RenderSettings settings = shot.settings;
  settings.samples = samples;
  return {.settings = settings,
          .metadata = with_scene_flags(
              describe_render(settings, shot.camera, options.request.inputs, shot.scene->media()), options),
          .has_pass_files = options.has_pass_files,
          .color_bar = settings.has_color_bar ? color_bar_for(shot.scene->media(), settings) : std::nullopt};
}

void check_finishing(const Finishing& finishing, const Path& output, Warnings& warnings) {
  check_output_format(output, finishing.settings, warnings);
  if (!finishing.color_bar || is_linear(output_format(output)))
    color_bar_to_draw(output, {}, finishing.settings, warnings);  // says why one that was asked for is left out
}

void warn_of_idle_exposure(const Overrides<RenderSettings>& given, const Path& output) {
  if (!given.has(&RenderSettings::exposure) || is_film_name(output) || !is_linear(output_format(output))) return;
  fmt::print(stderr, "sundog: warning: {}: --exposure does not apply to a linear format{}\n", output.string(),
             given.values().noise > 0 ? "; it only tells --noise which pixels count as dark" : "");
}

std::unique_ptr<Denoiser> make_denoiser(bool is_wanted, const Device& device) {
  if (!is_wanted) return nullptr;
  return std::make_unique<Denoiser>(device.is_gpu() ? std::optional(device.backend().gpu_index()) : std::nullopt);
}

size_t image_bytes(const DevelopedFilm& film, const PassResult& passes) {
  size_t floats = 3 * (film.image.pixels.size() + 2 * passes.guide_albedo.pixels.size()) + film.alpha.size();
  for (const PassImage& pass : passes.images) floats += pass.values.size();
  return floats * sizeof(float);
}

void finish_image(const Path& output, DevelopedFilm film, PassResult passes, const Finishing& finishing,
                  Denoiser* denoiser) {
  Rendering rendering{.image = std::move(film.image),
                      .passes = std::move(passes.images),
                      .settings = finishing.settings,
                      .metadata = finishing.metadata,
                      .guide_albedo = std::move(passes.guide_albedo),
                      .guide_normal = std::move(passes.guide_normal)};
  if (finishing.settings.has_pass(Pass::Alpha))
    rendering.passes.insert(rendering.passes.begin(), {Pass::Alpha, film.alpha});
  if (finishing.settings.is_transparent) rendering.alpha = std::move(film.alpha);
  if (finishing.settings.denoises) denoiser->denoise(rendering);
  write_rendering(output, rendering, {finishing.has_pass_files, finishing.color_bar});
}

}  // namespace sundog
