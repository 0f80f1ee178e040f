#include "scene/flat/flat_fills.h"

#include <map>

namespace sundog {
namespace {

/// Shapes that together close one region, in the space of the first.
struct Hull {
  uint32_t medium;
  Transform to_object;
  Leaves leaves;
};

void add_triangles(const Shape& shape, Hull& hull) {
  const Transform to_hull = inverse(hull.to_object) * shape.to_object;
  for (const Triangle& triangle : shape.mesh->triangles) {
    const auto corner = [&](int i) { return to_hull.point(shape.mesh->position(triangle[i])).as<float>(); };
    hull.leaves.push_back(
        triangle_leaf(corner(0), corner(1), corner(2), static_cast<uint32_t>(hull.leaves.size()), 0, 0));
  }
}

/// A closed mesh that is wound inward has a negative volume.
void turn_outward(Leaves& leaves) {
  double volume = 0;
  for (const Leaf& leaf : leaves) {
    if (is_usable(leaf))
      volume += dot(leaf.corner(0).as<double>(), cross(leaf.corner(1).as<double>(), leaf.corner(2).as<double>()));
  }
  if (volume >= 0) return;
  for (Leaf& leaf : leaves) leaf = triangle_leaf(leaf.corner(0), leaf.corner(2), leaf.corner(1), leaf.number(), 0, 0);
}

/// An object's meshes with the same fill make one hull, since a file may split a closed surface by material.
std::vector<Hull> hulls_of(const Object& object) {
  std::vector<Hull> hulls;
  std::map<uint32_t, size_t> hull_by_medium;
  for (const Shape& shape : object.shapes) {
    const uint32_t medium = shape.appearance.fill;
    if (medium == no_index || !is_invertible(shape.to_object)) continue;
    if (!shape.mesh) {
      hulls.push_back({medium, shape.to_object, {sphere_leaf({}, static_cast<float>(shape.radius), 0, 0, 0)}});
      continue;
    }
    const auto [found, is_new] = hull_by_medium.try_emplace(medium, hulls.size());
    if (is_new) hulls.push_back({medium, shape.to_object * translation(shape.mesh->origin), {}});
    add_triangles(shape, hulls[found->second]);
  }
  for (const auto& [medium, hull] : hull_by_medium) turn_outward(hulls[hull].leaves);
  return hulls;
}

}  // namespace

FlatFills::FlatFills(const Scene& scene, Vec3d origin, const BuildGoal& goal) {
  std::vector<std::vector<Placement>> in_objects(scene.objects.size());
  for (size_t object = 0; object < in_objects.size(); ++object) {
    for (Hull& hull : hulls_of(scene.objects[object])) {
      in_objects[object].push_back(
          {append(trees_, build_bvh({std::move(hull.leaves)}, goal)), hull.medium, hull.to_object});
    }
  }
  for (const Instance& instance : scene.instances) {
    if (!is_invertible(instance.to_world)) continue;
    for (const auto& [tree, medium, to_object] : in_objects[instance.object]) {
      placements_.push_back({tree, medium, translation(-origin) * instance.to_world * to_object});
    }
  }
}

FillBoxes FlatFills::boxes() const {
  FillBoxes boxes;
  for (const Placement& placement : placements_) {
    const Box& box = trees_[placement.tree].bounds;
    boxes.push_back(transformed(Boxd{box.low.as<double>(), box.high.as<double>()}, placement.transform));
  }
  return boxes;
}

Span<const FillView> FlatFills::view(Memory& memory) const {
  std::vector<BvhView> trees;
  trees.reserve(trees_.size());
  for (const Bvh& tree : trees_) trees.push_back(tree.view(memory));
  std::vector<FillView> fills;
  fills.reserve(placements_.size());
  for (const auto& [tree, medium, transform] : placements_)
    fills.push_back({trees[tree], inverse(transform).as<float>(), medium});
  return memory.copy(fills);
}

}  // namespace sundog
