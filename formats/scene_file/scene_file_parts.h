// The parts of the JSON scene file that stand by themselves. docs/reference/scene-file.md describes the keys.
#pragma once

#include "formats/context.h"
#include "formats/json_node.h"
#include "scene/edits.h"

namespace sundog {

/// By its name.
bool is_scene_file(const Path& path);

// `folder` is what the file's paths are relative to.
/// A file's path, or builtin:NAME as it stands.
std::string read_input(const JsonNode& node, const Path& folder);
Transform read_transform(const JsonNode& node);
Camera read_camera(const JsonNode& node, Camera camera);
void read_settings(const JsonNode& node, const Path& folder, RenderSettings& settings);
EnvironmentEdit read_environment_source(const JsonNode& node, const Path& folder);
/// Tints and turns what that source gives.
void adjust_environment(const JsonNode& node, Vec3d up, Environment& environment);
EnvironmentChange read_environment_change(const JsonNode& node);
Vec3d read_up(const JsonNode& node);
void read_light(const JsonNode& node, Scene& scene, Vec3d up);
/// Its images are decoded by the context's next finish().
Appearance read_material(const JsonNode& node, const Path& folder, ImportContext& context);
void read_medium(const JsonNode& node, MediumProperties& medium);

int read_priority(const JsonNode& node);
Sky read_sky(const JsonNode& node);
MaterialEdit read_material_edit(const JsonNode& node);
SceneEdits read_edits(const JsonNode& node, const Path& folder);
/// The file's style, density scale and raw layout replace those of `options`, whose other settings win.
LoadOptions read_load_options(const JsonNode& node, LoadOptions options);
/// With the keys that a placed volume has under "medium".
VolumeStyle read_whole_style(const JsonNode& node);

// Of an object that places a volume.
VolumeStyle read_volume_style(const JsonNode& node);
GridRoles read_grid_roles(const JsonNode& node);
RawLayout read_raw_layout(const JsonNode& node, RawLayout layout);

}  // namespace sundog
