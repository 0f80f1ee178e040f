// What the importers of models decide alike: the animation, the brightness of the lights, and the camera.
#pragma once

#include "formats/context.h"

namespace sundog {

/// The one that the options name. Where they ask all inputs for it, a file that lacks it stays at rest.
std::optional<uint32_t> choose_animation(const ModelInfo& model, ImportContext& context);

/// A few hundred vertices, spread over the instances from `first` on and their shapes, which are meshes.
std::vector<Vec3d> sample_places(const Scene& scene, size_t first);

/// For lights that give so many lux. Very bright ones are meant for a camera that adapts, and are dimmed with a
/// warning.
double light_scale_for(double illuminance, const std::string& file, ImportContext& context);

struct ModelCamera {
  Camera camera;
  double aspect = 0;  ///< Width over height; 0 if the file leaves it open.
};

/// Lists the model's cameras in the scene, and returns the one that it is now seen through, if any. A model that joins
/// a scene does not take over its camera unasked, unless it has no geometry.
const Camera* offer_cameras(std::span<const ModelCamera> cameras, const ModelInfo& model, size_t first_instance,
                            ImportContext& context);

}  // namespace sundog
