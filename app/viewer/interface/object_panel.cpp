// The page for the selected part's place, light and visibility.
#include "app/viewer/arranging.h"
#include "app/viewer/interface/panels.h"
#include "app/viewer/interface/widgets.h"
#include "app/viewer/navigation.h"
#include "scene/arrangement.h"

namespace sundog {
namespace {

void draw_placement(ViewerState& session, const Part& part, PartEdit& edit) {
  Placement placement = placement_of_selection(session);
  const bool has_beam = beam_of(session.assembly(), part).has_value();
  Vec3d position = placement.position();
  bool has_changed = ui::vector("Position", position, view_size(session.document.camera));
  if (has_changed) placement.offset = position - placement.pivot;
  if (!part.is_light() || has_beam) has_changed |= ui::vector("Rotation", placement.degrees, 100);
  if (!part.is_light()) has_changed |= ui::vector("Scale", placement.scale, max_component(abs(placement.scale)));
  if (has_changed && is_sound(placement)) edit.placement = placement;
  ui::label("");
  if (ImGui::Button(has_beam ? "Aim at pivot" : "Move to pivot")) send_selection_to_pivot(session);
  ImGui::SameLine();
  if (ImGui::Button("Reset") && edit.placement) {
    // What was added has no place of its own to go back to.
    const bool is_primitive = std::ranges::any_of(session.document.edits.additions, [&](const Addition& addition) {
      return addition.name == part.name && addition.original.empty();
    });
    edit.placement =
        is_primitive
            ? std::optional(Placement{.offset = placement.offset, .scale = splat(max_component(abs(placement.scale)))})
            : std::nullopt;
  }
}

void draw_glow(Rgb own, PartEdit& edit) {
  Glow glow = edit.emission.value_or(Glow::of(own));
  const bool has_new_color = ui::color("Colour", glow.color);
  if (ui::number("Intensity", glow.intensity, glow.intensity > 0 ? glow.intensity : 10, 0) || has_new_color)
    edit.emission = glow;
}

void draw_light(const Scene& scene, const Part& part, PartEdit& edit) {
  ui::heading("Light");
  const auto angle = [](const char* name, std::optional<double>& target, double now, double most) {
    ui::edit(target, now, [&](double& degrees) { return ui::slider(name, degrees, 0, most, "%.1f\u00b0", false); });
  };
  if (part.kind == Part::Kind::DistantLight) {
    const DistantLight& light = scene.distant_lights[part.index];
    draw_glow(light.irradiance, edit);
    return angle("Diameter", edit.diameter_degrees, edit.diameter_degrees.value_or(light.diameter_degrees), 90);
  }
  PointLight light = scene.point_lights[part.index];
  draw_glow(light.intensity, edit);
  if (light.cutoff_degrees >= 180) return;
  edit.apply(light);
  angle("Outer angle", edit.outer_degrees, light.cutoff_degrees, 90);
  angle("Inner angle", edit.inner_degrees, light.full_degrees, 90);
}

void draw_shapes(const Assembly& assembly, const Part& part, PartEdit& edit) {
  const Shape* const shape = only_shape(assembly.scene, part);
  ui::heading(assembly.is_lamp(part) ? "Light" : "Emission");
  draw_glow(light_of(assembly.parts.contents(part), assembly.scene), edit);
  ui::heading("Visibility");
  Visibility own = shape != nullptr ? shape->visibility : Visibility{};
  edit.visibility.apply(own);
  ui::edit(edit.visibility.is_seen, own.is_seen, [](bool& flag) { return ui::checkbox("To the camera", flag); });
  ui::edit(edit.visibility.casts_shadow, own.casts_shadow,
           [](bool& flag) { return ui::checkbox("Casts shadows", flag); });
  ui::edit(edit.visibility.is_holdout, own.is_holdout, [](bool& flag) { return ui::checkbox("Holdout", flag); });
  if (shape != nullptr && shape->mesh && !shape->is_lamp)
    ui::wrapped(fmt::format("{} {}", shape->mesh->primitives(), shape->mesh->is_point_cloud() ? "points" : "triangles"),
                true);
}

}  // namespace

void draw_object_panel(ViewerState& session) {
  const Part* const part = session.selected();
  if (part == nullptr) return ui::wrapped("Click something in the picture or in the tree, or use the Add menu.", true);
  const Assembly& assembly = session.assembly();
  SceneEdits& edits = session.document.edits;
  PartEdit& edit = edits.parts[part->name];
  ui::heading(std::string(part->label()).c_str());
  draw_placement(session, *part, edit);
  if (part->is_light()) {
    draw_light(assembly.scene, *part, edit);
  } else if (part->kind != Part::Kind::Volume) {
    draw_shapes(assembly, *part, edit);
  }
  ImGui::Spacing();
  if (ImGui::Button("Duplicate")) duplicate_selection(session);
  ImGui::SameLine();
  if (ui::toggle("Hide", edit.is_hidden)) edit.is_hidden = !edit.is_hidden;
  ImGui::SameLine();
  if (ui::toggle("Isolate", edits.isolated == part->name)) toggle_isolation(session);
  ImGui::SameLine();
  if (ImGui::Button("Delete")) delete_selection(session);
}

}  // namespace sundog
