// Flags whose values are checked as they are parsed.
#pragma once

#include <CLI/CLI.hpp>

#include "app/options.h"

namespace sundog {

/// Adds flags to one command, under one heading of its help.
class Flags {
 public:
  Flags(CLI::App& command, std::string_view heading) : command_(command), heading_(heading) {}

  template <class Target, class Parse>
  Flags& add(const std::string& name, const std::string& value_name, Target& target, Parse parse,
             const std::string& help) {
    return add(name, value_name, help,
               [&target, parse = std::move(parse)](const std::string& text) { target = parse(text); });
  }

  /// `store` throws Error with what it expected.
  Flags& add(const std::string& name, const std::string& value_name, const std::string& help,
             const std::function<void(const std::string&)>& store);
  Flags& add_switch(const std::string& name, const std::string& help, const std::function<void(bool)>& store);
  Flags& add_switch(const std::string& name, bool& target, const std::string& help);
  /// One setting, with its own help unless this command has another.
  Flags& add(const SettingTable& table, std::string_view name, const std::string& help = "");
  /// The settings of this heading.
  Flags& add_all(const SettingTable& table, std::initializer_list<std::string_view> except = {});

 private:
  CLI::App& command_;
  std::string heading_;
};

Path to_path(const std::string& text);
/// A usage error.
void refuse_if(bool is_wrong, const char* flag, const std::string& reason);
void remove_flags(CLI::App& command, std::initializer_list<const char*> names);

void add_quiet_flag(CLI::App& command, CommandOptions& options);
/// The inputs, and how they are read.
void add_input_flags(CLI::App& command, SceneRequest& request, bool needs_input);
void add_device_flags(CLI::App& command, SceneOptions& options);
void add_camera_flags(CLI::App& command, SceneRequest& request);
/// How the scene is rendered and displayed.
void add_picture_flags(CLI::App& command, SceneRequest& request, Path& stats);
FrameRange to_frames(const std::string& text);

// All the flags of a command.
void add_render_flags(CLI::App& command, RenderOptions& options);
void add_batch_flags(CLI::App& command, BatchOptions& options);
void add_merge_flags(CLI::App& command, MergeOptions& options);
void add_view_flags(CLI::App& command, ViewOptions& options);
void add_serve_flags(CLI::App& command, ServeOptions& options);
void add_soak_flags(CLI::App& command, SoakOptions& options);

// After parsing, these note what was typed, and refuse flags that do not go together.
void settle(const CLI::App& command, RenderOptions& options);
void settle(const CLI::App& command, BatchOptions& options);
void settle(const CLI::App& command, SoakOptions& options);

/// Every command with its flags. Parsing leaves the one that was named in `chosen`.
std::unique_ptr<CLI::App> make_command_tree(Command& chosen);

}  // namespace sundog
