// Three slices of the scans, at right angles through one point.
#pragma once

#include "app/viewer/interface/screen.h"
#include "app/viewer/viewer_state.h"

namespace sundog {

class ScanPlanes {
 public:
  static bool suit(const ViewerState& session);

  /// One below another, from the window's corner. A click moves the point, and the wheel steps through a plane.
  void draw(const ViewerState& session, float side);
  /// Shows the point in the picture.
  void mark_point(const Screen& screen) const;

  /// For the host to keep in `texture`. The serial rises with each change.
  const DisplayImage& image() const { return image_; }
  uint64_t serial() const { return serial_; }

  ImTextureID texture{};
  bool are_wanted = true;

 private:
  struct View {
    Transform axes;     ///< Right, up, towards the viewer, and the middle of the picture.
    double extent = 1;  ///< Of its side.
    std::string title, letters;

    Vec3d point_at(Vec2 share) const { return axes.point({(share.x - 0.5) * extent, (0.5 - share.y) * extent, 0}); }
  };

  void follow_scene(const ViewerState& session);
  void lay_out(Convention convention);
  void paint(int side);
  void draw_view(size_t index, float side);
  std::string values_at(Vec3d point) const;

  std::shared_ptr<const DeviceScene> scene_;
  std::unique_ptr<HostMemory> memory_;
  std::vector<MediumView> media_;
  const Medium* scan_ = nullptr;  ///< The first, in `scene_`.
  Boxd bounds_;
  Vec3d point_{};
  std::array<View, 3> views_;
  std::array<Transform, 3> painted_;
  DisplayImage image_;
  uint64_t serial_ = 0;
  float wheel_ = 0;  ///< What a touchpad has turned that is not yet a step.
};

}  // namespace sundog
