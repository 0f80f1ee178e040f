#include "formats/scene_file/table_json.h"

#include <fmt/format.h>

namespace sundog {
namespace {

/// JSON has no infinity, and this is within every reader's range.
constexpr double stand_in_for_infinity = 1e29;

bool has_json_form(const Setting& row) { return !row.key.empty() && row.value.syntax.form != Syntax::Form::Other; }

std::optional<JsonNode> find_nested(const JsonNode& node, std::string_view key) {
  std::optional<JsonNode> found = node;
  for (const std::string& part : split_list(key, '.')) {
    if (found) found = found->find(part);
  }
  return found;
}

uint64_t whole_number_in(const JsonNode& node, const Syntax& syntax) {
  return node.integer(static_cast<uint64_t>(syntax.low),
                      syntax.high < 0x1p64 ? static_cast<uint64_t>(syntax.high) : UINT64_MAX);
}

JsonOutput number_json(const std::string& text) {
  if (text == "inf") return stand_in_for_infinity;
  return text == "-0" ? JsonOutput(-0.0) : JsonOutput::parse(text);
}

JsonOutput numbers_json(const std::string& text, char separator = ',') {
  JsonOutput numbers = JsonOutput::array();
  for (const std::string& part : split_list(text, separator)) numbers.push_back(number_json(part));
  return numbers;
}

/// Null for what a file cannot say.
JsonOutput value_json(const std::string& text, const Syntax& syntax) {
  using enum Syntax::Form;
  // Where "none" is the empty list, no text means that the default holds.
  if (text.empty())
    return syntax.form == Choices && std::ranges::count(syntax.choices, "none") == 0 ? JsonOutput::array()
                                                                                     : JsonOutput();
  switch (syntax.form) {
    case Switch: return text == "true";
    case Whole:
    case Real: return number_json(text);
    // A filter of another size can only be a pbrt input's own, which it brings again.
    case Choice: return std::ranges::count(syntax.choices, text) > 0 ? JsonOutput(text) : JsonOutput();
    case Choices: return split_list(text);
    case Paint: return split_numbers(text).empty() ? JsonOutput(text) : numbers_json(text);
    case List:
    case Numbers:
    case Triple: return numbers_json(text);
    case Sides: return numbers_json(text, 'x');
    case Box: {
      const JsonOutput v = numbers_json(text);
      return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
    }
    case Text:
    case Label:
    case Other: break;
  }
  return text;
}

}  // namespace

std::string typed_value(const JsonNode& node, const Syntax& syntax) {
  const auto joined = [&node](std::string_view separator, const auto& read) {
    std::vector<std::string> parts;
    for (const JsonNode& item : node.items()) parts.push_back(fmt::to_string(read(item)));
    return fmt::to_string(fmt::join(parts, separator));
  };
  if (syntax.form == Syntax::Form::Numbers && !syntax.choices.empty() && node.is_string()) return node.string();
  switch (syntax.form) {
    using enum Syntax::Form;
    case Switch: return fmt::to_string(node.boolean());
    case Whole: return fmt::to_string(whole_number_in(node, syntax));
    case Real: return fmt::to_string(node.number(syntax.zero_is_off ? 0 : syntax.low, min(syntax.high, 1e30)));
    case Label: return node.is_number() ? fmt::to_string(node.integer(0, UINT32_MAX)) : node.string();
    case Choice:
      if (std::ranges::count(syntax.choices, node.string()) == 0)
        node.reject(fmt::format("must be one of {}", fmt::join(syntax.choices, ", ")));
      break;
    case Choices:
      return node.is_string() ? node.string()
                              : joined(",", [](const JsonNode& item) { return typed_value(item, {Label}); });
    case Numbers: return fmt::to_string(fmt::join(node.numbers(syntax.count, syntax.low, syntax.high), ","));
    case List:
      return node.is_number() || node.is_string()
                 ? fmt::to_string(node.number())
                 : joined(",", [&](const JsonNode& item) { return typed_value(item, syntax); });
    case Paint: return node.is_string() ? node.string() : print_triple(node.triple(0, 1e30));
    case Triple: return print_triple(node.triple(syntax.low, syntax.high));
    case Sides:
      node.numbers(syntax.count);
      return joined("x", [&](const JsonNode& side) { return whole_number_in(side, syntax); });
    case Box:
      if (node.items().size() != 2) node.reject("must be two corners, as [[x, y, z], [x, y, z]]");
      return joined(",", [](const JsonNode& corner) { return print_triple(corner.vector()); });
    case Text:
    case Other: break;
  }
  return node.string();
}

void read_table(const JsonNode& node, const SettingTable& table) {
  for (const Setting& row : table) {
    const std::optional<JsonNode> given = has_json_form(row) ? find_nested(node, row.key) : std::nullopt;
    if (!given) continue;
    const Syntax& syntax = row.value.syntax;
    const std::string text = typed_value(*given, syntax);
    try {
      row.value.set(text);
    } catch (const Error& error) {
      given->reject(syntax.rule.empty() ? fmt::format("is not valid: {}", error.what()) : std::string(syntax.rule));
    }
  }
}

JsonOutput table_json(const SettingTable& table) {
  JsonOutput object = JsonOutput::object();
  for (const Setting& row : table) {
    const JsonOutput value = has_json_form(row) ? value_json(row.value.text(), row.value.syntax) : JsonOutput();
    if (value.is_null()) continue;
    JsonOutput* place = &object;
    for (const std::string& part : split_list(row.key, '.')) place = &(*place)[part];
    *place = value;
  }
  return object;
}

}  // namespace sundog
