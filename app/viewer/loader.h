// Reads a scene and puts it on the device. It is slow, so the viewer runs it on a thread of its own.
#pragma once

#include <atomic>

#include "app/starting_device.h"
#include "app/viewer/assembly.h"
#include "renderer/device_scene.h"
#include "session/setup.h"
#include "volume/statistics.h"

namespace sundog {

struct LoadedScene {
  Scene scene;                               ///< Without the edits.
  Document document;                         ///< That it was loaded for.
  std::shared_ptr<const Assembly> assembly;  ///< For that document.
  std::optional<Path> saved_as;
  std::vector<std::string> warnings;
  Camera first_camera;
  std::vector<int64_t> frames;
  std::map<const SparseGrid*, ValueSample> values;
  Transform axes;  ///< Of the world: y is up, and z the front.
  double size = 1;

  // For the render thread alone, once it has the scene.
  SceneEditor editor{environment_from_file};
  std::shared_ptr<const DeviceScene> on_device;  ///< With the latest edits.
  std::optional<Ground> ground;                  ///< Under that.

  /// What `sundog render` would make of the document's scene file. It also sets `ground`.
  Scene edited(const Assembly& assembled, const Document& wanted, Warnings& notes);
};

/// Shared between a load and whoever waits for it.
struct LoadProgress {
  enum class Step : uint8_t { Reading, Building, Uploading };

  std::atomic<Step> step = Step::Reading;
  std::atomic<bool> is_cancelled = false;  ///< The load throws at its next file or step.
};

/// Whether a scene file that the viewer could have saved is opened to be saved over, or is an input like any other.
enum class SavedScenes : uint8_t { Reopened, AreInputs };

/// Opens the inputs of the request, with their camera and settings.
std::shared_ptr<LoadedScene> open_scene(const SceneRequest& given, SavedScenes saved_scenes, StartingDevice& device,
                                        LoadProgress& progress);
/// Loads the same scene again, for other inputs, other roles or another frame.
std::shared_ptr<LoadedScene> reload_scene(const Document& document, StartingDevice& device, LoadProgress& progress);

/// The viewport's shape changes, and orbiting needs a pivot that is apart from the eye.
Camera navigable(Camera camera, double scene_size);

}  // namespace sundog
