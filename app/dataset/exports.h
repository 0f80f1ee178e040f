// What other tools read, beside a model's images.
#pragma once

#include "app/dataset/views.h"
#include "formats/cameras/colmap.h"
#include "formats/json_output.h"
#include "session/output/finishing.h"

namespace sundog {

/// Throws if a form has no place for one of the cameras.
void check_exportable(const BatchOptions& options, std::span<const DatasetView> views);

/// The exports of one model. Threads may add different views at once.
class Exports {
 public:
  /// Both arguments must outlive it.
  Exports(const BatchOptions& options, std::span<const DatasetView> views);

  /// What add_view() needs to be rendered.
  static std::vector<Pass> kept_passes(const DatasetOptions& options);

  /// `frames` holds that view alone.
  void add_view(const Path& folder, size_t view, const DeviceFrames& frames, const Finishing& finishing);
  /// Once all images are written. Adds its keys to the model's `transforms`.
  void finish(const Path& folder, JsonOutput& transforms);

 private:
  struct ViewParts {
    std::vector<ColmapImage::Point> points;
    JsonOutput annotations;
  };

  Path mask_file(size_t view) const;
  void write_points(const Path& path) const;

  const BatchOptions& options_;
  std::span<const DatasetView> views_;
  std::vector<ViewParts> parts_;
};

}  // namespace sundog
