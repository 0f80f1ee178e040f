#include "tests/support/geometry.h"

#include "bvh/intersect.h"

namespace sundog {
namespace {

void test_leaves(std::span<const Leaf> leaves, const Ray& ray, uint32_t number_offset, Nearest& nearest) {
  const ShearedRay sheared = shear_ray(ray.origin, ray.direction);
  for (const Leaf& leaf : leaves) {
    Vec2 distances{infinity, infinity};
    if (leaf.flags() & LeafFlag::sphere) {
      intersect_sphere(ray.origin, ray.direction, leaf.center(), leaf.radius(), distances);
    } else if (TriangleHit hit{}; intersect_triangle(sheared, leaf, hit)) {
      distances.x = hit.t;
    }
    const float t = distances.x > ray.t_min ? distances.x : distances.y;
    const uint32_t number = leaf.number() + number_offset;
    if (t > ray.t_min && t < ray.t_max && is_usable(leaf) &&
        std::pair(t, number) < std::pair(nearest.t, nearest.number))
      nearest = {t, number};
  }
}

}  // namespace

Leaves triangle_soup(int count, Random& random) {
  Leaves leaves;
  for (int i = 0; i < count; ++i) {
    const float size = std::exp2(random.between(-7, -1));
    const Vec3 a = random.in_cube(0.8f);
    Vec3 u = random.in_cube(size), v = i % 5 == 0 ? u * 0.9f + random.in_cube(size * 1e-3f) : random.in_cube(size);
    if (i % 4 == 0) {
      u.set(i % 3, 0);
      v.set(i % 3, 0);
    }
    leaves.push_back(triangle_leaf(a, a + u, a + v, static_cast<uint32_t>(i), 0, 0));
  }
  return leaves;
}

Leaves leaves_of(const Mesh& mesh) {
  Leaves leaves;
  leaves.reserve(mesh.triangles.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    leaves.push_back(triangle_leaf(mesh.positions[a], mesh.positions[b], mesh.positions[c],
                                   static_cast<uint32_t>(leaves.size()), 0, 0));
  }
  return leaves;
}

Mesh closed_blob() {
  return tessellate(48, 24, [](double u, double v) {
    const double z = -std::cos(v * std::numbers::pi), ring = std::sqrt(1 - z * z),
                 angle = 2 * std::numbers::pi * std::fmod(u, 1);
    const Vec3d out{ring * std::cos(angle), ring * std::sin(angle), z};
    return SurfaceSample{out * (1 + 0.1 * std::sin(9 * out.x) * std::cos(7 * out.y + out.z)), out, {}};
  });
}

std::vector<Ray> probing_rays(int count, Random& random) {
  std::vector<Ray> rays;
  for (int i = 0; i < count; ++i) {
    Vec3 direction = random.direction();
    for (int zeros = i % 6 < 4 ? 0 : i % 6 - 3; zeros > 0; --zeros)
      direction.set(random.below(3), random.below(2) == 0 ? 0.0f : -0.0f);
    direction = normalize(direction);
    const Vec3 origin = random.in_cube(1) - direction * (i % 7 == 0 ? std::exp2(random.between(0, 12)) : 0);
    rays.push_back({.origin = origin, .direction = direction, .t_max = i % 5 == 0 ? random.between(0, 1) : infinity});
  }
  return rays;
}

Nearest brute_force(const BvhInput& input, const Ray& ray) {
  Nearest nearest;
  test_leaves(input.world, ray, 0, nearest);
  for (const auto& [prototype, to_world, number_offset, label, owner_offset, end, corners, step] : input.placements) {
    const Affine to_object = inverse(to_world).as<float>();
    test_leaves(input.prototypes[prototype],
                {to_object.point(ray.origin), ray.t_min, to_object.vector(ray.direction), ray.t_max}, number_offset,
                nearest);
  }
  return nearest;
}

}  // namespace sundog
