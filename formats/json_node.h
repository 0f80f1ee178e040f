// Checked access to a JSON file. Every error and warning names the file, the line and the key.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "core/error.h"
#include "core/file.h"
#include "core/names.h"
#include "core/vector.h"

namespace sundog {

class JsonNode {
 public:
  /// The root of the file. Comments are allowed.
  static JsonNode parse(const Path& path);
  /// The same for text from elsewhere, which messages call `name`.
  static JsonNode parse_text(const std::string& json, const std::string& name);

  std::string place() const;
  [[noreturn]] void reject(std::string_view problem) const;
  /// Warns of each key in the file that was never asked for.
  void warn_of_unread_keys(Warnings& warnings) const;

  bool is_string() const;
  bool is_number() const;
  bool is_object() const;

  std::optional<JsonNode> find(const std::string& key) const;
  JsonNode get(const std::string& key) const;
  std::vector<JsonNode> items() const;
  std::vector<std::pair<std::string, JsonNode>> members() const;

  bool boolean() const;
  std::string string() const;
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

  JsonNode(std::shared_ptr<Document> document, const nlohmann::json& value, std::string path)
      : document_(std::move(document)), value_(&value), path_(std::move(path)) {}

  std::shared_ptr<Document> document_;
  const nlohmann::json* value_;
  std::string path_;  ///< Such as objects[2].file.
};

}  // namespace sundog
