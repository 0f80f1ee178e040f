// A scene whose parts come, change and go under stable keys.
#pragma once

#include "scene/edits.h"
#include "scene/motion.h"

namespace sundog {

/// Each part is a small scene of its own, so removing one leaves nothing behind. No key is ever given out twice, even
/// by another scene. A call that throws names its argument, and changes nothing.
class EditableScene {
 public:
  using Key = uint64_t;
  static constexpr Key no_key = 0;

  /// An appearance, with the material, textures and medium that it names.
  struct Look {
    Scene resources;
    Appearance appearance;
  };

  Key add_mesh(std::shared_ptr<const Mesh> mesh, bool is_dynamic);
  const Mesh& mesh(Key key) const;
  void set_mesh(Key key, std::shared_ptr<const Mesh> mesh);
  void remove_mesh(Key key);

  Key add_material(Look look);
  void set_material(Key key, Look look);
  void remove_material(Key key);

  /// Places shapes, volumes and lights. The content's camera, environment and settings do not count.
  Key add_instance(Scene content, const Transform& pose);
  /// Without a material, the mesh gets `fallback`.
  Key add_instance(Key mesh, Key material, const Material& fallback, const Transform& pose);
  /// As it was before its pose.
  const Scene& content(Key instance) const;
  void set_content(Key instance, Scene content);
  const Transform& pose(Key instance) const;
  void set_pose(Key instance, const Transform& pose);
  /// In the world's space, about the origin of its pose.
  void set_drift(Key instance, const Drift& drift);
  /// For all its shapes. Without a material, they get their own again.
  void dress(Key instance, Key material);
  bool is_dressed(Key instance) const;
  /// The first of its object IDs, which follow each other, and their number.
  std::pair<uint32_t, uint32_t> object_ids(Key instance) const;
  void remove_instance(Key key);

  Key add_lights(Scene lights);
  void set_lights(Key key, Scene lights);
  void remove_lights(Key key);

  std::optional<Environment> environment;

  /// Says that its trees are built. Whatever is added later leaves them alone, and gets a tree of its own.
  void settle();
  /// What does not move comes first, so that its place does not depend on the rest.
  Scene assemble() const;

 private:
  struct MeshEntry {
    std::shared_ptr<const Mesh> mesh;
    bool is_dynamic = false;
    size_t uses = 0;
  };
  struct MaterialEntry {
    Look look;
    size_t uses = 0;
  };
  struct InstanceEntry {
    std::shared_ptr<const Scene> rest, posed;
    Transform pose;
    Key mesh = no_key, material = no_key;
    uint32_t first_label = 0;
    bool is_dynamic = false, is_settled = false;
    Drift drift;
  };

  static Key next_key();
  bool moves(const InstanceEntry& entry) const;

  std::map<Key, MeshEntry> meshes_;
  std::map<Key, MaterialEntry> materials_;
  std::map<Key, InstanceEntry> instances_;
  std::map<Key, Scene> lights_;
  size_t settled_ = 0;  ///< Instances.
  uint32_t next_label_ = 0;
};

/// Throws, naming the argument, if the map has no such key.
template <class Map>
auto& entry_of(Map& entries, EditableScene::Key key, std::string_view argument) {
  const auto found = entries.find(key);
  if (found == entries.end()) fail("{}: the handle is stale: it was removed, or is not of this world", argument);
  return found->second;
}

}  // namespace sundog
