// Geometry to trace against, and the slow answer.
#pragma once

#include "bvh/bvh.h"
#include "core/ray.h"
#include "scene/mesh.h"
#include "tests/support/numbers.h"

namespace sundog {

/// Within the cube from -1 to 1, of very mixed sizes and shapes, some flat along an axis.
Leaves triangle_soup(int count, Random& random);
Leaves leaves_of(const Mesh& mesh);

/// Closed, bumpy, and star-shaped around the origin, with a radius near 1.
Mesh closed_blob();

/// From in and around that cube; a third lie in an axis plane or along an axis, with zeros of either sign.
std::vector<Ray> probing_rays(int count, Random& random);

struct Nearest {
  float t = infinity;
  uint32_t number = no_index;
};

/// Tests every primitive of every instance.
Nearest brute_force(const BvhInput& input, const Ray& ray);

}  // namespace sundog
