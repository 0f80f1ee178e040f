// Reads a NIfTI header with nifti_clib. The library would hold every volume of a series, and hide values that are not
// finite, so it does not read the samples.
#include <nifti2_io.h>

#include <pugixml.hpp>

#include "formats/scans/helper/stored_array.h"

namespace sundog {
namespace {

SampleType nifti_sample_type(int datatype, const Path& path) {
  switch (datatype) {
    case NIFTI_TYPE_INT8: return SampleType::Int8;
    case NIFTI_TYPE_UINT8:
    case NIFTI_TYPE_RGB24:
    case NIFTI_TYPE_RGBA32: return SampleType::Uint8;
    case NIFTI_TYPE_INT16: return SampleType::Int16;
    case NIFTI_TYPE_UINT16: return SampleType::Uint16;
    case NIFTI_TYPE_INT32: return SampleType::Int32;
    case NIFTI_TYPE_UINT32: return SampleType::Uint32;
    case NIFTI_TYPE_INT64: return SampleType::Int64;
    case NIFTI_TYPE_UINT64: return SampleType::Uint64;
    case NIFTI_TYPE_FLOAT32: return SampleType::Float32;
    case NIFTI_TYPE_FLOAT64: return SampleType::Float64;
    default: fail("{}: voxels of type {} are not supported", path.string(), nifti_datatype_string(datatype));
  }
}

Transform nifti_transform(const nifti_image& image) {
  if (image.sform_code <= 0 && image.qform_code <= 0) {
    // The spacing along an axis that the image lacks is often left at zero.
    const auto spacing = [&](int axis) { return image.pixdim[axis] != 0 ? image.pixdim[axis] : 1; };
    return scaling({spacing(1), spacing(2), spacing(3)});
  }
  const nifti_dmat44& matrix = image.sform_code > 0 ? image.sto_xyz : image.qto_xyz;
  const auto column = [&](int i) { return Vec3d{matrix.m[0][i], matrix.m[1][i], matrix.m[2][i]}; };
  return {column(0), column(1), column(2), column(3)};
}

ScanLayout nifti_layout(const nifti_image& image, const Path& path) {
  ScanLayout layout{.facts = {.index_to_world = nifti_transform(image),
                              .space = {PatientSpace::Ras, length_unit(nifti_units_string(image.xyz_units))}},
                    .type = nifti_sample_type(image.datatype, path),
                    .is_byte_swapped = image.byteorder != nifti_short_order()};
  // Without either matrix, nothing says which side is the patient's left.
  if (image.sform_code <= 0 && image.qform_code <= 0) {
    layout.orientation = orientation_of(PatientSpace::Ras);
    layout.facts.space.patient.reset();
  }
  if (image.intent_code == NIFTI_INTENT_LABEL || image.intent_code == NIFTI_INTENT_NEURONAME)
    layout.facts.modality = Modality::Labels;
  if (image.datatype == NIFTI_TYPE_RGB24 || image.datatype == NIFTI_TYPE_RGBA32) {
    layout.kind = ScanKind::Color;
  } else if (image.scl_slope != 0) {
    layout.slope = image.scl_slope;
    layout.intercept = image.scl_inter;
  }
  return layout;
}

/// The table of Connectome Workbench's extension, which TotalSegmentator writes too.
std::vector<Caption> nifti_labels(const nifti_image& image) {
  std::vector<Caption> labels;
  for (const nifti1_extension& extension : std::span(image.ext_list, image.num_ext)) {
    pugi::xml_document xml;
    xml.load_buffer(extension.edata, extension.esize - 8);
    for (const pugi::xml_node label : xml.child("CaretExtension").child("VolumeInformation").child("LabelTable")) {
      const auto number = [&](const char* name) { return label.attribute(name).as_float(); };
      labels.push_back({number("Key"), label.text().get(), saturate({number("Red"), number("Green"), number("Blue")})});
    }
  }
  return labels;
}

OpenScan open_nifti(const ScanFile& file) {
  const Path& path = file.path;
  const nifti_image* const image = nifti_image_read(path.c_str(), /*read_data=*/0);
  const std::string extension = file_extension(path);
  if (image == nullptr && extension == ".img")
    fail("{}: there is no readable NIfTI header (.hdr) beside it", path.string());
  if (image == nullptr || image->nifti_type == NIFTI_FTYPE_ASCII)
    fail("{}: not a NIfTI file, or its header is damaged or cut short", path.string());
  if (extension == ".img") file.parent.require_readable(image->fname);
  // The library's search would take head.nii for head.nii.gz, so it is asked only for the other half of a pair.
  const char* const samples = extension == ".hdr" ? nifti_findimgname(image->iname, image->nifti_type) : path.c_str();
  if (samples == nullptr) fail("{}: the file of voxels (.img) is missing", path.string());
  if (image->iname_offset < 0) fail("{}: the offset of the voxels is negative", path.string());
  // In a single file, four bytes about extensions follow the header, whatever the offset says.
  const int64_t least_offset = extension != ".nii" ? 0 : image->iname_offset == 540 ? 544 : 352;

  StoredArray array{nifti_layout(*image, path)};
  const std::vector<Caption> labels = nifti_labels(*image);
  if (!labels.empty()) array.layout.facts.modality = Modality::Labels;
  if (array.layout.kind == ScanKind::Color) array.axes.push_back({Axis::Component, static_cast<double>(image->nbyper)});
  for (int i = 0; i < image->ndim; ++i)
    array.axes.push_back({i < 3    ? spatial_axes[i]
                          : i == 3 ? Axis::Time
                                   : Axis::Channel,
                          static_cast<double>(image->dim[i + 1])});
  OpenScan scan = open_array(file, array,
                             {.files = {samples},
                              .skipped_bytes = max(image->iname_offset, least_offset),
                              .encoding = encoding_by_name(samples)});
  scan.parts.front().labels = labels;
  return scan;
}

const HelperJob nifti_job("nifti_clib", serve_scan<open_nifti>);

}  // namespace
}  // namespace sundog
