// Scenes that are made to break a renderer.
#pragma once

#include "scene/scene.h"

namespace sundog {

/// Their names, as in "builtin:hostile:deep" without "builtin:".
std::vector<std::string> hostile_scene_names();

/// By how much to divide the sides of an image, for a scene in which each ray meets very many triangles.
int hostile_cost(std::string_view input);

/// False if `name` does not begin with "hostile". Throws, listing the names, if it does and is none of them.
bool add_hostile_scene(const std::string& name, Scene& scene);

}  // namespace sundog
