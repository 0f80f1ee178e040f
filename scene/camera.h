// Thin-lens perspective and orthographic cameras.
#pragma once

#include <optional>
#include <span>

#include "core/box.h"
#include "core/ray.h"
#include "core/sampling.h"

namespace sundog {

constexpr double min_fov_degrees = 1e-9, max_fov_degrees = 179.9;

struct Camera {
  /// The part of the image plane that the film covers, where the field of view spans -1 to 1.
  struct Window {
    double left, right, bottom, top;
  };

  bool is_placed = false;  ///< Without this the eye is not set, and the camera is still to be framed.
  Vec3d eye{0, 0, 1}, target{0, 0, 0}, up{0, 1, 0};
  double fov_degrees = 40;  ///< Across the image's shorter side.
  /// If not zero, the camera is orthographic and the shorter side spans this many world units.
  double orthographic_size = 0;
  double lens_radius = 0;
  double focus_distance = 0;    ///< Along the view axis; 0 focuses on the target.
  bool is_left_handed = false;  ///< Right is up x forward, as in pbrt, rather than forward x up.
  std::optional<Window> window;
  /// Where the eye was when `medium` was named. If it has moved since, its medium is traced from there.
  std::optional<Vec3d> medium_anchor;
  uint32_t medium = no_index;
};

struct CameraBasis {
  Vec3d right, up, forward;
};

/// Finite even if `up` is along the view or the eye is on the target.
CameraBasis camera_basis(const Camera& camera);

/// Centred, with the shorter side from -1 to 1. `aspect` is width over height.
Camera::Window default_window(double aspect);

/// Keeps the direction of view, and moves the camera so that it shows all the points, with a margin.
void frame_points(Camera& camera, std::span<const Vec3d> points, double aspect);

struct CameraView {
  Vec3 start{};  ///< The point on the view axis at `start_depth`, where rays begin.
  Frame axes{};  ///< Right, up and forward.
  Vec2 top_left{}, pixel_step{};
  float start_depth = 0, lens_radius = 0, inverse_focus = 0;
  bool is_orthographic = false;
  uint32_t medium = no_index;

  /// `film` is in pixels from the top left corner.
  SUNDOG_HD Ray generate_ray(Vec2 film, Vec2 u_lens) const { return normalized(ray_to_unit_depth(film, u_lens)); }

  /// The same with a direction that reaches a depth of 1.
  SUNDOG_HD Ray ray_to_unit_depth(Vec2 film, Vec2 u_lens) const {
    const Vec2 screen{madd(film.x, pixel_step.x, top_left.x), madd(film.y, pixel_step.y, top_left.y)};
    const Vec2 lens = lens_radius > 0 ? sample_disk(u_lens) * lens_radius : Vec2{};
    const Vec2 slope = (is_orthographic ? Vec2{} : screen) - lens * inverse_focus;
    const Vec2 offset = (is_orthographic ? screen : Vec2{}) + lens + slope * start_depth;
    return {.origin = start + axes.to_world({offset.x, offset.y, 0}),
            .direction = axes.to_world({slope.x, slope.y, 1})};
  }
};

/// `origin` is subtracted from world positions. Rays of a distant camera start just short of `bounds`, so that
/// neighbouring pixels stay distinct in floats. The basis is finite even if `up` is along the view or eye is on target.
CameraView make_camera_view(const Camera& camera, int width, int height, Vec3d origin, const Boxd& bounds);

}  // namespace sundog
