// A scan that is one array of samples, whatever the order of its axes.
#pragma once

#include "formats/scans/helper/open_scan.h"
#include "formats/scans/helper/payload.h"

namespace sundog {

/// In the order that a slice has them.
enum class Axis : uint8_t { Component, X, Y, Z, Channel, Time };
constexpr Axis spatial_axes[] = {Axis::X, Axis::Y, Axis::Z};

struct StoredArray {
  struct Dimension {
    Axis role;
    double size;
  };

  ScanLayout layout;            ///< What the axes tell is left open.
  std::vector<Dimension> axes;  ///< The fastest first.
};

/// Three components are a vector, or a colour if they are bytes. Any other number are channels.
void add_components(StoredArray& array, double count);

/// The payload's type and size follow from the array.
OpenScan open_array(const ScanFile& file, StoredArray array, PayloadLayout payload);
/// `unpack` gives all of the array's bytes, of which it is told the number.
OpenScan open_array(const ScanFile& file, StoredArray array, const std::function<std::string(uint64_t)>& unpack);

}  // namespace sundog
