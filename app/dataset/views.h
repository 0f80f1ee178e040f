// The cameras of one model, and what changes from one to the next.
#pragma once

#include "app/options.h"

namespace sundog {

/// What was drawn for one view.
struct Variation {
  std::string environment_file;
  std::optional<double> environment_turn_degrees, environment_intensity;
  std::vector<StudioLight> lights;
  std::optional<Background> background;

  bool changes_light() const {
    return !environment_file.empty() || environment_turn_degrees || environment_intensity || !lights.empty();
  }
};

struct DatasetView {
  Camera camera;
  int width = 0, height = 0;
  Variation variation;
};

/// Unless the options place them, they are evenly spread, turned by the seed and the model's `source`, and each sees
/// the whole of that sphere.
std::vector<Camera> place_views(const BatchOptions& options, std::string_view source, double radius, Vec3d center = {});
/// Each view's variation follows from the seed, the `source` and its number alone.
std::vector<DatasetView> plan_views(const BatchOptions& options, const std::string& source,
                                    std::span<const Camera> cameras, Warnings& warnings);

}  // namespace sundog
