// COLMAP's sparse models: https://colmap.github.io/format.html
#pragma once

#include "core/color.h"
#include "core/file.h"
#include "scene/camera.h"

namespace sundog {

/// From text or binary files in `folder`, or in sparse/ or sparse/0/ below it, in the order of the images' names.
/// `given` is what the user named.
std::vector<Camera> read_colmap(const Path& folder, const Path& given);

struct ColmapImage {
  struct Point {
    Vec3 position;
    Vector3<uint8_t> color;
    Vec2 pixel;
  };

  std::string name;
  Camera camera;
  int width, height;
  std::span<const Point> points;  ///< Each is seen in this image alone.
};

/// Whether COLMAP has a model for its lens.
bool suits_colmap(const Camera& camera);
/// As text.
void write_colmap(const Path& folder, std::span<const ColmapImage> images);

}  // namespace sundog
