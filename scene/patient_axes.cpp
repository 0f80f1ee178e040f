#include "scene/patient_axes.h"

#include <fmt/core.h>

namespace sundog {

std::optional<Transform> patient_axes(std::span<const Medium> media) {
  for (const Medium& medium : media) {
    if (!medium.scan || !medium.scan->space.patient) continue;
    const Transform axes = medium.to_world * to_ras(*medium.scan->space.patient);
    return Transform{normalize(axes.x), normalize(axes.y), normalize(axes.z)};
  }
  return std::nullopt;
}

std::optional<double> metres_per_unit(std::span<const Medium> media) {
  for (const Medium& medium : media) {
    if (medium.scan && medium.scan->space.unit && is_similarity(medium.to_world))
      return *medium.scan->space.unit / length(medium.to_world.x);
  }
  return std::nullopt;
}

Transform slice_axes(const Transform& patient, Vec3d normal, Convention convention) {
  const int across = largest_axis(abs(inverse(patient).vector(normal)));
  const Vec3d top = across == 2 ? patient.y : patient.z, up = normalize(top - normal * dot(top, normal));
  const Vec3d side = across == 0 ? -patient.y : convention == Convention::Radiological ? -patient.x : patient.x;
  const Vec3d right = cross(up, normal) * std::copysign(1.0, dot(cross(up, normal), side));
  return {right, up, cross(right, up)};
}

std::string side_letters(const Transform& patient, Vec3d right, Vec3d up) {
  std::string letters;
  for (const Vec3d way : {right, up, -right, -up}) letters += patient_letter(inverse(patient).vector(way));
  return letters;
}

ScaleBar scale_bar_within(double metres) {
  const double power = std::pow(10, std::floor(std::log10(metres)));
  const double round = power * (metres >= 5 * power ? 5 : metres >= 2 * power ? 2 : 1);
  const Named<double>* unit = length_units;
  while (round < 0.99 * unit->value && unit->name != "nm") ++unit;
  return {round, fmt::format("{:g} {}", round / unit->value, unit->name)};
}

}  // namespace sundog
