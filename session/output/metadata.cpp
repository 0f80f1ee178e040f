#include "session/output/metadata.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "formats/scans/signatures.h"
#include "scene/table/render_table.h"
#include "session/output/slice_marks.h"

namespace sundog {

std::string software_name() { return "sundog " SUNDOG_VERSION; }

Metadata describe_render(const RenderSettings& settings, const Camera& camera, std::span<const std::string> inputs,
                         std::span<const Medium> media) {
  Metadata metadata{{"Software", software_name()}};
  std::string names;
  for (const std::string& input : inputs) {
    names.append(names.empty() ? "" : " ")
        .append(may_name_patient(input) ? "scan" : shell_word(Path(input).filename().string()));
  }
  if (!names.empty()) metadata.emplace_back("sundog:inputs", names);
  RenderSettings shown = settings;
  shown.background.file = Path(shown.background.file).filename();
  for (const auto& [name, text] : recorded_settings(shown, camera, Invalidates::Display))
    metadata.emplace_back(fmt::format("sundog:{}", name), text);
  if (settings.is_cut_out() && !is_flat(settings.mode) && any_glows(media))
    metadata.emplace_back("sundog:fire", "true");
  describe_slice(settings, camera, media, metadata);
  return metadata;
}

bool describes_fire(const Metadata& metadata) {
  return std::ranges::count(metadata, "sundog:fire", &Metadata::value_type::first) > 0;
}

}  // namespace sundog
