// Checked access to a JSON file. Every error and warning names the file and the key.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <vector>

#include "core/error.h"
#include "core/file.h"
#include "core/names.h"
#include "core/vector.h"

namespace sundog {

/// A value, which keeps its document alive. One that operator[] gives may be absent, as are all members of that.
class JsonNode {
 public:
  JsonNode() = default;
  /// The root of a file that a person may have typed. Comments are allowed, and messages name the line.
  static JsonNode parse(const Path& path);
  /// The same for text from elsewhere, which messages call `name`.
  static JsonNode parse_text(const std::string& json, const std::string& name, size_t first_line = 1);
  /// The root of a file that may have a million values, so neither their lines nor their use is recorded. Several
  /// threads may read it.
  static JsonNode of_exported(nlohmann::json root, const std::string& name);
  /// The root of what a program has passed, which has no lines.
  static JsonNode of_arguments(nlohmann::json root, const std::string& name);

  explicit operator bool() const { return value_ != nullptr; }
  std::string place() const;
  [[noreturn]] void reject(std::string_view problem) const;
  /// Each member, at any depth, that was never asked for, with its key.
  std::vector<std::pair<std::string, JsonNode>> unread_members() const;
  void warn_of_unread_keys(Warnings& warnings) const;

  bool is_string() const;
  bool is_number() const;
  bool is_object() const;

  std::optional<JsonNode> find(std::string_view key) const;
  JsonNode get(std::string_view key) const;
  /// Absent if the member is missing or null.
  JsonNode operator[](std::string_view key) const;
  std::vector<std::pair<std::string, JsonNode>> members() const;

  /// Of an array; 0 if it is absent.
  size_t size() const;
  JsonNode at(size_t index) const;
  std::vector<JsonNode> items() const;
  /// This value as a place in the array `list`.
  uint32_t index_in(const JsonNode& list) const;

  // Each gives its argument if the value is absent.
  bool boolean(bool absent = false) const;
  std::string_view text(std::string_view absent = {}) const;
  double number_or(double absent) const;
  /// Up to 2^48, so that sums of them, and products with a stride, cannot overflow.
  uint64_t whole(uint64_t absent = 0) const;
  Vec3d vector_or(Vec3d absent) const;
  /// From the start of an array. Leaves `values` as they are if that is absent.
  void read(std::span<double> values) const;

  std::string string() const { return std::string(text()); }
  double number(double low = -1e30, double high = 1e30) const;
  uint64_t integer(uint64_t low, uint64_t high) const;
  std::vector<double> numbers(size_t count, double low = -1e30, double high = 1e30) const;
  /// From three numbers.
  Vec3d vector() const;
  /// From three numbers, or one for all three.
  Vec3d triple(double low = -1e30, double high = 1e30) const;

  template <class T, size_t N>
  T choice(const Named<T> (&table)[N]) const {
    const std::optional<T> value = find_named(table, string());
    if (!value) reject("must be one of " + list_names(table));
    return *value;
  }

  /// Leaves `value` as it is if the key is absent.
  template <class T>
  void read(const std::string& key, T& value, double low, double high) const {
    if (const auto node = find(key)) value = static_cast<T>(node->number(low, high));
  }

 private:
  struct Document;

  JsonNode(std::shared_ptr<Document> document, const nlohmann::json* value)
      : document_(std::move(document)), value_(value) {}

  /// Null if there is none. Notes that it was asked for.
  const nlohmann::json* member(std::string_view key) const;

  std::shared_ptr<Document> document_;
  const nlohmann::json* value_ = nullptr;
};

}  // namespace sundog
