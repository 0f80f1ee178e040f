// All that the viewer shows, as one value: what was opened, and what was changed since.
#pragma once

#include "formats/load.h"
#include "scene/edits.h"

namespace sundog {

struct Document {
  std::vector<std::string> inputs;
  LoadOptions load;
  SceneEdits edits;
  Camera camera;
  RenderSettings settings;  ///< The size is the viewport's.
  /// Ways of looking at the image, which are neither saved nor undone. A moving picture that is denoised gives way to
  /// the true one as its samples come in.
  bool denoises = false, denoises_motion = false;
  std::optional<Vec3d> up;      ///< The world's. The camera's tilts as it orbits.
  std::string followed_camera;  ///< It is saved among the edits, but counts as part of the camera's place.

  Vec3d world_up() const { return normalize(up.value_or(Vec3d{0, 1, 0})); }
};

/// A scene file with which `sundog render` gives the viewer's image. Paths are relative to `folder`.
std::string scene_file_text(const Document& document, const Path& folder);
/// The same as one line for a shell.
std::string command_line_of(const Document& document, const Path& output);

/// The document of a file that scene_file_text() could have written, so that it can be saved over; otherwise nothing.
/// The camera and settings are left to apply_saved_view(), since they build on those of the inputs.
std::optional<Document> read_saved_document(const Path& path, const LoadOptions& options);
void apply_saved_view(const Path& path, Camera& camera, RenderSettings& settings);

// Each of these is the same for two documents unless they differ in that respect.
/// The inputs, and the settings that invalidate the load.
std::string loading_key(const Document& document);
/// The edits, and the settings that invalidate the scene.
std::string edits_key(const Document& document);
/// The settings that invalidate just the samples.
std::string sampling_key(const Document& document);
/// Whatever can be undone, and is lost if not saved: all but the camera's place, the frame and the size.
std::string history_key(const Document& document);

}  // namespace sundog
