#include "app/cli/flags.h"
#include "app/cli/manual/manual.h"

namespace sundog {
namespace {

/// The runs of characters that a name on the command line may have.
std::vector<std::string> names_in(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != ':' && c != '.'; }, ' ');
  std::vector<std::string> names;
  for (std::string_view rest = text, word = take_word(rest); !word.empty(); word = take_word(rest))
    names.emplace_back(word.substr(0, word.find_last_not_of(".:") + 1));
  return names;
}

/// A flag's help names its choices among other words. They are those that its parser takes, where it takes no others.
std::vector<std::string> find_choices(CLI::Option& option, const FlagEntry& flag) {
  const auto takes = [&option](const std::string& word) {
    try {
      option.clear();
      option.add_result(word)->run_callback();
      return true;
    } catch (const CLI::Error&) {
      return false;
    }
  };
  const bool takes_anything = takes("no-such-name");
  std::vector<std::string> choices;
  if (flag.takes_file() ? !flag.value.ends_with("|NAME") : takes_anything) return choices;
  // Where a file would do too, the names end the help, as in "a colour, sky or studio".
  const std::string listed = takes_anything
                                 ? flag.help.substr(flag.help.find(", ", flag.help.rfind(" a ") + 1) + 1)
                                 : fmt::format("{} {}", flag.value, flag.help.substr(0, flag.help.find("such as")));
  for (const std::string& word : names_in(listed)) {
    const bool is_name = !word.empty() && std::islower(static_cast<unsigned char>(word.front())) != 0 && word != "or";
    if (is_name && std::ranges::count(choices, word) == 0 && takes(word)) choices.push_back(word);
  }
  return choices;
}

CommandEntry describe_command(CLI::App& command, const std::string& name) {
  CommandEntry entry{name, command.get_description(), command.get_footer()};
  for (CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // hidden
    FlagEntry flag{.help = option->get_description(), .group = option->get_group()};
    if (option->get_positional()) {
      flag.names = {option->get_name()};
      const std::string usage = flag.names[0] + (option->get_expected_max() > 1 ? "..." : "");
      entry.operand_usage += option->get_required() ? fmt::format(" {}", usage) : fmt::format(" [{}]", usage);
      entry.operands.push_back(flag);
      continue;
    }
    for (const std::string& letter : option->get_snames()) flag.names.push_back(fmt::format("-{}", letter));
    for (const std::string& word : option->get_lnames()) flag.names.push_back(fmt::format("--{}", word));
    if (option->get_items_expected_max() > 0) {
      flag.value = option->get_type_name();
      flag.choices = find_choices(*option, flag);
    }
    if (option->get_required()) entry.operand_usage += fmt::format(" {} {}", flag.names[0], flag.value);
    entry.flags.push_back(flag);
  }
  return entry;
}

void add_commands(CLI::App& parent, const std::string& prefix, CommandList& list) {
  const auto all = [](CLI::App* /*command*/) { return true; };
  for (CLI::App* command : parent.get_subcommands(all)) {
    const std::string name = prefix + command->get_name();
    if (command->get_subcommands(all).empty()) list.commands.push_back(describe_command(*command, name));
    add_commands(*command, name + ' ', list);
  }
}

}  // namespace

CommandList list_commands() {
  Command unused;
  const std::unique_ptr<CLI::App> tree = make_command_tree(unused);
  CommandList list{tree->get_footer()};
  add_commands(*tree, "", list);
  for (const std::string& word : names_in(list.notes)) {
    if (word.starts_with("builtin:") && std::ranges::count(list.builtins, word) == 0) list.builtins.push_back(word);
  }
  return list;
}

}  // namespace sundog
