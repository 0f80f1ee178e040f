// Checks a hierarchy, whoever built it.
#pragma once

#include <optional>
#include <string>

#include "bvh/bvh.h"

namespace sundog {

/// The first thing that would make a traversal miss a primitive, leave its arrays or overflow its stack: a node or leaf
/// without exactly one parent, too many levels, a primitive that is absent, or one that the boxes above it do not hold.
/// The parts of a split triangle must together hold a lattice of points on it.
std::optional<std::string> find_flaw(const Tree& tree, size_t primitives);
/// The same for each tree, and that each instance's box holds its tree.
std::optional<std::string> find_flaw(const Bvh& bvh);

}  // namespace sundog
