// Loop 1987, "Smooth Subdivision Surfaces Based on Triangles", with Warren's weights, which pbrt uses too.
#pragma once

#include "scene/mesh.h"

namespace sundog::pbrt {

/// Splits each triangle into 4^levels, with positions and normals on the limit surface. An edge that is not between
/// exactly two triangles of one winding is a boundary. As in pbrt, the normals are on the clockwise side.
Mesh loop_subdivided(const Mesh& control, int levels);

}  // namespace sundog::pbrt
