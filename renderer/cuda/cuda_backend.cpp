#include <cuda_runtime_api.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <set>

#include "core/error.h"
#include "renderer/backend.h"
#include "renderer/checks/checked_module.h"
#include "renderer/cuda/block_cache.h"
#include "renderer/cuda/cuda_calls.h"
#include "renderer/cuda/cuda_sampler.h"
#include "renderer/cuda/display_kernel.h"
#include "renderer/cuda/gpu_tree_store.h"
#include "renderer/cuda/stage_launch.h"
#include "renderer/device.h"

namespace sundog {
namespace {

constexpr int min_compute_capability = 75;
/// Enough to hide the tail of each launch.
constexpr uint32_t paths_per_multiprocessor = 32768, max_paths = 1 << 22;

/// The stages that this thread has launched since it last waited: a fault shows only then.
thread_local uint32_t stages_in_flight = 0, stages_aside = 0;
std::atomic<size_t> bytes_held = 0;

std::string activities_in_flight() {
  std::string names;
  for (uint32_t stage = 0; stages_in_flight >> stage != 0; ++stage) {
    if (stages_in_flight >> stage & 1)
      names.append(names.empty() ? "" : " or ").append(stage_activity(static_cast<Stage>(stage)));
  }
  return names.empty() ? "copying from it" : names;
}

std::string cuda_version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

/// Such as 580.65.06: the first word of digits and dots that the kernel module reports.
std::string driver_release() {
  std::ifstream file("/proc/driver/nvidia/version");
  for (std::string word; file >> word;) {
    if (word.find('.') != std::string::npos && word.find_first_not_of("0123456789.") == std::string::npos) return word;
  }
  return "of an unknown release";
}

class DeviceMemory final : public Memory {
 public:
  explicit DeviceMemory(int device) : device_(device) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory() override {
    if (blocks_.empty() && samplers_.empty()) return;
    cudaSetDevice(device_);
    samplers_.clear();
    for (const auto& [block, bytes] : blocks_) {
      give_back_gpu_block(device_, block, bytes);
      bytes_held -= bytes;
    }
  }

  bool is_host() const override { return false; }

  void upload(void* to, const void* from, size_t bytes) override {
    require_cuda(cudaSetDevice(device_), "selecting it");
    require_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying to it");
  }

  void download(void* to, const void* from, size_t bytes) override {
    require_cuda(cudaSetDevice(device_), "selecting it");
    if (const cudaError_t status = cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost); status != cudaSuccess)
      require_cuda(status, activities_in_flight());
    stages_in_flight = stages_aside;
  }

  void fetch(void* to, const void* from, size_t bytes) override {
    const CudaStream stream = open_stream(device_);
    require_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream.get()), "copying from it");
    require_cuda(cudaStreamSynchronize(stream.get()), "copying from it");
  }

  void clear(void* block, size_t bytes) override {
    require_cuda(cudaSetDevice(device_), "selecting it");
    if (bytes > 0) require_cuda(cudaMemset(block, 0, bytes), "clearing memory");
  }

  uint64_t make_sampler(const SamplerRequest& request) override {
    require_cuda(cudaSetDevice(device_), "selecting it");
    CudaSampler sampler(device_, request);
    return sampler.handle() == 0 ? 0 : samplers_.emplace_back(std::move(sampler)).handle();
  }

 protected:
  void* allocate_bytes(size_t bytes) override {
    void* const block = take(bytes);
    clear(block, bytes);
    return block;
  }

  const void* share_bytes(const void* values, size_t bytes) override {
    void* const block = take(bytes);
    upload(block, values, bytes);
    return block;
  }

 private:
  void* take(size_t bytes) {
    require_cuda(cudaSetDevice(device_), "selecting it");
    void* const block = take_gpu_block(device_, bytes);
    blocks_.emplace_back(block, bytes);
    bytes_held += bytes;
    return block;
  }

  int device_;
  std::vector<std::pair<void*, size_t>> blocks_;
  std::vector<CudaSampler> samplers_;
};

void require_launched(Stage stage, cudaError_t status = cudaGetLastError()) {
  stages_in_flight |= 1U << static_cast<int>(stage);
  if (status != cudaSuccess) require_cuda(status, activities_in_flight());
}

class SideStream final : public SideQueue {
 public:
  SideStream(cudaStream_t stream, int multiprocessors) : stream_(stream), multiprocessors_(multiprocessors) {}
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream() override {
    if (stages_aside != 0) cudaStreamSynchronize(stream_);  // an exception is passing
    stages_aside = 0;
  }

  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    if (stages_aside == 0) event_.order(nullptr, stream_);
    stages_aside |= 1U << static_cast<int>(stage);
    launch_stage(stage, view, wave, count, multiprocessors_, stream_);
    require_launched(stage);
  }

  void join() override {
    if (stages_aside != 0) event_.order(stream_, nullptr);
    stages_aside = 0;
  }

 private:
  cudaStream_t stream_;
  CudaEvent event_{CudaEvent::Use::Ordering};
  int multiprocessors_;
};

/// Returns the version of CUDA that the driver supports.
int require_gpu(int index) {
  int driver = 0, count = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) throw NoGpu("no NVIDIA driver is installed");
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail("the NVIDIA driver supports CUDA {}, and this build needs {}.0; update the driver ({} or later)",
         cuda_version_text(driver), CUDART_VERSION / 1000, CUDART_VERSION >= 13000 ? 580 : 525);
  }
  if (status == cudaErrorSystemDriverMismatch)
    fail("the NVIDIA driver's library and kernel module differ; restart the machine to finish the driver's update");
  if (status == cudaErrorNoDevice) {
    const char* hint = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr ? "; CUDA_VISIBLE_DEVICES may be hiding it" : "";
    throw NoGpu(fmt::format("the NVIDIA driver sees no GPU{}", hint));
  }
  if (status != cudaSuccess) fail("no NVIDIA GPU can be used: {}", cudaGetErrorString(status));
  if (index >= count) fail("there is no GPU {}: this machine shows {}, counted from 0", index, count);
  return driver;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index) : index_(index), driver_version_(require_gpu(index)) {
    require_cuda(cudaGetDeviceProperties(&properties_, index), "describing itself");
    const int capability = 10 * properties_.major + properties_.minor;
    if (capability < min_compute_capability) {
      fail("{} has compute capability {}.{}; sundog needs 7.5 or later", properties_.name, properties_.major,
           properties_.minor);
    }
    require_cuda(cudaSetDevice(index), "starting");
    require_cuda(cudaDeviceGetAttribute(&has_watchdog_, cudaDevAttrKernelExecTimeout, index), "describing itself");
    cudaFuncAttributes attributes{};
    if (const cudaError_t status = cudaFuncGetAttributes(&attributes, probe_kernel()); status != cudaSuccess) {
      fail("this build cannot run on {} ({}); configure with -DCMAKE_CUDA_ARCHITECTURES={}", properties_.name,
           cudaGetErrorString(status), capability);
    }
    load_tree_kernels();
    side_stream_ = open_stream(index);
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;
  ~CudaBackend() override { free_cached_gpu_blocks(index_); }

  std::string name() const override { return fmt::format("cuda:{} ({})", index_, properties_.name); }
  bool is_gpu() const override { return true; }
  int gpu_index() const override { return index_; }
  std::unique_ptr<Memory> make_memory() override { return std::make_unique<DeviceMemory>(index_); }

  std::shared_ptr<TreeStore> make_tree_store() override {
    return make_gpu_tree_store([index = index_] { return std::make_unique<DeviceMemory>(index); });
  }

  size_t free_bytes() const override {
    size_t free = 0, total = 0;
    require_cuda(cudaSetDevice(index_), "selecting it");
    free_cached_gpu_blocks(index_);
    require_cuda(cudaMemGetInfo(&free, &total), "reporting its memory");
    return free;
  }

  size_t held_bytes() const override { return bytes_held; }
  bool has_watchdog() const override { return has_watchdog_ != 0; }

  std::vector<std::pair<std::string, std::string>> facts() const override {
    return {{"GPU", fmt::format("{}, compute capability {}.{}, {} multiprocessors, {} MiB{}", properties_.name,
                                properties_.major, properties_.minor, properties_.multiProcessorCount,
                                properties_.totalGlobalMem >> 20, has_watchdog() ? ", under a display watchdog" : "")},
            {"Driver", fmt::format("{}, for CUDA {}", driver_release(), cuda_version_text(driver_version_))},
            {"Toolkit", "CUDA " + cuda_version_text(CUDART_VERSION)}};
  }

  bool has_grouping_stage() const override { return true; }
  size_t wavefront_count() const override { return 1; }

  uint32_t preferred_capacity() const override {
    return std::min(paths_per_multiprocessor * static_cast<uint32_t>(properties_.multiProcessorCount), max_paths);
  }

  void run(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    if (view.checks != nullptr) {
      const int status =
          checked_kernels().launch_stage(index_, stage, view, wave, count, properties_.multiProcessorCount);
      return require_launched(stage, static_cast<cudaError_t>(status));
    }
    if (stage == Stage::Group) {
      launch_grouping(view, wave, count);
    } else {
      launch_stage(stage, view, wave, count, properties_.multiProcessorCount);
    }
    require_launched(stage);
  }

  /// Not under a watchdog, where each round must be timed whole before the next is sized.
  std::unique_ptr<SideQueue> make_side_queue() override {
    if (has_watchdog()) return nullptr;
    return std::make_unique<SideStream>(side_stream_.get(), properties_.multiProcessorCount);
  }

  void wait(void* stream) override {
    require_cuda(cudaSetDevice(index_), "selecting it");
    require_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), activities_in_flight());
  }

  void run_test(const TestJob& job, uint32_t count) override {
    if (job.checks != nullptr)
      return require_cuda(static_cast<cudaError_t>(checked_kernels().launch_test(index_, job, count)),
                          "running a test");
    launch_test(job, count);
    require_cuda(cudaGetLastError(), "running a test");
  }

  void prepare(Stage stage, const RenderView& view) override {
    require_cuda(cudaSetDevice(index_), "selecting it");
    cudaFuncAttributes attributes{};
    const std::scoped_lock lock(mutex_);
    if (const StageKernel kernel = stage_kernel(stage, view); kernel != nullptr && loaded_.insert(kernel).second)
      require_cuda(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)), "loading a kernel");
  }

  double run_timed(Stage stage, const RenderView& view, const Wavefront& wave, uint32_t count) override {
    CudaEvent start, end;
    start.record();
    run(stage, view, wave, count);
    end.record();
    return end.seconds_since(start, activities_in_flight());
  }

  void resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) override {
    launch_resolve(view, paths, image);
    require_cuda(cudaGetLastError(), "resolving the image");
  }

  void compose(const ComposeJob& job, size_t pixels) override {
    require_cuda(cudaSetDevice(index_), "selecting it");
    launch_image_job(job, pixels);
    require_cuda(cudaGetLastError(), "composing the image");
    wait(nullptr);
  }

  void help_denoise(const DenoisingJob& job, size_t count) override {
    require_cuda(cudaSetDevice(index_), "selecting it");
    launch_image_job(job, count);
    require_cuda(cudaGetLastError(), "denoising the image");
  }

 private:
  int index_, driver_version_, has_watchdog_ = 0;
  cudaDeviceProp properties_{};
  std::mutex mutex_;
  std::set<StageKernel> loaded_;
  CudaStream side_stream_{nullptr, cudaStreamDestroy};
};

}  // namespace

int gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::unique_ptr<Backend> make_cuda_backend(int index) { return std::make_unique<CudaBackend>(index); }

}  // namespace sundog
