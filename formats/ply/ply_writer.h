#pragma once

#include "core/file.h"
#include "scene/mesh.h"

namespace sundog {

/// Binary, with the normals, first texture coordinates and colours that it has. Colours are stored as sRGB bytes.
void write_ply(const Path& path, const Mesh& mesh);

}  // namespace sundog
