// What the fuzzers share. Importers read files, so each input is written to a folder of the process's own.
#pragma once

#include <unistd.h>

#include <fstream>

#include "core/parallel.h"
#include "scene/import/load.h"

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

/// Aborts unless a scene keeps the promises that the renderer relies on.
inline void require_consistent(const Scene& scene) {
  const auto require = [](bool holds) {
    if (!holds) std::abort();
  };
  for (const Instance& instance : scene.instances) require(instance.object < scene.objects.size());
  for (const Texture& texture : scene.textures) require(scene.images.at(texture.image) != nullptr);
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
  try {
    Warnings warnings;
    require_consistent(load_scene(inputs, options, warnings));
  } catch (const Error&) {
    return;
  }
}

}  // namespace sundog
