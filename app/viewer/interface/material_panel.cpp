// The list of shapes and volumes, and the material of the selected one.
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"

namespace sundog {
namespace {

std::string shape_name(const Scene& scene, const Selection& selection) {
  const Shape& shape = scene.objects[selection.object].shapes[selection.shape];
  const MaterialKind material = scene.materials[shape.appearance.material].kind;
  const std::string_view kind = material == MaterialKind::Mix ? "mix" : name_of(visible_materials, material);
  return fmt::format("{}, {}",
                     shape.source.empty() ? fmt::format("{} {}", shape.mesh ? "mesh" : "sphere", selection.shape + 1)
                                          : Path(shape.source).filename().string(),
                     shape.appearance.emits() ? "light"
                     : kind.empty()           ? "boundary"
                                              : kind);
}

std::string entry_name(const Scene& scene, const Selection& entry) {
  return entry.is_volume() ? fmt::format("volume {}", entry.medium + 1) : shape_name(scene, entry);
}

void draw_principled_editor(Principled now, MaterialEdit& edit) {
  ui::edit(edit.roughness, now.roughness.value,
           [](float& value) { return ui::slider("Roughness", value, 0, 1, "%.3f"); });
  for (const auto& [name, number] : principled_numbers) {
    float value = number.in(now);
    if (ui::slider(number.label, value, name == "film_ior" ? 1 : 0, number.high))
      edit.numbers[std::string(name)] = value;
  }
  ui::edit(edit.specular_color, now.specular_color.value, [](Rgb& color) { return ui::color("Specular tint", color); });
  ui::edit(edit.sheen_color, now.sheen_color.value, [](Rgb& color) { return ui::color("Sheen", color); });
  ui::edit(edit.is_solid, now.is_solid, [](bool& flag) { return ui::checkbox("Solid", flag); });
  if (Vec3d rate = now.absorption.as<double>();
      now.is_solid && ui::vector("Absorption", rate, max(max_component(rate), 1.0)))
    edit.absorption = min(max(rate, splat(0.0)), splat(1e29)).as<float>();
  ui::edit(edit.is_unlit, now.is_unlit, [](bool& flag) { return ui::checkbox("Unlit", flag); });
}

void draw_selection(ViewerState& session) {
  const Scene& scene = session.scene()->scene;
  const Selection& selection = session.selection();
  SceneEdits& edits = session.document.edits;
  ui::heading("Material");
  if (selection.is_volume()) {
    const std::optional<Appearance>& look = scene.media[selection.medium].surface.appearance;
    draw_material_editor(look ? scene.materials[look->material] : clay_material(),
                         edits.volumes[selection.medium].surface);
    ui::wrapped("Of the volume's surface.", true);
  } else if (selection.is_shape()) {
    const Shape& shape = scene.objects[selection.object].shapes[selection.shape];
    const Material& material = scene.materials[shape.appearance.material];
    if (material.kind == MaterialKind::Boundary) return ui::wrapped("An invisible boundary of a medium.", true);
    draw_material_editor(material, edits.materials[shape.appearance.material]);
    ui::wrapped(shape.mesh ? fmt::format("{} {}", shape.mesh->primitives(),
                                         shape.mesh->is_point_cloud() ? "points" : "triangles")
                           : "A sphere",
                true);
  } else {
    ui::wrapped("Click something in the image or the list.", true);
  }
}

}  // namespace

void draw_material_editor(const Material& material, MaterialEdit& edit) {
  const Material now = edit.applied_to(material);
  ui::edit(edit.kind, now.kind, [](MaterialKind& kind) { return ui::choose("Type", kind, visible_materials); });
  if (now.kind != MaterialKind::ThinDielectric && now.kind != MaterialKind::Mix)
    ui::edit(edit.color, now.color.value,
             [&](Rgb& color) { return ui::color(now.color.texture == no_index ? "Colour" : "Texture tint", color); });
  if (now.kind == MaterialKind::Conductor || now.kind == MaterialKind::Dielectric ||
      now.kind == MaterialKind::CoatedDiffuse) {
    const float alpha = now.roughness.is_alpha_squared ? std::sqrt(now.roughness.u.value) : now.roughness.u.value;
    ui::edit(edit.roughness, alpha, [](float& value) { return ui::slider("Roughness", value, 0, 1, "%.3f"); });
  }
  if (const std::optional<float> ior = index_of_refraction(now))
    ui::edit(edit.ior, *ior, [](float& value) { return ui::slider("Refraction", value, 1, 3, "%.3f"); });
  if (now.kind == MaterialKind::Principled) draw_principled_editor(now.principled, edit);
  ImGui::BeginDisabled(edit.empty());
  ui::label("");
  if (ImGui::Button("Revert")) edit = {};
  ImGui::EndDisabled();
}

void draw_objects_panel(ViewerState& session, bool scrolls_to_selection) {
  // Of a fixed height, so that the list does not move under the pointer.
  ImGui::BeginChild("material", {0, max(ui::em(14), 0.6f * ImGui::GetContentRegionAvail().y)});
  draw_selection(session);
  ImGui::EndChild();

  const Scene& scene = session.scene()->scene;
  std::vector<Selection> entries;
  for (uint32_t medium = 0; medium < scene.media.size(); ++medium) {
    if (scene.media[medium].grid) entries.push_back({.medium = medium});
  }
  for (uint32_t object = 0; object < scene.objects.size(); ++object) {
    for (uint32_t shape = 0; shape < scene.objects[object].shapes.size(); ++shape) entries.push_back({object, shape});
  }
  ui::heading("Objects");
  ImGui::BeginChild("objects", {0, 0});
  if (const auto found = std::ranges::find(entries, session.selection());
      scrolls_to_selection && found != entries.end())
    ImGui::SetScrollY(static_cast<float>(found - entries.begin()) * ImGui::GetTextLineHeightWithSpacing() -
                      ImGui::GetWindowHeight() / 2);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries.size()));
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      if (ui::list_row(row, entry_name(scene, entries[row]), entries[row] == session.selection()))
        session.select(entries[row]);
    }
  }
  ImGui::EndChild();
}

}  // namespace sundog
