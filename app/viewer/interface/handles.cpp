#include "app/viewer/interface/handles.h"

#include "app/viewer/arranging.h"
#include "app/viewer/interface/imgui_input.h"
#include "app/viewer/interface/widgets.h"

namespace sundog {
namespace {

constexpr float arm_ems = 6, hub_ems = 0.6f, grip_ems = 0.55f;
constexpr double min_scale_factor = 1e-3;

float distance_to_segment(ImVec2 point, ImVec2 a, ImVec2 b) {
  const float x = b.x - a.x, y = b.y - a.y;
  const float share = clamp(((point.x - a.x) * x + (point.y - a.y) * y) / max(x * x + y * y, 1e-6f), 0.0f, 1.0f);
  return distance(point, {a.x + share * x, a.y + share * y});
}

/// Nothing if the ray runs along the plane, or away from it.
std::optional<Vec3d> meet_plane(const Ray3d& ray, Vec3d point, Vec3d normal) {
  const double t = dot(point - ray.origin, normal) / dot(ray.direction, normal);
  return t > 0 && is_finite(t) ? std::optional(ray.origin + ray.direction * t) : std::nullopt;
}

double snapped(double value, double step) { return step > 0 ? std::round(value / step) * step : value; }

/// So that a quarter turn reads 90, and not 89.99999999999999.
Vec3d tidied(Vec3d degrees) {
  for (int axis = 0; axis < 3; ++axis) degrees.set(axis, std::round(degrees[axis] * 1e9) / 1e9 + 0.0);
  return degrees;
}

}  // namespace

float Handles::Handle::distance_to(ImVec2 pointer) const {
  if (form == Form::Hub) return distance(pointer, outline.front()) < ui::em(hub_ems + 0.2f) ? 0 : infinity;
  float least = infinity;
  for (size_t i = 1; i < outline.size(); ++i)
    least = min(least, distance_to_segment(pointer, outline[i - 1], outline[i]));
  return least;
}

/// Handles that are seen end on or edge on are left out, since they could not be steered.
std::vector<Handles::Handle> Handles::lay_out(const ViewerState& session, const Screen& screen) const {
  using enum Handle::Form;
  const Part* const part = session.selected();
  if (part == nullptr) return {};
  const Placement placement = placement_of_selection(session);
  const Transform above = placement_above(session, *part);
  const Transform axes = tool == Tool::Scale ? above * euler_rotation(placement.degrees) : Transform{};
  const Vec3d hub = above.point(placement.position());
  const std::optional<ImVec2> middle = screen.place(hub);
  if (!middle) return {};
  const double reach = screen.span(ui::em(arm_ems), hub);
  const Vec3d sight = normalize(screen.ray(*middle).direction), forward = camera_basis(screen.camera).forward;
  std::vector<Handle> handles;
  const auto add = [&](Handle::Form form, int axis, Vec3d way, const std::vector<Vec3d>& points) {
    Handle handle{form, axis, way};
    for (const Vec3d& point : points) {
      if (const std::optional<ImVec2> at = screen.place(hub + point * reach)) handle.outline.push_back(*at);
    }
    if (handle.outline.size() == points.size()) handles.push_back(std::move(handle));
  };
  for (int axis = 0; axis < 3; ++axis) {
    const auto column = [&](int index) { return normalize(axes.vector(unit_vector(index % 3).as<double>())); };
    const Vec3d way = column(axis), u = column(axis + 1), v = column(axis + 2);
    const double facing = std::abs(dot(way, sight));
    if (tool == Tool::Turn) {
      // The half that faces the camera, or all of a ring that is seen face on.
      const double front = std::atan2(-dot(v, sight), -dot(u, sight)), sweep = facing > 0.9 ? 2 * pi : 1.1 * pi;
      std::vector<Vec3d> arc(49);
      for (size_t i = 0; i < arc.size(); ++i) {
        const double angle = front + sweep * (static_cast<double>(i) / static_cast<double>(arc.size() - 1) - 0.5);
        arc[i] = (u * std::cos(angle) + v * std::sin(angle)) * 0.9;
      }
      add(Ring, axis, way, arc);
      continue;
    }
    if (facing < 0.98) add(Arm, axis, way, {way * 0.2, way});
    if (tool == Tool::Move && facing > 0.25)
      add(Plate, axis, way, {(u + v) * 0.3, u * 0.48 + v * 0.3, (u + v) * 0.48, u * 0.3 + v * 0.48, (u + v) * 0.3});
  }
  if (tool != Tool::Turn) add(Hub, 0, forward, {Vec3d{}});
  return handles;
}

Placement Handles::dragged(Drag& drag, const Screen& screen) const {
  const Handle& handle = drag.handle;
  Placement placement = drag.start;
  const ImVec2 pointer = ImGui::GetMousePos();
  const Vec3d hub = drag.above.point(placement.position());
  const ImVec2 middle = screen.place(hub).value_or(drag.pointer);
  const double snaps = snapping.is_on != ImGui::GetIO().KeyCtrl ? 1 : 0;
  const CameraBasis basis = camera_basis(screen.camera);
  if (tool == Tool::Turn) {
    const auto angle_of = [&](ImVec2 at) { return std::atan2(middle.y - at.y, at.x - middle.x); };
    const double now = angle_of(pointer) - angle_of(drag.pointer);
    drag.angle += std::remainder(now - std::exchange(drag.last_angle, now), 2 * std::numbers::pi);
    const Vec3d anticlockwise = screen.ray(middle).direction * dot(cross(basis.right, basis.up), basis.forward);
    const double degrees = snapped(std::copysign(180 / std::numbers::pi, dot(handle.way, anticlockwise)) * drag.angle,
                                   snaps * snapping.degrees);
    const Vec3d axis = inverse(drag.above).vector(handle.way) * std::copysign(1.0, drag.above.determinant());
    placement.degrees = tidied(euler_degrees(rotation(degrees, axis) * euler_rotation(placement.degrees)));
    drag.readout = fmt::format("{:.1f}\u00b0", degrees);
    return placement;
  }
  // An arm is followed in the plane through it that faces the camera best.
  const bool is_arm = handle.form == Handle::Form::Arm;
  const Vec3d normal = is_arm ? cross(handle.way, cross(screen.ray(middle).direction, handle.way)) : handle.way;
  const Vec3d from = meet_plane(screen.ray(drag.pointer), hub, normal).value_or(hub);
  const Vec3d to = meet_plane(screen.ray(pointer), hub, normal).value_or(from);
  if (tool == Tool::Scale) {
    const double free = is_arm ? dot(to - hub, handle.way) / dot(from - hub, handle.way)
                               : std::exp((pointer.x - drag.pointer.x + drag.pointer.y - pointer.y) / ui::em(12));
    const double factor =
        is_finite(free) ? clamp(snapped(free, snaps * snapping.factor), min_scale_factor, 1 / min_scale_factor) : 1;
    for (int axis = 0; axis < 3; ++axis)
      placement.scale.set(axis, placement.scale[axis] * (!is_arm || axis == handle.axis ? factor : 1));
    drag.readout = fmt::format("\u00d7 {:.3g}", factor);
    return placement;
  }
  Vec3d way = is_arm ? handle.way * dot(to - from, handle.way) : to - from;
  if (handle.form == Handle::Form::Plate) way.set(handle.axis, 0);
  for (int axis = 0; axis < 3; ++axis) way.set(axis, snapped(way[axis], snaps * snapping.distance_for(screen.camera)));
  placement.offset += inverse(drag.above).vector(way);
  drag.readout = fmt::format("{:.3g}", length(way));
  return placement;
}

bool Handles::follow_input(ViewerState& session, const Screen& screen, bool is_over) {
  const ImGuiIO& io = ImGui::GetIO();
  auto& edits = session.document.edits.parts;
  if (drag_) {
    const bool is_cancelled = ui::is_pressed(keys::escape);
    if (is_cancelled) {
      edits[drag_->part].placement = drag_->before;
    } else if (io.MouseDown[0] && (io.MouseDelta.x != 0 || io.MouseDelta.y != 0)) {
      if (const Placement next = dragged(*drag_, screen); is_sound(next)) edits[drag_->part].placement = next;
    }
    if (is_cancelled || !io.MouseDown[0]) drag_.reset();
    return true;
  }
  hovered_.reset();
  const std::vector<Handle> handles = lay_out(session, screen);
  const auto nearest =
      std::ranges::min_element(handles, {}, [&](const Handle& handle) { return handle.distance_to(io.MousePos); });
  if (!is_over || nearest == handles.end() || nearest->distance_to(io.MousePos) > ui::em(grip_ems)) return false;
  if (ImGui::IsAnyMouseDown() && !io.MouseClicked[0]) return false;
  hovered_ = {nearest->form, nearest->axis};
  if (!io.MouseClicked[0] || io.MouseDoubleClicked[0]) return false;
  drag_ = {*nearest,
           session.selection,
           edits[session.selection].placement,
           placement_of_selection(session),
           placement_above(session, *session.selected()),
           io.MousePos};
  return true;
}

void Handles::draw(const ViewerState& session, const Screen& screen) const {
  using enum Handle::Form;
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  constexpr ImU32 shade = IM_COL32(0, 0, 0, 110);
  for (const auto& [form, axis, way, outline] : lay_out(session, screen)) {
    const bool is_active = hovered_ == std::pair(form, axis);
    if (drag_ && !is_active && form != Hub) continue;
    const ImU32 color = is_active ? IM_COL32(255, 225, 120, 255) : form == Hub ? IM_COL32_WHITE : axis_colors[axis];
    const auto count = static_cast<int>(outline.size());
    const ImVec2 tip = outline.back();
    if (form == Plate)
      list.AddConvexPolyFilled(outline.data(), count - 1, (color & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 100));
    for (const auto& [paint, ems] : {std::pair{shade, 0.3f}, {color, 0.16f}}) {
      if (form == Hub) list.AddCircle(tip, ui::em(hub_ems), paint, 24, ui::em(ems - 0.04f));
      list.AddPolyline(outline.data(), count, paint, 0, ui::em(form == Plate ? ems / 2 : ems));
    }
    if (form != Arm) continue;
    const float side = ui::em(0.36f), length = max(distance(outline.front(), tip), 1e-3f);
    const float x = side * (tip.x - outline.front().x) / length, y = side * (tip.y - outline.front().y) / length;
    if (tool == Tool::Scale) list.AddRectFilled({tip.x - side, tip.y - side}, {tip.x + side, tip.y + side}, color);
    if (tool == Tool::Move)
      list.AddTriangleFilled({tip.x + 2 * x, tip.y + 2 * y}, {tip.x - x - y, tip.y - y + x},
                             {tip.x - x + y, tip.y - y - x}, color);
  }
  if (drag_ && !drag_->readout.empty()) ImGui::SetTooltip("%s", drag_->readout.c_str());
}

}  // namespace sundog
