// Opacity against value, as points to drag over a histogram.
#include <algorithm>

#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"

namespace sundog {
namespace {

/// Opacity goes up with its square root, because faint values matter most.
struct Plot {
  ImVec2 corner, size;
  ValueRange values;
  float top;

  float x_of(float value) const {
    return corner.x + size.x * clamp((value - values.low) / (values.high - values.low), 0.0f, 1.0f);
  }
  ImVec2 place(const TransferPoint& point) const {
    return {x_of(point.value), corner.y + size.y * (1 - std::sqrt(min(point.opacity / top, 1.0f)))};
  }
  float value_at(float x) const { return values.at(clamp((x - corner.x) / size.x, 0.0f, 1.0f)); }
  float opacity_at(float y) const { return top * square(clamp(1 - (y - corner.y) / size.y, 0.0f, 1.0f)); }
};

void draw_histogram(const Plot& plot, const ValueSample& values, ImDrawList& list) {
  std::vector<double> bins(plot.size.x > ui::em(30) ? 128 : 64);
  for (const auto& [value, voxels] : values.entries()) {
    const float share = (value - plot.values.low) / (plot.values.high - plot.values.low);
    if (share >= 0 && share <= 1) bins[std::min(static_cast<size_t>(share * bins.size()), bins.size() - 1)] += voxels;
  }
  const double highest = std::log1p(max(std::ranges::max(bins), 1.0));
  const float width = plot.size.x / bins.size(), bottom = plot.corner.y + plot.size.y;
  for (size_t i = 0; i < bins.size(); ++i) {
    const float left = plot.corner.x + width * static_cast<float>(i);
    list.AddRectFilled({left, bottom - plot.size.y * static_cast<float>(square(std::log1p(bins[i]) / highest))},
                       {left + width, bottom}, ui::packed(gray(0.24f)));
  }
}

void draw_curve(const Plot& plot, const TransferFunction& function, int selected_point, ImDrawList& list) {
  const int columns = clamp(static_cast<int>(plot.size.x / 2), 1, 400);
  const float bottom = plot.corner.y + plot.size.y;
  ImVec2 before = plot.place(function.at(plot.values.low));
  for (int i = 1; i <= columns; ++i) {
    const TransferPoint point = function.at(plot.values.at(static_cast<float>(i) / static_cast<float>(columns)));
    const ImVec2 at = plot.place(point);
    list.AddRectFilled({before.x, at.y}, {at.x, bottom}, ui::packed(linear_to_srgb(point.color), 0.45f));
    list.AddLine(before, at, ui::packed(gray(0.9f)), ui::em(0.1f));
    before = at;
  }
  for (int i = 0; i < std::ssize(function.points); ++i) {
    const ImVec2 at = plot.place(function.points[i]);
    list.AddCircleFilled(at, ui::em(0.42f),
                         i == selected_point ? ImGui::GetColorU32(ImGuiCol_CheckMark) : ui::packed(gray(0.05f)));
    list.AddCircleFilled(at, ui::em(0.28f), ui::packed(linear_to_srgb(function.points[i].color)));
  }
}

int point_under_mouse(const Plot& plot, const TransferFunction& function) {
  int nearest = -1;
  float least = ui::em(0.8f);
  for (int i = 0; i < std::ssize(function.points); ++i) {
    const ImVec2 at = plot.place(function.points[i]), mouse = ImGui::GetMousePos();
    if (const float distance = std::hypot(at.x - mouse.x, at.y - mouse.y); distance < least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

/// A point cannot pass its neighbours.
void move_point(std::vector<TransferPoint>& points, int index, float value) {
  points[index].value = clamp(value, index > 0 ? points[index - 1].value : -1e30f,
                              index + 1 < std::ssize(points) ? points[index + 1].value : 1e30f);
}

bool follow_mouse(const Plot& plot, TransferFunction& function, int& selected_point) {
  std::vector<TransferPoint>& points = function.points;
  const ImVec2 mouse = ImGui::GetMousePos();
  const int under = point_under_mouse(plot, function);
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right) && under >= 0 && points.size() > 1) {
    points.erase(points.begin() + under);
    selected_point = -1;
    return true;
  }
  if (ImGui::IsItemClicked()) {
    selected_point = under;
    if (under >= 0) return false;
    TransferPoint added = function.at(plot.value_at(mouse.x));
    added.opacity = plot.opacity_at(mouse.y);
    const auto place = points.insert(std::ranges::upper_bound(points, added.value, {}, &TransferPoint::value), added);
    selected_point = static_cast<int>(place - points.begin());
    return true;
  }
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2) || selected_point < 0) return false;
  move_point(points, selected_point, plot.value_at(mouse.x));
  points[selected_point].opacity = plot.opacity_at(mouse.y);
  return true;
}

}  // namespace

bool draw_transfer_plot(TransferFunction& function, ValueRange range, const ValueSample& values, int& selected_point,
                        ImVec2 size) {
  if (selected_point >= std::ssize(function.points)) selected_point = -1;
  const float margin = ui::em(0.5f);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  size = {max(size.x, 4 * margin), max(size.y, 4 * margin)};
  ImGui::InvisibleButton("transfer", size, ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight);
  // The scale holds still during a drag.
  float& top = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID("top"), 1);
  const float highest = std::ranges::max(function.points, {}, &TransferPoint::opacity).opacity;
  if (!ImGui::IsItemActive()) top = highest > 1 || (highest > 0 && highest < 0.01f) ? highest : 1;
  const Plot plot{{corner.x + margin, corner.y + margin},
                  {size.x - 2 * margin, size.y - 2 * margin},
                  {min(range.low, range.high), max(range.low, range.high)},
                  top};
  const bool has_changed = follow_mouse(plot, function, selected_point);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, ImGui::GetColorU32(ImGuiCol_MenuBarBg),
                     ImGui::GetStyle().FrameRounding);
  draw_histogram(plot, values, list);
  draw_curve(plot, function, selected_point, list);
  list.AddText({plot.corner.x + margin, corner.y + margin / 2}, ImGui::GetColorU32(ImGuiCol_TextDisabled),
               fmt::format("opacity {:.3g}", top).c_str());
  const int marks = clamp(static_cast<int>(plot.size.x / ui::em(9)), 1, 10);
  for (int mark = 0; mark <= marks; ++mark) {
    const float share = static_cast<float>(mark) / static_cast<float>(marks), x = plot.corner.x + share * plot.size.x;
    const std::string value = fmt::format("{:.4g}", plot.values.at(share));
    const float width = ImGui::CalcTextSize(value.c_str()).x;
    list.AddLine({x, plot.corner.y}, {x, corner.y + size.y}, ui::packed(gray(1), 0.08f));
    list.AddText({clamp(x - width / 2, corner.x, corner.x + size.x - width), corner.y + size.y + ui::em(0.2f)},
                 ImGui::GetColorU32(ImGuiCol_TextDisabled), value.c_str());
  }
  ImGui::Dummy({0, ui::em(0.9f)});
  return has_changed;
}

bool draw_transfer_point(TransferFunction& function, ValueRange range, int selected_point) {
  if (selected_point < 0 || selected_point >= std::ssize(function.points)) {
    ui::wrapped("Click to add a point, drag to move it, and right-click to remove it.", true);
    return false;
  }
  TransferPoint& point = function.points[selected_point];
  float value = point.value;
  bool has_changed = ui::number("Point value", value, std::abs(range.high - range.low));
  if (has_changed) move_point(function.points, selected_point, value);
  has_changed |= ui::number("Opacity", point.opacity, max(point.opacity, 0.1f), 0, 1e15f);
  return ui::color("Point colour", point.color) || has_changed;
}

}  // namespace sundog
