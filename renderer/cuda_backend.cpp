#include <cuda_runtime_api.h>

#include <algorithm>

#include "core/error.h"
#include "renderer/backend.h"
#include "renderer/kernels.h"

namespace sundog {
namespace {

constexpr int min_compute_capability = 75;
/// Enough to hide the tail of each launch; on a small GPU it also keeps launches far below the display watchdog.
constexpr uint32_t paths_per_multiprocessor = 32768, max_paths = 1 << 22;

void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess)
    fail("the GPU failed while {}: {} ({})", doing, cudaGetErrorString(status), cudaGetErrorName(status));
}

std::string_view stage_activity(Stage stage) {
  constexpr std::string_view activities[] = {"generating paths", "tracing rays",         "tracking media",
                                             "shading",          "tracing shadow rays",  "delivering light",
                                             "finishing paths",  "tracing isosurfaces",  "tracing isosurfaces",
                                             "marching rays",    "marching shadow rays", "marching rays"};
  return activities[static_cast<size_t>(stage)];
}

/// Null for the stages that have persistent kernels.
StageKernel stage_kernel(Stage stage, const RenderView& view) {
  if (is_lone_flight(stage, view)) return nullptr;
  if (const StageKernel kernel = principled_kernel(stage, view)) return kernel;
  const StageKernel kernel = volume_kernel(stage, view);
  return kernel != nullptr ? kernel : path_kernel(stage, view);
}

class DeviceMemory final : public Memory {
 public:
  explicit DeviceMemory(int device) : device_(device) {}

  void upload(void* to, const void* from, size_t bytes) override {
    check(cudaSetDevice(device_), "selecting it");
    check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "copying to it");
  }

  void download(void* to, const void* from, size_t bytes) override {
    check(cudaSetDevice(device_), "selecting it");
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "rendering");
  }

  void clear(void* block, size_t bytes) override {
    check(cudaSetDevice(device_), "selecting it");
    if (bytes > 0) check(cudaMemset(block, 0, bytes), "clearing memory");
  }

 protected:
  void* allocate_bytes(size_t bytes) override {
    void* block = nullptr;
    check(cudaSetDevice(device_), "selecting it");
    check(cudaMalloc(&block, bytes), fmt::format("allocating {} bytes", bytes));
    blocks_.emplace_back(block, cudaFree);
    check(cudaMemset(block, 0, bytes), "clearing memory");
    return block;
  }

  bool is_host() const override { return false; }

 private:
  int device_;
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> blocks_;
};

class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "creating a timer");
    event_.reset(event);
  }

  void record() { check(cudaEventRecord(event_.get()), "timing"); }

  double seconds_since(const Event& start) const {
    float milliseconds = 0;
    check(cudaEventSynchronize(event_.get()), "timing");
    check(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "timing");
    return milliseconds * 1e-3;
  }

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

void require_gpu(int index) {
  int driver = 0, count = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) fail("no NVIDIA driver is installed");
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail(
        "the NVIDIA driver supports CUDA {}.{}, and this build needs {}.0; update the driver (580 or later for CUDA "
        "13)",
        driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  if (status != cudaSuccess) fail("no NVIDIA GPU can be used: {}", cudaGetErrorString(status));
  if (index >= count) fail("there is no GPU {}: this machine shows {}, counted from 0", index, count);
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index) : index_(index) {
    require_gpu(index);
    check(cudaGetDeviceProperties(&properties_, index), "describing itself");
    const int capability = 10 * properties_.major + properties_.minor;
    if (capability < min_compute_capability) {
      fail("{} has compute capability {}.{}; sundog needs 7.5 or later", properties_.name, properties_.major,
           properties_.minor);
    }
    check(cudaSetDevice(index), "starting");
    cudaFuncAttributes attributes{};
    if (const cudaError_t status = cudaFuncGetAttributes(&attributes, probe_kernel()); status != cudaSuccess) {
      fail("this build cannot run on {} ({}); configure with -DCMAKE_CUDA_ARCHITECTURES={}", properties_.name,
           cudaGetErrorString(status), capability);
    }
  }

  std::string name() const override { return fmt::format("cuda:{} ({})", index_, properties_.name); }
  bool is_gpu() const override { return true; }
  int gpu_index() const override { return index_; }
  std::unique_ptr<Memory> make_memory() override { return std::make_unique<DeviceMemory>(index_); }

  size_t free_bytes() const override {
    size_t free = 0, total = 0;
    check(cudaSetDevice(index_), "selecting it");
    check(cudaMemGetInfo(&free, &total), "reporting its memory");
    return free;
  }

  size_t wavefront_count() const override { return 1; }

  uint32_t preferred_capacity() const override {
    return std::min(paths_per_multiprocessor * static_cast<uint32_t>(properties_.multiProcessorCount), max_paths);
  }

  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    if (const StageKernel kernel = stage_kernel(stage, view)) {
      const void* arguments[] = {&view, &wave, &count};
      cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks_for(count), stage_block_size,
                       const_cast<void**>(arguments), 0, nullptr);
    } else if (is_lone_flight(stage, view)) {
      launch_flights(stage == Stage::Deliver, view, wave, count, properties_.multiProcessorCount);
    } else {
      launch_trace(stage == Stage::Trace ? Query::Closest : Query::Any, view, wave, count,
                   properties_.multiProcessorCount);
    }
    check(cudaGetLastError(), stage_activity(stage));
  }

  void prepare(Stage stage, const RenderView& view) override {
    check(cudaSetDevice(index_), "selecting it");
    cudaFuncAttributes attributes{};
    if (const StageKernel kernel = stage_kernel(stage, view))
      check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)), "loading a kernel");
  }

  double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    Event start, end;
    start.record();
    run(stage, view, wave, count);
    end.record();
    return end.seconds_since(start);
  }

  void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) override {
    launch_resolve(view, paths, image);
    check(cudaGetLastError(), "resolving the image");
  }

 private:
  int index_;
  cudaDeviceProp properties_{};
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(int index) { return std::make_unique<CudaBackend>(index); }

}  // namespace sundog
