// Wavefront material libraries.
#pragma once

#include "formats/context.h"

namespace sundog {

using MaterialLibrary = std::map<std::string, Appearance, std::less<>>;

/// Adds the file's materials to the scene and to `library`.
void read_mtl(const Path& path, ImportContext& context, MaterialLibrary& library);

}  // namespace sundog
