// The edits that a soak makes to a scene. The scene after an edit depends on the seed and the edit's number alone.
#pragma once

#include "app/soak/frame.h"
#include "scene/scene.h"

namespace sundog {

/// Each edit changes one thing in turn: poses, a mesh's vertices, a material, the lights, or which props there are.
class EditSchedule {
 public:
  EditSchedule(Scene scene, const Boxd& bounds, uint64_t seed)
      : scene_(std::move(scene)), bounds_(bounds), seed_(seed) {}

  /// `edit` counts from 1.
  Scene scene_after(uint64_t edit);

 private:
  enum class Aspect : uint8_t { Poses, Vertices, Material, Lights, Props, Count };

  static uint64_t version_of(Aspect aspect, uint64_t edit);
  Dice dice_for(Aspect aspect, uint64_t edit) const;
  Transform any_pose(Dice& dice) const;
  void add_props(uint64_t edit, Scene& scene);

  Scene scene_;
  Boxd bounds_;
  uint64_t seed_;
  std::weak_ptr<const Mesh> sheet_;  ///< A commit tells by its address that it has not changed.
  uint64_t sheet_version_ = 0;
};

}  // namespace sundog
