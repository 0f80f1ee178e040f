#include "scene/table/setting.h"

#include <fmt/format.h>

namespace sundog {

void Setting::set(const std::string& text) const {
  try {
    value.set(text);
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

bool Setting::is_off() const {
  const std::string text = value.text();
  return text.empty() || (is_switch() && text == "false") || (value.syntax.zero_is_off && text == "0");
}

std::string Setting::default_text() const {
  if (!help.by_default.empty()) return std::string(help.by_default);
  return is_off() ? "" : value.text();
}

std::string Setting::description() const {
  std::string text(help.text);
  if (!value.syntax.choices.empty()) text += fmt::format(" Choices: {}.", fmt::join(value.syntax.choices, ", "));
  if (const std::string fallback = default_text(); !fallback.empty()) text += fmt::format(" Default: {}.", fallback);
  return text;
}

void add_rows(SettingTable& table, SettingTable more) { std::ranges::move(more, std::back_inserter(table)); }

const Setting& find_setting(const SettingTable& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Setting::name);
  if (found == table.end() || !found->value.set) fail("there is no setting {}", quote(name));
  return *found;
}

void set_flags(const SettingTable& table, std::span<const std::string> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const size_t equals = word.find('=');
    const std::string flag = word.substr(0, equals);
    const auto row = std::ranges::find_if(table, [&](const Setting& known) {
      return !known.heading.empty() && flag.starts_with("--") && flag.substr(2) == known.name;
    });
    if (row == table.end()) fail("flags: {} is not a flag", quote(flag));
    const bool takes_next = equals == std::string::npos && !row->is_switch();
    if (takes_next && i + 1 == words.size()) fail("{}: expected {} after it", flag, row->value_name);
    try {
      row->value.set(takes_next ? words[++i] : equals == std::string::npos ? "true" : word.substr(equals + 1));
    } catch (const Error& error) {
      fail("{}: {}", flag, error.what());
    }
  }
}

}  // namespace sundog
