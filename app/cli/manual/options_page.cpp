#include <fmt/format.h>

#include "app/cli/manual/manual.h"
#include "session/request.h"

namespace sundog {
namespace {

constexpr std::string_view page_opening = R"(# Options

<!-- Generated from the tables of settings by: cmake --build build --target update_options_page -->

This page lists every setting, and then the flags that belong to each command. A setting has a flag, a key in
[scene files](scene-file.md), or both. For example, `--spp 64` is `"render": {"spp": 64}` in a scene file. A list of
numbers is written as `1,2,3` after a flag and as `[1, 2, 3]` in a scene file, where a switch is `true` or `false`, and
where 0 turns off `noise`, `orthographic_size` or `focus_distance`. The defaults apply where the scene has no value of
its own.

The column "Invalidates" says what a change makes sundog do again. Each level includes those above it.

| Invalidates | Meaning |
|---|---|
| nothing | The setting says how the work is done, and the image is the same. |
| display | The samples so far stay valid, so the viewer keeps them and a checkpoint of one image resumes. |
| samples | Sampling starts again, and a checkpoint with another value is refused. |
| scene | The scene is set up again, but the inputs are not read again. |
| load | The inputs are read again. |

Two display settings can reach the samples, and a checkpoint then depends on them: `--exposure` under `--noise`, and
`--aov alpha`.
)";

constexpr Named<Invalidates> levels[] = {{"nothing", Invalidates::Nothing},
                                         {"display", Invalidates::Display},
                                         {"samples", Invalidates::Samples},
                                         {"scene", Invalidates::Scene},
                                         {"load", Invalidates::Load}};

std::string cell(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '|' ? "\\|" : std::string(1, c);
  return escaped;
}

std::string flag_cell(std::string_view names, std::string_view value) {
  return cell(fmt::format("`{}{}{}`", names, value.empty() ? "" : " ", value));
}

std::string values_cell(const Syntax& syntax) {
  if (!syntax.choices.empty()) return fmt::format("`{}`", fmt::join(syntax.choices, "`, `"));
  const bool has_low = syntax.low > -1e30, has_high = syntax.high < 1e19;
  const bool is_whole = syntax.form == Syntax::Form::Whole || syntax.form == Syntax::Form::Sides;
  const auto number = [&](double x) { return is_whole ? fmt::format("{:.0f}", x) : fmt::format("{:.5g}", x); };
  if (has_high) return fmt::format("{} to {}", number(syntax.low), number(syntax.high));
  if (!has_low) return "";
  return syntax.low > 0 && syntax.low <= 1e-30 ? "above 0" : fmt::format("{} or more", number(syntax.low));
}

std::string key_cell(const Setting& row) {
  if (row.key.empty()) return "";
  SceneRequest request;
  const auto is_in = [&](const SettingTable& table) { return std::ranges::count(table, row.name, &Setting::name) > 0; };
  const char* const part = is_in(settings_of(request.camera))   ? "camera"
                           : is_in(settings_of(request.render)) ? "render"
                                                                : "options";
  return fmt::format("`{}.{}`", part, row.key);
}

/// A heading without its remark in brackets.
std::string_view title_of(std::string_view title) {
  return title == heading::general ? "General" : title.substr(0, title.find(" ("));
}

std::string settings_section(const SettingTable& table, std::string_view title) {
  std::string text = fmt::format("\n### {}\n\n", title.empty() ? "Scene files only" : title_of(title));
  text += "| Flag | Scene file key | Description | Values | Default | Invalidates |\n|---|---|---|---|---|---|\n";
  for (const Setting& row : table) {
    if (row.heading != title) continue;
    text += fmt::format("| {} | {} | {} | {} | {} | {} |\n",
                        title.empty() ? "" : flag_cell(fmt::format("--{}", row.name), row.value_name), key_cell(row),
                        cell(row.help.text), values_cell(row.value.syntax), row.default_text(),
                        name_of(levels, row.invalidates));
  }
  return text;
}

/// Those of a heading's settings that the command takes as they are. Empty if there are none.
std::string taken_settings(const CommandEntry& command, const SettingTable& table, std::string_view title) {
  std::vector<std::string> taken, missing;
  for (const Setting& row : table) {
    if (row.heading != title) continue;
    const std::string name = fmt::format("--{}", row.name);
    const auto flag = std::ranges::find(command.flags, name, [](const FlagEntry& own) { return own.names.back(); });
    if (flag == command.flags.end()) {
      missing.push_back(name);
    } else if (flag->help == row.description()) {
      taken.push_back(name);
    }
  }
  if (taken.empty()) return "";
  if (missing.empty()) return std::string(title_of(title));
  if (taken.size() <= missing.size()) return fmt::format("`{}`", fmt::join(taken, "`, `"));
  return fmt::format("{} without `{}`", title_of(title), fmt::join(missing, "`, `"));
}

std::string command_section(const CommandEntry& command, const SettingTable& table,
                            const std::vector<std::string_view>& titles) {
  std::string text = fmt::format("\n### sundog {0}\n\n    sundog {0} [OPTIONS]{1}\n\n{2}.\n", command.name,
                                 command.operand_usage, command.help);
  std::vector<std::string> groups;
  for (const std::string_view title : titles) {
    if (const std::string taken = taken_settings(command, table, title); !taken.empty()) groups.push_back(taken);
  }
  if (!groups.empty()) text += fmt::format("It takes these settings: {}.\n", fmt::join(groups, "; "));
  text += "\n| Flag | Description |\n|---|---|\n";
  for (const FlagEntry& flag : command.flags) {
    const auto row = std::ranges::find(table, std::string_view(flag.names.back()).substr(2), &Setting::name);
    if (flag.names.back() == "--help" || (row != table.end() && row->description() == flag.help)) continue;
    text += fmt::format("| {} | {} |\n", flag_cell(fmt::to_string(fmt::join(flag.names, ", ")), flag.value),
                        cell(flag.help));
  }
  return text;
}

}  // namespace

std::string options_page(const CommandList& list) {
  SceneRequest request;
  SettingTable table = settings_of(request);
  std::erase_if(table, [](const Setting& row) { return !row.value.set; });
  std::vector<std::string_view> titles;
  for (const Setting& row : table) {
    if (!row.heading.empty() && std::ranges::count(titles, row.heading) == 0) titles.push_back(row.heading);
  }
  std::string page = fmt::format("{}\n## Settings\n", page_opening);
  for (const std::string_view title : titles) page += settings_section(table, title);
  page += settings_section(table, heading::none) + "\n## Commands\n";
  for (const CommandEntry& command : list.commands) page += command_section(command, table, titles);
  return page;
}

}  // namespace sundog
