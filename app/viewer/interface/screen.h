// Between the world and the part of the window that shows it.
#pragma once

#include <imgui.h>

#include "app/viewer/navigation.h"

namespace sundog {

/// Places are in window units.
struct Screen {
  Camera camera;
  ImVec2 corner, size;

  float half_side() const { return min(size.x, size.y) / 2; }

  std::optional<ImVec2> place(Vec3d point) const {
    const std::optional<Vec2> seen = project(camera, point);
    if (!seen || !(std::abs(seen->x) + std::abs(seen->y) < 1e4f)) return std::nullopt;
    return ImVec2{corner.x + size.x / 2 + seen->x * half_side(), corner.y + size.y / 2 - seen->y * half_side()};
  }

  Ray3d ray(ImVec2 at) const {
    return ray_through(camera,
                       {(at.x - corner.x - size.x / 2) / half_side(), (corner.y + size.y / 2 - at.y) / half_side()});
  }

  /// The length in the world that covers so many window units at that point.
  double span(float units, Vec3d point) const { return view_size(camera, point) * units / (2 * half_side()); }

  /// Leaves out what is behind the camera.
  void line(Vec3d from, Vec3d to, ImU32 color, float width) const {
    const Vec3d forward = camera_basis(camera).forward;
    const double near = dot(from - camera.eye, forward), far = dot(to - camera.eye, forward),
                 least = 0.01 * max(near, far);
    const auto cut = [&](Vec3d end, double depth) {
      return depth < least ? from + (to - from) * ((least - near) / (far - near)) : end;
    };
    const std::optional<ImVec2> a = place(cut(from, near)), b = place(cut(to, far));
    if (least > 0 && a && b) ImGui::GetBackgroundDrawList()->AddLine(*a, *b, color, width);
  }
};

inline float distance(ImVec2 a, ImVec2 b) { return std::hypot(a.x - b.x, a.y - b.y); }

constexpr ImU32 axis_colors[] = {IM_COL32(240, 85, 90, 255), IM_COL32(125, 205, 70, 255), IM_COL32(75, 145, 250, 255)};

}  // namespace sundog
