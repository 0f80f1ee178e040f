// What a batch makes of one model: its size, its cameras and its transforms.json.
#pragma once

#include "app/dataset/views.h"
#include "app/jobs/model_list.h"
#include "formats/json_output.h"
#include "session/setup.h"

namespace sundog {

constexpr const char* transforms_name = "transforms.json";

/// Removes a glTF model's painted sky, if it has one.
std::optional<Shape> take_sky_dome(Scene& scene);

struct Normalization {
  Transform transform;  ///< From the model's own coordinates.
  double scale = 1;
  Boxd bounds;        ///< Afterwards.
  double radius = 0;  ///< Of a sphere around their centre that holds it all.
};

/// Stands the model upright along +y, centred and at unit size unless it `keeps_coordinates`, and drops its camera and
/// its sky dome. Throws if there is nothing in it.
Normalization normalize_model(const SceneRequest& request, Scene& scene, const std::string& place, Warnings& warnings,
                              bool keeps_coordinates = false);

struct StagedModel {
  Shot shot;    ///< Lit for a view from the front, and alike for all.
  Scene scene;  ///< What that was made of, if the light varies.
  Boxd bounds;
  std::vector<DatasetView> views;
  JsonOutput transforms;  ///< All of transforms.json but the warnings.
};

StagedModel stage_model(const BatchOptions& options, const BatchModel& model, bool is_gpu, Warnings& warnings);

/// The same on every machine: sorted, and with paths from the batch's folder.
std::vector<std::string> recorded_warnings(const Warnings& warnings, const Path& batch_folder);

/// Such as 007.png.
Path view_file(const BatchOptions& options, size_t view);

/// Tells one model from another of the same path, by the contents of its file and of the companions, which are named
/// from its folder. Empty if the file cannot be read.
std::string source_mark(const std::string& input, std::span<const std::string> companions);

/// A path for JSON: as it is if that is UTF-8, and otherwise with \xNN for the stray bytes.
std::string source_text(const std::string& source);

}  // namespace sundog
