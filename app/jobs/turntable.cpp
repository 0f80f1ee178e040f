#include "app/jobs/turntable.h"

#include "app/jobs/dataset.h"
#include "scene/motion.h"
#include "session/framing.h"

namespace sundog {
namespace {

/// A glTF model's painted sky is no part of what a camera should frame.
Scene without_sky_dome(Scene scene) {
  take_sky_dome(scene);
  return scene;
}

}  // namespace

Vec3d scene_up_axis(const SceneRequest& request, const Scene& scene) {
  if (const std::optional<Vec3d> up = request.up()) return normalize(*up);
  if (scene.is_up_given) return scene.up;
  if (const std::optional<Orientation> pose = subject_pose(request, scene)) return normalize(pose->up);
  if (!scene.camera || !scene.models.empty() || !(scene.up == Vec3d{0, 1, 0})) return normalize(scene.up);
  const int axis = largest_axis(abs(scene.camera->up));
  return unit_vector(axis).as<double>() * std::copysign(1.0, scene.camera->up[axis]);
}

Scene with_subject_moved(Scene scene, const Transform& motion) {
  for (Instance& instance : scene.instances) {
    if (std::ranges::any_of(scene.objects[instance.object].shapes, &Shape::is_lamp)) continue;
    instance.to_world = motion * instance.to_world;
    instance.is_dynamic = true;
  }
  for (Medium& medium : scene.media) medium.to_world = motion * medium.to_world;
  return scene;
}

Turntable::Turntable(const SceneRequest& request, const Scene& scene)
    : up_(scene_up_axis(request, scene)), margin_(request.camera.values().margin) {
  const bool is_aimed = request.camera.has(&Camera::eye) || request.camera.has(&Camera::target) ||
                        (scene.camera && (scene.camera->is_placed || !(scene.camera->target == Vec3d{})));
  if (!is_aimed) outline_ = outline_points(without_sky_dome(scene));
}

void Turntable::mount(const Camera& camera, const RenderSettings& settings) {
  camera_ = camera;
  pivot_ = camera.target;
  if (outline_.empty()) return;
  const Transform axes = rotation_to(up_);
  Boxd box;
  for (const Vec3d& point : outline_) box.grow(axes.transposed(point));
  pivot_ = axes.vector(box.center());
  if (camera.orthographic_size > 0) return;

  // Each point sweeps a circle, which must stay behind the four planes that bound the view.
  const double margin = margin_ ? 1 / (1 - 2 * *margin_) : 1.03;
  add_shadow_outline(outline_, up_, settings);
  const auto [right, up, forward] = camera_basis(camera);
  const Camera::Window window = default_window(static_cast<double>(settings.width) / settings.height);
  const double slope = std::tan(radians(camera.fov_degrees) / 2) / margin;
  double retreat = 0;
  for (const Vec3d& side : {right / window.right, -right / window.right, up / window.top, -up / window.top}) {
    const Vec3d outward = side / slope - forward;
    const double along = dot(outward, up_), across = length(cross(outward, up_)),
                 start = dot(pivot_ - camera.eye, outward);
    for (const Vec3d& point : outline_)
      retreat = max(retreat, start + along * dot(point - pivot_, up_) + across * length(cross(point - pivot_, up_)));
  }
  camera_.eye = camera.eye - forward * retreat;
  outline_ = {};
}

Transform Turntable::spin_at(double turn) const {
  return translation(pivot_) * rotation(-360 * turn, up_) * translation(-pivot_);
}

Camera Turntable::camera_at(double turn) const {
  Camera camera = camera_;
  if (turn == 0) return camera;
  const Transform turned = rotation(360 * turn, up_);
  camera.eye = pivot_ + turned.vector(camera.eye - pivot_);
  camera.target = pivot_ + turned.vector(camera.target - pivot_);
  camera.up = turned.vector(camera.up);
  return camera;
}

std::shared_ptr<const Track> Turntable::track_at(double turn, double pace, const RenderSettings& settings) const {
  const std::vector<double> frames = motion_frames(settings);
  return sampled_track(camera_pose(camera_at(turn)), frames,
                       [&](size_t i) { return camera_pose(camera_at(turn + pace * frames[i])); });
}

Scene Turntable::spun(const Scene& scene, double turn, double pace) const {
  Scene moved = with_subject_moved(scene, spin_at(turn));
  add_drift(moved, Mark(), pivot_, {.spin = up_ * (-360 * pace)});
  moved.point_lights = scene.point_lights;
  moved.distant_lights = scene.distant_lights;
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    if (std::ranges::any_of(scene.objects[scene.instances[i].object].shapes, &Shape::is_lamp))
      moved.instances[i] = scene.instances[i];
  }
  return moved;
}

}  // namespace sundog
