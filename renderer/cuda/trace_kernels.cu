// Ray tracing with persistent warps.
//
// Lanes only ever wait for one another. Each ray makes the same tests in the same order whatever its neighbours do,
// so its hit cannot depend on how the queue was filled.
#include "renderer/cuda/lane_refill.h"

namespace sundog {
namespace {

// Tuned on an H100. Seven blocks leave each thread the 72 registers that a plain traversal needs without spilling.
constexpr int plain_blocks = 7, simple_blocks = 6, general_blocks = 5;

SUNDOG_HD constexpr int resident_blocks(bool plain, bool simple) {
  return plain ? plain_blocks : simple ? simple_blocks : general_blocks;
}

/// A warp fetches new rays once fewer lanes than this are busy.
constexpr int refill_lanes = 22;
/// After one round of leaf tests, a warp does another only if this many lanes want it.
constexpr int leaf_lanes = 8;

template <Query Wanted, bool Plain, bool Moves = false, bool Simple = false>
__global__ void __launch_bounds__(stage_block_size, resident_blocks(Plain, Simple))
    trace_kernel(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront wave) {
  using Queue = TraceQueue<Wanted>;
  BvhView bvh = view.scene.surfaces;
  if (!Moves) bvh.segment_roots = {};
  bvh.heeded_flags = Simple ? LeafFlag::simple : LeafFlag::all;
  const uint32_t size = Queue::size(wave);

  TraversalStack stack;  // in local memory, which leaves the whole L1 cache to the tree
  Traversal<Wanted, Plain> traversal;
  uint32_t entry = no_index;
  bool is_busy = false;
  while (true) {
    const Refill refill = take_entries(Queue::cursor(wave), !is_busy);
    if (!is_busy) {
      if (entry < size) Queue::answer(view.scene, wave, entry, traversal.hit());
      entry = refill.entry;
      begin_checks(view.checks, entry_pixel(Queue::is_shadow ? Reads::Shadows : Reads::Paths, view, wave, entry));
      is_busy = entry < size;
      if (Moves && is_busy && !view.has_one_time) {
        const uint32_t sample =
            (Queue::is_shadow ? wave.shadows.keys[entry] : wave.current.histories[entry].key).sample;
        bvh.set_time(draw_exposure(view, *Queue::pixel(wave, entry), sample).y);
      }
      if (is_busy)
        traversal.begin(bvh, Queue::rays(wave).ray(entry),
                        Queue::ignored(wave, entry, !Plain && view.scene.has_shadowless));
    }
    if (!__any_sync(all_lanes, is_busy)) return;

    const int least_busy = refill.end < size ? refill_lanes : 1;
    do {
      if (traversal.has_nodes() && !traversal.has_leaves()) traversal.visit_node(bvh, stack);
      do {
        if (traversal.has_leaves())
          traversal.test_leaf(bvh, stack, AlphaFilter{&view.scene, Queue::pixel(wave, entry)});
      } while (__popc(__ballot_sync(all_lanes, traversal.has_leaves())) >= leaf_lanes);
      is_busy = traversal.advance(stack);
    } while (__popc(__ballot_sync(all_lanes, is_busy)) >= least_busy);
  }
}

template <Query Wanted>
void launch(const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors, CUstream_st* stream) {
  const bool is_plain = view.scene.surfaces.is_plain, moves = view.scene.surfaces.moves(),
             is_simple = moves && view.scene.has_simple_leaves;
  const auto kernel = is_plain    ? trace_kernel<Wanted, true>
                      : !moves    ? trace_kernel<Wanted, false>
                      : is_simple ? trace_kernel<Wanted, false, true, true>
                                  : trace_kernel<Wanted, false, true>;
  const auto resident = static_cast<uint32_t>(resident_blocks(is_plain, is_simple) * multiprocessors);
  kernel<<<min(resident, blocks_for(count)), stage_block_size, 0, stream>>>(view, wave);
}

}  // namespace

void launch_trace(Query query, const RenderView& view, const Wavefront& wave, uint32_t count, int multiprocessors,
                  CUstream_st* stream) {
  (query == Query::Closest ? launch<Query::Closest> : launch<Query::Any>)(view, wave, count, multiprocessors, stream);
}

}  // namespace sundog
