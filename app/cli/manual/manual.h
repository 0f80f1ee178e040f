// The command line as plain data, and the documents that are made from it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace sundog {

struct FlagEntry {
  std::vector<std::string> names;  ///< With their dashes. An operand has one, without.
  std::string value;               ///< Such as "WxH"; empty for a switch.
  std::string help, group;
  std::vector<std::string> choices;

  bool takes_file() const { return value.find("FILE") != std::string::npos; }
  bool takes_folder() const { return value == "DIR"; }
  bool operator==(const FlagEntry&) const = default;
};

struct CommandEntry {
  std::string name;  ///< Such as "render" or "bench rays".
  std::string help, notes, operand_usage;
  std::vector<FlagEntry> operands, flags;
};

struct CommandList {
  std::string notes;
  std::vector<CommandEntry> commands;
  std::vector<std::string> builtins;  ///< Such as "builtin:cornell".

  /// Its flags also serve where no command is named.
  const CommandEntry& render() const { return *std::ranges::find(commands, "render", &CommandEntry::name); }
};

CommandList list_commands();

std::string man_page(const CommandList& list);
/// docs/reference/options.md.
std::string options_page(const CommandList& list);
std::string bash_completion(const CommandList& list);
std::string zsh_completion(const CommandList& list);
std::string fish_completion(const CommandList& list);

}  // namespace sundog
