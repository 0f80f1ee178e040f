#include "formats/gltf/field.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/text.h"

namespace sundog::gltf {

struct JsonDocument {  // NOLINT(bugprone-exception-escape): the library's destructor keeps a stack on the heap
  std::string file_name;
  nlohmann::json root;
  std::set<std::string> slips;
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

/// Python writes NaN and Infinity, which JSON lacks. Empty if the text has none.
std::string with_null_for_nonfinite(std::string_view text) {
  constexpr std::string_view words[] = {"NaN", "-NaN", "Infinity", "-Infinity"};
  std::string mended;
  size_t copied = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string || i < copied || (c != 'N' && c != 'I' && c != '-')) continue;
    for (const std::string_view word : words) {
      if (!text.substr(i).starts_with(word)) continue;
      mended.append(text.substr(copied, i - copied)).append("null");
      copied = i + word.size();
    }
  }
  if (copied > 0) mended.append(text.substr(copied));
  return mended;
}

/// Makes absent each optional index that is -1, and each bound of an accessor that is not all numbers.
void clear_unset_values(nlohmann::json& parent, std::set<std::string>& slips) {
  constexpr std::string_view indices[] = {"camera", "index",   "indices", "light", "material",
                                          "mesh",   "sampler", "scene",   "skin",  "source"};
  for (auto child = parent.begin(); child != parent.end(); ++child) {
    const std::string_view key = parent.is_object() ? std::string_view(child.key()) : std::string_view();
    if (child->is_number() && child->get<double>() == -1 && std::ranges::count(indices, key) > 0) {
      slips.insert(fmt::format("{} is -1, which is taken as none", quote(key)));
      *child = nullptr;
    } else if ((key == "min" || key == "max") && child->is_array()) {
      if (std::ranges::any_of(child->get_ref<nlohmann::json::array_t&>(), &nlohmann::json::is_null)) *child = nullptr;
    } else if (child->is_structured() && key != "extras") {
      clear_unset_values(*child, slips);
    }
  }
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
  const std::string mended = with_null_for_nonfinite(text);
  if (!mended.empty()) document->slips.emplace("ignored NaN or Infinity, which JSON does not allow");
  try {
    document->root = nlohmann::json::parse(mended.empty() ? text : std::string_view(mended));
  } catch (const nlohmann::json::exception& error) {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find(' ') + 1);  // the exception's own name
    fail("{}: not valid JSON: {}", file_name, reason.substr(0, reason.find("; last read")).substr(0, 200));
  }
  if (!document->root.is_object()) fail("{}: not a glTF file: the JSON is not an object", file_name);
  clear_unset_values(document->root, document->slips);
  return document;
}

void warn_of_slips(const JsonDocument& document, Warnings& warnings) {
  for (const std::string& slip : document.slips) warnings.add(document.file_name, "{}", slip);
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
