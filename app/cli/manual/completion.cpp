#include <fmt/ranges.h>

#include "app/cli/manual/manual.h"
#include "core/text.h"

namespace sundog {
namespace {

std::string joined(const std::vector<std::string>& words, std::string_view between = " ") {
  return fmt::format("{}", fmt::join(words, between));
}

std::string first_word(const CommandEntry& command) { return command.name.substr(0, command.name.find(' ')); }

/// "rays" of "bench rays"; otherwise empty.
std::string second_word(const CommandEntry& command) {
  return std::string(trimmed(std::string_view(command.name).substr(first_word(command).size())));
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) escaped.append(special.find(c) != std::string_view::npos ? "\\" : "").push_back(c);
  return escaped;
}

/// Calls add(pattern, command) for each case of a shell's switch on the first word. Any other word means render.
template <class Add>
void for_each_case(const CommandList& list, const Add& add) {
  for (const CommandEntry& command : list.commands) {
    if (&command != &list.render()) add(first_word(command), command);
  }
  add("*", list.render());
}

// Bash breaks words at colons and equals signs, so the word is taken from the line, and what precedes the last break is
// taken off the answers.
constexpr std::string_view bash_script = R"(# bash completion for sundog
_sundog() {{
  local line=${{COMP_LINE:0:COMP_POINT}} cur prev flags words='' second='' value='' lead=''
  cur=${{line##* }}
  line=${{line%"$cur"}}
  line=${{line%"${{line##*[! ]}}"}}
  prev=${{line##* }}
  if [[ $cur == --*=* ]]; then prev=${{cur%%=*}} cur=${{cur#*=}}; fi
  case ${{COMP_WORDS[1]}} in
{cases}  esac
  COMPREPLY=()
  case $value in
    folder) compopt -o dirnames 2>/dev/null ;;
    file) compopt -o default 2>/dev/null ;;
    word) if [[ $cur == *,* ]]; then lead=${{cur%,*}}, cur=${{cur##*,}}; fi ;;
    *)
      if [[ $cur == -* ]]; then
        words=$flags
        ((COMP_CWORD > 1)) || words+=' --version'
      elif [[ -n $second ]] && ((COMP_CWORD == 2)); then
        words=$second
      else
        if [[ $cur == bui* ]]; then words={builtins}; fi
        ((COMP_CWORD > 1)) || words+=' '{commands}
        compopt -o default 2>/dev/null
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -P "$lead" -W "$words" -- "$cur")
  if [[ $cur == *:* && $COMP_WORDBREAKS == *:* ]]; then COMPREPLY=("${{COMPREPLY[@]#*:}}"); fi
  if [[ -n $words && $value != word && $cur != -* && $cur != *:* ]] && ((${{#COMPREPLY[@]}} > 0)); then
    mapfile -t -O ${{#COMPREPLY[@]}} COMPREPLY < <(compgen -f -- "$cur")
    compopt -o filenames 2>/dev/null
  fi
}}
complete -F _sundog sundog
)";

std::string zsh_flag(const FlagEntry& flag, const std::string& name) {
  std::string spec = fmt::format("{}{}[{}]", name, !flag.value.empty() && name.starts_with("--") ? "=" : "",
                                 with_backslashes(flag.help, "[]:\\"));
  if (flag.value.empty()) return shell_word(spec);
  const std::string choices = joined(flag.choices);
  const std::string action = flag.takes_folder()               ? "_files -/"
                             : flag.takes_file()               ? fmt::format("{{compadd {}; _files}}", choices)
                             : choices.empty()                 ? " "
                             : flag.value.starts_with("NAME,") ? fmt::format("_sequence compadd - {}", choices)
                                                               : fmt::format("({})", choices);
  return shell_word(fmt::format("{}:{}:{}", spec, with_backslashes(flag.value, ":"), action));
}

std::string fish_text(std::string_view text) { return fmt::format("'{}'", with_backslashes(text, "'\\")); }

}  // namespace

std::string bash_completion(const CommandList& list) {
  std::string cases;
  std::vector<std::string> commands;
  commands.reserve(list.commands.size());
  for (const CommandEntry& command : list.commands) commands.push_back(first_word(command));
  for_each_case(list, [&](const std::string& pattern, const CommandEntry& command) {
    std::vector<std::string> names;
    std::string values;
    for (const FlagEntry& flag : command.flags) {
      names.insert(names.end(), flag.names.begin(), flag.names.end());
      const char* const kind = flag.takes_folder() ? "folder" : flag.takes_file() ? "file" : "word";
      if (!flag.value.empty()) {
        values += fmt::format("        {}) value={} words={} ;;\n", joined(flag.names, " | "), kind,
                              shell_word(joined(flag.choices)));
      }
    }
    cases += fmt::format("    {})\n      flags={} second={}\n      case $prev in\n{}      esac\n      ;;\n", pattern,
                         shell_word(joined(names)), shell_word(second_word(command)), values);
  });
  return fmt::format(bash_script, fmt::arg("cases", cases), fmt::arg("commands", shell_word(joined(commands))),
                     fmt::arg("builtins", shell_word(joined(list.builtins))));
}

std::string zsh_completion(const CommandList& list) {
  std::string script = "#compdef sundog\nlocal -a commands=(\n";
  for (const CommandEntry& command : list.commands)
    script += fmt::format("  {}\n", shell_word(fmt::format("{}:{}", first_word(command), command.help)));
  script += fmt::format(
      ")\n_sundog_inputs() {{\n  [[ $PREFIX == bui* ]] && compadd {}\n  _files\n}}\n"
      "if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then\n  _describe command commands\n  _sundog_inputs\n  return "
      "0\nfi\n"
      "case $words[2] in\n",
      joined(list.builtins));
  for_each_case(list, [&](const std::string& pattern, const CommandEntry& command) {
    script += fmt::format("  {})\n    _arguments \\\n", pattern);
    for (const FlagEntry& flag : command.flags) {
      for (const std::string& name : flag.names) script += fmt::format("      {} \\\n", zsh_flag(flag, name));
    }
    if (!second_word(command).empty()) script += fmt::format("      '2:kind:({})' \\\n", second_word(command));
    script += "      '*:input:_sundog_inputs'\n    ;;\n";
  });
  return script + "esac\n";
}

std::string fish_completion(const CommandList& list) {
  std::string script = "# fish completion for sundog\n";
  script += fmt::format("complete -c sundog -n 'string match -q \"bui*\" -- (commandline -ct)' -a {}\n",
                        fish_text(joined(list.builtins)));
  std::vector<std::string> others;
  for (const CommandEntry& command : list.commands) {
    script += fmt::format("complete -c sundog -n __fish_use_subcommand -a {} -d {}\n", first_word(command),
                          fish_text(command.help));
    if (&command != &list.render()) others.push_back(first_word(command));
  }
  for_each_case(list, [&](const std::string& pattern, const CommandEntry& command) {
    const std::string start =
        pattern == "*" ? fmt::format("complete -c sundog -n 'not __fish_seen_subcommand_from {}'", joined(others))
                       : fmt::format("complete -c sundog -n '__fish_seen_subcommand_from {}'", pattern);
    if (const std::string word = second_word(command); !word.empty())
      script += fmt::format("{0} -n 'not __fish_seen_subcommand_from {1}' -f -a {1}\n", start, word);
    for (const FlagEntry& flag : command.flags) {
      script += start;
      for (const std::string& name : flag.names)
        script +=
            name.starts_with("--") ? fmt::format(" -l {}", name.substr(2)) : fmt::format(" -s {}", name.substr(1));
      if (!flag.value.empty()) script += flag.takes_file() ? " -r" : " -x";
      if (flag.takes_folder()) script += " -a '(__fish_complete_directories)'";
      if (!flag.choices.empty()) script += fmt::format(" -a {}", fish_text(joined(flag.choices)));
      script += fmt::format(" -d {}\n", fish_text(flag.help));
    }
  });
  return script;
}

}  // namespace sundog
