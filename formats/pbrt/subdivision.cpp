#include "formats/pbrt/subdivision.h"

#include <algorithm>

namespace sundog::pbrt {
namespace {

/// Half-edge 3 f + j runs from corner j of face f to the next corner.
struct HalfEdges {
  std::vector<Vec3d> points;
  std::vector<uint32_t> from, twin;

  static uint32_t next(uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
  static uint32_t previous(uint32_t edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }
  uint32_t to(uint32_t edge) const { return from[next(edge)]; }
  uint32_t size() const { return static_cast<uint32_t>(from.size()); }
};

HalfEdges half_edges_of(const Mesh& mesh) {
  HalfEdges edges{std::vector<Vec3d>(mesh.positions.size())};
  for (uint32_t i = 0; i < edges.points.size(); ++i) edges.points[i] = mesh.position(i);
  for (const auto& [a, b, c] : mesh.triangles) {
    if (a != b && b != c && c != a) edges.from.insert(edges.from.end(), {a, b, c});
  }
  std::vector<std::pair<uint64_t, uint32_t>> sorted(edges.size());
  for (uint32_t edge = 0; edge < edges.size(); ++edge) {
    const uint32_t a = edges.from[edge], b = edges.to(edge);
    sorted[edge] = {uint64_t{min(a, b)} << 32 | max(a, b), edge};
  }
  std::sort(sorted.begin(), sorted.end());
  edges.twin.assign(edges.size(), no_index);
  for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    const uint32_t one = sorted[first].second, other = sorted[end - 1].second;
    if (end - first != 2 || edges.from[one] == edges.from[other]) continue;
    edges.twin[one] = other;
    edges.twin[other] = one;
  }
  return edges;
}

/// Sums of offsets to a vertex's neighbours: all of them, and those along a boundary.
struct Ring {
  Vec3d all{}, along_boundary{};
  uint32_t valence = 0, boundary_edges = 0;
};

std::vector<Ring> rings_of(const HalfEdges& edges) {
  std::vector<Ring> rings(edges.points.size());
  for (uint32_t edge = 0; edge < edges.size(); ++edge) {
    Ring &start = rings[edges.from[edge]], &end = rings[edges.to(edge)];
    const Vec3d step = edges.points[edges.to(edge)] - edges.points[edges.from[edge]];
    start.all += step;
    ++start.valence;
    if (edges.twin[edge] != no_index) continue;
    start.along_boundary += step;
    end.along_boundary += -step;
    ++start.boundary_edges;
    ++end.boundary_edges;
  }
  return rings;
}

/// Where the vertices are after one more level, or after all. One at which boundaries meet stays.
std::vector<Vec3d> relaxed(const HalfEdges& edges, const std::vector<Ring>& rings, bool to_limit) {
  std::vector<Vec3d> points = edges.points;
  for (size_t i = 0; i < points.size(); ++i) {
    const Ring& ring = rings[i];
    if (ring.boundary_edges == 2) points[i] += ring.along_boundary / (to_limit ? 6.0 : 8.0);
    if (ring.boundary_edges > 0 || ring.valence == 0) continue;
    const double weight = ring.valence == 3 ? 3.0 / 16 : 3.0 / (8.0 * ring.valence);
    points[i] += ring.all * (to_limit ? 1 / (ring.valence + 3 / (8 * weight)) : weight);
  }
  return points;
}

/// Face f becomes 4 f + j at each corner j, which is its first, and 4 f + 3 in the middle.
HalfEdges split(const HalfEdges& edges) {
  HalfEdges finer{relaxed(edges, rings_of(edges), false), std::vector<uint32_t>(4 * edges.from.size()),
                  std::vector<uint32_t>(4 * edges.from.size(), no_index)};
  std::vector<uint32_t> middles(edges.size());
  for (uint32_t edge = 0; edge < edges.size(); ++edge) {
    const uint32_t twin = edges.twin[edge];
    if (twin < edge) {
      middles[edge] = middles[twin];
      continue;
    }
    const auto opposite = [&](uint32_t of) { return edges.points[edges.from[HalfEdges::previous(of)]]; };
    const Vec3d ends = edges.points[edges.from[edge]] + edges.points[edges.to(edge)];
    middles[edge] = static_cast<uint32_t>(finer.points.size());
    finer.points.push_back(twin == no_index ? ends / 2.0 : (ends * 3.0 + opposite(edge) + opposite(twin)) / 8.0);
  }
  const auto at_corner = [](uint32_t edge) { return 12 * (edge / 3) + 3 * (edge % 3); };
  const auto in_middle = [](uint32_t edge) { return 12 * (edge / 3) + 9 + edge % 3; };
  const auto join = [&finer](uint32_t one, uint32_t other) {
    finer.twin[one] = other;
    finer.twin[other] = one;
  };
  for (uint32_t edge = 0; edge < edges.size(); ++edge) {
    const uint32_t first = at_corner(edge), before = HalfEdges::previous(edge);
    finer.from[first] = edges.from[edge];
    finer.from[first + 1] = finer.from[in_middle(edge)] = middles[edge];
    finer.from[first + 2] = middles[before];
    join(first + 1, in_middle(before));
    if (edges.twin[edge] != no_index) join(first, at_corner(HalfEdges::next(edges.twin[edge])) + 2);
  }
  return finer;
}

/// Of the inner vertex that `first` starts from, on the counter-clockwise side.
Vec3d limit_normal(const HalfEdges& edges, uint32_t first, uint32_t valence) {
  Vec3d along{}, across{};
  for (uint32_t i = 0, edge = first; i < valence; ++i, edge = edges.twin[HalfEdges::previous(edge)]) {
    const double angle = 2 * std::numbers::pi * i / valence;
    const Vec3d offset = edges.points[edges.to(edge)] - edges.points[edges.from[edge]];
    along += offset * std::cos(angle);
    across += offset * std::sin(angle);
  }
  return cross(along, across);
}

}  // namespace

Mesh loop_subdivided(const Mesh& control, int levels) {
  HalfEdges edges = half_edges_of(control);
  for (int level = 0; level < levels; ++level) edges = split(edges);
  const std::vector<Ring> rings = rings_of(edges);
  const std::vector<Vec3d> points = relaxed(edges, rings, true);

  std::vector<Vec3d> normals(points.size());
  std::vector<bool> is_done(points.size());
  for (uint32_t edge = 0; edge < edges.size(); ++edge) {
    const uint32_t vertex = edges.from[edge];
    if (rings[vertex].boundary_edges > 0) {
      normals[vertex] += cross(points[edges.to(edge)] - points[vertex],
                               points[edges.from[HalfEdges::previous(edge)]] - points[vertex]);
    } else if (!is_done[vertex]) {
      normals[vertex] = limit_normal(edges, edge, rings[vertex].valence);
      is_done[vertex] = true;
    }
  }
  Mesh mesh{.normals = std::vector<Vec3>(points.size()), .triangles = std::vector<Triangle>(edges.size() / 3)};
  mesh.set_positions(points);
  for (size_t i = 0; i < points.size(); ++i)
    mesh.normals[i] = length(normals[i]) > 0 ? -normalize(normals[i]).as<float>() : Vec3{};
  for (size_t i = 0; i < mesh.triangles.size(); ++i)
    mesh.triangles[i] = {edges.from[3 * i], edges.from[3 * i + 1], edges.from[3 * i + 2]};
  return mesh;
}

}  // namespace sundog::pbrt
