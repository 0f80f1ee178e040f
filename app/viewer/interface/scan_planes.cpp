#include "app/viewer/interface/scan_planes.h"

#include "app/viewer/interface/widgets.h"
#include "core/parallel.h"
#include "scene/patient_axes.h"
#include "volume/slice.h"

namespace sundog {
namespace {

bool is_scan(const Medium& medium) { return medium.scan.has_value() && !medium.grid->bounds().empty(); }

/// `anchor` is the share of the text's size that lies above and to the left of the place.
void write_over(ImVec2 place, ImVec2 anchor, const std::string& words, ImU32 color = IM_COL32(235, 235, 235, 255)) {
  const ImVec2 size = ImGui::CalcTextSize(words.c_str());
  const ImVec2 corner{std::round(place.x - anchor.x * size.x), std::round(place.y - anchor.y * size.y)};
  ImGui::GetWindowDrawList()->AddText({corner.x + 1, corner.y + 1}, IM_COL32_BLACK, words.c_str());
  ImGui::GetWindowDrawList()->AddText(corner, color, words.c_str());
}

}  // namespace

bool ScanPlanes::suit(const ViewerState& session) {
  return session.scene() != nullptr && std::ranges::any_of(session.scene()->scene.media, is_scan);
}

void ScanPlanes::follow_scene(const ViewerState& session) {
  if (session.frame().scene == scene_) return;
  scene_ = session.frame().scene;
  scan_ = nullptr;
  painted_.fill({{}, {}, {}});
  if (!scene_) return;
  memory_ = std::make_unique<HostMemory>();
  media_ = scene_->flat().medium_views(*memory_);
  bounds_ = {};
  for (const Medium& medium : scene_->flat().media()) {
    if (!is_scan(medium)) continue;
    bounds_.grow(medium.grid_bounds());
    if (scan_ == nullptr) scan_ = &medium;
  }
  if (scan_ == nullptr || (serial_ > 0 && min(max(point_, bounds_.low), bounds_.high) == point_)) return;
  point_ = scan_->grid_to_world().point(nearest_voxel(scan_->grid->bounds().center().as<float>()).as<double>());
}

void ScanPlanes::lay_out(Convention convention) {
  const std::optional<Transform> patient = patient_axes(scene_->flat().media());
  const ScanFacts facts = scan_->scan.value_or(ScanFacts{});
  // Without a patient, the scan's own axes stand in, with x to the right.
  const Transform own = scan_->to_world * facts.index_to_world * scaling({1, facts.is_image_stack ? -1.0 : 1.0, 1});
  const Transform frame = patient.value_or(Transform{normalize(own.x), normalize(own.y), normalize(own.z)});
  for (size_t i = 0; i < views_.size(); ++i) {
    View& view = views_[i];
    const size_t across = 2 - i;
    view.axes = slice_axes(frame, std::array{frame.x, frame.y, frame.z}[across],
                           patient ? convention : Convention::Neurological);
    const Transform to_view = inverse(view.axes);
    const Boxd seen = transformed(bounds_, to_view);
    view.extent = max(seen.size().x, seen.size().y);
    view.axes.origin = view.axes.vector({seen.center().x, seen.center().y, to_view.vector(point_).z});
    view.title = patient ? std::string(anatomical_planes[across].name) : std::string(1, "xyz"[across]);
    view.letters = patient ? side_letters(*patient, view.axes.x, view.axes.y) : "";
  }
}

void ScanPlanes::paint(int side) {
  if (image_.width != side) painted_.fill({{}, {}, {}});
  if (image_.width != side) image_ = DisplayImage(side, 3 * side);
  const Vec3d origin = scene_->flat().geometry().origin;
  for (size_t i = 0; i < views_.size(); ++i) {
    if (std::exchange(painted_[i], views_[i].axes) == views_[i].axes) continue;
    ++serial_;
    parallel_for(side, [&](size_t y) {
      for (int x = 0; x < side; ++x) {
        const Vec2 share =
            Vec2{static_cast<float>(x) + 0.5f, static_cast<float>(y) + 0.5f} * (1 / static_cast<float>(side));
        SliceBlend blend;
        for (const MediumView& medium : media_) {
          if (medium.has_grid) blend.add(medium, (views_[i].point_at(share) - origin).as<float>());
        }
        image_.at(x, static_cast<int>(i * side + y)) = to_bytes(saturate(blend.color()));
      }
    });
  }
}

std::string ScanPlanes::values_at(Vec3d point) const {
  std::string lines;
  for (size_t i = 0; i < media_.size(); ++i) {
    const Medium& medium = scene_->flat().media()[i];
    const Vec3 flat = (point - scene_->flat().geometry().origin).as<float>();
    if (float between = 0; !medium.scan || !value_in_slice(media_[i], flat, between)) continue;
    const Vec3 voxel = nearest_voxel(media_[i].world_to_grid.point(flat));
    // A brick's rounding would show in a whole number's last digits.
    float value = grid_value(media_[i].grid, voxel);
    const ValueRange all = medium.grid->range();
    if (std::abs(value - std::round(value)) <= (all.high - all.low) / 65535) value = std::round(value) + 0.0f;
    if (medium.labels && value > 0) {
      const Caption& label = medium.labels->at(static_cast<size_t>(value) - 1);
      lines += fmt::format("{:.0f}: {}\n", label.value, printable(label.name));
    } else if (!medium.labels) {
      const Vec3d index =
          inverse(medium.scan->index_to_world).point(medium.grid->grid_to_world().point(voxel.as<double>()));
      lines += fmt::format("{:.5g} at {}, {}, {}\n", value, std::lround(index.x), std::lround(index.y),
                           std::lround(index.z));
    }
  }
  return lines;
}

void ScanPlanes::draw_view(size_t index, float side) {
  const View& view = views_[index];
  const ImVec2 window = ImGui::GetWindowPos(), low{window.x, window.y + static_cast<float>(index) * side},
               high{low.x + side, low.y + side};
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddImage(texture, low, high, {0, static_cast<float>(index) / 3}, {1, static_cast<float>(index + 1) / 3});
  ImGui::SetCursorScreenPos(low);
  ImGui::InvisibleButton(view.title.c_str(), {side, side});
  const ImGuiIO& io = ImGui::GetIO();
  const Vec3d pointed = view.point_at(Vec2{io.MousePos.x - low.x, io.MousePos.y - low.y} * (1 / side));

  const Vec3d crossing = inverse(view.axes).point(point_) * (side / view.extent);
  const float x = std::floor(low.x + side / 2 + static_cast<float>(crossing.x)),
              y = std::floor(low.y + side / 2 - static_cast<float>(crossing.y));
  // Each line is where another plane cuts this one, and has its colour.
  const auto color_of = [](size_t plane) { return axis_colors[2 - plane]; };
  const auto faint = [&](size_t plane) { return (color_of(plane) & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 150); };
  const float gap = ui::em(0.6f), inset = ui::em(0.35f);
  for (const float way : {-1.0f, 1.0f}) {
    list.AddLine({x, clamp(y + way * gap, low.y, high.y)}, {x, way < 0 ? low.y : high.y}, faint(index == 2 ? 1 : 2));
    list.AddLine({x + way * gap, y}, {way < 0 ? low.x : high.x, y}, faint(index == 0 ? 1 : 0));
  }
  list.AddRect(low, high, IM_COL32(60, 62, 68, 255));
  write_over({low.x + inset, low.y + inset}, {}, view.title, color_of(index));
  const ImVec2 sides[] = {{1, 0.5f}, {0.5f, 0}, {0, 0.5f}, {0.5f, 1}};
  for (size_t i = 0; i < view.letters.size(); ++i)
    write_over({mix(low.x + inset, high.x - inset, sides[i].x), mix(low.y + inset, high.y - inset, sides[i].y)},
               sides[i], view.letters.substr(i, 1));
  if (const std::optional<double> unit = metres_per_unit(scene_->flat().media())) {
    const auto [metres, label] = scale_bar_within(*unit * view.extent / 4);
    const auto bar = static_cast<float>(metres / *unit / view.extent) * side;
    list.AddRectFilled({high.x - inset - bar, high.y - inset - 2}, {high.x - inset, high.y - inset}, IM_COL32_WHITE);
    write_over({high.x - inset, high.y - inset - 3}, {1, 1}, label);
  }

  if (ImGui::IsItemActive()) point_ = pointed;
  if (ImGui::IsItemHovered()) {
    write_over({low.x + inset, high.y - inset - ui::em(1)}, {0, 1}, values_at(pointed));
    const double steps = std::trunc(wheel_ += io.MouseWheel);
    wheel_ -= static_cast<float>(steps);
    point_ += view.axes.z * (steps / max_component(abs(inverse(scan_->grid_to_world()).vector(view.axes.z))));
  }
  const Vec3d rim = bounds_.size() * 1e-5;
  point_ = min(max(point_, bounds_.low + rim), bounds_.high - rim);
}

void ScanPlanes::draw(const ViewerState& session, float side) {
  follow_scene(session);
  if (scan_ == nullptr || side < 1) return;
  lay_out(session.document.settings.slice.convention);
  paint(static_cast<int>(std::lround(side * ImGui::GetIO().DisplayFramebufferScale.x)));
  for (size_t i = 0; i < views_.size(); ++i) draw_view(i, side);
}

void ScanPlanes::mark_point(const Screen& screen) const {
  for (size_t i = 0; scan_ != nullptr && i < views_.size(); ++i) {
    const Vec3d arm = views_[i].axes.z * screen.span(ui::em(0.8f), point_);
    screen.line(point_ - arm, point_ + arm, axis_colors[2 - i], 1.5f);
  }
}

}  // namespace sundog
