// What a PLY file declares.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sundog {

enum class PlyFormat : uint8_t { Text, LittleEndian, BigEndian };
enum class PlyType : uint8_t { Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float, Double };

constexpr size_t size_of(PlyType type) {
  constexpr uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<size_t>(type)];
}

struct PlyProperty {
  std::string name;
  PlyType type = PlyType::Float;
  bool is_list = false;
  PlyType count_type = PlyType::Uint8;
};

struct PlyElement {
  std::string name;
  uint64_t count = 0;
  std::vector<PlyProperty> properties;
};

/// Names of elements and properties are in lower case.
struct PlyHeader {
  PlyFormat format = PlyFormat::Text;
  std::vector<PlyElement> elements;
  std::vector<std::string> textures;  ///< From "comment TextureFile" lines.
  size_t bytes = 0;
};

/// Reads the header at the front of `start`, and checks that a file of `file_bytes` can hold what it declares.
PlyHeader read_ply_header(std::string_view start, uint64_t file_bytes, const std::string& name);

}  // namespace sundog
