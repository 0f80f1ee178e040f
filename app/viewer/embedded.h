// Files that are built into the viewer.
#pragma once

#include <string_view>

namespace sundog {

std::string_view display_vertex_shader();
std::string_view display_fragment_shader();
/// DejaVu Sans, from the system that the viewer was built on.
std::string_view interface_font();

}  // namespace sundog
