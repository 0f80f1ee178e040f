// Writes a .nvdb file, as Format::write_volume describes.
#pragma once

#include "formats/volume/volume_file.h"

namespace sundog {

void write_nanovdb(std::ostream& out, const Path& path, std::span<const VoxelGrid> grids,
                   const std::optional<Orientation>& orientation, Warnings& warnings);

}  // namespace sundog
