#include "formats/cameras/camera_file.h"

#include "formats/cameras/colmap.h"
#include "formats/cameras/transforms_json.h"

namespace sundog {

std::vector<Camera> read_cameras(const Path& path, Warnings& warnings) {
  std::error_code ignored;
  const bool is_folder = is_directory(path, ignored);
  if (!is_folder) require_readable(path);
  const Path json = is_folder ? path / "transforms.json" : path;
  const bool is_json = file_extension(json) == ".json" && exists(json, ignored);
  std::vector<Camera> cameras =
      is_json ? read_transforms_json(json, warnings) : read_colmap(is_folder ? path : path.parent_path(), path);
  if (cameras.empty()) fail("{}: there are no cameras in it", path.string());
  if (cameras.size() > max_listed_cameras)
    fail("{}: there are more than {} cameras in it", path.string(), max_listed_cameras);
  return cameras;
}

}  // namespace sundog
