// What a person does to the parts of a scene, as changes to the viewer's document.
#pragma once

#include "app/viewer/viewer_state.h"

namespace sundog {

/// Adds a shape at the camera's pivot, or a light that shines on it, in a size that suits the view, and selects it.
void add_part(ViewerState& session, Addition::Kind kind);
/// Whatever was added under the name of one of them gets another.
void add_files(ViewerState& session, const std::vector<std::string>& files);

// These do nothing without a selection.
void duplicate_selection(ViewerState& session);
void delete_selection(ViewerState& session);
void toggle_isolation(ViewerState& session);
/// Turns a lamp to the camera's pivot, and moves anything else there.
void send_selection_to_pivot(ViewerState& session);

void show_all_parts(SceneEdits& edits);

/// The selection's, or else one that changes nothing and is about its middle.
Placement placement_of_selection(const ViewerState& session);
/// Whether it can be rendered and saved.
bool is_sound(const Placement& placement);
/// From the space of that placement to the world.
Transform placement_above(const ViewerState& session, const Part& part);
/// The way that a lamp shines before its placement; nothing if it shines every way, or is no lamp.
std::optional<Vec3d> beam_of(const Assembly& assembly, const Part& part);

/// The edit of a part's material, which all that share the material get. The part has one shape.
MaterialEdit& shared_material_edit(ViewerState& session, const Part& part);

}  // namespace sundog
