// Cameras that circle a scene.
#pragma once

#include "session/request.h"

namespace sundog {

/// --up, or what the scene says. pbrt's files say it only through their cameras.
Vec3d scene_up_axis(const SceneRequest& request, const Scene& scene);

/// The lights stay where they are.
Scene with_subject_moved(Scene scene, const Transform& motion);

class Turntable {
 public:
  /// `scene` is as it was loaded.
  Turntable(const SceneRequest& request, const Scene& scene);

  /// A camera that was placed circles its target. One that frames the scene circles the scene's middle, and backs away
  /// until it sees all of it from every side.
  void mount(const Camera& camera, const RenderSettings& settings);
  /// Counter-clockwise from above; `turn` is 1 for a whole one.
  Camera camera_at(double turn) const;
  /// The motion of the subject that shows it to the first camera as camera_at() would see it.
  Transform spin_at(double turn) const;

  // `pace` is the turn in a frame.
  std::shared_ptr<const Track> track_at(double turn, double pace, const RenderSettings& settings) const;
  Scene spun(const Scene& scene, double turn, double pace) const;

 private:
  Vec3d up_, pivot_{};
  std::vector<Vec3d> outline_;  ///< Empty unless the camera is ours to frame.
  std::optional<double> margin_;
  Camera camera_;
};

}  // namespace sundog
