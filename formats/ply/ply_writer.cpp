#include "formats/ply/ply_writer.h"

#include <bit>

namespace sundog {

void write_ply(const Path& path, const Mesh& mesh) {
  static_assert(std::endian::native == std::endian::little);
  const bool is_far = !(mesh.origin == Vec3d{});
  std::string file = fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", mesh.positions.size());
  const auto declare = [&file](bool is_there, std::string_view type, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) file += is_there ? fmt::format("property {} {}\n", type, name) : "";
  };
  declare(true, is_far ? "double" : "float", {"x", "y", "z"});
  declare(!mesh.normals.empty(), "float", {"nx", "ny", "nz"});
  declare(!mesh.uvs.empty(), "float", {"u", "v"});
  declare(!mesh.colors.empty(), "uchar", {"red", "green", "blue"});
  if (!mesh.triangles.empty())
    file += fmt::format("element face {}\nproperty list uchar uint vertex_indices\n", mesh.triangles.size());
  file += "end_header\n";
  const auto put = [&file](const auto& value) {
    file += std::string_view(reinterpret_cast<const char*>(&value), sizeof(value));
  };
  for (uint32_t i = 0; i < mesh.positions.size(); ++i) {
    is_far ? put(mesh.position(i)) : put(mesh.positions[i]);
    if (!mesh.normals.empty()) put(mesh.normals[i]);
    if (!mesh.uvs.empty()) put(mesh.uvs[i]);
    if (!mesh.colors.empty()) put(madd(linear_to_srgb(mesh.colors[i]), 255.0f, splat(0.5f)).as<uint8_t>());
  }
  for (const Triangle& triangle : mesh.triangles) {
    put(uint8_t{3});
    put(triangle);
  }
  write_file(path, file);
}

}  // namespace sundog
