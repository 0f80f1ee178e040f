// Makes a volume look right with no settings, whatever its units.
#pragma once

#include "formats/volume/volume_grids.h"
#include "scene/medium.h"

namespace sundog {

/// All that the automatic settings depend on. One survey serves all frames of a sequence, so they hold still.
struct VolumeSurvey {
  GridStatistics density, temperature, flame, color;
  float ambient_temperature = 0;
  bool is_scan = false, is_level_set = false, is_soot = false, is_labels = false;

  explicit VolumeSurvey(const VolumeGrids& volume);
  void merge(const VolumeSurvey& other);
};

/// One free medium for each density grid. `transfer` replaces the automatic function, and may be empty.
std::vector<Medium> automatic_media(const VolumeGrids& volume, const VolumeSurvey& survey,
                                    const std::optional<TransferFunction>& transfer);

/// Around what is visible of a medium, in the space of its grids.
Framing framing_of(const Medium& medium);

}  // namespace sundog
