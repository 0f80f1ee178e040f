// Host parallelism, with oneTBB kept out of the files that use it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace sundog {

/// Calls body(begin, end) on pieces of [0, count), none split below `grain`. The first exception is rethrown.
void parallel_ranges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

template <class Body>
void parallel_for(size_t count, const Body& body, size_t grain = 1) {
  parallel_ranges(count, grain, [&body](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) body(index);
  });
}

/// As parallel_for(), but of several errors the one with the lowest index is thrown, whichever thread meets it.
void parallel_with_first_error(size_t count, const std::function<void(size_t)>& body);

/// The two halves of a recursion, side by side only if they are large enough to repay that.
template <class First, class Second>
void run_both(bool are_large, const First& first, const Second& second) {
  if (are_large) return parallel_for(2, [&](size_t half) { half == 0 ? first() : second(); });
  first();
  second();
}

/// A map with just these keys. Values are moved over from `known`, or else made in parallel.
template <class Map, class Keys, class Make>
Map kept_or_made(Map& known, const Keys& keys, const Make& make) {
  Map wanted;
  std::vector<typename Map::value_type*> missing;
  for (const auto& key : keys) {
    if (!wanted.contains(key) && !wanted.insert(known.extract(key)).inserted)
      missing.push_back(&*wanted.try_emplace(key).first);
  }
  parallel_for(missing.size(), [&](size_t i) { missing[i]->second = make(missing[i]->first); });
  return wanted;
}

size_t thread_count();

/// Caps the threads of the whole process for as long as the result lives.
std::shared_ptr<void> limit_threads(size_t count);

}  // namespace sundog
