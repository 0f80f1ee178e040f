// The CPU as a processor for the builders' steps. renderer/cuda/tree_kernels.cu has the same interface for a GPU.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>

#include "bvh/clustering.h"
#include "core/parallel.h"

namespace sundog {

class HostProcessor {
 public:
  /// Holds anything, and lasts as long as the processor.
  template <class T>
  Span<T> scratch(size_t count) {
    void* const block = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(count * sizeof(T))).get();
    return {static_cast<T*>(block), count};
  }

  template <class T>
  Span<T> zeros(size_t count) {
    const Span<T> block = scratch<T>(count);
    std::fill_n(block.data, count, T{});
    return block;
  }

  template <class T>
  Span<T> place(std::span<const T> values) {
    const Span<T> block = scratch<T>(values.size());
    std::ranges::copy(values, block.data);
    return block;
  }

  template <class T>
  T read(const T* value) const {
    return *value;
  }

  /// Calls step(i) for each i below `count`, in any order.
  template <class Step>
  void run(size_t count, const Step& step) const {
    parallel_for(count, [&step](size_t i) { step(static_cast<uint32_t>(i)); }, 512);
  }

  static void exclusive_sum(Span<uint64_t> values) {
    std::exclusive_scan(values.data, values.data + values.size, values.data, uint64_t{0});
  }

  /// Stable, and by key. `values` count up from 0.
  static void sort(Span<uint64_t>& keys, Span<uint32_t>& values) {
    std::sort(values.data, values.data + values.size,
              [keys](uint32_t a, uint32_t b) { return std::pair(keys[a], a) < std::pair(keys[b], b); });
    std::sort(keys.data, keys.data + keys.size);
  }

  void cluster(const Clustering& job) const {
    run(job.size(), [&job](uint32_t i) {
      thread_local ClusterWindow window;
      for (MortonRange range{i, i, i}; job.climb(range);) {
        if (job.needs_merging(range)) job.merge(range, window, TeamOfOne{});
      }
    });
  }

  /// The work between these two is what a build's time counts.
  void start_clock() {}
  static double stop_clock() { return 0; }

 private:
  struct TeamOfOne {
    template <class Work>
    void for_each(uint32_t count, const Work& work) const {
      for (uint32_t i = 0; i < count; ++i) work(i);
    }

    template <class Test>
    uint32_t ballot(uint32_t count, const Test& test) const {
      uint32_t mask = 0;
      for (uint32_t i = 0; i < count; ++i) mask |= uint32_t{test(i)} << i;
      return mask;
    }
  };

  std::vector<std::unique_ptr<std::byte[]>> blocks_;
};

}  // namespace sundog
