// The formats of scans that the helper reads.
#include <algorithm>

#include "core/text.h"
#include "formats/reader/isolation.h"
#include "formats/registry.h"
#include "formats/scans/scan.h"
#include "formats/scans/signatures.h"
#include "formats/volume/readers.h"

namespace sundog {
namespace {

Format scan_format(const char* job, std::vector<Extension> extensions) {
  return {.kind = FormatKind::Volume,
          .extensions = std::move(extensions),
          .read_volume = std::bind_front(read_scan_in_helper, job)};
}

/// Radiance images end in .hdr too.
bool has_nifti_header(const Path& path) try {
  char start[4]{};
  InputFile(path).read(start);
  const auto is_header_size = [&] {
    const auto size = bit_copy<uint32_t>(start);
    return size == 348 || size == 540;  // of versions 1 and 2
  };
  if (is_header_size()) return true;
  std::ranges::reverse(start);
  return is_header_size();
} catch (const Error&) {
  return false;
}

/// As against a texture.
bool has_several_pages(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  const bool is_big_endian = file.get() == 'M';
  const auto number_at = [&](uint64_t place, int bytes) {
    std::string word(bytes, '\0');
    file.seekg(static_cast<std::streamoff>(place)).read(word.data(), bytes);
    if (is_big_endian) std::ranges::reverse(word);
    return bit_copy<uint64_t>(word.append(8, '\0').data());
  };
  const int width = number_at(2, 2) == 43 ? 8 : 4, count_width = width == 8 ? 8 : 2;  // 43 marks BigTIFF
  const uint64_t directory = number_at(width, width);
  return number_at(directory + count_width + number_at(directory, count_width) * (4 + 2 * width), width) != 0;
}

bool holds_any(const Path& folder, bool (*is_sought)(const Path&)) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (is_sought(entry->path())) return true;
  }
  return false;
}

std::vector<Path> dicom_series_in(const Path& folder, Warnings& warnings) try {
  if (!holds_any(folder, looks_like_dicom)) return {};
  const std::shared_ptr<Pipe> pipe = start_helper({"GDCM's search", folder, "a file in it is damaged"});
  pipe->send(folder.native());
  attend_to(*pipe, folder, warnings);
  std::vector<Path> files(pipe->receive<size_t>());
  for (Path& file : files) file = folder / pipe->receive_text();
  return files;
} catch (const Error& error) {
  warnings.add(folder.string(), "left out its DICOM files: {}", error.what());
  return {};
}

/// For a file that another one stands for.
bool is_never_listed(const Path& /*path*/) { return false; }

}  // namespace

Format nrrd_format() {
  Format format = scan_format("Teem", {{".nrrd"}, {".nhdr"}});
  format.write_volume = write_nrrd;
  return format;
}

Format nifti_format() {
  return scan_format("nifti_clib", {{".nii"}, {".hdr", has_nifti_header, has_nifti_header}, {".img", is_never_listed}});
}

Format tiff_format() {
  Format format = scan_format("libtiff", {{".tif", has_several_pages}, {".tiff", has_several_pages}});
  format.recognises = [](const Path& path) {
    return holds_any(path, is_tiff_name) && !holds_any(path, looks_like_dicom);
  };
  return format;
}

Format dicom_format() {
  Format format = scan_format("GDCM", {{".dcm", is_never_listed}, {".ima", is_never_listed}});
  format.recognises = [](const Path& path) {
    std::error_code ignored;
    return is_directory(path, ignored) || looks_like_dicom(path);
  };
  format.models_in = dicom_series_in;
  return format;
}

Format metaimage_format() { return scan_format("the MetaImage reader", {{".mha"}, {".mhd"}}); }

Format vtk_format() { return scan_format("the VTK reader", {{".vti"}, {".vtk"}}); }

Format mrc_format() {
  const auto is_map = [](const Path& path) { return is_gzip_name(path) || first_bytes(path, 212).ends_with("MAP "); };
  return scan_format("the MRC reader", {{".mrc"}, {".map", is_map}, {".rec", is_map}, {".ccp4"}});
}

/// Arrays of two axes, or of RGB, are mostly images or tables that go with the models.
Format numpy_format() {
  const auto is_volume = [](const Path& path) {
    const std::string header = first_bytes(path, 256);
    const std::string start = header.substr(0, header.find(')')), shape = start.substr(start.rfind('(') + 1);
    const auto commas = std::ranges::count(shape, ',');
    return commas > 2 || (commas == 2 && parse_integer(trimmed(shape.substr(shape.rfind(',') + 1))) > 4);
  };
  return scan_format("the NumPy reader", {{".npy", is_volume}});
}

}  // namespace sundog
