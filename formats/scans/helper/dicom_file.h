// One DICOM file, through GDCM. Nothing that identifies a patient leaves it.
#pragma once

#include "formats/scans/scan.h"

namespace sundog {

/// One frame of a file. Space is the patient's, LPS, in millimetres.
struct DicomSlice {
  size_t file = 0, frame = 0;
  std::optional<Vec3d> position;  ///< Of its first pixel.
  Vec3d along_row{1, 0, 0}, along_column{0, 1, 0};
  Vec3d spacing{};  ///< 0 where it is not stated. The third is only the header's word.
  double slope = 1, intercept = 0;
  std::array<double, 5> moment{};  ///< Orders the slices that lie in one place.

  Vec3d normal() const { return cross(along_row, along_column); }
};

struct DicomHeader {
  Path path;
  std::string series_id, instance_id;  ///< Only for comparing.
  std::string modality, description;
  std::string problem;  ///< Why its pixels cannot be used.
  double series_number = 0;
  uint64_t pixels_start = 0;  ///< Bytes into the file.
  int columns = 0, rows = 0;
  SampleType type = SampleType::Uint8;
  bool is_color = false, is_cine = false;
  std::optional<ValueRange> window;
  std::vector<DicomSlice> slices;  ///< None if it holds no image.
};

/// Both throw if the file is damaged, and leave its folders out of the message, since those often name the patient.
DicomHeader read_dicom_header(const Path& path);
/// Frame after frame, and colours as RGB side by side.
std::string read_dicom_pixels(const DicomHeader& header, const std::string& place);

}  // namespace sundog
