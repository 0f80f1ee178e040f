#include "formats/json_node.h"

#include <nlohmann/json.hpp>
#include <sstream>
#include <unordered_set>

#include "core/text.h"
#include "formats/json_syntax.h"

namespace sundog {
namespace {

using Json = nlohmann::json;

constexpr size_t max_nesting = 32;

std::string member_path(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + "." + key;
}
std::string item_path(const std::string& path, size_t index) { return fmt::format("{}[{}]", path, index); }

/// Puts the steps from `from` to `wanted` in front of `path`, if there are any.
bool find_path(const Json& from, const Json* wanted, std::string& path) {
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

/// Follows the parser and notes the line of each key and of each object in an array. It builds no values: the parser
/// that does that and calls back takes quadratic time over a long array.
class LineRecorder : public Json::json_sax_t {
 public:
  LineRecorder(std::istringstream& stream, const std::string& name, std::unordered_map<std::string, size_t>& lines,
               size_t first_line)
      : stream_(stream), name_(name), lines_(lines), first_line_(first_line) {}

  bool null() override { return pass_item(); }
  bool boolean(bool /*value*/) override { return pass_item(); }
  bool number_integer(number_integer_t /*value*/) override { return pass_item(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return pass_item(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return pass_item(); }
  bool string(string_t& /*value*/) override { return pass_item(); }
  bool binary(binary_t& /*value*/) override { return pass_item(); }
  bool start_object(size_t /*size*/) override { return open(false); }
  bool start_array(size_t /*size*/) override { return open(true); }
  bool end_array() override { return end_object(); }
  bool end_object() override {
    open_.pop_back();
    return true;
  }

  bool key(string_t& key) override {
    key_path_ = member_path(open_.back().path, key);
    if (!lines_.emplace(key_path_, line()).second) fail("{}:{}: {} is given twice", name_, line(), quote(key_path_));
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    // The parser counts lines from the start of its own text.
    std::string problem = syntax_problem(error);
    if (const size_t at = problem.find("line 1,"); at != std::string::npos)
      problem.replace(at + 5, 1, std::to_string(first_line_));
    fail("{}: {}", name_, problem);
  }

 private:
  bool pass_item() {
    if (!open_.empty()) ++open_.back().items;
    return true;
  }

  bool open(bool is_array) {
    std::string path =
        !open_.empty() && open_.back().is_array ? item_path(open_.back().path, open_.back().items++) : key_path_;
    lines_.emplace(path, line());
    open_.push_back({std::move(path), is_array});
    if (open_.size() > max_nesting) fail("{}:{}: nested more than {} deep", name_, line(), max_nesting);
    return true;
  }

  struct Container {
    std::string path;
    bool is_array = false;
    size_t items = 0;
  };

  size_t line() {
    const auto position = static_cast<size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    line_ += count_lines(stream_.view().substr(counted_, position - counted_));
    counted_ = position;
    return line_;
  }

  std::istringstream& stream_;
  const std::string& name_;
  std::unordered_map<std::string, size_t>& lines_;
  std::vector<Container> open_;
  std::string key_path_;
  size_t first_line_, line_ = first_line_, counted_ = 0;
};

}  // namespace

struct JsonNode::Document {  // NOLINT(bugprone-exception-escape): the library's destructor keeps a stack on the heap
  std::string name, root_name = "the file";
  Json root;
  bool is_typed = false;
  std::unordered_map<const Json*, size_t> lines;
  std::unordered_set<const Json*> read;

  /// A plain value in an array gets the array's line.
  void note_lines(const Json& value, const std::string& path, size_t outer_line,
                  const std::unordered_map<std::string, size_t>& lines_by_path) {
    const auto found = lines_by_path.find(path);
    const size_t line = lines[&value] = found == lines_by_path.end() ? outer_line : found->second;
    if (!value.is_structured()) return;
    size_t index = 0;
    for (auto child = value.begin(); child != value.end(); ++child, ++index)
      note_lines(*child, value.is_array() ? item_path(path, index) : member_path(path, child.key()), line,
                 lines_by_path);
  }
};

JsonNode JsonNode::parse(const Path& path) {
  require_plausible_json(path);
  return parse_text(read_text_file(path), path.string());
}

JsonNode JsonNode::parse_text(const std::string& json, const std::string& name, size_t first_line) {
  const auto document = std::make_shared<Document>();
  document->name = name;
  document->is_typed = true;
  std::istringstream stream(json);
  std::unordered_map<std::string, size_t> lines_by_path;
  LineRecorder recorder(stream, name, lines_by_path, first_line);
  Json::sax_parse(stream, &recorder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  document->root = Json::parse(json, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  document->note_lines(document->root, "", first_line, lines_by_path);
  return {document, &document->root};
}

JsonNode JsonNode::of_exported(Json root, const std::string& name) {
  const auto document = std::make_shared<Document>();
  document->name = name;
  document->root = std::move(root);
  return {document, &document->root};
}

JsonNode JsonNode::of_arguments(Json root, const std::string& name) {
  JsonNode node = of_exported(std::move(root), name);
  node.document_->is_typed = true;
  node.document_->root_name = "the list";
  return node;
}

std::string JsonNode::place() const {
  const auto found = document_->lines.find(value_);
  return found == document_->lines.end() ? document_->name : fmt::format("{}:{}", document_->name, found->second);
}

void JsonNode::reject(std::string_view problem) const {
  std::string path;
  find_path(document_->root, value_, path);
  if (path.starts_with('.')) path.erase(0, 1);
  fail("{}: {} {}", place(), path.empty() ? document_->root_name : document_->is_typed ? quote(path) : path, problem);
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::unread_members() const {
  std::vector<std::pair<std::string, JsonNode>> unread;
  for (const auto& [key, value] : value_->items()) {
    const JsonNode child(document_, &value);
    if (is_object() && !document_->read.contains(&value)) {
      unread.emplace_back(key, child);
    } else if (value.is_structured()) {
      std::ranges::move(child.unread_members(), std::back_inserter(unread));
    }
  }
  return unread;
}

void JsonNode::warn_of_unread_keys(Warnings& warnings) const {
  for (const auto& [key, child] : unread_members())
    warnings.add(child.place(), "ignored the key {}, which means nothing here", quote(key));
}

bool JsonNode::is_string() const { return *this && value_->is_string(); }
bool JsonNode::is_number() const { return *this && value_->is_number(); }
bool JsonNode::is_object() const { return *this && value_->is_object(); }

const Json* JsonNode::member(std::string_view key) const {
  if (!*this) return nullptr;
  if (!is_object()) reject("must be an object");
  const auto& object = value_->get_ref<const Json::object_t&>();
  const auto found = object.find(key);
  if (found == object.end()) return nullptr;
  if (document_->is_typed) document_->read.insert(&found->second);
  return &found->second;
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  const Json* const value = member(key);
  return value == nullptr ? std::nullopt : std::optional(JsonNode(document_, value));
}

JsonNode JsonNode::get(std::string_view key) const {
  const Json* const value = member(key);
  if (value == nullptr) reject("needs the key " + quote(key));
  return {document_, value};
}

JsonNode JsonNode::operator[](std::string_view key) const {
  const Json* const value = member(key);
  return {document_, value == nullptr || value->is_null() ? nullptr : value};
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  std::vector<std::pair<std::string, JsonNode>> nodes;
  if (!*this) return nodes;
  if (!is_object()) reject("must be an object");
  for (const auto& entry : value_->items()) nodes.emplace_back(entry.key(), get(entry.key()));
  return nodes;
}

size_t JsonNode::size() const {
  if (!*this) return 0;
  if (!value_->is_array()) reject("must be an array");
  return value_->size();
}

JsonNode JsonNode::at(size_t index) const {
  if (index >= size()) reject(fmt::format("has no entry {}", index));
  return {document_, &(*value_)[index]};
}

std::vector<JsonNode> JsonNode::items() const {
  std::vector<JsonNode> nodes(size());
  for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = at(i);
  return nodes;
}

uint32_t JsonNode::index_in(const JsonNode& list) const {
  const uint64_t index = whole();
  if (index >= list.size()) reject(fmt::format("is {}, but there are only {} to choose from", index, list.size()));
  return static_cast<uint32_t>(index);
}

bool JsonNode::boolean(bool absent) const {
  if (!*this) return absent;
  if (!value_->is_boolean()) reject("must be true or false");
  return value_->get<bool>();
}

std::string_view JsonNode::text(std::string_view absent) const {
  if (!*this) return absent;
  if (!is_string()) reject("must be a string");
  return value_->get_ref<const std::string&>();
}

double JsonNode::number_or(double absent) const { return *this ? number(-HUGE_VAL, HUGE_VAL) : absent; }

uint64_t JsonNode::whole(uint64_t absent) const { return *this ? integer(0, uint64_t{1} << 48) : absent; }

Vec3d JsonNode::vector_or(Vec3d absent) const {
  double values[] = {absent.x, absent.y, absent.z};
  read(values);
  return {values[0], values[1], values[2]};
}

void JsonNode::read(std::span<double> values) const {
  if (!*this) return;
  if (size() < values.size()) reject(fmt::format("must have {} numbers", values.size()));
  for (size_t i = 0; i < values.size(); ++i) values[i] = at(i).number_or(0);
}

double JsonNode::number(double low, double high) const {
  if (!is_number()) reject("must be a number");
  const auto value = value_->get<double>();
  if (!(value >= low && value <= high)) reject(fmt::format("must be from {:g} to {:g}", low, high));
  return value;
}

uint64_t JsonNode::integer(uint64_t low, uint64_t high) const {
  const double value = is_number() ? value_->get<double>() : -1;
  const bool is_whole = value >= 0 && (value_->is_number_unsigned() || (value < 1e15 && value == std::floor(value)));
  if (!is_whole || value_->get<uint64_t>() < low || value_->get<uint64_t>() > high) {
    reject(fmt::format("must be a whole number from {} to {}", low, high));
  }
  return value_->get<uint64_t>();
}

std::vector<double> JsonNode::numbers(size_t count, double low, double high) const {
  if (!*this || !value_->is_array() || size() != count) reject(fmt::format("must be an array of {} numbers", count));
  std::vector<double> values;
  for (const JsonNode& item : items()) values.push_back(item.number(low, high));
  return values;
}

Vec3d JsonNode::vector() const {
  const std::vector<double> values = numbers(3);
  return {values[0], values[1], values[2]};
}

Vec3d JsonNode::triple(double low, double high) const {
  if (is_number()) return splat(number(low, high));
  const std::vector<double> values = numbers(3, low, high);
  return {values[0], values[1], values[2]};
}

}  // namespace sundog
