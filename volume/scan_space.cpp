#include "volume/scan_space.h"

#include "core/text.h"

namespace sundog {

std::optional<double> length_unit(std::string_view name) {
  constexpr Named<double> spellings[] = {{"meter", 1},
                                         {"centimeter", 1e-2},
                                         {"millimeter", millimetre},
                                         {"micrometer", micrometre},
                                         {"micron", micrometre},
                                         {"\u00b5m", micrometre},
                                         {"\u03bcm", micrometre},
                                         {"\\u00b5m", micrometre},  // as ImageJ escapes it
                                         {"nanometer", 1e-9},
                                         {"\u00c5", angstrom}};
  std::string word = lowercase(trimmed(name));
  if (word.ends_with('s')) word.pop_back();
  if (word.ends_with("tre")) word.replace(word.size() - 2, 2, "er");
  const std::optional<double> unit = find_named(length_units, word);
  return unit ? unit : find_named(spellings, word);
}

Transform ScanSpace::to(const ScanSpace& other) const {
  const Transform turn = patient && other.patient ? to_ras(*other.patient) * to_ras(*patient) : Transform{};
  return scaling(splat(unit && other.unit ? *unit / *other.unit : 1.0)) * turn;
}

Transform to_ras(PatientSpace space) {
  return scaling({space == PatientSpace::Ras ? 1.0 : -1.0, space == PatientSpace::Lps ? -1.0 : 1.0, 1});
}

Orientation orientation_of(PatientSpace space) { return {{0, 0, 1}, to_ras(space).y}; }

char patient_letter(Vec3d ras) {
  const int axis = largest_axis(abs(ras));
  return (ras[axis] > 0 ? "RAS" : "LPI")[axis];
}

}  // namespace sundog
