#include "renderer/device.h"

#include "core/error.h"
#include "core/text.h"
#include "renderer/backend.h"
#include "renderer/self_test.h"

namespace sundog {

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
    if (request.kind != DeviceRequest::Kind::Cpu) backend_ = make_cuda_backend(request.gpu_index);
    if (backend_ && request.tests_gpu) require_sound_processor(*backend_);
  } catch (const Error& error) {
    backend_.reset();
    if (request.kind == DeviceRequest::Kind::Cuda) fail("cannot render on the GPU: {}", error.what());
    fallback_reason_ = error.what();
  }
  if (!backend_) backend_ = make_cpu_backend();
}

std::string Device::name() const { return backend_->name(); }
bool Device::is_gpu() const { return backend_->is_gpu(); }

}  // namespace sundog
