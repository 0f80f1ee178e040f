// What the helper tells of a NRRD file, before it sends the samples slice by slice.
#pragma once

#include "formats/volume/scan.h"

namespace sundog {

constexpr const char* nrrd_job = "Teem";

struct NrrdHeader {
  ScanLayout layout;
  uint64_t volumes = 1;
};

}  // namespace sundog
