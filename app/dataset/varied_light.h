// A model under the light that was drawn for one view.
#pragma once

#include "app/dataset/views.h"
#include "formats/json_output.h"
#include "session/setup.h"

namespace sundog {

/// Keeps the environment maps that it has read, up to a limit. For one thread at a time.
class VariedLight {
 public:
  /// `scene` is staged and lit, and `flat` is what was made of it. The trees are shared with that.
  std::shared_ptr<const FlatScene> apply(const Variation& variation, const SceneRequest& request, Scene scene,
                                         const FlatScene& flat, const Boxd& subject, Warnings& warnings);

 private:
  const Environment& environment(const std::string& file, Warnings& warnings);

  std::map<std::string, Environment> environments_;
  size_t held_bytes_ = 0;
};

/// Empty if nothing was drawn.
JsonOutput variation_json(const Variation& variation, const DatasetOptions& options);

}  // namespace sundog
