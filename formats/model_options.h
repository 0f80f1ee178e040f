// What to take from a model file that offers a choice.
#pragma once

#include "core/names.h"
#include "core/transform.h"

namespace sundog {

enum class UpAxis : unsigned char { X, Y, Z, Own };  ///< Own turns nothing.
constexpr Named<UpAxis> up_axes[] = {{"x", UpAxis::X}, {"y", UpAxis::Y}, {"z", UpAxis::Z}};
constexpr Named<UpAxis> volume_ups[] = {{"x", UpAxis::X}, {"y", UpAxis::Y}, {"z", UpAxis::Z}, {"own", UpAxis::Own}};

/// Own, unless it points along an axis.
inline UpAxis up_axis_along(Vec3d up) {
  const int axis = largest_axis(up);
  return up[axis] > 0.99 * length(up) ? static_cast<UpAxis>(axis) : UpAxis::Own;
}

/// Exact, so that coordinates are only swapped.
inline Transform turn_to_y_up(UpAxis up) {
  if (up == UpAxis::Y || up == UpAxis::Own) return {};
  return up == UpAxis::Z ? Transform{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}} : Transform{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}};
}

constexpr double max_model_seconds = 1e9, min_frame_rate = 0.001, max_frame_rate = 10000, max_light_scale = 1e9;

struct ModelOptions {
  std::optional<UpAxis> up_axis;  ///< Of meshes and models; they are turned so that it becomes +y.

  /// Each is a name, or a number from 0; empty leaves the choice to the file. The camera may also be "none".
  std::string scene, camera, variant, animation;
  /// The moment to show. Without it the frame decides, and without either the model is at rest.
  std::optional<double> seconds;
  std::optional<double> frames_per_second;
  std::optional<int> subdivisions;    ///< Without it, as many as the number of faces allows.
  std::optional<double> light_scale;  ///< Of punctual lights; without it, very bright ones are dimmed.

  double later_frames = 0;  ///< Added to the moment, to see how the model moves.

  double frame_rate() const { return frames_per_second.value_or(24); }
};

}  // namespace sundog
