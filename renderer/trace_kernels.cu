// Ray tracing with persistent warps (Aila and Laine 2009): a lane whose ray is done takes the next from the queue.
//
// Lanes only ever wait for one another. Each ray makes the same tests in the same order whatever its neighbours do,
// so its hit cannot depend on how the queue was filled.
#include "renderer/kernels.h"

namespace sundog {
namespace {

constexpr uint32_t block_size = 128, warp_size = 32, all_lanes = 0xffffffff;

// Tuned on an H100. Seven blocks leave each thread the 72 registers that a plain traversal needs without spilling.
constexpr int plain_blocks = 7, general_blocks = 5;
/// A warp fetches new rays once fewer lanes than this are busy.
constexpr int refill_lanes = 22;
/// After one round of leaf tests, a warp does another only if this many lanes want it.
constexpr int leaf_lanes = 8;

template <Query Wanted, bool Plain>
__global__ void __launch_bounds__(block_size, Plain ? plain_blocks : general_blocks)
    trace_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  using Queue = TraceQueue<Wanted>;
  const BvhView& bvh = view.scene.surfaces;
  const AlphaFilter filter{&view.scene};
  const uint32_t size = Queue::size(wave), lane = threadIdx.x % warp_size;

  TraversalStack stack;  // in local memory, which leaves the whole L1 cache to the tree
  Traversal<Wanted, Plain> traversal;
  uint32_t entry = no_index;
  bool is_busy = false;
  while (true) {
    const uint32_t idle = __ballot_sync(all_lanes, !is_busy), idle_count = __popc(idle);
    const uint32_t first = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(&Queue::cursor(wave), idle_count) : 0, 0);
    if (!is_busy) {
      if (entry < size) Queue::answer(wave, entry, traversal.hit());
      entry = first + __popc(idle & ((1U << lane) - 1));
      is_busy = entry < size;
      if (is_busy) traversal.begin(Queue::rays(wave).ray(entry), Queue::ignored(wave, entry));
    }
    if (!__any_sync(all_lanes, is_busy)) return;

    const int least_busy = first + idle_count < size ? refill_lanes : 1;
    do {
      if (traversal.has_nodes() && !traversal.has_leaves()) traversal.visit_node(bvh, stack);
      do {
        if (traversal.has_leaves()) traversal.test_leaf(bvh, stack, filter);
      } while (__popc(__ballot_sync(all_lanes, traversal.has_leaves())) >= leaf_lanes);
      is_busy = traversal.advance(stack);
    } while (__popc(__ballot_sync(all_lanes, is_busy)) >= least_busy);
  }
}

template <Query Wanted>
void launch(const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors) {
  const bool is_plain = view.scene.surfaces.is_plain;
  const auto kernel = is_plain ? trace_kernel<Wanted, true> : trace_kernel<Wanted, false>;
  const auto resident = static_cast<uint32_t>((is_plain ? plain_blocks : general_blocks) * multiprocessors);
  kernel<<<min(resident, (count + block_size - 1) / block_size), block_size>>>(view, wave);
}

}  // namespace

void launch_trace(Query query, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors) {
  (query == Query::Closest ? launch<Query::Closest> : launch<Query::Any>)(view, wave, count, multiprocessors);
}

}  // namespace sundog
