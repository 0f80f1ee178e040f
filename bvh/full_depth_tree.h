// Trees for testing a traversal. Primitive n is a triangle across the line x = n, y = 0, at z = 2.
#pragma once

#include "bvh/bvh.h"

namespace sundog {

Bvh one_leaf_tree();

/// As deep as a tree may be, with boxes that a ray along +z meets at every level, so that it leaves an entry on the
/// stack at each. With an instance of another such tree at the bottom, that fills the stack exactly.
Bvh full_depth_tree(bool is_instanced);

}  // namespace sundog
