// What VTK's two kinds of image file share.
#pragma once

#include "formats/scans/helper/stored_array.h"

namespace sundog {

struct VtkImage {
  Vec3d points{};  ///< Along each axis.
  Transform index_to_world;

  /// Cells lie between the points.
  StoredArray array(SampleType type, bool is_swapped, double components, bool is_on_cells) const;
};

/// Makes the parts of one more array those of `all`.
void add_vtk_array(OpenScan& all, OpenScan more, const std::string& name);

OpenScan open_vti(const ScanFile& file);

}  // namespace sundog
