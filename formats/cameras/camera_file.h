// Files that list cameras.
#pragma once

#include "core/file.h"
#include "scene/camera.h"

namespace sundog {

constexpr size_t max_listed_cameras = 100'000;

/// From a transforms.json, or from the folder of a COLMAP model or one of its files. A camera's calibrated size is its
/// image's where the file tells, and otherwise `render_size`.
std::vector<Camera> read_cameras(const Path& path, std::pair<int, int> render_size, Warnings& warnings);

}  // namespace sundog
