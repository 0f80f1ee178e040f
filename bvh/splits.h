// The two ways in which a top-down builder divides a node.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bvh/layout.h"
#include "core/parallel.h"

namespace sundog {

/// A primitive, or the part of it that lies in the box.
struct Reference {
  Box box;
  uint32_t index = 0;
};

/// Reorders the references and returns how many go left: at least one, and not all. Without SAH, half do.
size_t partition_objects(std::span<Reference> items, bool use_sah);

struct Halves {
  size_t left, right;
};

/// Divides the first `halves.left + halves.right` references of `room` at a plane, cutting triangles that cross it, if
/// that is cheaper than those halves. Stich, Friedrich and Dietrich 2009, "Spatial Splits in Bounding Volume
/// Hierarchies". The new halves lie side by side at the start of `room`.
std::optional<Halves> partition_space(std::span<Reference> room, Halves halves, std::span<const Leaf> leaves);

/// Calls fill(references, bins) on pieces of a fixed size, so that the sum does not depend on the threads. The result
/// lasts until this thread's next call.
template <class Bin, class Fill>
std::span<const Bin> fill_bins(std::span<const Reference> items, size_t size, const Fill& fill) {
  constexpr size_t piece_size = 16384;
  thread_local std::vector<Bin> total;
  if (items.size() <= piece_size) {
    total.assign(size, {});
    fill(items, total);
    return total;
  }
  const size_t pieces = (items.size() + piece_size - 1) / piece_size;
  std::vector<Bin> bins(pieces * size);
  parallel_for(pieces, [&](size_t piece) {
    const std::span<const Reference> rest = items.subspan(piece * piece_size);
    fill(rest.first(std::min(rest.size(), piece_size)), std::span(bins).subspan(piece * size, size));
  });
  total.assign(size, {});  // only now: while it waits, this thread may work on other nodes
  for (size_t bin = 0; bin < bins.size(); ++bin) total[bin % size].add(bins[bin]);
  return total;
}

}  // namespace sundog
