#include "formats/registry.h"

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
      SUNDOG_FORMAT(openvdb_format),
      SUNDOG_FORMAT(nanovdb_format),
      SUNDOG_FORMAT(nrrd_format),
      SUNDOG_FORMAT(nifti_format),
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
  const std::string name = file_extension(path);
  for (const Format& format : all_formats()) {
    for (const Extension& extension : format.extensions) {
      if (extension.name == name && (extension.probe == nullptr || extension.probe(path))) return &format;
    }
  }
  return nullptr;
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
  return extensions_where([](const Format& format, const Extension&) { return format.write_volume != nullptr; });
}

std::string list_extensions(std::span<const std::string> extensions) {
  std::string list;
  for (const std::string& name : extensions)
    list.append(list.empty() ? "" : &name == &extensions.back() ? " or " : ", ").append(name);
  return list;
}

}  // namespace sundog
