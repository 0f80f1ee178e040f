// What a scene's file format implies, for the code that frames and lights the scene.
#pragma once

namespace sundog {

struct ImportHints {
  bool is_fov_vertical = false;    ///< The camera keeps its vertical field of view in an image of another shape.
  bool is_up_from_camera = false;  ///< The file does not say which way is up.
  bool may_glow_faintly = false;   ///< Exporters leave a faint emission on materials that are no lamps.

  /// What holds for both.
  ImportHints operator&(const ImportHints& other) const {
    return {is_fov_vertical && other.is_fov_vertical, is_up_from_camera && other.is_up_from_camera,
            may_glow_faintly && other.may_glow_faintly};
  }
};

}  // namespace sundog
