// The page for the selected volume, or the first.
#include <algorithm>

#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"
#include "scene/arrangement.h"

namespace sundog {
namespace {

void draw_roles(ViewerState& session) {
  LoadOptions& load = session.document.load;
  std::vector<std::string> names{"automatic", std::string(no_grid)};
  for (const GridInfo& grid : session.scene()->scene.grids) {
    if ((grid.is_scalar || grid.is_vector) && !grid.name.empty() && std::ranges::count(names, grid.name) == 0)
      names.push_back(grid.name);
  }
  for (const auto& [role, name] : {std::pair{"Density grid", &load.grid},
                                   {"Temperature", &load.temperature_grid},
                                   {"Flame", &load.flame_grid},
                                   {"Colour grid", &load.color_grid}}) {
    const auto chosen = ui::choose(role, name->empty() ? names[0] : *name, names);
    if (!chosen || (*chosen == 0 ? "" : names[*chosen]) == *name) continue;
    *name = *chosen == 0 ? "" : names[*chosen];
    // The edits were in the units of other grids.
    for (auto& [target, edit] : session.document.edits.volumes) {
      if (name == &load.grid) edit = {};
      edit.style.flame_range = edit.style.temperature_range = std::nullopt;
    }
  }
}

void draw_density(const Medium& medium, VolumeEdit& edit) {
  VolumeStyle& style = edit.style;
  const ValueRange range = medium.value_range();
  ui::edit(edit.density_scale, max_component(medium.properties.extinction),
           [](float& scale) { return ui::number("Density", scale, max(2 * scale, 1e-6f), 0); });
  ui::edit(style.albedo, medium.properties.albedo, [](Rgb& albedo) { return ui::color("Albedo", albedo); });
  ui::edit(style.anisotropy, medium.properties.anisotropy,
           [](float& g) { return ui::slider("Anisotropy", g, -0.99, 0.99, "%+.2f"); });
  ui::edit(style.gloss, medium.gloss, [](float& gloss) { return ui::slider("Gloss", gloss, 0, 1, "%.2f"); });
  ui::edit(style.is_surface, medium.is_surface, [](bool& is_on) { return ui::checkbox("As a surface", is_on); });
  ui::edit(style.isovalue, medium.surface_level(),
           [&](float& level) { return ui::number("Isovalue", level, std::abs(range.high - range.low) / 2); });
  ui::edit(style.is_tricubic, medium.surface.is_tricubic, [](bool& is_on) { return ui::checkbox("Tricubic", is_on); });
}

void draw_transfer_choices(const Medium& medium, VolumeStyle& style, int& selected_point) {
  const ValueRange range = medium.value_range();
  if (TransferPreset preset{};
      ui::choose("Preset", preset_name(medium.transfer).value_or("custom"), preset, transfer_presets)) {
    style.transfer = preset_transfer(preset);
    selected_point = -1;
  }
  std::vector<std::string> maps{"none"};
  for (const auto& [name, map] : colormaps) maps.emplace_back(name);
  if (const auto chosen =
          ui::choose("Colour map", medium.colormap ? name_of(colormaps, *medium.colormap) : "none", maps))
    style.colormap = *chosen == 0 ? std::nullopt : std::optional(colormaps[*chosen - 1].value);
  ui::edit(style.range, range,
           [&](ValueRange& value) { return ui::range("Range", value, std::abs(range.high - range.low)); });
  if (ValueRange window;
      medium.scan && medium.grid->range().low < -500 && ui::choose("Window", "for CT", window, ct_windows))
    style.range = window;
}

/// Without a function, the editor starts from the density as it is.
TransferFunction editable_transfer(const Medium& medium) {
  const ValueRange range = medium.value_range();
  Medium plain = medium;
  plain.colormap.reset();
  TransferFunction function = medium.transfer.empty() ? plain.density_transfer() : medium.transfer.over(range);
  const float top = max(max(medium.grid->range().high, range.high), 1e-30f);
  if (function.empty()) function.points = {{0, gray(1), 0}, {top, gray(1), top}};
  return function;
}

void draw_plot(const LoadedScene& loaded, const Medium& medium, VolumeStyle& style, int& selected_point, ImVec2 size) {
  const auto values = loaded.values.find(medium.grid.get());
  TransferFunction function = editable_transfer(medium);
  if (draw_transfer_plot(function, medium.value_range(), values == loaded.values.end() ? ValueSample() : values->second,
                         selected_point, size))
    style.transfer = function;
}

void draw_point(const Medium& medium, VolumeStyle& style, int selected_point) {
  if (TransferFunction function = editable_transfer(medium);
      draw_transfer_point(function, medium.value_range(), selected_point))
    style.transfer = function;
}

void draw_fire(const Fire& fire, VolumeStyle& style) {
  ui::edit(style.fire_gain, style.fire_gain.value_or(1),
           [](float& gain) { return ui::slider("Brightness", gain, 0, 100, "%.2f", true); });
  ui::edit(style.kelvin, fire.kelvin,
           [](ValueRange& kelvin) { return ui::range("Kelvin", kelvin, 2000, min_fire_kelvin, max_fire_kelvin); });
  const auto draw_range = [](const char* name, const RangedGrid& source, std::optional<ValueRange>& target) {
    if (source.grid)
      ui::edit(target, source.range,
               [&](ValueRange& value) { return ui::range(name, value, std::abs(value.high - value.low)); });
  };
  draw_range("Flame range", fire.flame, style.flame_range);
  draw_range("Temp. range", fire.temperature, style.temperature_range);
}

void draw_clipping(const Medium& medium, VolumeStyle& style) {
  const Boxd bounds = medium.framing_bounds();
  if (bounds.empty()) return;
  const Boxd kept = style.clip.value_or(medium.kept_bounds());
  for (int axis = 0; axis < 3; ++axis) {
    const auto percent = [&](Vec3d point) {
      return static_cast<float>(100 * (point[axis] - bounds.low[axis]) / bounds.size()[axis]);
    };
    float low = percent(kept.low), high = percent(kept.high);
    constexpr const char* names[] = {"Keep x", "Keep y", "Keep z"};
    if (!ImGui::DragFloatRange2(ui::label(names[axis]).c_str(), &low, &high, 0.4f, 0, 100, "%.0f%%", nullptr,
                                ImGuiSliderFlags_AlwaysClamp) ||
        !(low < high))
      continue;
    Boxd box = kept;
    box.low.set(axis, bounds.low[axis] + bounds.size()[axis] * low / 100);
    box.high.set(axis, bounds.low[axis] + bounds.size()[axis] * high / 100);
    style.clip = box;
  }
  ui::label("");
  if (ImGui::Button("Keep all")) style.clip.reset();
}

}  // namespace

const Part* volume_in_hand(const ViewerState& session) {
  const Assembly& assembly = session.assembly();
  const Part* const selected = session.selected();
  const Part* first = nullptr;
  for (const uint32_t index : assembly.volumes) {
    const Part& part = assembly.parts[index];
    if (selected != nullptr && is_within(part.name, selected->name)) return &part;
    const bool is_better =
        first == nullptr || (assembly.scene.media[first->index].labels && !assembly.scene.media[part.index].labels);
    if (is_better && !is_removed(part, assembly.parts, session.document.edits)) first = &part;
  }
  return first;
}

void draw_large_transfer_editor(ViewerState& session, const Part& volume, TransferEditing& editing) {
  VolumeStyle& style = session.document.edits.volumes[volume.name].style;
  const ImVec2 room = ImGui::GetContentRegionAvail();
  ImGui::BeginChild("plot", {max(room.x - ui::em(21), ui::em(4)), 0}, false, ImGuiWindowFlags_NoScrollbar);
  draw_plot(*session.scene(), session.edited_medium(volume), style, editing.selected_point,
            {ImGui::GetContentRegionAvail().x, room.y - ImGui::GetTextLineHeightWithSpacing()});
  ImGui::EndChild();
  ImGui::SameLine();
  ImGui::BeginChild("numbers");
  draw_transfer_choices(session.edited_medium(volume), style, editing.selected_point);
  draw_point(session.edited_medium(volume), style, editing.selected_point);
  if (ImGui::Button("Back to the panel")) editing.is_large = false;
  ImGui::EndChild();
}

void draw_volume_panel(ViewerState& session, TransferEditing& editing) {
  const LoadedScene& loaded = *session.scene();
  const Part* const volume = volume_in_hand(session);
  if (volume == nullptr) return ui::wrapped("The scene has no volume.", true);
  const Medium medium = session.edited_medium(*volume);
  if (medium.labels) {
    return ui::wrapped(
        fmt::format("{} is a label map. Each label is a part of the tree, with its own material.", volume->name), true);
  }
  const auto section = [](const char* name, bool is_open) {
    return ImGui::CollapsingHeader(name, is_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
  };
  ui::wrapped(fmt::format("{}: {} voxels, from {:.4g} to {:.4g}", volume->name, medium.grid->nonzero_voxels(),
                          medium.grid->range().low, medium.grid->range().high),
              true);
  ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetStyleColorVec4(ImGuiCol_MenuBarBg));
  if (section("Grids", loaded.scene.grids.size() > 1)) draw_roles(session);
  VolumeEdit& edit = session.document.edits.volumes[volume->name];
  if (section("Density and surface", true)) draw_density(medium, edit);
  if (medium.fire.glow().grid && section("Fire", true)) draw_fire(medium.fire, edit.style);
  if (!editing.is_large && section("Transfer function", true)) {
    draw_transfer_choices(medium, edit.style, editing.selected_point);
    draw_plot(loaded, medium, edit.style, editing.selected_point, {ImGui::GetContentRegionAvail().x, ui::em(8)});
    draw_point(session.edited_medium(*volume), edit.style, editing.selected_point);
    if (ImGui::Button("Enlarge under the picture")) editing.is_large = true;
  }
  if (section("Clipping", true)) draw_clipping(medium, edit.style);
  ImGui::PopStyleColor();
}

}  // namespace sundog
