// The page for the selected part's material.
#include "app/viewer/arranging.h"
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"
#include "assets/presets.h"

namespace sundog {
namespace {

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
  if (Vec3d radius = now.subsurface_radius.as<double>();
      now.subsurface.value > 0 && ui::vector("Free path", radius, max(max_component(radius), 1e-3)))
    edit.subsurface_radius = min(max(radius, splat(0.0)), splat(1e14)).as<float>();
  ui::edit(edit.is_solid, now.is_solid, [](bool& flag) { return ui::checkbox("Solid", flag); });
  if (Vec3d rate = now.absorption.as<double>();
      now.is_solid && ui::vector("Absorption", rate, max(max_component(rate), 1.0)))
    edit.absorption = min(max(rate, splat(0.0)), splat(1e29)).as<float>();
  ui::edit(edit.is_unlit, now.is_unlit, [](bool& flag) { return ui::checkbox("Unlit", flag); });
}

void draw_material_editor(const Material& material, MaterialEdit& edit, Theme& theme) {
  if (const std::optional<size_t> preset = theme.choose_material()) edit = material_presets()[*preset].value;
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
  if (now.is_solid())
    ui::edit(edit.priority, now.priority, [](int& rank) { return ui::slider("Priority", rank, -10, 10, "%.0f"); });
  if (now.kind == MaterialKind::Principled) draw_principled_editor(now.principled, edit);
  ImGui::BeginDisabled(edit.empty());
  ui::label("");
  if (ImGui::Button("Revert")) edit = {};
  ImGui::EndDisabled();
}

/// Null if the part has no surface.
const Shape* first_shape(const Assembly& assembly, const Part& part) {
  if (const Shape* const shape = only_shape(assembly.scene, part)) return shape;
  for (const Part* inner : assembly.parts.contents(part)) {
    if (inner->is_instance())
      return &assembly.scene.objects[assembly.scene.instances[inner->index].object].shapes.front();
  }
  return nullptr;
}

}  // namespace

void draw_material_panel(ViewerState& session, Theme& theme, bool& edits_part_alone) {
  const Assembly& assembly = session.assembly();
  const Scene& scene = assembly.scene;
  const Part* const part = session.selected();
  SceneEdits& edits = session.document.edits;
  if (part != nullptr && part->kind == Part::Kind::Volume) {
    const std::optional<Appearance>& look = scene.media[part->index].surface.appearance;
    ui::wrapped("For the volume as a surface.", true);
    return draw_material_editor(look ? scene.materials[look->material] : clay_material(),
                                edits.volumes[part->name].surface, theme);
  }
  const Shape* const shape = part == nullptr || assembly.is_lamp(*part) ? nullptr : first_shape(assembly, *part);
  if (shape == nullptr) return ui::wrapped("Select something that has a surface.", true);
  const Material& material = scene.materials[shape->appearance.material];
  MaterialEdit& own = edits.parts[part->name].material;
  if (only_shape(scene, *part) == nullptr || !part->children.empty()) {
    ui::wrapped("For every surface in it. Select one to change it alone.", true);
    return draw_material_editor(material, own, theme);
  }
  if (material.kind == MaterialKind::Boundary) return ui::wrapped("An invisible boundary of a medium.", true);
  bool is_alone = edits_part_alone || !own.empty();
  if (ImGui::Checkbox("Only this part, and not all that share it", &is_alone)) edits_part_alone = is_alone;
  if (!is_alone) own = {};
  MaterialEdit& shared = shared_material_edit(session, *part);
  draw_material_editor(is_alone ? shared.applied_to(material) : material, is_alone ? own : shared, theme);
}

}  // namespace sundog
