// The two kinds of compressed geometry.
#pragma once

#include <map>

#include "scene/gltf/asset.h"

namespace sundog::gltf {

/// The bytes of a buffer view whose meshopt extension is `packing`.
std::string decode_meshopt(Asset& asset, const Field& packing, std::string_view packed);

struct DracoMesh {
  Accessor indices;  ///< A list of triangles; empty for points.
  std::map<std::string, Accessor, std::less<>> attributes;
};

/// Of a primitive that has the Draco extension.
DracoMesh decode_draco(Asset& asset, const Field& primitive);

}  // namespace sundog::gltf
