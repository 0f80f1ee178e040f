// Reads a NIfTI header with nifti_clib.
#include <nifti2_io.h>

#include "formats/reader/helper/job.h"
#include "formats/scans/helper/packed_data.h"
#include "formats/scans/nifti_header.h"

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

NiftiHeader describe_nifti(const nifti_image& image, const Path& path) {
  const auto side = [&](int axis) { return axis <= image.ndim ? static_cast<double>(image.dim[axis]) : 1; };
  ScanLayout layout{.size = checked_scan_size(path, {side(1), side(2), side(3)}),
                    .type = nifti_sample_type(image.datatype, path),
                    .is_byte_swapped = image.byteorder != nifti_short_order(),
                    .index_to_world = nifti_transform(image),
                    .orientation = Orientation{{0, 0, 1}, {0, 1, 0}}};
  if (image.datatype == NIFTI_TYPE_RGB24 || image.datatype == NIFTI_TYPE_RGBA32) {
    layout.kind = ScanKind::Color;
    layout.samples_per_voxel = image.nbyper;
  } else if (image.scl_slope != 0) {
    layout.slope = image.scl_slope;
    layout.intercept = image.scl_inter;
  }
  if (image.iname_offset < 0) fail("{}: the offset of the voxels is negative", path.string());
  // In a single file, four bytes about extensions follow the header, whatever the offset says.
  const int64_t least_offset = file_extension(path) != ".nii" ? 0 : image.iname_offset == 540 ? 544 : 352;
  return {layout, static_cast<uint64_t>(max(image.iname_offset, least_offset)), side(4) * side(5) * side(6) * side(7)};
}

/// Sends the header, then the names of the files that hold it and the samples.
void serve_nifti(Pipe& pipe) {
  const Path path = pipe.receive_text();
  const nifti_image* const image = nifti_image_read(path.c_str(), /*read_data=*/0);
  const std::string extension = file_extension(path);
  if (image == nullptr && extension == ".img")
    fail("{}: there is no readable NIfTI header (.hdr) beside it", path.string());
  if (image == nullptr || image->nifti_type == NIFTI_FTYPE_ASCII)
    fail("{}: not a NIfTI file, or its header is damaged or cut short", path.string());
  const NiftiHeader header = describe_nifti(*image, path);
  pipe.send(header);
  // The library's search would take head.nii for head.nii.gz, so it is asked only for the other half of a pair.
  const char* const samples = extension == ".hdr" ? nifti_findimgname(image->iname, image->nifti_type) : path.c_str();
  if (samples == nullptr) fail("{}: the file of voxels (.img) is missing", path.string());
  pipe.send(std::string(extension == ".img" ? image->fname : path.c_str()));
  pipe.send(std::string(samples));
  pipe.receive<bool>();  // once both may be read
  if (is_gzip_name(samples)) require_whole_gzip(samples, 0, header.data_offset + header.layout.bytes());
  pipe.send(true);
}

const HelperJob nifti_clib(nifti_job, serve_nifti);

}  // namespace
}  // namespace sundog
