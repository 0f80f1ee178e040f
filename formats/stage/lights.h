// The lights of a model from the helper, which are described as UsdLux's are. Each shines along its -z.
#pragma once

#include "formats/context.h"
#include "formats/json_node.h"

namespace sundog::stage {

/// A light, a volume or a camera.
struct Placed {
  JsonNode source;
  Transform to_world;
};

/// Adds them to a scene of their own. `subject` is what a light of unstated falloff shines on.
Scene build_lights(std::span<const Placed> lights, const Boxd& subject, const Path& file, ImportContext& context);
/// What they typically give at those places.
double illuminance_of(const Scene& lights, std::span<const Vec3d> places);
void add_lights(Scene lights, float scale, Scene& scene);

}  // namespace sundog::stage
