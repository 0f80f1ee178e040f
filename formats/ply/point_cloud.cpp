// The spacing is the median, over some probes, of the distance to the fourth nearest point. On a surface, that is
// nearly the same for a square lattice as for random points of equal density.
#include "formats/ply/point_cloud.h"

#include <algorithm>
#include <array>

#include "core/random.h"

namespace sundog {
namespace {

constexpr size_t probe_count = 255, rough_sample = 1 << 14;
/// Spheres of half a square's diagonal leave no gap in a lattice.
constexpr double radius_by_spacing = 0.71;
/// A few points are no surface, and should look like points.
constexpr double largest_radius_by_size = 0.02;

struct SpacingProbe {
  Vec3d point;
  std::array<double, 4> nearest{infinity, infinity, infinity, infinity};  ///< Squared and increasing.

  void meet(Vec3 other) {
    const Vec3d apart = other.as<double>() - point;
    double distance = dot(apart, apart);
    if (!(distance > 0 && distance < nearest.back())) return;
    for (double& known : nearest) {
      if (distance < known) std::swap(distance, known);
    }
  }
};

double median_spacing(std::vector<SpacingProbe> probes) {
  const auto middle = probes.begin() + static_cast<std::ptrdiff_t>(probes.size() / 2);
  std::ranges::nth_element(probes, middle, {}, [](const SpacingProbe& probe) { return probe.nearest.back(); });
  return std::sqrt(middle->nearest.back());
}

void sort_along(std::vector<SpacingProbe>& probes, int axis) {
  std::ranges::sort(probes, {}, [axis](const SpacingProbe& probe) { return probe.point[axis]; });
}

/// Without the outermost probes, which may be strays.
Vec3d inner_extent(std::vector<SpacingProbe>& probes) {
  const size_t strays = probes.size() / 32;
  Vec3d extent{};
  for (int axis = 0; axis < 3; ++axis) {
    sort_along(probes, axis);
    extent.set(axis, probes[probes.size() - 1 - strays].point[axis] - probes[strays].point[axis]);
  }
  return extent;
}

/// A sample bounds the spacing from above, so each point then need meet only the probes in a slab of that width.
double point_spacing(std::span<const Vec3> points, std::vector<SpacingProbe> probes, int axis) {
  sort_along(probes, axis);
  std::vector<SpacingProbe> rough = probes;
  for (size_t i = 0; i < points.size(); i += 1 + points.size() / rough_sample) {
    for (SpacingProbe& probe : rough) probe.meet(points[i]);
  }
  const double bound = median_spacing(rough);
  if (points.size() < rough_sample) return bound;
  const auto along = [axis](const SpacingProbe& probe) { return probe.point[axis]; };
  for (const Vec3& point : points) {
    auto probe = std::ranges::lower_bound(probes, point[axis] - bound, {}, along);
    for (; probe != probes.end() && along(*probe) <= point[axis] + bound; ++probe) probe->meet(point);
  }
  return min(median_spacing(probes), bound);
}

}  // namespace

void make_point_cloud(Mesh& mesh, const std::string& place, Warnings& warnings) {
  mesh.normals = std::vector<Vec3>();
  mesh.uvs = std::vector<Vec2>();
  // Scanners write NaN for every ray that met nothing.
  size_t kept = 0;
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    if (!is_finite(mesh.positions[i])) continue;
    if (!mesh.colors.empty()) mesh.colors[kept] = mesh.colors[i];
    mesh.positions[kept++] = mesh.positions[i];
  }
  if (kept < mesh.positions.size())
    warnings.add(place, "left out {} points that are NaN or infinite", mesh.positions.size() - kept);
  mesh.positions.resize(kept);
  if (!mesh.colors.empty()) mesh.colors.resize(kept);
  if (kept == 0) return;

  std::vector<SpacingProbe> probes(std::min(kept, probe_count));
  for (uint32_t i = 0; i < probes.size(); ++i)
    probes[i].point = mesh.positions[kept > probe_count ? hash(i) % kept : i].as<double>();
  const Vec3d extent = inner_extent(probes);
  const double size = length(extent) > 0 ? length(extent) : max(length(mesh.position(0)), 1.0);
  const double spacing = point_spacing(mesh.positions, probes, largest_axis(extent));
  mesh.point_radius = static_cast<float>(min(radius_by_spacing * spacing, largest_radius_by_size * size));
}

}  // namespace sundog
