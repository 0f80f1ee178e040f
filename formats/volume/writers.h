// One writer a format. Both store floats, or vectors of three.
#pragma once

#include "formats/volume/volume_file.h"

namespace sundog {

/// `path` is the file to blame.
void write_openvdb(std::ostream& out, std::span<const VoxelGrid> grids, const std::optional<Orientation>& orientation,
                   const Path& path);
void write_nanovdb(std::ostream& out, std::span<const VoxelGrid> grids);

}  // namespace sundog
