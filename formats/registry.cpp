#include "formats/registry.h"

#include <algorithm>

// Declares and calls a function that a format's folder defines, so that no header need list them.
#define SUNDOG_FORMAT(describe) \
  [] {                          \
    extern Format describe();   \
    return describe();          \
  }()

namespace sundog {

std::span<const Format> all_formats() {
  // clang-format off
  static const Format formats[] = {
      SUNDOG_FORMAT(gltf_format),
      SUNDOG_FORMAT(pbrt_format),
      SUNDOG_FORMAT(obj_format),
      SUNDOG_FORMAT(ply_format),
      SUNDOG_FORMAT(stl_format),
      SUNDOG_FORMAT(usd_format),
      SUNDOG_FORMAT(assimp_format),
      SUNDOG_FORMAT(three_mf_format),
      SUNDOG_FORMAT(off_format),
      SUNDOG_FORMAT(openvdb_format),
      SUNDOG_FORMAT(nanovdb_format),
      SUNDOG_FORMAT(nrrd_format),
      SUNDOG_FORMAT(nifti_format),
      SUNDOG_FORMAT(tiff_format),
      SUNDOG_FORMAT(dicom_format),
      SUNDOG_FORMAT(metaimage_format),
      SUNDOG_FORMAT(vtk_format),
      SUNDOG_FORMAT(mrc_format),
      SUNDOG_FORMAT(numpy_format),
      SUNDOG_FORMAT(raw_format),
      SUNDOG_FORMAT(scene_file_format),
  };
  // clang-format on
  return formats;
}

namespace {

std::vector<std::string> extensions_where(bool (*accepts)(const Format&, const Extension&)) {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) {
    for (const Extension& extension : format.extensions) {
      if (accepts(format, extension)) names.emplace_back(extension.name);
    }
  }
  return names;
}

std::string_view conversion_for(const Path& path) {
  constexpr Named<std::string_view> conversions[] = {
      {"export it from Blender as .glb or .usd", " .abc .blend .vox "},
      {"export it from its own program as .glb, .usd or .fbx", " .3dm .c4d .ma .max .mb .skp .sldasm .sldprt "},
      {"convert it with `assimp export FILE model.glb`", " .3ds .ac .amf .dxf .ifc .lwo .md5mesh .pmx .x .x3d "},
      {"export it from FreeCAD as .glb or .stl", " .dwg .iges .igs .step .stp "},
      {"save it from CloudCompare or MeshLab as .ply", " .drc .e57 .las .laz .pcd .wrl "},
      {"export the splats as .ply", " .ksplat .splat .spz "},
      {"it is a glTF file, so name it .glb", " .vrm "},
      {"save it from ParaView as .ply, or resample it to an image and save that as .vti",
       " .pvti .vtp .vtr .vts .vtu "},
      {"convert it with Bio-Formats: `bfconvert FILE stack.ome.tif`", " .czi .ims .lif .nd2 .oib .oir "},
      {"convert it with `nib-convert FILE scan.nii.gz`", " .mgh .mgz .mnc "},
      {"save one of its arrays with numpy.save()", " .npz "}};
  const std::string word = fmt::format(" {} ", file_extension(path));
  for (const auto& [advice, extensions] : conversions) {
    if (extensions.find(word) != std::string_view::npos) return advice;
  }
  return {};
}

}  // namespace

FormatMatch match_extension(const Path& path) {
  const std::string name = file_extension(path);
  for (const Format& format : all_formats()) {
    for (const Extension& extension : format.extensions) {
      if (extension.name == name) return {&format, &extension};
    }
  }
  return {};
}

const Format* find_format(const Path& path) {
  std::error_code ignored;
  const std::string name = is_directory(path, ignored) ? "" : file_extension(path);
  for (const Format& format : all_formats()) {
    for (const Extension& extension : format.extensions) {
      if (extension.name == name && (extension.probe == nullptr || extension.probe(path))) return &format;
    }
  }
  const auto found = std::ranges::find_if(
      all_formats(), [&](const Format& format) { return format.recognises != nullptr && format.recognises(path); });
  return found == all_formats().end() ? nullptr : &*found;
}

bool has_foreign_extension(const Path& path) { return !conversion_for(path).empty(); }

void refuse_unknown_format(const Path& path) {
  const std::string_view advice = conversion_for(path);
  fail("{}: unknown file type; {}sundog reads {}", path.string(), advice.empty() ? "" : fmt::format("{}; ", advice),
       list_extensions(input_extensions()));
}

bool is_of_kind(const Path& path, FormatKind kind) {
  const Format* const format = find_format(path);
  return format != nullptr && format->kind == kind;
}

std::vector<std::string> input_extensions() {
  return extensions_where([](const Format&, const Extension& extension) { return extension.probe == nullptr; });
}

std::vector<std::string> volume_extensions() {
  return extensions_where([](const Format& format, const Extension&) { return format.read_volume != nullptr; });
}

std::vector<std::string> writable_volume_extensions() {
  return extensions_where([](const Format& format, const Extension& extension) {
    return format.write_volume != nullptr && &extension == format.extensions.data();
  });
}

std::string list_extensions(std::span<const std::string> extensions) {
  std::string list;
  for (const std::string& name : extensions)
    list.append(list.empty() ? "" : &name == &extensions.back() ? " or " : ", ").append(name);
  return list;
}

}  // namespace sundog
