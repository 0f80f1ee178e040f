#include "app/starting_device.h"

namespace sundog {

StartingDevice::StartingDevice(const SceneOptions& options)
    : options_(options),
      starting_(std::async(std::launch::async, [wanted = options.request.device] { return Device(wanted); })) {}

const Device& StartingDevice::get() {
  const std::scoped_lock lock(mutex_);
  if (device_) return *device_;
  const Device& device = device_.emplace(starting_.get());
  if (request().device.kind == DeviceRequest::Kind::Auto)
    tell(options_, "Using {}, {}.", device.name(),
         device.is_gpu() ? "the first GPU" : "because " + device.fallback_reason());
  return device;
}

}  // namespace sundog
