// For large arrays that a parallel loop fills. Zeroing one first, on one thread, takes longer than that loop.
#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace sundog {

template <class T>
struct UnfillingAllocator : std::allocator<T> {
  UnfillingAllocator() = default;
  template <class Other>
  explicit UnfillingAllocator(const UnfillingAllocator<Other>& /*other*/) {}

  template <class... Args>
  void construct(T* place, Args&&... args) {
    if constexpr (sizeof...(Args) > 0) std::construct_at(place, std::forward<Args>(args)...);
  }
};

/// Its constructor and resize() leave new elements unset.
template <class T>
using UnfilledVector = std::vector<T, UnfillingAllocator<T>>;

}  // namespace sundog
