#include "app/jobs/finishing.h"

#include <algorithm>

#include "app/jobs/identity.h"
#include "app/messages.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

Metadata with_scene_flags(Metadata metadata, const JobOptions& options) {
  Identity flags = scene_flags(options);
  if (const Path* map = options.request.environment_file()) flags["--env"] = *map;
  for (const char* flag : {"--env", "--cameras"}) {
    if (flags.contains(flag)) flags[flag] = (Path(flags[flag]) / "").parent_path().filename();
  }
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
          .color_bar = settings.has_color_bar ? color_bar_for(shot.scene->media(), settings) : std::nullopt,
          .objects = shot.objects};
}

void warn_of_idle_exposure(const Overrides<RenderSettings>& given, const Path& output) {
  if (!given.has(&RenderSettings::exposure) || is_film_name(output) || !is_linear(output_format(output))) return;
  say("sundog: warning: {}: --exposure does not apply to a linear format{}", output.string(),
      given.values().noise > 0 ? "; it only tells --noise which pixels count as dark" : "");
}

}  // namespace sundog
