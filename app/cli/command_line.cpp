#include "app/cli/flags.h"
#include "formats/registry.h"

#include "app/messages.h"
#include "session/framing.h"

namespace sundog {
namespace {

/// A first word that names neither a file nor a built-in scene was meant as a command.
bool looks_like_command(const std::string& word) {
  std::error_code ignored;
  return word.find_first_of(".:/") == std::string::npos && !word.starts_with('-') &&
         !std::filesystem::exists(word, ignored);
}

/// Breaks a flag's help into lines, which CLI11 indents.
class WrappingFormatter : public CLI::Formatter {
 public:
  std::string make_option_desc(const CLI::Option* option) const override {
    constexpr size_t width = 90;
    std::string text = option->get_description();
    for (size_t start = 0; text.size() - start > width;) {
      const size_t gap = text.rfind(' ', start + width);
      if (gap == std::string::npos || gap < start) break;
      text[gap] = '\n';
      start = gap + 1;
    }
    return text;
  }
};

void settle(const CLI::App& /*command*/, CommandOptions& /*options*/) {}

void settle(const CLI::App& /*command*/, ConvertOptions& options) {
  refuse_if(!has_volume_writer(options.output), "OUT", "must end in " + list_extensions(writable_volume_extensions()));
}

void add_info_flags(CLI::App& command, InfoOptions& options) {
  add_input_flags(command, options.request, true);
  Flags(command, heading::general).add_switch("--json", options.as_json, "Prints the description as JSON.");
}

void add_self_test_flags(CLI::App& command, SelfTestOptions& options) {
  command.footer("A fault gives exit status 3.");
  add_device_flags(command, options);
}

void add_convert_flags(CLI::App& command, ConvertOptions& options) {
  command.add_option("IN", options.input, "A volume file, or builtin:cloud[:RESOLUTION]")->type_name("")->required();
  command.add_option("OUT", options.output, "A " + list_extensions(writable_volume_extensions()) + " file")
      ->type_name("")
      ->required();
  add_quiet_flag(command, options);
  Flags(command, heading::general).add(settings_of(options.load), "confine");
  Flags(command, heading::volume_files)
      .add(settings_of(options.load), "grid", "Converts this grid alone.")
      .add(settings_of(options.load), "series")
      .add(settings_of(options.load), "frame", "Converts this frame of a file that has several.")
      .add_all(settings_of(options.load.raw));
}

void add_bench_flags(CLI::App& command, BenchOptions& options) {
  add_input_flags(command, options.request, true);
  add_device_flags(command, options);
  add_camera_flags(command, options.request);
  Flags(command, heading::general)
      .add("--dump", "DIR", options.dump_folder, to_path, "Writes the triangles, rays and hits, for other ray tracers.")
      .add(settings_of(options.request), "size", "Sets the size of the grid of camera rays. Default: 3840x2160.");
}

/// The command owns its options, and hands them to `chosen` once they are parsed.
template <class Options>
void add_command(CLI::App& parent, Command& chosen, const std::string& name, void (*add_flags)(CLI::App&, Options&),
                 const std::string& help) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *parent.add_subcommand(name, help)->footer("");
  add_flags(command, *options);
  command.callback([&command, &chosen, options] {
    settle(command, *options);
    chosen = *options;
    try {
      if (const SceneRequest* request = request_of(chosen)) check_camera_flags(request->camera);
    } catch (const Error& error) {
      throw CLI::ValidationError(fmt::format("--{}", error.what()));
    }
  });
}

void add_preview_flags(CLI::App& command, RenderOptions& options) {
  options.is_preview = true;
  add_render_flags(command, options);
}

}  // namespace

std::unique_ptr<CLI::App> make_command_tree(Command& chosen) {
  auto tree = std::make_unique<CLI::App>("sundog: a CUDA path tracer for meshes and sparse volumes", "sundog");
  CLI::App& app = *tree;
  app.set_version_flag("--version", "sundog " SUNDOG_VERSION, "Print the version and exit");
  app.footer(
      "Without a command, the inputs (default: builtin:showcase) open in the viewer. Without a display, or with -o,\n"
      "--time or another option for files, they are rendered to sundog.png, with render's options.\n"
      "Built-in scenes: builtin:showcase, builtin:spheres, builtin:cornell, builtin:cloud[:RESOLUTION].\n"
      "sundog COMMAND --help lists a command's options.");
  app.formatter(std::make_shared<WrappingFormatter>());
  app.get_formatter()->column_width(28);
  app.require_subcommand(1);
  add_command(app, chosen, "view", add_view_flags, "Open the interactive viewer");
  add_command(app, chosen, "serve", add_serve_flags, "Show the viewer in a browser, from a machine without a display");
  add_command(app, chosen, "render", add_render_flags, "Render to an image file");
  add_command(app, chosen, "batch", add_batch_flags, "Render many models from many views, with their poses");
  add_command(app, chosen, "merge", add_merge_flags, "Join the parts of an image that --shard split");
  add_command(app, chosen, "info", add_info_flags, "Describe a scene");
  add_command(app, chosen, "soak", add_soak_flags, "Rotate the camera through hard poses, and check every frame");
  add_command(app, chosen, "selftest", add_self_test_flags,
              "Check the GPU, its driver and this build against known answers");
  add_command(app, chosen, "convert", add_convert_flags,
              "Write a volume as " + list_extensions(writable_volume_extensions()));
  CLI::App& bench = *app.add_subcommand("bench", "Measure speed")->footer("")->require_subcommand(1);
  add_command(bench, chosen, "rays", add_bench_flags, "Trace camera, second-bounce and shadow rays; prints JSON");
  return tree;
}

Command parse_command_line(int argc, const char* const* argv) {
  Command chosen;
  const std::unique_ptr<CLI::App> tree = make_command_tree(chosen);
  CLI::App& app = *tree;
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string first = words.empty() ? "" : words.front();
  constexpr std::string_view commands[] = {"view", "serve", "render",   "batch",   "merge",
                                           "info", "soak",  "selftest", "convert", "bench"};
  const bool names_command = std::ranges::count(commands, first) > 0;
  if (!names_command && first != "--help" && first != "-h" && first != "--version") {
    if (!first.empty() && looks_like_command(first)) {
      say("sundog: unknown command {}; the commands are view, serve, render, batch, merge, info, soak, selftest, "
          "convert and bench",
          quote(first));
      return ExitStatus::BadUsage;
    }
    add_command(app, chosen, "preview", add_preview_flags, "Render to sundog.png");
    words.insert(words.begin(), "preview");
  }
  try {
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return ExitStatus::Done;
  } catch (const CLI::ParseError& error) {
    say("sundog: {}", error.what());
    say("Try: sundog {}--help", names_command ? first + " " : "");
    return ExitStatus::BadUsage;
  }
  if (auto* soak = std::get_if<SoakOptions>(&chosen)) {
    soak->arguments.assign(argv + 1, argv + argc);
  } else if (SceneRequest* request = request_of(chosen); request != nullptr && request->inputs.empty()) {
    request->inputs = {"builtin:showcase"};
  }
  return chosen;
}

}  // namespace sundog
