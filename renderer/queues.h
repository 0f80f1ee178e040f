// The wavefront's queues. Paths move from one queue to the next with all their state, in 16-byte columns, so every
// stage reads and writes memory in order.
#pragma once

#include "core/memory.h"
#include "shaders/path.h"

namespace sundog {

struct RayQueue {
  Span<RayStart> starts;
  Span<RayReach> reaches;

  SUNDOG_HD Ray ray(uint32_t i) const { return make_ray(load_once(starts[i]), load_once(reaches[i])); }
};

struct PathQueue {
  RayQueue rays;
  Span<Payload> throughputs;
  Span<PathHistory> histories;
  Span<PathNotes> notes;  ///< Empty unless the view needs them.

  SUNDOG_HD PathState load(uint32_t i) const {
    return {load_once(rays.starts[i]), load_once(rays.reaches[i]), load_once(throughputs[i]), load_once(histories[i]),
            notes.empty() ? PathNotes{} : notes[i]};
  }

  SUNDOG_HD void store(uint32_t i, const PathState& path) const {
    store_once(rays.starts[i], path.start);
    store_once(rays.reaches[i], path.reach);
    store_once(throughputs[i], path.throughput);
    store_once(histories[i], path.history);
    if (!notes.empty()) notes[i] = path.notes;
  }
};

/// In ShadowQueue::blocked: the ray has met a pane, and is still to be followed through it.
constexpr uint8_t blocked_by_pane = 2;

struct ShadowQueue {
  RayQueue rays;
  Span<Payload> lights;
  Span<PathKey> keys;
  Span<uint32_t> targets;
  Span<uint8_t> blocked;
  Span<ShadowNotes> notes;

  SUNDOG_HD ShadowNotes notes_of(uint32_t i) const { return notes.empty() ? ShadowNotes{} : notes[i]; }

  SUNDOG_HD ShadowRay load(uint32_t i) const {
    return {
        load_once(rays.starts[i]), load_once(rays.reaches[i]), load_once(lights[i]), keys[i], targets[i], notes_of(i)};
  }

  SUNDOG_HD void store(uint32_t i, const ShadowRay& shadow) const {
    store_once(rays.starts[i], shadow.start);
    store_once(rays.reaches[i], shadow.reach);
    store_once(lights[i], shadow.light);
    keys[i] = shadow.key;
    targets[i] = shadow.target;
    if (!notes.empty()) notes[i] = shadow.notes;
  }
};

/// Paths are shaded in at most so many groups, each of which runs much the same code.
constexpr uint32_t max_shading_groups = 16;

/// Reset before each round.
struct Counters {
  uint32_t paths = 0;      ///< In the current queue.
  uint32_t survivors = 0;  ///< In the next one.
  /// A GPU serves the atomics on one cache line in turn, and shading a cloud would wait for them.
  uint32_t spacing[126] = {};
  uint32_t shadows = 0;
  uint32_t closest_cursor = 0, any_cursor = 0;  ///< The next rays that persistent threads will take.
  uint32_t flight_cursors[2] = {};              ///< The same for tracking paths and shadow rays.
  int64_t finishing_rays = 0;                   ///< Traced by the finishing stage, outside the queues.
  uint32_t group_sizes[max_shading_groups] = {};
};

struct Wavefront {
  PathQueue current, next;
  Span<Hit> hits;
  ShadowQueue shadows;
  Counters* counters = nullptr;
  /// New paths take the numbers from this one on, and go to the slots from that one on.
  uint64_t first_new_number = 0;
  uint32_t first_new_slot = 0, new_count = 0;
  bool has_camera_paths = false;  ///< Stage::Camera makes them instead, and only the counters tell how many it kept.
  Counters* earlier_counters = nullptr;  ///< The last round's, whose shadow rays may still be under way.
  /// Written by Stage::Group: each path's group with its place there, and then the paths group by group.
  Span<uint32_t> group_marks, shading_order;
  bool is_grouped = false;

  SUNDOG_HD void drop_notes() {
    current.notes = next.notes = {};
    shadows.notes = {};
  }

  uint32_t capacity() const { return static_cast<uint32_t>(hits.size); }
  uint32_t shadows_per_path() const { return static_cast<uint32_t>(shadows.blocked.size / hits.size); }
};

inline Wavefront allocate_wavefront(Memory& memory, uint32_t capacity, uint32_t shadows_per_path, bool has_notes) {
  const size_t shadows = size_t{capacity} * shadows_per_path;
  const auto rays = [&](size_t count) {
    return RayQueue{memory.allocate<RayStart>(count), memory.allocate<RayReach>(count)};
  };
  const auto paths = [&] {
    return PathQueue{rays(capacity), memory.allocate<Payload>(capacity), memory.allocate<PathHistory>(capacity),
                     memory.allocate<PathNotes>(has_notes ? capacity : 0)};
  };
  return {.current = paths(),
          .next = paths(),
          .hits = memory.allocate<Hit>(capacity),
          .shadows = {rays(shadows), memory.allocate<Payload>(shadows), memory.allocate<PathKey>(shadows),
                      memory.allocate<uint32_t>(shadows), memory.allocate<uint8_t>(shadows),
                      memory.allocate<ShadowNotes>(has_notes ? shadows : 0)},
          .counters = memory.allocate<Counters>(1).data,
          .earlier_counters = memory.allocate<Counters>(1).data,
          .group_marks = memory.allocate<uint32_t>(capacity),
          .shading_order = memory.allocate<uint32_t>(capacity)};
}

}  // namespace sundog
