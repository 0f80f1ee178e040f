#include "session/output/metadata.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "scene/table/render_table.h"

namespace sundog {

std::string software_name() { return "sundog " SUNDOG_VERSION; }

Metadata describe_render(const RenderSettings& settings, const Camera& camera, std::span<const std::string> inputs,
                         std::span<const Medium> media) {
  Metadata metadata{{"Software", software_name()}};
  std::string names;
  for (const std::string& input : inputs)
    names.append(names.empty() ? "" : " ").append(shell_word(Path(input).filename().string()));
  if (!names.empty()) metadata.emplace_back("sundog:inputs", names);
  for (const auto& [name, text] : recorded_settings(settings, camera, Invalidates::Display))
    metadata.emplace_back(fmt::format("sundog:{}", name), text);
  const auto glows = [](const Medium& medium) { return medium.fire.intensity > 0 && medium.fire.glow().grid; };
  if (settings.is_transparent && !is_flat(settings.mode) && std::ranges::any_of(media, glows))
    metadata.emplace_back("sundog:fire", "true");
  return metadata;
}

bool describes_fire(const Metadata& metadata) {
  return std::ranges::count(metadata, "sundog:fire", &Metadata::value_type::first) > 0;
}

}  // namespace sundog
