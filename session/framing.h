// Places a camera for a scene that has none.
#pragma once

#include "session/request.h"

namespace sundog {

struct SurfaceTotals {
  double area = 0;
  Vec3d facing{};    ///< The sum of the single-sided faces' normals, each times its area.
  double power = 0;  ///< Radiance times area, of the emitters that are more than a glow.
};

/// Large meshes are sampled.
SurfaceTotals total_surfaces(const Scene& scene);

/// The volume's own way up counts only if it stands alone, and nothing else says.
std::optional<Orientation> subject_pose(const SceneRequest& request, const Scene& scene);

/// Throws if one of them would undo another.
void check_camera_flags(const Overrides<Camera>& given);
/// The scene's own with the request applied, or one that frames the scene.
Camera choose_camera(const SceneRequest& request, const Scene& scene);

/// Adds points on the floor around as much of the subject's shadow as shows, if that ends.
void add_shadow_outline(std::vector<Vec3d>& outline, Vec3d up, const RenderSettings& settings);

/// At the low end of the shapes and volumes that can be seen, and of all frames of a sequence of volumes.
Ground ground_under(const Scene& scene, Vec3d up);

}  // namespace sundog
