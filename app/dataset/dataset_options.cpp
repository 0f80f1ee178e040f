#include "app/dataset/dataset_options.h"

#include "formats/cameras/camera_file.h"

namespace sundog {
namespace {

Parser<std::vector<double>> angles_within(double limit) {
  Parser<std::vector<double>> parser = list_of({1});
  parser.parse = [limit](const std::string& text) {
    std::vector<double> angles;
    for (const std::string& part : split_list(text)) angles.push_back(real_in(-limit, limit)(part));
    return angles;
  };
  return parser;
}

}  // namespace

// clang-format off
SettingTable settings_of(DatasetOptions& options) {
  using enum Invalidates;
  DatasetOptions& o = options;
  return {
      {"views", "N", bound(o.views, whole_in(1, max_listed_cameras)), "views", Samples,
       views_heading, {"Sets the number of cameras for each model."}},
      {"layout", "NAME", bound(o.layout, one_of(view_layouts)), "layout", Samples,
       views_heading, {"Spreads the cameras evenly over this shape.", "sphere, or hemisphere with --ground"}},
      {"azimuth", "DEG,...", bound(o.azimuths_degrees, angles_within(360)), "azimuth", Samples,
       views_heading, {"Puts a camera at each of these angles about the up axis, from +z towards +x."}},
      {"elevation", "DEG,...", bound(o.elevations_degrees, angles_within(90)), "elevation", Samples,
       views_heading,
       {"Sets a ring's elevation, or the azimuths'. As many as those pair up; others give every combination.", "20"}},
      {"radius", "R", bound(o.radius, real_in(1e-6, 1e12)), "radius", Samples,
       views_heading, {"Sets the distance of the cameras from the model's centre.", "the least that shows all"}},
      {"margin", "SHARE", bound(o.margin, real_in(0, 0.45)), "margin", Samples,
       views_heading, {"Leaves this share of the image empty on each side of the model's bounding sphere.", "little"}},
      {"fov", "DEG", bound(o.fov_degrees, real_in(1, 150)), "fov", Samples,
       views_heading, {"Sets the field of view in degrees, across the shorter side."}},
      {"cameras", "FILE", bound(o.camera_file, any_text()), "cameras", Samples,
       views_heading, {"Takes the cameras from a transforms.json, or from the folder of a COLMAP model."}},
      {"cameras-up", "x|y|z", bound(o.cameras_up, one_of(up_axes)), "cameras_up", Samples,
       views_heading, {"Says which axis is up in that file. Its cameras are turned so that it becomes +y."}},
      {"no-normalize", "", bound(o.keeps_coordinates, on_or_off()), "no_normalize", Load,
       views_heading, {"Leaves each model's position, size and up axis as they are."}},
      {"vary", "NAME,...", bound(o.varied, some_of(varied_names)), "vary", Scene,
       datasets_heading, {"Draws these anew for each view. So does a folder for --env or --background."}},
      {"export", "NAME,...", bound(o.exports, some_of(export_names)), "export", Display,
       datasets_heading, {"Also writes what these tools read."}},
  };
}
// clang-format on

}  // namespace sundog
