// A counting sort of the paths by the code that will shade them. Shading is larger than the instruction cache, so it
// gains twice: the lanes of a warp agree, and so do the warps of a multiprocessor.
#include "renderer/cuda/lane_refill.h"

namespace sundog {
namespace {

/// Large, since each block adds to the totals once.
constexpr uint32_t group_block_size = 512;

/// The kinds of material come first.
enum ExtraGroup : uint8_t {
  Layered = static_cast<uint8_t>(MaterialKind::Mix) + 1,
  Transmissive,
  Volume,
  Escaped,
  Idle
};
static_assert(Idle < max_shading_groups);

__device__ __forceinline__ uint32_t shading_group(const SceneView& scene, const Hit& hit) {
  if (!is_on_mesh(scene, hit)) return hit.found() ? Volume : Escaped;
  const Material& material = scene.materials.materials[scene.shapes[shape_of(scene, hit)].appearance.material];
  if (material.kind != MaterialKind::Principled || !material.principled.is_layered())
    return static_cast<uint32_t>(material.kind);
  return material.principled.transmission.value > 0 ? Transmissive : Layered;
}

__global__ void __launch_bounds__(group_block_size)
    mark_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  const uint32_t count = wave.counters->paths;
  if (blockIdx.x * group_block_size >= count) return;
  __shared__ uint32_t sizes[max_shading_groups], starts[max_shading_groups];
  const uint32_t i = blockIdx.x * group_block_size + threadIdx.x, lane = threadIdx.x % warp_size;
  if (threadIdx.x < max_shading_groups) sizes[threadIdx.x] = 0;
  const uint32_t group = i < count ? shading_group(view.scene, wave.hits[i]) : uint32_t{Idle};
  __syncthreads();

  // A warp's paths keep their order, so that shading still reads whole sectors.
  const uint32_t alike = __match_any_sync(all_lanes, group);
  const int leader = highest_bit(alike);
  const uint32_t first = static_cast<int>(lane) == leader ? atomicAdd(&sizes[group], __popc(alike)) : 0;
  const uint32_t place = __shfl_sync(all_lanes, first, leader) + __popc(alike & ((1U << lane) - 1));
  __syncthreads();
  if (threadIdx.x < Idle && sizes[threadIdx.x] > 0)
    starts[threadIdx.x] = atomicAdd(&wave.counters->group_sizes[threadIdx.x], sizes[threadIdx.x]);
  __syncthreads();
  if (i < count) wave.group_marks[i] = (starts[group] + place) * max_shading_groups + group;
}

__global__ void __launch_bounds__(group_block_size) order_kernel(const __grid_constant__ Wavefront wave) {
  const uint32_t i = blockIdx.x * group_block_size + threadIdx.x;
  if (i >= wave.counters->paths) return;
  const uint32_t mark = wave.group_marks[i];
  uint32_t place = mark / max_shading_groups;
  SUNDOG_UNROLL
  for (uint32_t group = 0; group < Escaped; ++group)
    place += group < mark % max_shading_groups ? wave.counters->group_sizes[group] : 0;
  wave.shading_order[place] = i;
}

}  // namespace

void launch_grouping(const RenderView& view, const Wavefront& wave, uint32_t count) {
  const uint32_t blocks = (count + group_block_size - 1) / group_block_size;
  mark_kernel<<<blocks, group_block_size>>>(view, wave);
  order_kernel<<<blocks, group_block_size>>>(wave);
}

}  // namespace sundog
