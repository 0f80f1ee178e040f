// Thin-lens cameras: perspective, orthographic, fisheye and panoramic.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/box.h"
#include "core/ray.h"
#include "core/sampling.h"
#include "scene/distortion.h"
#include "scene/track.h"

namespace sundog {

constexpr double min_fov_degrees = 1e-9, max_fov_degrees = 179.9;

/// In pixels, as OpenCV has them: the top left pixel's centre is at (0, 0).
struct Intrinsics {
  double fx = 1, fy = 1, cx = 0, cy = 0;
};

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
  double spare_width = 0;  ///< The share of the image's width that lies to the right of the view, for a colour bar.
  /// Where the eye was when `medium` was named. If it has moved since, its medium is traced from there.
  std::optional<Vec3d> medium_anchor;
  uint32_t medium = no_index;

  std::optional<Intrinsics> intrinsics;  ///< They take the place of the field of view.
  /// The image that they are for, if that is known. They are scaled to any other.
  int calibrated_width = 0, calibrated_height = 0;
  std::vector<double> distortion;  ///< As in Distortion.
  /// If not zero, the lens is an equidistant fisheye that sees so wide a cone. Without intrinsics, that spans the
  /// shorter side.
  double fisheye_degrees = 0;
  bool is_panorama = false;                 ///< Equirectangular, with the target in the middle.
  std::shared_ptr<const Track> motion;      ///< Of camera_pose().
  Vec3d eye_velocity{}, target_velocity{};  ///< In a frame, on top of that.
  std::string image_name;                   ///< If it is from a file of cameras.

  /// Wishes for framing, which that uses up. The margin is the share of the image that stays empty on each side.
  std::optional<double> azimuth_degrees, elevation_degrees, margin;

  /// What the film covers, in units of window_scale().
  Window window_for(int width, int height) const;
  /// In the tangent of an angle, in radians for a fisheye or a panorama, or in world units.
  double window_scale() const;
  bool moves() const { return motion || !(eye_velocity == Vec3d{} && target_velocity == Vec3d{}); }

  /// Leaves an ideal lens with the field of view.
  void make_perspective();
};

/// Throws if the camera has parts of two projections.
void check_projection(const Camera& camera);
/// From a rigid map to OpenCV's camera space, where x is right, y down and z forward: three or four rows of four.
void set_opencv_pose(Camera& camera, std::span<const double> world_to_camera);
/// Of a camera that is neither orthographic nor a panorama, for an image of that size.
Intrinsics intrinsics_of(const Camera& camera, int width, int height);
/// With y up. The azimuth runs from +z towards +x.
Vec3d direction_at_degrees(double azimuth, double elevation);

struct CameraBasis {
  Vec3d right, up, forward;
};

/// Finite even if `up` is along the view or the eye is on the target.
CameraBasis camera_basis(const Camera& camera);

/// From right, up and backward to the world.
Transform camera_pose(const Camera& camera);
/// As it is so many frames later, and without its motion.
Camera camera_after(Camera camera, double frames);

/// Centred, with the shorter side from -1 to 1. `aspect` is width over height.
Camera::Window default_window(double aspect);

/// Keeps the direction of view, and moves the camera so that it shows all the points, with a margin.
void frame_points(Camera& camera, std::span<const Vec3d> points, double aspect);
/// The same with a margin of this share of the image on each side, which the points touch, and with their image
/// centred.
void frame_points_tightly(Camera& camera, std::span<const Vec3d> points, double aspect, double margin);

enum class Optics : uint8_t { Perspective, Orthographic, Distorted, Fisheye, Panorama };

struct CameraView {
  Vec3 start{};  ///< The point on the view axis at `start_depth`, where rays begin.
  Frame axes{};  ///< Right, up and forward.
  Vec2 top_left{}, pixel_step{};
  float start_depth = 0, lens_radius = 0, inverse_focus = 0;
  Optics optics = Optics::Perspective;
  uint32_t medium = no_index;
  Distortion distortion{};
  float widest_angle = 0;  ///< Of a fisheye, from its axis.
  uint64_t interior = 0;   ///< The solids that it stands in, as an Interior.

  /// Such a camera may look sideways and backwards, so depth is measured along its rays.
  SUNDOG_HD bool is_spherical() const { return optics >= Optics::Fisheye; }

  /// `film` is in pixels from the top left corner. Where the lens shows nothing, the ray has no length.
  SUNDOG_HD Ray generate_ray(Vec2 film, Vec2 u_lens) const { return normalized(ray_to_unit_depth(film, u_lens)); }

  /// The same with a direction that reaches a depth of 1.
  SUNDOG_HD Ray ray_to_unit_depth(Vec2 film, Vec2 u_lens) const {
    Vec2 screen{madd(film.x, pixel_step.x, top_left.x), madd(film.y, pixel_step.y, top_left.y)};
    const Vec2 lens = lens_radius > 0 ? sample_disk(u_lens) * lens_radius : Vec2{};
    if (is_spherical()) return spherical_ray(screen, lens);
    if (optics == Optics::Distorted) {
      Vec2 ideal;
      if (!distortion.undo({screen.x, -screen.y}, ideal)) return {start, 0, axes.z, 0};
      screen = {ideal.x, -ideal.y};
    }
    const bool is_orthographic = optics == Optics::Orthographic;
    const Vec2 slope = (is_orthographic ? Vec2{} : screen) - lens * inverse_focus;
    const Vec2 offset = (is_orthographic ? screen : Vec2{}) + lens + slope * start_depth;
    return {.origin = start + axes.to_world({offset.x, offset.y, 0}),
            .direction = axes.to_world({slope.x, slope.y, 1})};
  }

  /// The reverse, through the lens's centre: of a point if `weight` is 1, and of a direction if it is 0.
  SUNDOG_HD Vec2 project(Vec3 place, float weight) const {
    const Vec3 local = axes.to_local(madd(start, -weight, place)) + Vec3{0, 0, start_depth * weight};
    Vec2 screen{local.x, local.y};
    if (optics == Optics::Panorama) {
      screen = {atan2f(local.x, local.z), atan2f(local.y, length(Vec3{local.x, 0, local.z}))};
    } else if (const float side = length(Vec3{local.x, local.y, 0}); optics == Optics::Fisheye) {
      screen = screen * (distortion.fisheye_radius(atan2f(side, local.z)) / max(side, 1e-30f));
    } else if (optics != Optics::Orthographic) {
      screen = screen * (1 / max(local.z, 1e-6f * side));
    }
    if (optics == Optics::Distorted) {
      const Vec2 seen = distortion.apply({screen.x, -screen.y});
      screen = {seen.x, -seen.y};
    }
    return {(screen.x - top_left.x) / pixel_step.x, (screen.y - top_left.y) / pixel_step.y};
  }

  /// Part of the way to another view of the same camera.
  SUNDOG_HD CameraView towards(const CameraView& end, float blend) const {
    CameraView view = *this;
    view.start = mix(start, end.start, blend);
    view.axes = {mix(axes.x, end.axes.x, blend), mix(axes.y, end.axes.y, blend), mix(axes.z, end.axes.z, blend)};
    view.start_depth = mix(start_depth, end.start_depth, blend);
    return view;
  }

 private:
  /// It is in focus on a sphere.
  SUNDOG_HD Ray spherical_ray(Vec2 screen, Vec2 lens) const {
    Vec3 local;
    if (optics == Optics::Panorama) {
      local = {cosf(screen.y) * sinf(screen.x), sinf(screen.y), cosf(screen.y) * cosf(screen.x)};
    } else {
      const float radius = sqrtf(screen.x * screen.x + screen.y * screen.y), angle = distortion.fisheye_angle(radius);
      if (angle > widest_angle) return {start, 0, axes.z, 0};
      const float spread = angle < 1e-2f ? (radius > 0 ? angle / radius : 1) : sinf(angle) / radius;
      local = {screen.x * spread, screen.y * spread, cosf(angle)};
    }
    const Vec3 direction = axes.to_world(local), offset = frame_around(direction).to_world({lens.x, lens.y, 0});
    return {.origin = start + offset, .direction = direction - offset * inverse_focus};
  }
};

/// `origin` is subtracted from world positions. Rays of a distant camera start just short of `bounds`, so that
/// neighbouring pixels stay distinct in floats. The basis is finite even if `up` is along the view or eye is on target.
CameraView make_camera_view(const Camera& camera, int width, int height, Vec3d origin, const Boxd& bounds);

}  // namespace sundog
