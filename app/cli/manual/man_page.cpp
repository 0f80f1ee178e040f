#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/manual/manual.h"

namespace sundog {
namespace {

constexpr std::string_view man_ending = R"(.SH ENVIRONMENT
.TP
.B SUNDOG_OIDN
Open Image Denoise 2, for \-\-denoise: its library, or a folder or prefix that has it.
Without this, the library path and
.B CONDA_PREFIX
are searched.
.TP
.B CUDA_VISIBLE_DEVICES
The GPUs that may be used.
.SH EXIT STATUS
0 done, 1 failed, 2 bad usage, 3 soak or selftest found a fault, 130 interrupted.
.SH EXAMPLES
.EX
sundog render builtin:showcase \-o showcase.png
sundog render scene.pbrt \-\-spp 64 \-\-denoise \-\-aov depth \-o out.exr
sundog batch models/ \-o dataset \-\-views 12
.EE
.SH SEE ALSO
The manual, in share/doc/sundog/docs under the same prefix as this page.
)";

/// The text as lines that roff takes for neither requests nor escapes.
std::string roff(std::string_view text) {
  std::string lines;
  for (const char c : text) {
    if (c == '.' && (lines.empty() || lines.back() == '\n')) lines += "\\&";
    lines += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return lines;
}

std::string man_entry(const FlagEntry& flag) {
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(fmt::format("{}", fmt::join(flag.names, ", "))),
                     flag.value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(flag.value)), roff(flag.help));
}

/// Flags that `model` has too are only named.
std::string man_section(const CommandEntry& command, const CommandEntry* model) {
  std::string text = fmt::format(".SH \"sundog {}\"\n{}.\n", command.name, roff(command.help));
  if (!command.notes.empty()) text += fmt::format("{}\n", roff(command.notes));
  for (const FlagEntry& operand : command.operands) text += man_entry(operand);
  std::vector<std::string> groups, shared;
  std::vector<FlagEntry> own;
  for (const FlagEntry& flag : command.flags) {
    if (model != nullptr && std::ranges::count(model->flags, flag) > 0) {
      shared.push_back(flag.names.back());
      continue;
    }
    own.push_back(flag);
    if (std::ranges::count(groups, flag.group) == 0) groups.push_back(flag.group);
  }
  for (const std::string& group : groups) {
    text += fmt::format(".SS {}\n", roff(group));
    for (const FlagEntry& flag : own) text += flag.group == group ? man_entry(flag) : "";
  }
  if (model != nullptr)
    text += fmt::format(".SS As for {}\n{}\n", model->name, roff(fmt::format("{}", fmt::join(shared, ", "))));
  return text;
}

}  // namespace

std::string man_page(const CommandList& list) {
  std::string page =
      ".TH SUNDOG 1 \"\" \"sundog " SUNDOG_VERSION
      "\"\n.nh\n.ad l\n.SH NAME\nsundog \\- a CUDA path tracer for meshes and sparse volumes\n.SH SYNOPSIS\n.nf\n"
      "\\fBsundog\\fR [OPTIONS] [INPUT...]\n";
  for (const CommandEntry& command : list.commands)
    page += fmt::format("\\fBsundog {}\\fR [OPTIONS]{}\n", command.name, roff(command.operand_usage));
  page += fmt::format(".fi\n.SH DESCRIPTION\n{}\n", roff(list.notes));
  const CommandEntry& render = list.render();
  page += man_section(render, nullptr);
  for (const CommandEntry& command : list.commands) page += &command == &render ? "" : man_section(command, &render);
  return page.append(man_ending);
}

}  // namespace sundog
