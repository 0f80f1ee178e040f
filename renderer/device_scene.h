// A flat scene on a device, ready for kernels.
#pragma once

#include <mutex>

#include "renderer/device.h"
#include "scene/flat/flat_scene.h"

namespace sundog {

class SceneMemory;

/// It never changes, so any thread may read it.
class DeviceScene {
 public:
  /// Grids, images and tables that it shares with `earlier` are not copied again. Throws, with the bytes needed and
  /// free, if the rest does not fit.
  DeviceScene(std::shared_ptr<const FlatScene> flat, Device device, const DeviceScene* earlier = nullptr);

  const FlatScene& flat() const { return *flat_; }
  const Device& device() const { return device_; }
  const SceneView& view() const { return view_; }
  size_t bytes() const;
  /// For tracing a few rays on the host. The first call copies the geometry from a GPU.
  const SceneView& host_view() const;

  /// Follows the camera's medium from where that was named.
  CameraView camera_view(Camera camera, int width, int height) const;

 private:
  std::shared_ptr<const FlatScene> flat_;
  Device device_;
  std::shared_ptr<SceneMemory> memory_;
  SceneView view_;

  mutable std::once_flag has_host_view_;
  mutable HostMemory host_;
  mutable SceneView host_view_;
};

}  // namespace sundog
