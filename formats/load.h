// Reads any mix of inputs into one scene.
#pragma once

#include <functional>
#include <span>

#include "formats/model_options.h"
#include "formats/sequence.h"
#include "scene/objects.h"
#include "scene/volume_style.h"

namespace sundog {

/// Version 2 stands volumes upright, brings scans into one space, and gives them label maps, gloss, frames and
/// channels.
constexpr uint32_t scene_file_version = 2;

struct LoadOptions {
  std::string grid;  ///< Which grid of a volume file is density; empty picks the likeliest.
  /// Extinction per world unit at grid value 1, for every grid. Without it, scene files decide, and a bare volume file
  /// gets a value that makes it look like a cloud.
  std::optional<float> density_scale;
  /// Adds the scene named by an input "builtin:NAME".
  std::function<void(const std::string& name, Scene& scene)> add_builtin;

  std::string temperature_grid, flame_grid, color_grid, velocity_grid;  ///< As in GridRoles.
  VolumeStyle style;  ///< For every grid, over what scene files say. The clipping box is in world space.
  RawLayout raw;
  bool keeps_signs = false;              ///< Negative values in fog are to be shown, and not set to 0.
  std::optional<int64_t> frame;          ///< Of each input whose name is a FramePattern.
  std::shared_ptr<Sequences> sequences;  ///< Kept from frame to frame, so that each is surveyed once.
  std::string with;                      ///< If not empty, the JSON keys of a scene file whose objects are the inputs.
  ModelOptions model;
  std::string confine;  ///< If not empty, the folder outside which no input may read.
  Path batch_folder;    ///< If not empty, an input that reads outside both this and its own folder gets a warning.
  bool lays_scans_flat = true;  ///< See FlatScan. It is off for a checkpoint from before that layout.
  ObjectOptions object;         ///< For each input.
  std::vector<std::string> unseen, shadowless, holdouts;  ///< Names or labels of objects.
  std::string series;                                     ///< As in ScanOptions.
  std::string labels, channels;                           ///< See picks.h.
  ScanSpace scan_space;                                   ///< What it leaves open is the first scan's.
  std::optional<UpAxis> volume_up;                        ///< To which a volume that says how it stands is turned.
  Vec3d up{0, 1, 0};                                      ///< Of the world, if no scene file says.
  uint32_t scene_version = scene_file_version;            ///< Whose rules for volumes hold.

  std::vector<double> motion_frames =
      std::vector<double>(1);  ///< As from motion_frames(). With more than one, it is found how things move.
  bool keeps_motion = false;   ///< Adds to them all that any shutter within a frame either way needs.
  bool is_spectral = false;
  /// Takes the place of reading a texture's file.
  std::function<Bitmap(const Path&)> read_bitmap;

  GridRoles roles() const { return {grid, temperature_grid, flame_grid, color_grid, velocity_grid}; }

  /// Reads whatever those settings need too.
  void prepare_for(const RenderSettings& settings);
};

/// What `volume_up` is if it is not given, in a world with that way up. Volumes by themselves keep their coordinates,
/// as they do beside STL and PLY files, which have no axes of their own and are often cut from them.
UpAxis default_volume_up(std::span<const std::string> inputs, const LoadOptions& options, Vec3d up);

/// Where several inputs set the camera, the environment or the settings, the last one counts.
Scene load_scene(std::span<const std::string> inputs, const LoadOptions& options, Warnings& warnings);

}  // namespace sundog
