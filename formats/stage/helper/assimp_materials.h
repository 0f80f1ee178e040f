// assimp's materials, in UsdPreviewSurface's terms.
#pragma once

#include <assimp/scene.h>

#include "formats/stage/helper/description.h"

namespace sundog::stage {

/// Adds its images too.
nlohmann::json describe_material(const aiScene& scene, const aiMaterial& material, Description& description,
                                 Parent& parent);

}  // namespace sundog::stage
