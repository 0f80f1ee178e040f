// What the helper tells of a NRRD file. First it names the data files, and waits to hear that it may read them. Then
// come this header, the samples slice by slice, and the count of unused bytes.
#pragma once

#include "formats/scans/scan.h"

namespace sundog {

constexpr const char* nrrd_job = "Teem";

struct NrrdHeader {
  ScanLayout layout;
  uint64_t volumes = 1;
};

}  // namespace sundog
