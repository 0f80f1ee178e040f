#include "formats/gltf/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "formats/json_syntax.h"

namespace sundog::gltf {
namespace {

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

}  // namespace

JsonNode parse_json(std::string_view text, const std::string& file_name, std::set<std::string>& slips) {
  if (nests_too_deeply(text)) fail("{}: the JSON is nested more than {} deep", file_name, max_json_depth);
  const std::string mended = with_null_for_nonfinite(text);
  if (!mended.empty()) slips.emplace("ignored NaN or Infinity, which JSON does not allow");
  nlohmann::json root;
  try {
    root = nlohmann::json::parse(mended.empty() ? text : std::string_view(mended));
  } catch (const nlohmann::json::exception& error) {
    fail("{}: not valid JSON: {}", file_name, syntax_problem(error));
  }
  if (!root.is_object()) fail("{}: not a glTF file: the JSON is not an object", file_name);
  clear_unset_values(root, slips);
  return JsonNode::of_exported(std::move(root), file_name);
}

}  // namespace sundog::gltf
