#include "app/viewer/interface/scene_tree.h"

#include "app/viewer/interface/widgets.h"
#include "core/text.h"
#include "scene/arrangement.h"

namespace sundog {
namespace {

bool is_deleted(const SceneEdits& edits, const Part& part) {
  const auto edit = edits.parts.find(part.name);
  return edit != edits.parts.end() && edit->second.is_deleted;
}

/// What it is or, for a shape, its material's name.
std::string remark_on(const Assembly& assembly, const Part& part) {
  const Shape* const shape = only_shape(assembly.scene, part);
  if (part.is_light() || (shape != nullptr && is_light_source(*shape))) return "light";
  if (part.kind == Part::Kind::Volume) return assembly.scene.media[part.index].fire.burns() ? "fire" : "volume";
  return shape != nullptr && !part.label().starts_with(shape->name) ? printable(shape->name) : "";
}

void draw_remark(const std::string& remark) {
  ImGui::SameLine();
  ImGui::TextDisabled("%s", remark.c_str());
}

/// An eye, open or shut. Returns whether it was clicked.
bool draw_eye(bool is_open) {
  const ImVec2 corner = ImGui::GetCursorScreenPos(), middle{corner.x + ui::em(0.7f), corner.y + ui::em(0.5f)};
  const bool is_clicked = ImGui::InvisibleButton("eye", {ui::em(1.4f), ui::em(1)});
  const ImU32 color = ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_Text : ImGuiCol_TextDisabled);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const float bend : {0.55f, is_open ? -0.55f : 0.55f})
    list.AddBezierQuadratic({middle.x - ui::em(0.5f), middle.y}, {middle.x, middle.y + ui::em(bend)},
                            {middle.x + ui::em(0.5f), middle.y}, color, ui::em(0.08f), 8);
  if (is_open) list.AddCircleFilled(middle, ui::em(0.15f), color, 8);
  return is_clicked;
}

}  // namespace

bool SceneTree::is_open(const Part& part) const {
  const auto chosen = opened_.find(part.name);
  return chosen != opened_.end() ? chosen->second : part.parent == no_index;
}

void SceneTree::add_rows(const ViewerState& session, uint32_t index, int depth) {
  const Assembly& assembly = session.assembly();
  const Part& part = assembly.parts[index];
  if (is_deleted(session.document.edits, part)) return;
  const size_t place = rows_.size();
  rows_.push_back({index, depth});
  if (search_.empty() && !is_open(part)) return;
  for (const uint32_t child : part.children) add_rows(session, child, depth + 1);
  if (search_.empty() || rows_.size() > place + 1) return;
  if (lowercase(fmt::format("{} {}", part.label(), remark_on(assembly, part))).find(lowercase(search_)) ==
      std::string::npos)
    rows_.pop_back();
}

void SceneTree::list_rows(const ViewerState& session) {
  const Assembly& assembly = session.assembly();
  std::string key = fmt::format("{} {}", assembly.serial, search_);
  for (const auto& [name, edit] : session.document.edits.parts) key += edit.is_deleted ? "\n" + name : "";
  if (key == std::exchange(rows_key_, key)) return;
  rows_.clear();
  for (const uint32_t root : assembly.parts.roots()) add_rows(session, root, 0);
  cameras_.clear();
  for (size_t i = 0; i < assembly.scene.cameras.size(); ++i) {
    if (lowercase(assembly.scene.cameras[i].first + " camera").find(lowercase(search_)) != std::string::npos)
      cameras_.push_back(i);
  }
}

void SceneTree::draw_part(ViewerState& session, const Row& row) {
  const Assembly& assembly = session.assembly();
  const Part& part = assembly.parts[row.part];
  SceneEdits& edits = session.document.edits;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = max(ImGui::GetContentRegionAvail().x - ui::em(1.8f), 1.0f),
              left = corner.x + ui::em(static_cast<float>(row.depth) + 1.2f);
  if (ImGui::Selectable("##part", part.name == session.selection, ImGuiSelectableFlags_AllowDoubleClick, {width, 0})) {
    if (!part.children.empty() && ImGui::GetMousePos().x < left) {
      opened_[part.name] = !is_open(part);
      rows_key_.clear();
    } else {
      revealed_ = session.selection = part.name;
      if (ImGui::IsMouseDoubleClicked(0)) session.frame_selection();
    }
  }
  const bool is_left_out = !edits.isolated.empty() && !assembly.is_lamp(part) &&
                           !is_within(part.name, edits.isolated) && !is_within(edits.isolated, part.name);
  const ImU32 color =
      ImGui::GetColorU32(ImGuiCol_Text, is_left_out || is_removed(part, assembly.parts, edits) ? 0.4f : 1);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  if (!part.children.empty()) {
    const float x = left - ui::em(0.65f), y = corner.y + ui::em(0.5f), r = ui::em(0.28f);
    if (!search_.empty() || is_open(part)) {
      list.AddTriangleFilled({x - r, y - r / 2}, {x + r, y - r / 2}, {x, y + r}, color);
    } else {
      list.AddTriangleFilled({x - r / 2, y - r}, {x + r, y}, {x - r / 2, y + r}, color);
    }
  }
  const std::string label(part.label()), remark = remark_on(assembly, part);
  list.PushClipRect(corner, {corner.x + width, corner.y + ui::em(1.2f)}, true);
  list.AddText({left, corner.y}, color, label.c_str());
  if (remark != label)
    list.AddText({left + ImGui::CalcTextSize(label.c_str()).x + ui::em(0.6f), corner.y},
                 ImGui::GetColorU32(ImGuiCol_TextDisabled, 0.8f), remark.c_str());
  list.PopClipRect();
  ImGui::SameLine();
  const bool is_hidden = edits.parts.contains(part.name) && edits.parts[part.name].is_hidden;
  if (draw_eye(!is_hidden)) edits.parts[part.name].is_hidden = !is_hidden;
}

void SceneTree::draw(ViewerState& session, float height) {
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ui::edit_text("##search", "Search objects, lights, volumes and cameras", search_);
  const Assembly& assembly = session.assembly();
  const Part* const selected = session.selected();
  const bool reveals = selected != nullptr && std::exchange(revealed_, selected->name) != selected->name;
  for (uint32_t above = reveals ? selected->parent : no_index; above != no_index;
       above = assembly.parts[above].parent) {
    opened_[assembly.parts[above].name] = true;
    rows_key_.clear();
  }
  list_rows(session);

  ImGui::BeginChild("tree", {0, height});
  if (reveals) {
    const auto row = std::ranges::find(rows_, selected, [&](const Row& one) { return &assembly.parts[one.part]; });
    ImGui::SetScrollY(static_cast<float>(row - rows_.begin()) * ImGui::GetTextLineHeightWithSpacing() - height / 2);
  }
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(rows_.size() + cameras_.size()));
  while (clipper.Step()) {
    for (auto row = static_cast<size_t>(clipper.DisplayStart); row < static_cast<size_t>(clipper.DisplayEnd); ++row) {
      ImGui::PushID(static_cast<int>(row));
      if (row < rows_.size()) {
        draw_part(session, rows_[row]);
      } else {
        const auto& [name, camera] = assembly.scene.cameras[cameras_[row - rows_.size()]];
        if (ui::list_row(0, "    " + printable(name), name == session.document.followed_camera))
          session.choose_camera(camera, name);
        draw_remark("camera");
      }
      ImGui::PopID();
    }
  }
  if (rows_.empty() && cameras_.empty())
    ui::wrapped(search_.empty() ? "The scene is empty." : "Nothing has that name.", true);
  ImGui::EndChild();
}

}  // namespace sundog
