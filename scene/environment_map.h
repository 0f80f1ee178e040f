// An environment image with the tables that importance-sample it.
#pragma once

#include <memory>

#include "core/error.h"
#include "core/image.h"
#include "core/memory.h"
#include "scene/environment.h"

namespace sundog {

class EnvironmentMap {
 public:
  /// The pixels are finite and not negative.
  EnvironmentMap(Image image, MapLayout layout);

  MapLayout layout() const { return layout_; }
  /// Averaged over the sphere and the channels.
  float mean_radiance() const { return mean_radiance_; }
  /// With unit scale and unrotated axes.
  EnvironmentView view(Memory& memory) const;
  /// A small image in the same layout, under a Gaussian of this standard deviation on the sphere.
  Image blurred(double degrees) const;

 private:
  Image image_;
  MapLayout layout_;
  std::vector<float> row_cdf_, column_cdfs_;
  float mean_radiance_ = 0;
};

}  // namespace sundog
