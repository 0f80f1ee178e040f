// The two kinds of compressed geometry.
#pragma once

#include <map>

#include "formats/gltf/asset.h"

namespace sundog::gltf {

/// The bytes of a buffer view whose meshopt extension is `packing`.
std::string decode_meshopt(Asset& asset, const JsonNode& packing, std::string_view packed);

struct DracoMesh {
  Accessor indices;  ///< A list of triangles; empty for points.
  std::map<std::string, Accessor, std::less<>> attributes;
};

/// Absent unless the primitive is compressed.
inline JsonNode draco_packing(const JsonNode& primitive) {
  return primitive["extensions"]["KHR_draco_mesh_compression"];
}

struct DracoTask {
  JsonNode primitive;
  DracoMesh* result;
};

/// One after another, in one run of the helper.
void decode_draco(Asset& asset, std::span<const DracoTask> tasks);

}  // namespace sundog::gltf
