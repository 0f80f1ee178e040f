// What a World holds, which its sessions read.
#pragma once

#include "library/description.h"
#include "scene/editable_scene.h"
#include "session/setup.h"
#include "sundog/world.h"

namespace sundog {

struct World::Data {
  using Key = EditableScene::Key;

  struct OwnMaterial {
    Description description;
    std::shared_ptr<Sequences> files = std::make_shared<Sequences>();  ///< Its textures are not decoded again.
  };

  struct OwnLight {
    Description description;
    Key instance = EditableScene::no_key;  ///< Of an area light.
  };

  struct OwnEnvironment {
    Description description;
    Environment source;  ///< Before it is turned and tinted.
  };

  struct DenseVolume {
    VoxelSet voxels;
    Vec3i size;
    Vec3d spacing;
  };

  /// How an instance came to be, which is what a scene file says of it.
  struct Origin {
    std::vector<std::string> inputs;
    std::string name;  ///< Unless the options give one.
    LoadOptions options;
    Key mesh = EditableScene::no_key, material = EditableScene::no_key;
    std::shared_ptr<const DenseVolume> volume;
    std::map<size_t, JsonOutput> material_edits;
    bool has_medium_edits = false;
    std::optional<Scene> undescribed;   ///< Its instances and media, with the names that they came with.
    std::optional<Scene> surroundings;  ///< From add_input(): its camera, environment and settings.
  };

  /// With a light if it has none, and with the loaded camera and settings.
  Scene assemble(EnvironmentEdit* lighting = nullptr);
  /// That of the command line for `whole`, which is from assemble(), and these flags and settings.
  Camera framed_camera(const SceneRequest& flags, Scene whole, const RenderSettings& settings) const;
  /// From the inputs that it has now.
  void restage();
  InstanceId add(Scene content, const Transform& pose, Origin origin);
  /// `whole` is null unless the file's camera, environment and settings count.
  InstanceId add_file(const std::string& input, const Pose& pose, const Properties& options, Scene* whole);
  void use_environment(const Description& description, const Environment* source);
  void place_light(Key light, OwnLight own, Scene content);

  EditableScene scene;
  std::map<Key, OwnMaterial> materials;
  std::map<Key, OwnLight> lights;
  std::map<Key, Origin> origins;
  std::optional<OwnEnvironment> environment;
  SceneEditor environments{environment_from_file};
  Warnings warnings;

  /// From load() and set_lighting().
  SceneRequest request;
  InstanceId loaded;
  EnvironmentEdit loaded_light;
  Scene staging, loaded_staging;  ///< Without any content.
};

/// Studio lights turn with the camera. Any other light stays as it is.
EnvironmentEdit seen_from(const Camera& camera, EnvironmentEdit lighting);

/// The flags that are a session's, and not a world's.
bool is_session_option(const Property& property);

}  // namespace sundog
