#include "formats/cameras/camera_file.h"

#include "formats/cameras/colmap.h"
#include "formats/cameras/transforms_json.h"

namespace sundog {

std::vector<Camera> read_cameras(const Path& path, std::pair<int, int> render_size, Warnings& warnings) {
  std::error_code ignored;
  const bool is_folder = is_directory(path, ignored);
  if (!is_folder) require_readable(path);
  const Path json = is_folder ? path / "transforms.json" : path;
  const bool is_json = file_extension(json) == ".json" && exists(json, ignored);
  if (is_folder && !is_json && exists(path / "transforms_train.json", ignored))
    fail("{}: name one of its lists, such as transforms_train.json", path.string());
  constexpr std::string_view colmap_stems[] = {"cameras", "images", "points3D", "rigs", "frames"};
  if (!is_folder && !is_json && std::ranges::count(colmap_stems, path.stem().native()) == 0)
    fail("{}: expected a transforms.json, or a COLMAP model's folder or file", path.string());
  std::vector<Camera> cameras = is_json ? read_transforms_json(json, render_size, warnings)
                                        : read_colmap(is_folder ? path : path.parent_path(), path);
  if (cameras.empty()) fail("{}: there are no cameras in it", path.string());
  if (cameras.size() > max_listed_cameras)
    fail("{}: there are more than {} cameras in it", path.string(), max_listed_cameras);
  return cameras;
}

}  // namespace sundog
