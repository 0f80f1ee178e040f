// What the fuzzers share. Importers read files, so each input is written to a folder of the process's own.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/parallel.h"
#include "formats/load.h"

namespace sundog {

class FuzzFolder {
 public:
  FuzzFolder() { std::filesystem::create_directories(path_); }
  FuzzFolder(const FuzzFolder&) = delete;
  FuzzFolder& operator=(const FuzzFolder&) = delete;
  ~FuzzFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  Path write(std::string_view name, std::string_view bytes) const {
    Path path = path_ / name;
    std::error_code ignored;
    std::filesystem::remove(path, ignored);  // some file systems flush a file that is truncated and rewritten
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

 private:
  Path path_ = std::filesystem::temp_directory_path() / fmt::format("sundog-fuzz-{}", getpid());
  std::shared_ptr<void> one_thread_ = limit_threads(1);  // so that coverage repeats
};

inline const FuzzFolder& fuzz_folder() {
  static const FuzzFolder folder;
  return folder;
}

inline std::string_view fuzz_bytes(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Writes, once, the small files that seeds name.
inline void write_fuzz_companions() {
  [[maybe_unused]] static const Path written[] = {
      fuzz_folder().write("a.png", "P6 2 1 255 \x80\x80\xff\x10\x20\x30"),  // the content decides the format
      fuzz_folder().write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
      fuzz_folder().write("a.ply",
                          "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                          "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
                          "0 0 0 1 0 0 0 1 0 3 0 1 2\n"),
      fuzz_folder().write("a_2x2x2_uint8.raw", "01234567")};
}

/// True if an input seems to hold a path that is absolute or climbs. Such a run would depend on the machine.
inline bool names_other_folder(std::string_view bytes) {
  constexpr std::string_view marks[] = {"../", "..\\", "\"/", "\"\\", " /", "\t/", ":///"};
  return std::ranges::any_of(marks, [bytes](std::string_view mark) { return bytes.find(mark) != std::string::npos; });
}

/// Aborts unless a scene keeps the promises that the renderer relies on.
inline void require_consistent(const Scene& scene) {
  const auto require = [](bool holds) {
    if (!holds) std::abort();
  };
  for (const Instance& instance : scene.instances) require(instance.object < scene.objects.size());
  for (const Texture& texture : scene.textures) require(scene.images.at(texture.image) != nullptr);
  require(scene.textures.empty() || scene.textures.back().mapping.link == Link::None);
  for (size_t i = 0; i < scene.materials.size(); ++i) {
    const Material& material = scene.materials[i];
    if (material.kind == MaterialKind::Mix) require(max(material.mix.first, material.mix.second) < i);
  }
  for (const Object& object : scene.objects) {
    for (const Shape& shape : object.shapes) {
      require(shape.appearance.material == no_index || shape.appearance.material < scene.materials.size());
      if (!shape.mesh) continue;
      const Mesh& mesh = *shape.mesh;
      for (const size_t size : {mesh.normals.size(), mesh.uvs.size(), mesh.colors.size(), mesh.second_uvs.size(),
                                mesh.tangents.size(), mesh.alphas.size()})
        require(size == 0 || size == mesh.positions.size());
      for (const Triangle& triangle : mesh.triangles) require(max_component(triangle) < mesh.positions.size());
    }
  }
}

/// Loads `bytes` as a file called `name`. An Error is a proper answer; any other exception is a finding.
inline void fuzz_load(std::string_view name, std::string_view bytes, const LoadOptions& options = {}) {
  const std::string inputs[] = {fuzz_folder().write(name, bytes).string()};
  const std::shared_ptr<void> removes(nullptr, [&](void* /*none*/) { std::remove(inputs[0].c_str()); });
  try {
    Warnings warnings;
    require_consistent(load_scene(inputs, options, warnings));
  } catch (const Error&) {
    return;
  }
}

}  // namespace sundog
