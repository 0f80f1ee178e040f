// Adds, moves, restyles and hides the parts of a scene, by their names.
#pragma once

#include "scene/edits.h"
#include "scene/part_tree.h"

namespace sundog {

/// Makes the edits' additions, and gives each shape that they move an instance of its own. Returns the parts since the
/// mark. A viewer keeps the result while only the edits' numbers change.
PartTree assemble_parts(const SceneEdits& edits, Scene& scene, const Mark& mark, const std::string& place,
                        Warnings& warnings);

/// Applies the edits of parts, and the isolation, to a scene that was assembled for them.
void arrange_parts(const SceneEdits& edits, const PartTree& parts, Scene& scene, const std::string& place,
                   Warnings& warnings);

/// The first light among a part's contents, or black. If there is one, an edit of the emission changes only the lights.
Rgb light_of(std::span<const Part* const> contents, const Scene& scene);

/// The placements of the part and of those above it, up to `top`, whose own is left out. It may be null.
Transform placement_below(const Part* top, const Part& part, const PartTree& parts, const SceneEdits& edits);

/// Whether the edits hide or delete it or a part above it.
bool is_removed(const Part& part, const PartTree& parts, const SceneEdits& edits);

/// Points around what shows of the part, before its own placement.
std::vector<Vec3d> outline_of(const Part& part, const PartTree& parts, const Scene& scene, const SceneEdits& edits);

}  // namespace sundog
