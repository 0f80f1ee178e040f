// Which pose, size and mode each frame of a soak has. A frame depends on the seed and its number alone.
#pragma once

#include "app/soak/frame.h"
#include "renderer/device_scene.h"
#include "session/setup.h"

namespace sundog {

/// A corner of a brick, or sometimes of any voxel, on or within the faces of a grid. In the grid's coordinates.
Vec3d lattice_point(const GridView& grid, Dice& dice);

class Schedule {
 public:
  /// The frames of one turn: a stretch of the orbit, then hard poses, of which the last few follow edits.
  static constexpr uint64_t turn_frames = 36, edited_frames = 6;

  /// `name` is as in SoakFrame. The options' size, samples, depth and mode count where they are given.
  Schedule(std::string name, const Shot& shot, const SceneRequest& request, std::shared_ptr<const DeviceScene> scene);

  SoakFrame frame(uint64_t number) const;
  /// With the scene's own camera and settings, for a replay to fill in.
  const SoakFrame& plain_frame() const { return plain_; }
  const Boxd& bounds() const { return bounds_; }

 private:
  /// A map from whole numbers to places where faces meet: a grid's voxels, or the planes of a tree's node.
  struct Lattice {
    Transform to_world;
    Vec3d point;  ///< One such place, before the map.
  };

  Lattice pick_lattice(Dice& dice) const;
  Vec3d pick_corner(Dice& dice) const;
  void orbit(uint64_t number, Camera& camera) const;
  std::string_view take_hard_pose(Dice& dice, Camera& camera) const;
  void vary_lens(Dice& dice, Camera& camera) const;
  void vary_settings(Dice& dice, RenderSettings& settings) const;

  std::shared_ptr<const DeviceScene> scene_;
  const Bvh* still_;
  std::vector<LeafRun> runs_;  ///< Of its top tree, and then of each instance.
  std::vector<const Medium*> grids_;
  std::vector<std::vector<Vec3d>> outlines_;  ///< Of each grid, in its coordinates.
  SoakFrame plain_;
  Boxd bounds_;
  double size_;
  uint64_t seed_;
  std::optional<RenderMode> only_mode_;
};

}  // namespace sundog
