// Cameras as NeRF, Instant NGP and nerfstudio list them.
#pragma once

#include "core/transform.h"
#include "formats/json_node.h"
#include "formats/json_output.h"
#include "scene/camera.h"

namespace sundog {

JsonOutput matrix_rows(const Transform& transform);
/// From three or four rows of four.
Transform read_matrix_rows(const JsonNode& rows);

/// The keys that say which way the axes point.
JsonOutput conventions_json();
/// The keys of its lens, for a whole file or for one frame.
JsonOutput intrinsics_json(const Camera& camera, int width, int height);
/// A frame's keys. `to_listed` leads from the camera's world to the file's.
JsonOutput pose_json(const Camera& camera, const Transform& to_listed = {});

std::vector<Camera> read_transforms_json(const Path& path, std::pair<int, int> render_size, Warnings& warnings);

}  // namespace sundog
