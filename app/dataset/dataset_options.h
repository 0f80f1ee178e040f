// What a batch makes of each model, beyond what a render would. A list may change any of it for one model.
#pragma once

#include <memory>

#include "core/file.h"
#include "formats/model_options.h"
#include "scene/camera.h"
#include "scene/table/setting.h"

namespace sundog {

enum class ViewLayout : uint8_t { Ring, Sphere, Hemisphere };
constexpr Named<ViewLayout> view_layouts[] = {
    {"ring", ViewLayout::Ring}, {"sphere", ViewLayout::Sphere}, {"hemisphere", ViewLayout::Hemisphere}};

enum class Varied : uint8_t { EnvironmentTurn, EnvironmentIntensity, Lights, Background };
constexpr Named<Varied> varied_names[] = {{"env-rotate", Varied::EnvironmentTurn},
                                          {"env-intensity", Varied::EnvironmentIntensity},
                                          {"lights", Varied::Lights},
                                          {"background", Varied::Background}};

enum class Export : uint8_t { Nerfstudio, NerfSynthetic, Colmap, Coco };
constexpr Named<Export> export_names[] = {{"nerfstudio", Export::Nerfstudio},
                                          {"nerf-synthetic", Export::NerfSynthetic},
                                          {"colmap", Export::Colmap},
                                          {"coco", Export::Coco}};

struct DatasetOptions {
  uint32_t views = 12;
  std::optional<ViewLayout> layout;
  std::vector<double> azimuths_degrees, elevations_degrees;
  std::optional<double> radius, margin;
  double fov_degrees = 40;
  std::string camera_file;
  UpAxis cameras_up = UpAxis::Y;
  bool keeps_coordinates = false;
  std::vector<Varied> varied;
  std::vector<Export> exports;

  // Read once, for all models.
  std::shared_ptr<const std::vector<Camera>> listed_cameras;
  Path environment_folder, background_folder;  ///< If --env or --background names one.
  std::vector<std::string> environment_files, background_files;

  bool varies(Varied what) const { return std::ranges::count(varied, what) > 0; }
  bool exports_to(Export form) const { return std::ranges::count(exports, form) > 0; }
};

constexpr std::string_view views_heading = "Views", datasets_heading = "Datasets";

SettingTable settings_of(DatasetOptions& options);

}  // namespace sundog
