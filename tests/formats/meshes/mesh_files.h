// What the tests of mesh formats share.
#pragma once

#include <algorithm>

#include "tests/support/files.h"

namespace sundog {

inline const Shape& first_shape(const Scene& scene) { return scene.objects.at(0).shapes.at(0); }
inline const Material& first_material(const Scene& scene) {
  return scene.materials.at(first_shape(scene).appearance.material);
}

/// Half the sum of the cross products, and half the sum of their lengths: equal in size if no triangle is folded over.
inline std::pair<Vec3d, double> areas(const Mesh& mesh) {
  std::pair<Vec3d, double> total{};
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3d area = cross(mesh.position(b) - mesh.position(a), mesh.position(c) - mesh.position(a)) / 2.0;
    total = {total.first + area, total.second + length(area)};
  }
  return total;
}

template <class T>
void put_bytes(std::string& bytes, T value, bool big_endian = false) {
  auto raw = std::bit_cast<std::array<char, sizeof(value)>>(value);
  if (big_endian) std::ranges::reverse(raw);
  bytes.append(raw.data(), raw.size());
}

/// An image file of one row, from red, green and blue bytes. The content decides the format, whatever the name.
inline std::string image_row(std::string_view pixels) {
  return fmt::format("P6 {} 1 255 {}", pixels.size() / 3, pixels);
}

/// As a kernel sees it.
template <class T>
T texture_at(const Scene& scene, const Textured<T>& input, Vec2 uv) {
  HostMemory memory;
  std::vector<TextureView> views;
  views.reserve(scene.textures.size());
  for (auto [image, mapping] : scene.textures) {
    if (mapping.channel == Channel::Alpha && !scene.images[image]->has_alpha()) mapping.channel = Channel::Average;
    views.push_back({scene.images[image]->view(memory), mapping});
  }
  return value_at(input, memory.share(views), uv);
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

void write_gzip(const std::string& path, std::string_view bytes);

}  // namespace sundog
