// Small glTF files made to order, and ways to look at a scene.
#pragma once

#include "tests/support/files.h"

namespace sundog {

template <class T>
std::string packed(std::initializer_list<T> values) {
  return std::string(bytes_of(std::span<const T>(values)));
}

/// Buffer views and accessors are numbered in the order of their adding. JSON is written with ' for ".
class Gltf : public FileTest {
 protected:
  using Floats = std::initializer_list<float>;

  void add_view(std::string_view bytes, const std::string& more = "");
  /// With a buffer view of its own.
  void add_accessor(std::string_view bytes, const std::string& type, int component, size_t count,
                    const std::string& more = "");
  void add_floats(const std::string& type, Floats values);
  /// Accessors 0 to 2: a strip from (-1, -1) to (1, 1) that faces +z, its coordinates, and its normals.
  void add_square();

  /// Writes a GLB of the data so far and these members, and returns its path.
  std::string glb(const std::string& members) const;
  /// The square, with this material.
  std::string square_glb(const std::string& material, const std::string& members = "",
                         const std::string& attributes = "") const;
  static std::string json(std::string text);

  std::string binary, views, accessors;

 private:
  size_t view_count_ = 0;
};

const Mesh& first_mesh(const Scene& scene);

/// Of the square from `center - reach` to `center + reach`, along -z or +z, under a uniform environment.
Image view_flat(Scene scene, Vec2 center, double reach, int size, uint32_t samples, float environment = 1,
                bool is_from_behind = false);
Rgb color_at(const Scene& scene, Vec2 point, float environment = 1, uint32_t samples = 64);

}  // namespace sundog
