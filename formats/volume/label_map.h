// Segmentations: scans whose values are the names of things, and no measure.
#pragma once

#include "formats/volume/picks.h"
#include "scene/scene.h"
#include "volume/voxel_grid.h"

namespace sundog {

/// Each number must survive a brick's 16 bits.
constexpr size_t max_labels = 30000;

/// Whole numbers on a background of 0, which stay the same over long runs and then jump.
bool looks_like_labels(const VoxelGrid& scan);

/// Numbers the scan's values from 1, and returns what each stands for, with a colour. It changes nothing and returns
/// nothing if a value is negative or not whole, or if there are too many.
std::optional<std::vector<Caption>> number_labels(VoxelGrid& scan);

/// Adds a surface for each of the medium's labels that the picks leave visible.
void add_label_surfaces(const Medium& map, std::span<const CaptionPick> picks, const std::string& place, Scene& scene);
void warn_of_absent_labels(std::span<const CaptionPick> picks, std::span<const Medium> media, const std::string& place,
                           Warnings& warnings);

}  // namespace sundog
