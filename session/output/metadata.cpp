#include "session/output/metadata.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace sundog {
namespace {

class MetadataList {
 public:
  template <class T>
  void add(std::string_view name, const T& value) {
    entries.emplace_back(fmt::format("sundog:{}", name), fmt::format("{}", value));
  }
  void add(std::string_view name, Vec3d value) { add(name, fmt::format("{},{},{}", value.x, value.y, value.z)); }

  Metadata entries{{"Software", software_name()}};
};

std::string describe_filter(const PixelFilter& filter) {
  if (const std::string_view name = name_of(pixel_filters, filter); !name.empty()) return std::string(name);
  std::string_view kind;
  for (const auto& [name, known] : pixel_filters) {
    if (known.kind == filter.kind) kind = name;
  }
  return fmt::format("{}, radius {},{}, shape {},{}", kind, filter.radius.x, filter.radius.y, filter.shape.x,
                     filter.shape.y);
}

void describe_settings(const RenderSettings& settings, MetadataList& list) {
  list.add("size", fmt::format("{}x{}", settings.width, settings.height));
  list.add("spp", settings.samples);
  list.add("seed", settings.seed);
  list.add("max-depth", settings.max_depth);
  list.add("mode", name_of(render_modes, settings.mode));
  list.add("sampler", name_of(samplers, settings.sampler));
  list.add("filter", describe_filter(settings.filter));
  list.add("tone-map", name_of(tone_maps, settings.display_curve()));
  list.add("exposure", settings.exposure);
  list.add("transparent", settings.is_transparent);
  if (settings.sensitivity != 1) list.add("sensitivity", settings.sensitivity);
  if (settings.clamp < infinity) list.add("clamp", settings.clamp);
  if (settings.noise > 0) list.add("noise", settings.noise);
  if (const auto& ground = settings.ground; ground && settings.shows_ground()) {
    list.add("ground-point", ground->point);
    list.add("ground-up", ground->up);
  }
  if (settings.mode != RenderMode::PathTrace) list.add("step", settings.step);
  if (settings.mode == RenderMode::Bricks) list.add("bricks", name_of(brick_views, settings.bricks));
  if (settings.slice.normal) list.add("slice-normal", *settings.slice.normal);
  if (settings.slice.point) list.add("slice-point", *settings.slice.point);
}

void describe_camera(const Camera& camera, MetadataList& list) {
  list.add("eye", camera.eye);
  list.add("target", camera.target);
  list.add("up", camera.up);
  if (camera.orthographic_size != 0) {
    list.add("ortho", camera.orthographic_size);
  } else {
    list.add("fov", camera.fov_degrees);
  }
  if (camera.lens_radius > 0) {
    list.add("lens-radius", camera.lens_radius);
    list.add("focus-distance", camera.focus_distance);
  }
  if (camera.is_left_handed) list.add("left-handed", true);
  if (const auto& window = camera.window)
    list.add("window", fmt::format("{},{},{},{}", window->left, window->right, window->bottom, window->top));
}

}  // namespace

std::string software_name() { return "sundog " SUNDOG_VERSION; }

Metadata describe_render(const RenderSettings& settings, const Camera& camera, std::span<const std::string> inputs,
                         std::span<const Medium> media) {
  MetadataList list;
  std::string names;
  for (const std::string& input : inputs)
    names.append(names.empty() ? "" : " ").append(shell_word(Path(input).filename().string()));
  if (!names.empty()) list.add("inputs", names);
  describe_settings(settings, list);
  describe_camera(camera, list);
  const auto glows = [](const Medium& medium) { return medium.fire.intensity > 0 && medium.fire.glow().grid; };
  if (settings.is_transparent && !is_flat(settings.mode) && std::ranges::any_of(media, glows)) list.add("fire", true);
  return std::move(list.entries);
}

bool describes_fire(const Metadata& metadata) {
  return std::ranges::count(metadata, "sundog:fire", &Metadata::value_type::first) > 0;
}

}  // namespace sundog
