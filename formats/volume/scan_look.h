// Guesses what kind of data a scan holds, and how to show it.
#pragma once

#include "volume/statistics.h"
#include "volume/transfer_function.h"

namespace sundog {

struct ScanLook {
  ValueRange range;
  TransferFunction transfer;
  float isovalue = 0;
  bool is_tissue = false;
};

ScanLook choose_scan_look(const GridStatistics& values, const ScanFacts& facts);
/// Under version 1 of the scene file.
ScanLook first_scan_look(const GridStatistics& values);

/// All values, unless a few lie so far above the rest that nothing else would show.
ValueRange range_without_outliers(const GridStatistics& values);

}  // namespace sundog
