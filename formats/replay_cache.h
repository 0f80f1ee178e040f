// What the inputs that are the same in every frame added to a scene, so that later frames need not read them.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "scene/scene.h"

namespace sundog {

/// A step's additions refer to the scene's lists by number, so they are repeated only where those are as long as
/// before.
class ReplayCache {
 public:
  /// A name, and how often it has come before in the same frame.
  using Step = std::pair<std::string, size_t>;

  /// Repeats what this step did to an earlier frame, or else runs it. A step may only append to the scene's lists, and
  /// replace its camera, environment, orientation and settings.
  void run(const Step& step, Scene& scene, const std::function<void()>& work);

 private:
  struct Record {
    std::array<size_t, 6> lengths;
    Scene added;
  };

  std::map<Step, Record> records_;
};

/// Finds a decoded image as long as any scene holds it. Thread-safe.
class ImageCache {
 public:
  using Image = std::shared_ptr<const TextureImage>;

  Image find_or_decode(const Path& path, float encoding, const std::function<Image()>& decode);

 private:
  std::mutex mutex_;
  std::map<std::pair<Path, float>, std::weak_ptr<const TextureImage>> images_;
};

}  // namespace sundog
