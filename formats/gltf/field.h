// Checked access to a glTF file's JSON. Unlike JsonNode it keeps no record of places, which a file with a million
// nodes could not afford: a value's place is searched for when it is rejected.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>

#include "core/error.h"
#include "core/vector.h"

namespace sundog::gltf {

constexpr size_t max_json_depth = 256;

struct JsonDocument;

/// A value that may be absent, as are all members of an absent one. Its document must outlive it.
class Field {
 public:
  Field() = default;
  explicit Field(const JsonDocument& document);

  explicit operator bool() const { return value_ != nullptr; }
  /// Throws, naming the file and the value.
  [[noreturn]] void reject(std::string_view problem) const;

  Field operator[](std::string_view key) const;
  Field required(std::string_view key) const;
  Field extension(std::string_view name) const { return (*this)["extensions"][name]; }
  std::vector<std::pair<std::string, Field>> members() const;

  /// Of an array.
  size_t size() const;
  Field at(size_t index) const;
  std::vector<Field> items() const;
  /// This value as a place in the file's array `list`.
  uint32_t index_in(const Field& list) const;

  // Each gives its argument if the value is absent.
  bool boolean(bool absent = false) const;
  std::string_view text(std::string_view absent = {}) const;
  double number(double absent = 0) const;
  /// Up to 2^48, so that sums of them, and products with a stride, cannot overflow.
  uint64_t whole(uint64_t absent = 0) const;
  Vec3d vector(Vec3d absent) const;
  /// Leaves `values` as they are if absent.
  void read(std::span<double> values) const;

 private:
  Field(const JsonDocument* document, const nlohmann::json& value);

  const JsonDocument* document_ = nullptr;
  const nlohmann::json* value_ = nullptr;
};

std::shared_ptr<const JsonDocument> parse_json(std::string_view text, const std::string& file_name);
/// Of the exporter's slips that parsing passed over.
void warn_of_slips(const JsonDocument& document, Warnings& warnings);

}  // namespace sundog::gltf
