// The parts of the JSON scene file that stand by themselves. docs/scene-file.md describes the keys.
#pragma once

#include "scene/import/context.h"
#include "scene/import/json_node.h"

namespace sundog {

// `folder` is what the file's paths are relative to.
Transform read_transform(const JsonNode& node);
Camera read_camera(const JsonNode& node, Camera camera);
void read_settings(const JsonNode& node, RenderSettings& settings);
Environment read_environment(const JsonNode& node, const Path& folder, Warnings& warnings);
void read_light(const JsonNode& node, Scene& scene);
Appearance read_material(const JsonNode& node, const Path& folder, ImportContext& context);
void read_medium(const JsonNode& node, MediumProperties& medium);

}  // namespace sundog
