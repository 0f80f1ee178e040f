#include "session/output/metadata.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "formats/scans/signatures.h"
#include "scene/table/render_table.h"
#include "session/output/slice_marks.h"

namespace sundog {

namespace {

/// OpenEXR's camera has y up and z forward, its image runs from 0 to 1 and from the top, and its points are rows.
void describe_camera(const Camera& camera, const RenderSettings& settings, Metadata& metadata) {
  const auto [right, up, forward] = camera_basis(camera);
  const Transform to_camera = inverse({right, up, forward, camera.eye});
  const auto add = [&](const char* name, const auto& row_of) {
    metadata.emplace_back(name, fmt::format("{},{},{},{}", row_of(to_camera.x, 0), row_of(to_camera.y, 0),
                                            row_of(to_camera.z, 0), row_of(to_camera.origin, 1)));
  };
  const auto row = [](Vec3d v, double w) { return fmt::format("{},{}", print_triple(v), w); };
  add("worldToCamera", row);
  if (camera.is_panorama || camera.fisheye_degrees > 0) return;
  const Camera::Window window = camera.window_for(settings.width, settings.height);
  add("worldToNDC", [&, scale = camera.window_scale()](Vec3d v, double weight) {
    const double w = camera.orthographic_size > 0 ? weight : v.z;
    return row({(v.x / scale - window.left * w) / (window.right - window.left),
                (window.top * w - v.y / scale) / (window.top - window.bottom),
                camera.orthographic_size > 0 ? v.z : v.z - weight},
               w);
  });
}

}  // namespace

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
  for (std::string* file : {&shown.background.file, &shown.color_view.config}) *file = Path(*file).filename();
  for (const auto& [name, text] : recorded_settings(shown, camera, Invalidates::Display))
    metadata.emplace_back(fmt::format("sundog:{}", name), text);
  if (settings.is_cut_out() && !is_flat(settings.mode) && any_glows(media))
    metadata.emplace_back("sundog:fire", "true");
  describe_slice(settings, camera, media, metadata);
  describe_camera(camera, settings, metadata);
  return metadata;
}

bool describes_fire(const Metadata& metadata) {
  return std::ranges::count(metadata, "sundog:fire", &Metadata::value_type::first) > 0;
}

}  // namespace sundog
