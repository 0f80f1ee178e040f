// Reads a scene and puts it on the device. It is slow, so the viewer runs it on a thread of its own.
#pragma once

#include <atomic>

#include "app/starting_device.h"
#include "app/viewer/document.h"
#include "renderer/device_scene.h"
#include "session/setup.h"
#include "volume/statistics.h"

namespace sundog {

struct LoadedScene {
  Scene scene;        ///< Without the edits.
  Document document;  ///< That it was loaded for.
  std::optional<Path> saved_as;
  std::vector<std::string> warnings;
  std::vector<std::pair<std::string, Camera>> cameras;  ///< The first is the one that it opens with.
  std::vector<int64_t> frames;
  std::map<const SparseGrid*, ValueSample> values;
  Transform axes;  ///< Of the world: y is up, and z the front.
  double size = 1;

  // For the render thread alone, once it has the scene.
  SceneEditor editor{environment_from_file};
  std::shared_ptr<const DeviceScene> on_device;  ///< With the latest edits.
};

enum class LoadStep : uint8_t { Reading, Building, Uploading };

/// Opens the inputs of the request, with their camera and settings.
std::shared_ptr<LoadedScene> open_scene(const SceneRequest& given, StartingDevice& device, std::atomic<LoadStep>& step);
/// Loads the same scene again, for other roles or another frame.
std::shared_ptr<LoadedScene> reload_scene(const Document& document, StartingDevice& device,
                                          std::atomic<LoadStep>& step);

}  // namespace sundog
