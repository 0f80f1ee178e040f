// Opens the device on another thread, while the scene loads.
#pragma once

#include <future>

#include "app/messages.h"

namespace sundog {

class StartingDevice {
 public:
  explicit StartingDevice(const SceneOptions& options);

  /// Waits for it, on any thread. The first time, says which one was chosen.
  const Device& get();
  const SceneRequest& request() const { return options_.request; }

 private:
  const SceneOptions& options_;
  std::shared_future<Device> starting_;
  std::mutex mutex_;
  std::optional<Device> device_;
};

}  // namespace sundog
