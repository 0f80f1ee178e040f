// A PLY file's header, and the numbers that follow it.
#pragma once

#include <string>
#include <vector>

#include "core/error.h"

namespace sundog {

enum class PlyType : uint8_t { Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float, Double };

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

class PlyStream {
 public:
  /// Reads the header, and checks that the rest of `bytes` can hold what it declares.
  PlyStream(std::string_view bytes, std::string name, Warnings& warnings);

  const std::vector<PlyElement>& elements() const { return elements_; }
  const std::string& texture() const { return texture_; }

  double read(PlyType type);
  void read_list(const PlyProperty& property, std::vector<double>& values);

  /// Call after the last element.
  void warn_of_leftovers(Warnings& warnings) const;

  /// Throws, naming the line or byte that was reached.
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  enum class Format : uint8_t { Text, LittleEndian, BigEndian };

  void read_header_line(std::string_view keyword, std::string_view line, Warnings& warnings);
  PlyType parse_type(std::string_view word) const;
  void check_counts() const;
  std::string place() const;
  template <class T>
  double read_binary();

  std::string_view whole_, rest_;
  std::string name_, texture_;
  Format format_ = Format::Text;
  bool in_header_ = true;
  std::vector<PlyElement> elements_;
};

}  // namespace sundog
