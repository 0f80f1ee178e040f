// Cameras with any lens.
#pragma once

#include "sundog/world.h"

namespace sundog {

/// Its members mean what the camera's flags do.
struct View {
  Viewpoint viewpoint;
  /// None; or fx, fy, cx and cy in pixels, with the top left pixel's centre at (0, 0) as in OpenCV.
  std::vector<double> intrinsics;
  int width = 0, height = 0;       ///< Of the image that they are for. 0 stands for the size that is rendered.
  std::vector<double> distortion;  ///< None, or OpenCV's 4, 5, 8 or 12 coefficients.
  double fisheye_degrees = 0;
  bool is_panorama = false;
  std::string image_name;  ///< As a file of cameras has it.

  /// From a transforms.json, or from the folder of a COLMAP model. The size serves where the file tells none.
  static std::vector<View> read(const std::filesystem::path& path, std::vector<std::string>& warnings,
                                int columns = 512, int rows = 512);

  /// As in OpenCV, where a camera's x is right, its y down and its z forward.
  Pose world_to_camera() const;
  void set_world_to_camera(const Pose& pose);
  /// fx, fy, cx and cy for an image of that size, whether it has intrinsics or a field of view.
  std::array<double, 4> intrinsics_for(int columns, int rows) const;
  /// Throws, naming the member, if it cannot be rendered.
  void check() const;
};

}  // namespace sundog
