#include "app/cli/flags.h"
#include "formats/registry.h"

namespace sundog {

Flags& Flags::add(const std::string& name, const std::string& value_name, const std::string& help,
                  const std::function<void(const std::string&)>& store) {
  const auto checked = [name, store](const std::string& text) {
    try {
      store(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name.substr(name.rfind("--")), error.what());
    }
  };
  command_.add_option_function<std::string>(name, checked, help)->type_name(value_name)->group(heading_)->take_last();
  return *this;
}

Flags& Flags::add_switch(const std::string& name, const std::string& help, const std::function<void(bool)>& store) {
  command_.add_flag_function(name, [store](int64_t count) { store(count > 0); }, help)->group(heading_)->take_last();
  return *this;
}

Flags& Flags::add_switch(const std::string& name, bool& target, const std::string& help) {
  return add_switch(name, help, [&target](bool is_on) { target = is_on; });
}

Flags& Flags::add(const SettingTable& table, std::string_view name, const std::string& help) {
  const Setting& row = find_setting(table, name);
  const std::string flag = fmt::format("--{}", name), shown = help.empty() ? row.description() : help;
  if (row.is_switch())
    return add_switch(flag, shown, [set = row.value.set](bool is_on) { set(is_on ? "true" : "false"); });
  add(flag, std::string(row.value_name), shown, [value = row.value](const std::string& text) {
    // A flag is turned off by leaving it out.
    if (value.syntax.zero_is_off) real_in(value.syntax.low, value.syntax.high)(text);
    if (value.syntax.form == Syntax::Form::Choices && text.empty() && !value.syntax.choices.empty())
      find_choice(value.syntax.choices, text);
    value.set(text);
  });
  // Repeated lists add up, except that the last --aov has always counted.
  if (name == "light" || (row.value.syntax.form == Syntax::Form::Choices && name != "aov"))
    command_.get_option(flag)->join(name == "light" ? ':' : ',');
  return *this;
}

Flags& Flags::add_all(const SettingTable& table, std::initializer_list<std::string_view> except) {
  for (const Setting& row : table) {
    if (row.heading == heading_ && std::ranges::count(except, row.name) == 0) add(table, row.name);
  }
  return *this;
}

Path to_path(const std::string& text) {
  if (text.empty()) fail("expected a path");
  return text;
}

FrameRange to_frames(const std::string& text) {
  constexpr int64_t limit = 1'000'000'000;
  const size_t mark = text.find_first_of("x:");
  const std::string ends = text.substr(0, mark);
  const int64_t step = mark == std::string::npos ? 1 : parse_integer(text.substr(mark + 1)).value_or(0);
  const size_t dash = ends.find('-', 1);
  const auto first = parse_integer(ends.substr(0, dash)),
             last = dash == std::string::npos ? first : parse_integer(ends.substr(dash + 1));
  if (!first || !last || *first > *last || *first < -limit || *last > limit || step < 1 || step > limit)
    fail("expected FIRST-LAST, such as 1-120 or with a step 1-120x2, or one frame, not {}", quote(text));
  return {*first, *last, step};
}

void refuse_if(bool is_wrong, const char* flag, const std::string& reason) {
  if (is_wrong) throw CLI::ValidationError(flag, reason);
}

void remove_flags(CLI::App& command, std::initializer_list<const char*> names) {
  for (const char* name : names) command.remove_option(command.get_option(name));
}

void add_quiet_flag(CLI::App& command, CommandOptions& options) {
  Flags(command, heading::general).add_switch("-q,--quiet", options.is_quiet, "Prints only warnings and errors.");
}

void add_input_flags(CLI::App& command, SceneRequest& request, bool needs_input) {
  command
      .add_option("INPUT", request.inputs,
                  "A " + list_extensions(input_extensions()) + " file, or builtin:NAME; several make one scene")
      ->type_name("")
      ->required(needs_input);
  const SettingTable table = settings_of(request);
  for (const auto title :
       {heading::models, heading::objects, heading::volume_files, heading::volumes, heading::fire, heading::general})
    Flags(command, title).add_all(table, {"device"});
}

void add_device_flags(CLI::App& command, SceneOptions& options) {
  Flags(command, heading::general).add(settings_of(options.request), "device");
  add_quiet_flag(command, options);
}

void add_camera_flags(CLI::App& command, SceneRequest& request) {
  Flags(command, heading::camera).add_all(settings_of(request));
}

void add_picture_flags(CLI::App& command, SceneRequest& request, Path& stats) {
  const SettingTable table = settings_of(request);
  for (const auto title : {heading::output, heading::rendering, heading::passes, heading::modes})
    Flags(command, title).add_all(table);
  Flags(command, heading::output)
      .add("--stats", "FILE.json", stats, to_path, "Writes timings and counts to a JSON file.");
}

}  // namespace sundog
