// What a World holds, which its sessions read.
#pragma once

#include "library/description.h"
#include "scene/editable_scene.h"
#include "session/setup.h"
#include "sundog/world.h"

namespace sundog {

struct World::Data {
  struct OwnMaterial {
    Description description;
    std::shared_ptr<Sequences> files = std::make_shared<Sequences>();  ///< Its textures are not decoded again.
  };

  /// With a light if it has none, and with the loaded camera and settings.
  Scene assemble();

  EditableScene scene;
  std::map<EditableScene::Key, OwnMaterial> materials;
  std::map<EditableScene::Key, Description> lights;
  SceneEditor environments{environment_from_file};
  Warnings warnings;

  // From load().
  SceneRequest request;
  InstanceId loaded;
  Scene staging;  ///< Without any content.
};

/// The flags that are a session's, and not a world's.
bool is_session_option(const Property& property);

}  // namespace sundog
