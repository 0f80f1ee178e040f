// Ear clipping in the polygon's own plane.
#include <algorithm>

#include "core/parallel.h"
#include "scene/mesh.h"

namespace sundog {
namespace {

class EarClipper {
 public:
  EarClipper(std::span<const uint32_t> polygon, std::span<const Vec3d> points) : polygon_(polygon), points_(points) {
    for (size_t i = 2; i < polygon.size(); ++i) normal_ += cross(point(i - 1) - point(0), point(i) - point(0));
    for (size_t i = 0; i < polygon.size(); ++i) {
      const size_t count = polygon.size();
      if (turn((i + count - 1) % count, i, (i + 1) % count) <= 0) blockers_.push_back(i);
    }
  }

  bool is_convex() const { return blockers_.empty(); }

  void clip(Triangle* triangles) {
    const size_t count = polygon_.size();
    std::vector<size_t> next(count);
    for (size_t i = 0; i < count; ++i) next[i] = (i + 1) % count;
    // A polygon that crosses itself may have no ear, or take very long to show one. Then any corner goes.
    size_t patience = std::min<size_t>(1 << 26, 64 * count * count);
    for (size_t a = 0, left = count, tried = 0; left >= 3;) {
      const size_t b = next[a], c = next[b];
      if (tried == left) patience = 0;
      patience -= std::min(patience, blockers_.size());
      if (left > 3 && patience > 0 && !is_ear(a, b, c)) {
        a = b;
        ++tried;
        continue;
      }
      *triangles++ = {polygon_[a], polygon_[b], polygon_[c]};
      if (patience > 0) std::erase(blockers_, b);
      next[a] = c;
      --left;
      tried = 0;
    }
  }

 private:
  Vec3d point(size_t corner) const { return points_[polygon_[corner]]; }

  /// Positive where the path a, b, c turns the way that the polygon does.
  double turn(size_t a, size_t b, size_t c) const {
    return dot(cross(point(b) - point(a), point(c) - point(a)), normal_);
  }

  bool is_ear(size_t a, size_t b, size_t c) const {
    if (point(a) == point(b) || point(b) == point(c) || point(c) == point(a)) return true;  // covers nothing
    return turn(a, b, c) > 0 && std::ranges::none_of(blockers_, [&](size_t p) {
             // The bridge to a hole visits its ends twice.
             const bool is_corner = point(p) == point(a) || point(p) == point(b) || point(p) == point(c);
             return !is_corner && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
           });
  }

  std::span<const uint32_t> polygon_;
  std::span<const Vec3d> points_;
  Vec3d normal_{};
  std::vector<size_t> blockers_;  ///< Only corners that are not convex can lie inside an ear.
};

void triangulate_polygon(std::span<const uint32_t> polygon, std::span<const Vec3d> points, Triangle* triangles) {
  if (polygon.size() > 3) {
    if (EarClipper clipper(polygon, points); !clipper.is_convex()) {
      clipper.clip(triangles);
      return;
    }
  }
  for (size_t i = 2; i < polygon.size(); ++i) triangles[i - 2] = {polygon[0], polygon[i - 1], polygon[i]};
}

}  // namespace

void triangulate(std::span<const uint32_t> corners, std::span<const uint32_t> sizes, std::span<const Vec3d> points,
                 std::vector<Triangle>& triangles) {
  constexpr size_t block = 1 << 14;
  const auto triangles_in = [](uint32_t size) { return max(size, 2U) - 2; };
  std::vector<std::pair<size_t, size_t>> starts;  // each block's first corner and first triangle
  size_t corner_count = 0, triangle_count = triangles.size();
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (i % block == 0) starts.emplace_back(corner_count, triangle_count);
    corner_count += sizes[i];
    triangle_count += triangles_in(sizes[i]);
  }
  triangles.resize(triangle_count);
  parallel_for(starts.size(), [&](size_t i) {
    auto [corner, triangle] = starts[i];
    for (const uint32_t size : sizes.subspan(i * block, std::min(block, sizes.size() - i * block))) {
      triangulate_polygon(corners.subspan(corner, size), points, triangles.data() + triangle);
      corner += size;
      triangle += triangles_in(size);
    }
  });
}

}  // namespace sundog
