#pragma once

#include <cstdint>
#include <vector>

namespace sundog {

/// Where each item starts when items of these sizes are laid end to end, followed by the total.
/// The sum is kept in 64 bits: library scans accumulate in the input's type, which fails on flags and bytes.
template <class Sizes>
std::vector<std::uint64_t> prefix_sums(const Sizes& sizes) {
  std::vector<std::uint64_t> sums{0};
  sums.reserve(sizes.size() + 1);
  for (const auto size : sizes) sums.push_back(sums.back() + static_cast<std::uint64_t>(size));
  return sums;
}

}  // namespace sundog
