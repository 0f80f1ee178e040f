// Arrays whose parts come and go, while kernels index them as a whole.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>

#include "core/error.h"
#include "core/memory.h"

namespace sundog {

using MemoryMaker = std::function<std::unique_ptr<Memory>()>;

/// A range of an Arena, which is given back when its last copy is gone.
struct ArenaRange {
  uint32_t first = 0, count = 0;
  std::shared_ptr<void> lease;

  /// Keeps the whole range taken.
  ArenaRange part(size_t offset, size_t size) const {
    return {first + static_cast<uint32_t>(offset), static_cast<uint32_t>(size), lease};
  }
};

/// A range keeps its place, and is not reused while anything holds it. So the next version of a scene can be written
/// beside the present one, which stays whole if that fails. One thread at a time may take and write ranges; any may
/// read or release them.
template <class T>
class Arena {
 public:
  explicit Arena(MemoryMaker make_memory) : make_memory_(std::move(make_memory)) {}

  /// The first gap that is large enough. Growing replaces the block, and earlier views keep the old one.
  ArenaRange take(size_t count) {
    if (count == 0) return {};
    const std::scoped_lock lock(taken_->mutex);
    size_t first = 0;
    for (const auto& [start, size] : taken_->ranges) {
      if (start - first >= count) break;
      first = start + size;
    }
    // Not fail(), whose format strings nvcc cannot check.
    if (first + count > no_index) throw Error("the scene has more than 4294967295 primitives, vertices or nodes");
    if (first + count > block_.values.size) grow(first + count);
    taken_->ranges[first] = count;
    return {
        static_cast<uint32_t>(first), static_cast<uint32_t>(count), {nullptr, [taken = taken_, first](void*) {
                                                                       const std::scoped_lock giving_back(taken->mutex);
                                                                       taken->ranges.erase(first);
                                                                     }}};
  }

  void write(const ArenaRange& range, std::span<const T> values) {
    if (!values.empty()) block_.memory->upload(at(range).data, values.data(), values.size_bytes());
  }

  ArenaRange add(std::span<const T> values) {
    ArenaRange range = take(values.size());
    write(range, values);
    return range;
  }

  Block<T> block() const {
    const std::scoped_lock lock(taken_->mutex);
    return block_;
  }
  /// In the arena's memory, until the next take().
  Span<T> at(const ArenaRange& range) const { return {block().values.data + range.first, range.count}; }
  std::vector<T> read(const ArenaRange& range) const {
    const Block<T> now = block();
    return Block<T>{now.memory, {now.values.data + range.first, range.count}}.read();
  }

 private:
  struct Taken {
    std::mutex mutex;
    std::map<size_t, size_t> ranges;  ///< Lengths, by where they start.
  };

  /// A scene that never changes gets exactly what it needs.
  void grow(size_t needed) {
    Block<T> larger{make_memory_(), {}};
    larger.values = larger.memory->template allocate<T>(block_.values.empty() ? needed : needed + needed / 8);
    if (!block_.values.empty())
      larger.memory->upload(larger.values.data, block_.values.data, block_.values.size * sizeof(T));
    block_ = std::move(larger);
  }

  MemoryMaker make_memory_;
  std::shared_ptr<Taken> taken_ = std::make_shared<Taken>();
  Block<T> block_;
};

}  // namespace sundog
