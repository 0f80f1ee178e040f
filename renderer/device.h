// The processor that renders.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace sundog {

class Backend;

/// There is no driver, no GPU, or no CUDA in this build. A GPU that is there and does not work throws a plain Error.
class NoGpu : public Error {
 public:
  using Error::Error;
};

/// An illegal access, a timeout or the like. CUDA cannot be used again until the process restarts.
class DeviceFault : public Error {
 public:
  using Error::Error;
};

/// The device can still be used.
class OutOfDeviceMemory : public Error {
 public:
  using Error::Error;
};

struct DeviceRequest {
  enum class Kind : unsigned char { Auto, Cuda, Cpu };

  Kind kind = Kind::Auto;
  int gpu_index = 0;
  bool tests_gpu = true;          ///< Refuses one that fails the quick self-test.
  bool is_index_modular = false;  ///< The index wraps around the GPUs that are visible.
};

/// From "auto", "cuda", "cuda:N" or "cpu".
std::optional<DeviceRequest> parse_device(std::string_view text);

/// Those that this process can see; 0 without a driver.
int gpu_count();

/// A guess at whether the request will get a GPU, which does not wait for CUDA to start.
bool expects_gpu(DeviceRequest request);

/// A cheap handle; copies share the device.
class Device {
 public:
  /// Only Auto falls back to the CPU; Cuda throws with the reason.
  explicit Device(DeviceRequest request = {});

  /// Borrows a back end, such as a checked one, which must outlive all copies.
  explicit Device(Backend& backend) : backend_(std::shared_ptr<void>(), &backend) {}

  std::string name() const;
  bool is_gpu() const;
  /// Why Auto chose the CPU; otherwise empty.
  const std::string& fallback_reason() const { return fallback_reason_; }

  Backend& backend() const { return *backend_; }

 private:
  std::shared_ptr<Backend> backend_;
  std::string fallback_reason_;
};

}  // namespace sundog
