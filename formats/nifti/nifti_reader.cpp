// nifti_clib reads the header, in a child process because it prints its complaints. The samples are streamed here:
// the library would hold every volume of a series, and hide values that are not finite.
#include <nifti2_io.h>

#include <algorithm>

#include "core/text.h"
#include "formats/reader/isolation.h"
#include "formats/registry.h"
#include "formats/volume/readers.h"
#include "formats/volume/scan.h"

namespace sundog {
namespace {

struct NiftiHeader {
  ScanLayout layout;
  uint64_t data_offset = 0;
  double volumes = 1;
};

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

NiftiHeader describe(const nifti_image& image, const Path& path) {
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
  return {layout, static_cast<uint64_t>(image.iname_offset), side(4) * side(5) * side(6) * side(7)};
}

/// Sends the header, then the name of the file that holds the samples.
void serve_nifti(Pipe& pipe) {
  const Path path = pipe.receive_text();
  const nifti_image* const image = nifti_image_read(path.c_str(), /*read_data=*/0);
  const std::string extension = file_extension(path);
  if (image == nullptr && extension == ".img")
    fail("{}: there is no readable NIfTI header (.hdr) beside it", path.string());
  if (image == nullptr || image->nifti_type == NIFTI_FTYPE_ASCII)
    fail("{}: not a NIfTI file, or its header is damaged or cut short", path.string());
  pipe.send(describe(*image, path));
  // The library's search would take head.nii for head.nii.gz, so it is asked only for the other half of a pair.
  const char* const samples = extension == ".hdr" ? nifti_findimgname(image->iname, image->nifti_type) : path.c_str();
  if (samples == nullptr) fail("{}: the file of voxels (.img) is missing", path.string());
  pipe.send(std::string(samples));
}

const IsolatedJob nifti_job("nifti_clib", serve_nifti);

/// Radiance images end in .hdr too.
bool has_nifti_header(const Path& path) try {
  char start[4]{};
  InputFile(path).read(start);
  const auto is_header_size = [&] {
    const auto size = bit_copy<uint32_t>(start);
    return size == sizeof(nifti_1_header) || size == sizeof(nifti_2_header);
  };
  if (is_header_size()) return true;
  std::ranges::reverse(start);
  return is_header_size();
} catch (const Error&) {
  return false;
}

VolumeContents read_nifti(const Path& path, const GridChoice& choose, const RawLayout& /*raw*/, Warnings& warnings) {
  NiftiHeader header;
  Path samples;
  nifti_job.run(path.string() + ": the file is damaged: nifti_clib crashed while reading it", [&](Pipe& pipe) {
    pipe.send(path.string());
    pipe.flush();
    header = pipe.receive<NiftiHeader>();
    samples = pipe.receive_text();
  });
  const ScanLayout& layout = header.layout;
  if (header.volumes > 1) warnings.add(path.string(), "using the first of {:.0f} volumes", header.volumes);
  if (layout.samples_per_voxel > 3) warnings.add(path.string(), "the alpha channel is ignored");

  const auto cut_short = [&] {
    fail("{}: the file is cut short: {} x {} x {} voxels take {} bytes", samples.string(), layout.size.x, layout.size.y,
         layout.size.z, layout.bytes());
  };
  InputFile file(samples);
  if (header.data_offset + layout.bytes() > file.size_limit()) cut_short();
  file.skip(header.data_offset);
  VolumeContents contents = read_scan(path, layout, choose, [&](std::span<char> slice) {
    if (file.read(slice) < slice.size()) cut_short();
  });
  file.skip(1);  // at the end of gzip data, this tests its checksum
  return contents;
}

}  // namespace

Format nifti_format() {
  const auto never = [](const Path&) { return false; };  // a pair is listed by its header
  return {.kind = FormatKind::Volume,
          .extensions = {{".nii"}, {".hdr", has_nifti_header, has_nifti_header}, {".img", never}},
          .read_volume = read_nifti};
}

}  // namespace sundog
