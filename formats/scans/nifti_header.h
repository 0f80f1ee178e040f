// What the helper tells of a NIfTI file.
#pragma once

#include "formats/scans/scan.h"

namespace sundog {

constexpr const char* nifti_job = "nifti_clib";

struct NiftiHeader {
  ScanLayout layout;
  uint64_t data_offset = 0;
  double volumes = 1;
};

}  // namespace sundog
