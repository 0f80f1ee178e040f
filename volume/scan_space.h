// What a scan's coordinates mean: their directions in a patient, and their unit.
#pragma once

#include <optional>

#include "core/names.h"
#include "core/transform.h"

namespace sundog {

/// How the subject stands in the file's coordinates.
struct Orientation {
  Vec3d up{0, 1, 0}, front{0, 0, 1};
};

/// Where +x, +y and +z point: right or left, anterior or posterior, and superior.
enum class PatientSpace : uint8_t { Ras, Las, Lps };
constexpr Named<PatientSpace> patient_spaces[] = {
    {"ras", PatientSpace::Ras}, {"las", PatientSpace::Las}, {"lps", PatientSpace::Lps}};

constexpr double millimetre = 1e-3, micrometre = 1e-6, angstrom = 1e-10;
constexpr Named<double> length_units[] = {{"m", 1},           {"cm", 1e-2}, {"mm", millimetre},
                                          {"um", micrometre}, {"nm", 1e-9}, {"angstrom", angstrom}};

/// In metres, for any usual spelling.
std::optional<double> length_unit(std::string_view name);

struct ScanSpace {
  std::optional<PatientSpace> patient;
  std::optional<double> unit;  ///< In metres.

  /// Whatever either leaves unsaid is taken to agree.
  Transform to(const ScanSpace& other) const;
  /// With what only `other` says.
  ScanSpace completed_by(const ScanSpace& other) const {
    return {patient ? patient : other.patient, unit ? unit : other.unit};
  }
};

/// Its own inverse.
Transform to_ras(PatientSpace space);
Orientation orientation_of(PatientSpace space);
/// Which of R, L, A, P, S and I is nearest to a direction in RAS space.
char patient_letter(Vec3d ras);

}  // namespace sundog
