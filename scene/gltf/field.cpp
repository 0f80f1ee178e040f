#include "scene/gltf/field.h"

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace sundog::gltf {

struct JsonDocument {  // NOLINT(bugprone-exception-escape): the library's destructor keeps a stack on the heap
  std::string file_name;
  nlohmann::json root;
};

namespace {

/// Before parsing, because each open bracket costs the parser a hundred bytes.
bool nests_too_deeply(std::string_view text) {
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size() && depth <= max_json_depth; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
  return depth > max_json_depth;
}

/// Puts the steps from `from` to `wanted` in front of `path`, if there are any.
bool find_path(const nlohmann::json& from, const nlohmann::json* wanted, std::string& path) {
  if (&from == wanted) return true;
  if (!from.is_structured()) return false;
  size_t index = 0;
  for (auto child = from.begin(); child != from.end(); ++child, ++index) {
    if (!find_path(*child, wanted, path)) continue;
    path.insert(0, from.is_array() ? fmt::format("[{}]", index) : "." + child.key());
    return true;
  }
  return false;
}

}  // namespace

std::shared_ptr<const JsonDocument> parse_json(std::string_view text, const std::string& file_name) {
  if (nests_too_deeply(text)) fail("{}: the JSON is nested more than {} deep", file_name, max_json_depth);
  const auto document = std::make_shared<JsonDocument>();
  document->file_name = file_name;
  try {
    document->root = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find(' ') + 1);  // the exception's own name
    fail("{}: not valid JSON: {}", file_name, reason.substr(0, reason.find("; last read")).substr(0, 200));
  }
  if (!document->root.is_object()) fail("{}: not a glTF file: the JSON is not an object", file_name);
  return document;
}

Field::Field(const JsonDocument& document) : Field(&document, document.root) {}

Field::Field(const JsonDocument* document, const nlohmann::json& value) : document_(document), value_(&value) {}

void Field::reject(std::string_view problem) const {
  std::string path;
  find_path(document_->root, value_, path);
  fail("{}: {} {}", document_->file_name, path.empty() ? "the file" : path.substr(1), problem);
}

Field Field::operator[](std::string_view key) const {
  Field member = *this;
  member.value_ = nullptr;
  if (value_ == nullptr) return member;
  if (!value_->is_object()) reject("must be an object");
  const auto& object = value_->get_ref<const nlohmann::json::object_t&>();
  if (const auto found = object.find(key); found != object.end() && !found->second.is_null())
    member.value_ = &found->second;
  return member;
}

Field Field::required(std::string_view key) const {
  const Field member = (*this)[key];
  if (!member) reject("lacks " + quote(key));
  return member;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  std::vector<std::pair<std::string, Field>> all;
  if (value_ == nullptr) return all;
  if (!value_->is_object()) reject("must be an object");
  all.reserve(value_->size());
  for (const auto& [key, value] : value_->get_ref<const nlohmann::json::object_t&>())
    all.emplace_back(key, Field(document_, value));
  return all;
}

size_t Field::size() const {
  if (value_ != nullptr && !value_->is_array()) reject("must be an array");
  return value_ == nullptr ? 0 : value_->size();
}

Field Field::at(size_t index) const {
  if (index >= size()) reject(fmt::format("has no entry {}", index));
  return {document_, (*value_)[index]};
}

std::vector<Field> Field::items() const {
  std::vector<Field> all(size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = at(i);
  return all;
}

uint32_t Field::index_in(const Field& list) const {
  const uint64_t index = whole();
  if (index >= list.size()) reject(fmt::format("is {}, but there are only {} to choose from", index, list.size()));
  return static_cast<uint32_t>(index);
}

bool Field::boolean(bool absent) const {
  if (value_ == nullptr) return absent;
  if (!value_->is_boolean()) reject("must be true or false");
  return value_->get<bool>();
}

std::string_view Field::text(std::string_view absent) const {
  if (value_ == nullptr) return absent;
  if (!value_->is_string()) reject("must be a string");
  return value_->get_ref<const std::string&>();
}

double Field::number(double absent) const {
  if (value_ == nullptr) return absent;
  if (!value_->is_number()) reject("must be a number");
  return value_->get<double>();
}

uint64_t Field::whole(uint64_t absent) const {
  if (value_ == nullptr) return absent;
  const double value = number();
  if (!(value >= 0 && value <= 0x1p48 && value == std::floor(value))) reject("must be a whole number from 0 to 2^48");
  return static_cast<uint64_t>(value);
}

Vec3d Field::vector(Vec3d absent) const {
  double values[] = {absent.x, absent.y, absent.z};
  read(values);
  return {values[0], values[1], values[2]};
}

void Field::read(std::span<double> values) const {
  if (value_ == nullptr) return;
  if (size() < values.size()) reject(fmt::format("must have {} numbers", values.size()));
  for (size_t i = 0; i < values.size(); ++i) values[i] = at(i).number();
}

}  // namespace sundog::gltf
