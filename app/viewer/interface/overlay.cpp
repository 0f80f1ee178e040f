#include "app/viewer/interface/overlay.h"

#include "app/viewer/arranging.h"
#include "app/viewer/interface/widgets.h"
#include "scene/arrangement.h"

namespace sundog {
namespace {

/// More would hide the picture. The rest are in the tree.
constexpr size_t max_marked_lamps = 64;

struct LampMark {
  const Part* part;
  Transform to_world;  ///< Its placements.
  Vec3d position;
};

std::vector<LampMark> lamp_marks(const ViewerState& session) {
  const Assembly& assembly = session.assembly();
  const SceneEdits& edits = session.document.edits;
  std::vector<LampMark> marks;
  for (const uint32_t index : std::span(assembly.lamps).last(min(assembly.lamps.size(), max_marked_lamps))) {
    const Part& part = assembly.parts[index];
    if (is_removed(part, assembly.parts, edits)) continue;
    const Transform to_world = placement_below(nullptr, part, assembly.parts, edits);
    if (part.kind == Part::Kind::PointLight) {
      marks.push_back({&part, to_world, to_world.point(assembly.scene.point_lights[part.index].position)});
    } else if (part.kind != Part::Kind::DistantLight) {
      marks.push_back({&part, to_world, to_world.point(assembly.scene.instances[part.index].to_world.origin)});
    } else if (const auto edit = edits.parts.find(part.name); edit != edits.parts.end() && edit->second.placement) {
      marks.push_back({&part, to_world, to_world.point(edit->second.placement.value_or(Placement{}).pivot)});
    }
  }
  return marks;
}

}  // namespace

void draw_floor_grid(const ViewerState& session, const Screen& screen) {
  constexpr int half_count = 20, pieces = 10;
  const Transform& axes = session.scene()->axes;
  const RenderSettings& settings = session.document.settings;
  const double step = std::pow(10, std::round(std::log10(view_size(screen.camera) / 8)));
  const Vec3d pivot = axes.transposed(screen.camera.target) / step;
  const Vec3d middle{std::round(pivot.x), settings.wants_ground ? settings.ground_level.value_or(0) / step : 0,
                     std::round(pivot.z)};
  for (const int across : {0, 2}) {
    const Vec3d side = unit_vector(across).as<double>(), along = unit_vector(2 - across).as<double>();
    for (int line = -half_count; line <= half_count; ++line) {
      const double number = middle[across] + line;
      const ImU32 color =
          number == 0 ? axis_colors[largest_axis(abs(axes.vector(along)))] : IM_COL32(150, 150, 150, 255);
      const auto point = [&](double piece) { return side * line + along * (half_count * (2 * piece / pieces - 1)); };
      for (int piece = 0; piece < pieces; ++piece) {  // in pieces, so that it fades towards its rim
        const double strength =
            (1 - length(point(piece + 0.5)) / half_count) * (std::fmod(number, 10) == 0 ? 230 : 120);
        if (strength <= 0) continue;
        screen.line(axes.vector(middle + point(piece)) * step, axes.vector(middle + point(piece + 1)) * step,
                    (color & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, static_cast<int>(strength)), 1);
      }
    }
  }
}

void draw_axes(const Screen& screen) {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const auto [right, up, forward] = camera_basis(screen.camera);
  const ImVec2 middle{screen.corner.x + ui::em(3.4f), screen.corner.y + screen.size.y - ui::em(3.4f)};
  std::array order{0, 1, 2};
  std::ranges::sort(order, std::greater(), [&forward = forward](int axis) { return forward[axis]; });
  for (const int axis : order) {
    const ImVec2 tip{middle.x + ui::em(2.1f) * static_cast<float>(right[axis]),
                     middle.y - ui::em(2.1f) * static_cast<float>(up[axis])};
    const std::string name(1, static_cast<char>('X' + axis));
    list.AddLine(middle, tip, axis_colors[axis], ui::em(0.13f));
    list.AddCircleFilled(tip, ui::em(0.6f), axis_colors[axis]);
    list.AddText(nullptr, ui::em(0.9f), {tip.x - 0.45f * ImGui::CalcTextSize(name.c_str()).x, tip.y - ui::em(0.45f)},
                 IM_COL32_BLACK, name.c_str());
  }
}

void draw_selection_box(const ViewerState& session, const Screen& screen) {
  const Part* const part = session.selected();
  const Boxd& box = session.selection_box();
  if (part == nullptr || box.empty() || session.assembly().is_lamp(*part)) return;
  const Transform to_world = placement_below(nullptr, *part, session.assembly().parts, session.document.edits);
  // The corners alone, which hide little of the picture.
  for (int index = 0; index < 8; ++index) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d from = box.corner(index), to = from + (box.corner(index ^ 1 << axis) - from) * 0.18;
      screen.line(to_world.point(from), to_world.point(to), ImGui::GetColorU32(ImGuiCol_CheckMark), ui::em(0.1f));
    }
  }
}

void draw_lamps(const ViewerState& session, const Screen& screen) {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const Assembly& assembly = session.assembly();
  for (const auto& [part, to_world, position] : lamp_marks(session)) {
    const ImU32 color =
        part->name == session.selection ? ImGui::GetColorU32(ImGuiCol_CheckMark) : IM_COL32(170, 170, 170, 200);
    if (const Shape* const shape = only_shape(assembly.scene, *part)) {
      const Transform pose = to_world * assembly.scene.instances[part->index].to_world * shape->to_object;
      for (const Vec3d corner : {Vec3d{0.5, 0.5, 0}, {-0.5, 0.5, 0}, {-0.5, -0.5, 0}, {0.5, -0.5, 0}})
        screen.line(pose.point(corner), pose.point({-corner.y, corner.x, 0}), color, ui::em(0.08f));
    }
    const std::optional<ImVec2> at = screen.place(position);
    if (!at) continue;
    if (const std::optional<Vec3d> beam = beam_of(assembly, *part))
      screen.line(position, position + normalize(to_world.vector(*beam)) * screen.span(ui::em(5), position), color,
                  ui::em(0.08f));
    list.AddCircleFilled(*at, ui::em(0.42f), IM_COL32(0, 0, 0, 150));
    list.AddCircleFilled(*at, ui::em(0.28f), IM_COL32(255, 235, 170, 255));
  }
}

const Part* lamp_at(const ViewerState& session, const Screen& screen, ImVec2 pointer) {
  for (const LampMark& mark : lamp_marks(session)) {
    if (const std::optional<ImVec2> at = screen.place(mark.position); at && distance(*at, pointer) < ui::em(0.8f))
      return mark.part;
  }
  return nullptr;
}

}  // namespace sundog
