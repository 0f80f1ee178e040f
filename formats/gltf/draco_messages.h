// What the importer and the helper say to each other about a mesh that Draco compressed.
#pragma once

#include "formats/gltf/accessor.h"

namespace sundog::gltf {

constexpr const char* draco_job = "Draco";

/// Precedes the compressed bytes.
struct DracoRequest {
  uint64_t bytes, most_elements;
};

/// Precedes the corners, and then each attribute. The last of those has no elements.
struct DracoArray {
  uint64_t count = 0, width = 0;
  uint32_t id = 0;
  Component type = Component::Float;
};

}  // namespace sundog::gltf
