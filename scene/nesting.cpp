#include "scene/nesting.h"

#include <algorithm>

#include "core/parallel.h"
#include "scene/crossings.h"

namespace sundog {
namespace {

constexpr size_t probes_per_shape = 7;

/// The medium at the ray's end, given the one at its start.
uint32_t medium_along(const FlatGeometry& geometry, const Ray& ray, uint32_t first_medium) {
  HostMemory memory;
  std::vector<Crossing> crossings;
  for (const Bvh* bvh : {&geometry.surfaces, &geometry.boundaries}) {
    CrossingSearch search;
    for (Crossing crossing; search.next({}, bvh->view(memory), ray, crossing);) {
      const Crossing previous = crossings.empty() ? Crossing{} : crossings.back();
      const bool repeats = crossing.shape == previous.shape && crossing.goes_outside == previous.goes_outside &&
                           crossing.t - previous.t <= crossing.uncertainty;  // at an edge
      if (!repeats) crossings.push_back(crossing);
    }
  }
  std::ranges::sort(crossings, {}, &Crossing::t);

  std::vector<uint32_t> entered{first_medium};
  for (const Crossing& crossing : crossings) {
    const MediumPair& media = geometry.shapes[crossing.shape].appearance.media;
    if (!media.is_nested) {
      entered.back() = media.after_crossing(entered.back(), crossing.goes_outside);
    } else if (!crossing.goes_outside) {
      entered.push_back(media.inside);
    } else if (const auto left = std::find(entered.begin() + 1, entered.end(), media.inside); left != entered.end()) {
      entered.erase(left);
    }
  }
  return entered.back();
}

/// Comes in from the vacuum around the scene, along a line that ordinary edges and faces do not follow.
uint32_t medium_from_outside(const FlatGeometry& geometry, Vec3 point) {
  Box bounds = geometry.surfaces.bounds;
  bounds.grow(geometry.boundaries.bounds);
  if (bounds.empty() || !(min(max(point, bounds.low), bounds.high) == point)) return no_index;
  const Vec3 down = normalize(Vec3{0.0137f, -1, 0.0291f});
  const float distance = 1.5f * (bounds.high.y - point.y) + 1e-3f * bounds.size().y;
  return medium_along(geometry, {point - down * distance, 0, down, distance}, no_index);
}

}  // namespace

void add_probes(std::span<const Leaf> leaves, const Transform& to_world, std::vector<Probe>& probes) {
  for (size_t i = 0; i < probes_per_shape; ++i) {
    const Leaf& leaf = leaves[i * leaves.size() / probes_per_shape];
    if (!is_usable(leaf)) continue;
    const auto step = static_cast<float>(i);
    const Vec3 on_sphere =
        leaf.center() + sample_sphere({(step + 0.5f) / probes_per_shape, 0.382f * step}) * leaf.radius();
    const Surface surface = surface_on_leaf<Detail::Geometry>({}, leaf, {0.29f, 0.33f, 0.38f}, on_sphere);
    const float size = surface.is_sphere ? leaf.radius() : length(surface.du);
    const Vec3 outside = surface.position + surface.normal * (1e-3f * size + 8 * surface.clearance);
    probes.push_back({leaf.owner(), to_world.point(outside.as<double>()).as<float>()});
  }
}

void resolve_nesting(FlatGeometry& geometry) {
  const std::vector<Probe>& probes = geometry.probes;
  std::vector<uint32_t> found(probes.size());
  parallel_for(probes.size(), [&](size_t i) { found[i] = medium_from_outside(geometry, probes[i].point); });
  for (size_t first = 0, end = 0; first < probes.size(); first = end) {
    while (end < probes.size() && probes[end].shape == probes[first].shape) ++end;
    const std::span votes = std::span(found).subspan(first, end - first);
    geometry.shapes[probes[first].shape].appearance.media.outside =
        std::ranges::max(votes, {}, [&](uint32_t medium) { return std::ranges::count(votes, medium); });
  }
}

uint32_t medium_at_eye(const FlatGeometry& geometry, const Camera& camera) {
  const auto local = [&](Vec3d point) { return (point - geometry.origin).as<float>(); };
  if (!camera.medium_anchor) return medium_from_outside(geometry, local(camera.eye));
  const Vec3 anchor = local(*camera.medium_anchor), way = local(camera.eye) - anchor;
  return medium_along(geometry, {anchor, 0, normalize_or(way, {}), length(way)}, camera.medium);
}

}  // namespace sundog
