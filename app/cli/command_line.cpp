#include "app/cli/flags.h"

namespace sundog {
namespace {

/// Without a command, these mean a render and not the viewer.
constexpr const char* flags_for_files[] = {"--output",    "--stats",       "--time",       "--frames",
                                           "--turntable", "--shard",       "--checkpoint", "--aov",
                                           "--aov-files", "--transparent", "--noise"};

/// A first word that names neither a file nor a built-in scene was meant as a command.
bool looks_like_command(const std::string& word) {
  std::error_code ignored;
  return word.find_first_of(".:/") == std::string::npos && !word.starts_with('-') &&
         !std::filesystem::exists(word, ignored);
}

CLI::App* add_command(CLI::App& parent, Options& options, const std::string& name, Command command,
                      const std::string& help) {
  return parent.add_subcommand(name, help)->footer("")->callback([&options, command] { options.command = command; });
}

CLI::App* add_scene_command(CLI::App& parent, Options& options, const std::string& name, Command command,
                            const std::string& help) {
  CLI::App* added = add_command(parent, options, name, command, help);
  add_input_flags(*added, options, command != Command::Preview && command != Command::View);
  if (command != Command::Info) add_view_flags(*added, options);
  if (command == Command::Preview || command == Command::Render || command == Command::View)
    add_render_flags(*added, options);
  if (command == Command::Preview || command == Command::Render) add_job_flags(*added, options);
  return added;
}

}  // namespace

std::unique_ptr<CLI::App> make_command_tree(Options& options) {
  auto tree = std::make_unique<CLI::App>("sundog: a CUDA path tracer for meshes and sparse volumes", "sundog");
  CLI::App& app = *tree;
  app.set_version_flag("--version", "sundog " SUNDOG_VERSION, "Print the version and exit");
  app.footer(
      "Without a command, the inputs (default: builtin:showcase) open in the viewer. Without a display, or with -o,\n"
      "--time or another option for files, they are rendered to sundog.png, with render's options.\n"
      "Built-in scenes: builtin:showcase, builtin:spheres, builtin:cornell, builtin:cloud[:RESOLUTION].\n"
      "sundog COMMAND --help lists a command's options.");
  app.get_formatter()->column_width(28);
  app.require_subcommand(1);
  CLI::App* view = add_scene_command(app, options, "view", Command::View, "Open the interactive viewer");
  for (const char* flag : {"--output", "--time", "--aov", "--aov-files", "--transparent", "--noise"})
    view->remove_option(view->get_option(flag));
  view->get_option("--size")->description("The window's size");
  view->get_option("--frames")->description("A sequence opens at frame A");
  add_window_flags(*view, options);
  add_scene_command(app, options, "render", Command::Render, "Render to an image file");
  add_batch_flags(
      *add_command(app, options, "batch", Command::Batch, "Render many models from many views, with their poses"),
      options);
  add_merge_flags(*add_command(app, options, "merge", Command::Merge, "Join the parts of an image that --shard split"),
                  options);
  add_scene_command(app, options, "info", Command::Info, "Describe a scene")
      ->add_flag("--json", options.as_json, "Print JSON");
  CLI::App* soak = app.add_subcommand("soak", "Rotate the camera through hard poses, and check every frame")
                       ->footer("Without an input, it runs the built-in hostile scenes. A fault gives exit status 3.")
                       ->callback([&options] { options.command = Command::Soak; });
  add_input_flags(*soak, options, false);
  add_soak_flags(*soak, options);
  add_device_flags(*app.add_subcommand("selftest", "Check the GPU, its driver and this build against known answers")
                        ->footer("A fault gives exit status 3.")
                        ->callback([&options] { options.command = Command::SelfTest; }),
                   options);
  CLI::App* convert =
      app.add_subcommand("convert", "Write a volume as .vdb or .nvdb")->footer("")->callback([&options] {
        options.command = Command::Convert;
      });
  convert
      ->add_option_function<std::string>(
          "IN", [&options](const std::string& input) { options.inputs = {input}; },
          "A volume file, or builtin:cloud[:RESOLUTION]")
      ->type_name("")
      ->required();
  convert->add_option("OUT", options.output, "A .vdb or .nvdb file")->type_name("")->required();
  convert->add_flag("-q,--quiet", options.is_quiet, "Print only warnings and errors");
  add_volume_file_flags(*convert, options, false);
  CLI::App* bench = app.add_subcommand("bench", "Measure speed")->footer("")->require_subcommand(1);
  Flags(*add_scene_command(*bench, options, "rays", Command::BenchRays,
                           "Trace camera and second-bounce rays; prints JSON"),
        "Options")
      .add("--dump", "DIR", options.dump_folder, to_path, "Write the triangles, rays and hits, for other ray tracers")
      .add("--size", "WxH", options.size, to_size, "The grid of camera rays (default: 3840x2160)");

  return tree;
}

std::variant<Options, ExitStatus> parse_command_line(int argc, const char* const* argv) {
  Options options;
  const std::unique_ptr<CLI::App> tree = make_command_tree(options);
  CLI::App& app = *tree;
  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string first = words.empty() ? "" : words.front();
  options.arguments = words;
  constexpr std::string_view commands[] = {"view", "render",   "batch",   "merge", "info",
                                           "soak", "selftest", "convert", "bench"};
  const bool names_command = std::ranges::count(commands, first) > 0;
  if (!names_command && first != "--help" && first != "-h" && first != "--version") {
    if (!first.empty() && looks_like_command(first)) {
      fmt::print(stderr,
                 "sundog: unknown command {}; the commands are view, render, batch, merge, info, soak, selftest, "
                 "convert and bench\n",
                 quote(first));
      return ExitStatus::BadUsage;
    }
    add_scene_command(app, options, "preview", Command::Preview, "Render to sundog.png");
    words.insert(words.begin(), "preview");
  }
  try {
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
    for (const CLI::Option* flag : app.get_subcommands().front()->get_options()) {
      if (flag->nonpositional() && flag->count() > 0) options.flags[flag->get_name()] = flag->results().back();
    }
    if (options.command == Command::Preview)
      options.asks_for_file =
          std::ranges::any_of(flags_for_files, [&](const char* flag) { return options.flags.contains(flag); });
    check_job_flags(options);
    if (options.stats.lexically_normal() == options.output.lexically_normal())
      throw CLI::ValidationError("--stats", "must not be the image's own file");
    if (options.command == Command::Convert && file_extension(options.output) != ".vdb" &&
        file_extension(options.output) != ".nvdb")
      throw CLI::ValidationError("OUT", "must end in .vdb or .nvdb");
    if (!options.soak.report.empty() &&
        (options.soak.report == options.soak.replay || options.soak.report == options.soak.contact_sheet ||
         std::ranges::count(options.inputs, options.soak.report.string()) > 0))
      throw CLI::ValidationError("--report", "must be a file of its own");
  } catch (const CLI::Success& done) {
    app.exit(done);
    return ExitStatus::Done;
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "sundog: {}\nTry: sundog {}--help\n", error.what(), names_command ? first + " " : "");
    return ExitStatus::BadUsage;
  }
  if (options.inputs.empty() && options.command != Command::Soak) options.inputs = {"builtin:showcase"};
  return options;
}

}  // namespace sundog
