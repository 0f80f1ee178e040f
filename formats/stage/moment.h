// What a job that evaluates a model is asked for. See model.h.
#pragma once

#include <cstdint>

namespace sundog::stage {

struct Moment {
  int64_t animation = -1;  ///< None leaves the model at rest.
  double seconds = 0;

  bool operator==(const Moment&) const = default;
};

}  // namespace sundog::stage
