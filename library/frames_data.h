// What a session hands to its Frames.
#pragma once

#include "renderer/device.h"
#include "renderer/device_frames.h"
#include "session/output/rendering.h"
#include "shaders/compose.h"
#include "sundog/session.h"

namespace sundog {

struct Frames::Data {
  ArrayView view(const void* values, int channels, ElementType type, std::shared_ptr<Memory> owner) const;
  /// In new memory.
  ArrayView composed(ComposeJob job) const;
  /// Throws unless it was rendered.
  Span<float> plane(const std::string& name) const;

  Device device;
  DeviceFrames frames;
  RenderSettings settings;
  std::vector<Camera> cameras;
  std::vector<std::string> inputs;
  std::vector<Medium> media;
  Metadata of_denoiser;
  ObjectList objects;
};

}  // namespace sundog
