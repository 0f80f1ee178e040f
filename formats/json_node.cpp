#include "formats/json_node.h"

#include <nlohmann/json.hpp>
#include <sstream>
#include <unordered_set>

#include "core/text.h"

namespace sundog {
namespace {

using Json = nlohmann::json;

constexpr size_t max_nesting = 32;

std::string member_path(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + "." + key;
}
std::string item_path(const std::string& path, size_t index) { return fmt::format("{}[{}]", path, index); }

/// Follows the parser and notes the line of each key and of each object in an array.
class LineRecorder {
 public:
  LineRecorder(std::istringstream& stream, const std::string& name, std::unordered_map<std::string, size_t>& lines)
      : stream_(stream), name_(name), lines_(lines) {}

  bool operator()(int /*depth*/, Json::parse_event_t event, const Json& parsed) {
    using enum Json::parse_event_t;
    if (event == key) {
      key_path_ = member_path(open_.back().path, parsed.get<std::string>());
      if (!lines_.emplace(key_path_, line()).second) fail("{}:{}: {} is given twice", name_, line(), quote(key_path_));
    } else if (event == object_end || event == array_end) {
      open_.pop_back();
    } else {
      const bool in_array = !open_.empty() && open_.back().is_array;
      const size_t index = in_array ? open_.back().items++ : 0;
      if (event == value) return true;
      open_.push_back({in_array ? item_path(open_.back().path, index) : key_path_, event == array_start});
      lines_.emplace(open_.back().path, line());
      if (open_.size() > max_nesting) fail("{}:{}: nested more than {} deep", name_, line(), max_nesting);
    }
    return true;
  }

 private:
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
  size_t line_ = 1, counted_ = 0;
};

}  // namespace

struct JsonNode::Document {
  std::string name;
  Json root;
  std::unordered_map<std::string, size_t> lines;
  std::unordered_set<const Json*> read;
};

JsonNode JsonNode::parse(const Path& path) { return parse_text(read_text_file(path), path.string()); }

JsonNode JsonNode::parse_text(const std::string& json, const std::string& name) {
  const auto document = std::make_shared<Document>();
  document->name = name;
  std::istringstream stream(json);
  try {
    document->root =
        Json::parse(stream, LineRecorder(stream, document->name, document->lines), true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();
    fail("{}: {}", document->name, text.substr(text.find("] ") + 2));  // without the library's error code
  }
  return {document, document->root, ""};
}

std::string JsonNode::place() const {
  auto found = document_->lines.find(path_);
  if (found == document_->lines.end()) found = document_->lines.find(path_.substr(0, path_.rfind('[')));
  return found == document_->lines.end() ? document_->name : fmt::format("{}:{}", document_->name, found->second);
}

void JsonNode::reject(std::string_view problem) const {
  fail("{}: {} {}", place(), path_.empty() ? "the file" : quote(path_), problem);
}

void JsonNode::warn_of_unread_keys(Warnings& warnings) const {
  for (const auto& [key, value] : value_->items()) {
    if (value_->is_array()) {
      if (value.is_structured())
        JsonNode(document_, value, fmt::format("{}[{}]", path_, key)).warn_of_unread_keys(warnings);
      continue;
    }
    const JsonNode child(document_, value, member_path(path_, key));
    if (!document_->read.contains(&value)) {
      warnings.add(child.place(), "ignored the key {}, which means nothing here", quote(key));
    } else if (value.is_structured()) {
      child.warn_of_unread_keys(warnings);
    }
  }
}

bool JsonNode::is_string() const { return value_->is_string(); }
bool JsonNode::is_number() const { return value_->is_number(); }
bool JsonNode::is_object() const { return value_->is_object(); }

std::optional<JsonNode> JsonNode::find(const std::string& key) const {
  if (!is_object()) reject("must be an object");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  document_->read.insert(&*found);
  return JsonNode(document_, *found, member_path(path_, key));
}

JsonNode JsonNode::get(const std::string& key) const {
  std::optional<JsonNode> node = find(key);
  if (!node) reject("needs the key " + quote(key));
  return *std::move(node);
}

std::vector<JsonNode> JsonNode::items() const {
  if (!value_->is_array()) reject("must be an array");
  std::vector<JsonNode> nodes;
  for (const Json& item : *value_) nodes.push_back({document_, item, item_path(path_, nodes.size())});
  return nodes;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  if (!is_object()) reject("must be an object");
  std::vector<std::pair<std::string, JsonNode>> nodes;
  for (const auto& member : value_->items()) nodes.emplace_back(member.key(), get(member.key()));
  return nodes;
}

bool JsonNode::boolean() const {
  if (!value_->is_boolean()) reject("must be true or false");
  return value_->get<bool>();
}

std::string JsonNode::string() const {
  if (!is_string()) reject("must be a string");
  return value_->get<std::string>();
}

double JsonNode::number(double low, double high) const {
  if (!is_number()) reject("must be a number");
  const auto value = value_->get<double>();
  if (!(value >= low && value <= high)) reject(fmt::format("must be from {:g} to {:g}", low, high));
  return value;
}

uint64_t JsonNode::integer(uint64_t low, uint64_t high) const {
  const bool is_whole = value_->is_number_unsigned() ||
                        (is_number() && std::abs(number()) < 1e15 && number() == std::floor(std::abs(number())));
  if (!is_whole || value_->get<uint64_t>() < low || value_->get<uint64_t>() > high) {
    reject(fmt::format("must be a whole number from {} to {}", low, high));
  }
  return value_->get<uint64_t>();
}

std::vector<double> JsonNode::numbers(size_t count, double low, double high) const {
  if (!value_->is_array() || value_->size() != count) reject(fmt::format("must be an array of {} numbers", count));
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
