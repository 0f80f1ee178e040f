// The GPU as a processor for the builders' steps: see bvh/host_processor.h.

// Under nvcc, fmt 9 leaves constexpr off by default, and then does not compile as C++20.
#define FMT_USE_CONSTEXPR 1

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "bvh/tree_steps.h"
#include "renderer/cuda/gpu_tree_store.h"
#include "renderer/cuda/gpu_workspace.h"
#include "renderer/device.h"

namespace sundog {
namespace {

constexpr uint32_t build_block_size = 128, whole_warp = 0xffffffff;
static_assert(window_size == 32, "a lane for each cluster");

/// Scratch bytes for each primitive of an ordinary scene, and for a scene of any size.
constexpr size_t build_bytes = 288, fixed_build_bytes = size_t{4} << 20, fixed_step_bytes = 4096;
/// Below this, on average, the host has written a mesh's leaves before it is copied.
constexpr size_t least_triangles_per_mesh = 4096;

template <class Step>
__global__ void __launch_bounds__(build_block_size) step_kernel(const __grid_constant__ Step step, uint32_t count) {
  const uint32_t i = blockIdx.x * build_block_size + threadIdx.x;
  if (i < count) step(i);
}

struct WarpTeam {
  uint32_t lane;

  template <class Work>
  __device__ __forceinline__ void for_each(uint32_t count, const Work& work) const {
    if (lane < count) work(lane);
    __syncwarp();
  }

  template <class Test>
  __device__ __forceinline__ uint32_t ballot(uint32_t count, const Test& test) const {
    return __ballot_sync(whole_warp, lane < count && test(lane));
  }
};

/// Each lane climbs from a primitive of its own, and the whole warp merges the range of any lane that needs it.
__global__ void __launch_bounds__(build_block_size) cluster_kernel(const __grid_constant__ Clustering job) {
  __shared__ uint4 windows[build_block_size / window_size][sizeof(ClusterWindow) / sizeof(uint4)];
  ClusterWindow& window = *reinterpret_cast<ClusterWindow*>(windows[threadIdx.x / window_size]);
  const uint32_t i = blockIdx.x * build_block_size + threadIdx.x;
  MortonRange range{i, i, i};
  for (bool is_climbing = i < job.size(); __any_sync(whole_warp, is_climbing);) {
    is_climbing = is_climbing && job.climb(range);
    __syncwarp();
    for (uint32_t waiting = __ballot_sync(whole_warp, is_climbing && job.needs_merging(range)); waiting != 0;) {
      const int lane = highest_bit(waiting);
      waiting ^= 1U << lane;
      job.merge({__shfl_sync(whole_warp, range.first, lane), __shfl_sync(whole_warp, range.middle, lane),
                 __shfl_sync(whole_warp, range.last, lane)},
                window, WarpTeam{threadIdx.x % window_size});
    }
  }
}

class GpuProcessor : public GpuWorkspace {
 public:
  using GpuWorkspace::GpuWorkspace;

  template <class Step>
  void run(size_t count, const Step& step) const {
    step_kernel<<<blocks(count), build_block_size>>>(step, static_cast<uint32_t>(count));
    require(cudaGetLastError());
  }

  void exclusive_sum(Span<uint64_t> values) {
    with_storage([&](void* storage, size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(storage, bytes, values.data, values.data,
                                           static_cast<uint32_t>(values.size));
    });
  }

  void sort(Span<uint64_t>& keys, Span<uint32_t>& values) {
    cub::DoubleBuffer<uint64_t> key_buffers(keys.data, scratch<uint64_t>(keys.size).data);
    cub::DoubleBuffer<uint32_t> value_buffers(values.data, scratch<uint32_t>(values.size).data);
    with_storage([&](void* storage, size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(storage, bytes, key_buffers, value_buffers,
                                             static_cast<uint32_t>(keys.size), 0, 63);
    });
    keys.data = key_buffers.Current();
    values.data = value_buffers.Current();
  }

  void cluster(const Clustering& job) const {
    cluster_kernel<<<blocks(job.size()), build_block_size>>>(job);
    require(cudaGetLastError());
  }

 private:
  static uint32_t blocks(size_t count) {
    return static_cast<uint32_t>((count + build_block_size - 1) / build_block_size);
  }

  /// CUB's calls, given no storage, say how much they need.
  template <class Call>
  void with_storage(const Call& call) {
    size_t bytes = 0;
    require(call(nullptr, bytes));
    require(call(scratch<std::byte>(bytes).data, bytes));
  }
};

/// One build at a time bounds the scratch memory.
std::mutex gpu_build_mutex;

class GpuTreeStore final : public TreeStore {
 public:
  using TreeStore::TreeStore;

  bool prefers_clustering() const override { return true; }

  std::optional<Block<Leaf>> write_leaves(std::span<const MeshLeavesStep> meshes) override {
    size_t count = 0, bytes = 0;
    for (const MeshLeavesStep& mesh : meshes) {
      count += mesh.triangles.size;
      bytes += (mesh.positions.size + mesh.normals.size + mesh.triangles.size) * sizeof(Vec3) + fixed_step_bytes;
    }
    if (count < least_triangles_per_mesh * meshes.size()) return {};
    return with_room(bytes, [&](GpuProcessor& processor) -> std::optional<Block<Leaf>> {
      Block<Leaf> all{make_memory(), {}};
      all.values = all.memory->allocate<Leaf>(count);
      const Span<int64_t> unusable = processor.zeros<int64_t>(1);
      const auto place = [&](auto values) { return processor.place(std::span(values.data, values.size)); };
      Leaf* next = all.values.data;
      for (MeshLeavesStep mesh : meshes) {
        mesh.positions = place(mesh.positions);
        if (!mesh.normals.empty()) mesh.normals = place(mesh.normals);
        mesh.triangles = place(mesh.triangles);
        mesh.leaves = {std::exchange(next, next + mesh.triangles.size), mesh.triangles.size};
        mesh.unusable = unusable;
        processor.run(mesh.triangles.size, mesh);
      }
      return processor.read(unusable.data) == 0 ? std::optional(all) : std::nullopt;
    });
  }

  std::optional<StoredTree> cluster(std::span<const Leaf> primitives) override {
    return with_room(primitives.size() * build_bytes + fixed_build_bytes,
                     [&](GpuProcessor& processor) { return build_clustered_tree(processor, *this, primitives); });
  }

  std::optional<StoredTree> refit(const StoredTree& earlier, std::span<const Leaf> primitives) override {
    const size_t bytes =
        primitives.size_bytes() + earlier.leaves.count * sizeof(uint32_t) + earlier.nodes.count * sizeof(Box);
    return with_room(bytes + fixed_step_bytes, [&](GpuProcessor& processor) {
      return std::optional(build_refitted_tree(processor, *this, earlier, primitives));
    });
  }

 private:
  /// A build needs five times the room of its tree, so a scene may fit where that does not.
  template <class Work>
  std::invoke_result_t<Work, GpuProcessor&> with_room(size_t bytes, const Work& work) {
    try {
      const std::scoped_lock lock(gpu_build_mutex);
      GpuProcessor processor(make_memory(), bytes);
      return work(processor);
    } catch (const OutOfDeviceMemory&) {
      return {};
    }
  }
};

}  // namespace

std::shared_ptr<TreeStore> make_gpu_tree_store(const MemoryMaker& make_memory) {
  return std::make_shared<GpuTreeStore>(make_memory);
}

void load_tree_kernels() {
  cudaFuncAttributes attributes{};
  require_cuda(cudaFuncGetAttributes(&attributes, cluster_kernel), "loading a kernel");
}

}  // namespace sundog
