#include "renderer/device.h"

#include <unistd.h>

#include <map>
#include <mutex>

#include "core/error.h"
#include "core/text.h"
#include "renderer/backend.h"
#include "renderer/checks/self_test.h"

namespace sundog {
namespace {

/// A second caller waits for the first, and does not start or test the GPU again.
std::shared_ptr<Backend> open_gpu(int index, bool tests) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<Backend>> tested;
  const std::scoped_lock lock(mutex);
  if (std::shared_ptr<Backend> open = tested[index].lock()) return open;
  std::shared_ptr<Backend> backend = make_cuda_backend(index);
  if (!tests) return backend;
  require_sound_processor(*backend);
  tested[index] = backend;
  return backend;
}

}  // namespace

void require_room(const Backend& backend, size_t needed, std::string_view what) {
  const size_t free = backend.free_bytes();
  if (needed > free)
    throw OutOfDeviceMemory(
        fmt::format("{} needs {} bytes on {}, and {} are free", what, needed, backend.name(), free));
}

bool expects_gpu(DeviceRequest request) {
  if (request.kind != DeviceRequest::Kind::Auto) return request.kind == DeviceRequest::Kind::Cuda;
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
      visible != nullptr && (*visible == 0 || *visible == '-'))
    return false;
  return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;  // the second is WSL's
}

std::optional<DeviceRequest> parse_device(std::string_view text) {
  if (text == "auto") return DeviceRequest{};
  if (text == "cpu") return DeviceRequest{DeviceRequest::Kind::Cpu};
  if (text == "cuda") return DeviceRequest{DeviceRequest::Kind::Cuda};
  const auto index = text.starts_with("cuda:") ? parse_integer(text.substr(5)) : std::nullopt;
  if (!index || *index < 0 || *index > 0xffff) return std::nullopt;
  return DeviceRequest{DeviceRequest::Kind::Cuda, static_cast<int>(*index)};
}

Device::Device(DeviceRequest request) {
  if (request.is_index_modular && request.kind != DeviceRequest::Kind::Cpu) request.gpu_index %= max(gpu_count(), 1);
  try {
    if (request.kind != DeviceRequest::Kind::Cpu) backend_ = open_gpu(request.gpu_index, request.tests_gpu);
  } catch (const NoGpu& absence) {
    if (request.kind == DeviceRequest::Kind::Cuda)
      throw NoGpu(fmt::format("cannot render on the GPU: {}", absence.what()));
    fallback_reason_ = absence.what();
  } catch (const Error& error) {
    if (request.kind == DeviceRequest::Kind::Cuda) fail("cannot render on the GPU: {}", error.what());
    fallback_reason_ = error.what();
  }
  if (!backend_) backend_ = make_cpu_backend();
}

std::string Device::name() const { return backend_->name(); }
bool Device::is_gpu() const { return backend_->is_gpu(); }

}  // namespace sundog
