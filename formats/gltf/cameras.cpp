#include "formats/gltf/cameras.h"

namespace sundog::gltf {

std::optional<ModelCamera> read_viewpoint(const JsonNode& source, const Transform& to_world, const Boxd& subject) {
  if (!is_invertible(to_world)) return std::nullopt;
  const Vec3d forward = -normalize(to_world.z);
  const double depth =
      subject.empty() ? 0 : max(dot(subject.center() - to_world.origin, forward), length(subject.size()) / 20);
  ModelCamera view{{.is_placed = true,
                    .eye = to_world.origin,
                    .target = to_world.origin + forward * (depth > 0 ? depth : 1),
                    .up = normalize(to_world.y)}};
  // A level camera keeps the world's up, so that it does not roll when it is moved.
  if (view.camera.up.y > 0.01 && std::abs(normalize(cross(forward, view.camera.up)).y) < 1e-5)
    view.camera.up = {0, 1, 0};
  // glTF gives the height of the view, and a Camera its shorter side.
  const auto shorter_side = [&view](double height, double aspect) {
    view.aspect = aspect > 0 ? clamp(aspect, 0.1, 10.0) : 0;
    return view.aspect > 0 ? height * min(view.aspect, 1.0) : height;
  };
  if (const JsonNode lens = source["orthographic"]; lens && source["type"].text() != "perspective") {
    const double height = std::abs(lens.get("ymag").number_or(0));
    if (!(height > 0 && height < 1e29)) lens["ymag"].reject("must be above 0 and below 1e29");
    view.camera.orthographic_size = shorter_side(2 * height, std::abs(lens["xmag"].number_or(0)) / height);
    return view;
  }
  const JsonNode lens = source.get("perspective");
  const double angle = clamp(lens.get("yfov").number_or(0), radians(min_fov_degrees), radians(max_fov_degrees));
  const double slope = shorter_side(std::tan(angle / 2), lens["aspectRatio"].number_or(0));
  view.camera.fov_degrees = clamp(std::atan(slope) * 360 / std::numbers::pi, min_fov_degrees, max_fov_degrees);
  return view;
}

}  // namespace sundog::gltf
