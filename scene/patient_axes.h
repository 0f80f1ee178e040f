// A patient's directions in the scene, and the way that slices of one are shown.
#pragma once

#include "scene/medium.h"
#include "scene/settings.h"

namespace sundog {

/// From RAS directions to the world's, by the first scan that knows them.
std::optional<Transform> patient_axes(std::span<const Medium> media);
/// The length of a unit of the world, by the first scan that knows it.
std::optional<double> metres_per_unit(std::span<const Medium> media);

/// Right, up, and towards the viewer, for a slice with that normal. Superior is up, or else anterior. The patient's
/// left is at the right if the convention is radiological, and a sagittal slice looks to the left.
Transform slice_axes(const Transform& patient, Vec3d normal, Convention convention);
/// The letter for each side of a picture with those directions: right, top, left and bottom.
std::string side_letters(const Transform& patient, Vec3d right, Vec3d up);

struct ScaleBar {
  double metres;
  std::string label;
};

/// The longest round length that does not exceed so many metres.
ScaleBar scale_bar_within(double metres);

}  // namespace sundog
