#include "app/flags.h"

namespace sundog {
namespace {

std::pair<int, int> to_size(const std::string& text) {
  const size_t cross = text.find_first_of("xX");
  const auto width = parse_integer(text.substr(0, cross)), height = parse_integer(text.substr(cross + 1));
  if (cross == std::string::npos || !width || !height)
    fail("expected WIDTHxHEIGHT, such as 1920x1080, not {}", quote(text));
  require_image_size(*width, *height, quote(text));
  return {static_cast<int>(*width), static_cast<int>(*height)};
}

EnvironmentChoice to_environment(const std::string& text) {
  if (text == "sky") return DefaultSky{};
  if (text == "studio") return Studio{};
  if (text == "softbox") return Softbox{};
  if (split_numbers(text).empty()) return Path(text);
  if (min_component(to_vector(text)) < 0) fail("a colour must not be negative");
  return to_vector(text).as<float>();
}

DeviceRequest to_device(const std::string& text) {
  const auto request = parse_device(text);
  if (!request) fail("expected auto, cuda, cuda:N or cpu, not {}", quote(text));
  return *request;
}

Path to_path(const std::string& text) {
  if (text.empty()) fail("expected a path");
  return text;
}

Path to_output(const std::string& text) {
  output_format(text);
  return text;
}

std::vector<Pass> to_passes(const std::string& text) {
  std::vector<Pass> passes;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    const std::string name(trimmed(std::string_view(text).substr(start, end - start)));
    if (name == "all") {
      for (const auto& named : pass_names) passes.push_back(named.value);
    } else {
      passes.push_back(one_of(pass_names)(name));
    }
    start = end + 1;
  }
  std::ranges::sort(passes);
  passes.erase(std::ranges::unique(passes).begin(), passes.end());
  return passes;
}

void add_input_flags(CLI::App& command, Options& options, bool needs_input) {
  command
      .add_option("INPUT", options.inputs,
                  "A .gltf, .glb, .pbrt, .obj, .ply, .stl, .vdb, .nvdb, .nrrd, .nhdr, .nii, .raw or .json file, or "
                  "builtin:NAME; several make one scene")
      ->type_name("")
      ->required(needs_input);
  add_model_flags(command, options);
  add_volume_file_flags(command, options, true);
  add_volume_style_flags(command, options);
  Flags(command, "Options")
      .add("--threads", "N", options.threads, whole_in(1, 4096), "CPU threads (default: all)")
      .add("--bvh", "NAME", options.bvh, one_of(bvh_choices), "auto (default), fast to build, or best to trace")
      .add("--with", "JSON", options.load.with, std::identity(),
           "Keys of a scene file, for one whose objects are the inputs");
}

void add_device_flags(CLI::App& command, Options& options) {
  Flags(command, "Options").add("--device", "NAME", options.device, to_device, "auto (default), cuda, cuda:N or cpu");
  command.add_flag("-q,--quiet", options.is_quiet, "Print only warnings and errors");
}

void add_view_flags(CLI::App& command, Options& options) {
  add_device_flags(command, options);
  Flags(command, "Camera (without one, the scene is framed)")
      .add("--eye", "X,Y,Z", options.eye, to_vector, "Where the camera is")
      .add("--target", "X,Y,Z", options.target, to_vector, "What it looks at")
      .add("--up", "X,Y,Z", options.up, to_direction, "Which way is up")
      .add("--fov", "DEG", options.fov_degrees, real_in(min_fov_degrees, max_fov_degrees),
           "Field of view across the shorter side")
      .add("--ortho", "SIZE", options.orthographic_size, real_in(1e-30, 1e30),
           "Orthographic, with SIZE world units across the shorter side")
      .add("--lens-radius", "R", options.lens_radius, real_in(0, 1e30), "Depth of field; in world units")
      .add("--focus", "DISTANCE", options.focus_distance, real_in(1e-30, 1e30), "What is sharp (default: the target)");
}

void add_pass_flags(CLI::App& command, Options& options) {
  Flags(command, "Passes").add("--aov", "NAME,...", options.passes, to_passes, list_names(pass_names) + ", or all");
  command.add_flag("--aov-files", options.has_pass_files, "A file for each pass, not layers of one EXR")
      ->group("Passes");
  command.add_flag("--transparent", options.is_transparent, "Alpha in place of the background")->group("Passes");
  command.add_flag("--ground", options.has_ground, "A floor that shows only the shadows on it")->group("Passes");
  command.add_flag("--denoise", options.denoises, "Remove noise with Open Image Denoise")->group("Passes");
}

void add_render_flags(CLI::App& command, Options& options) {
  Flags(command, "Output")
      .add("-o,--output", "FILE", options.output, to_output,
           ".png or .jpg; or linear .exr, .pfm or .hdr (default: sundog.png)")
      .add("--size", "WxH", options.size, to_size, "Image size in pixels")
      .add("--exposure", "STOPS", options.exposure, real_in(-max_exposure, max_exposure),
           "Brightens or darkens .png and .jpg")
      .add("--tone-map", "NAME", options.tone_map, one_of(tone_maps), list_names(tone_maps))
      .add("--stats", "FILE.json", options.stats, to_path, "Write timings and counts");
  Flags(command, "Rendering (each overrides the scene's own value)")
      .add("--spp", "N", options.samples, whole_in(1, max_samples), "Samples a pixel")
      .add("--time", "S", options.seconds, real_in(1e-3, 1e9), "Render for S seconds, or until --spp is reached")
      .add("--noise", "T", options.noise, real_in(1e-4, 1), "Stop each pixel once its relative error is below T")
      .add("--max-depth", "N", options.max_depth, whole_in(0, max_path_depth),
           "Scattering events on a path; 1 is direct light")
      .add("--seed", "N", options.seed, whole_in(0, UINT64_MAX), "The same seed gives the same image")
      .add("--env", "FILE|R,G,B|NAME", options.environment, to_environment,
           "The environment: a .hdr, .exr or .pfm map, a colour, sky, studio or softbox")

      .add("--filter", "NAME", options.filter, one_of(pixel_filters), list_names(pixel_filters))
      .add("--sampler", "NAME", options.sampler, one_of(samplers), list_names(samplers))
      .add("--clamp", "MAX", options.clamp, real_in(1e-30, infinity),
           "Cap each scattered contribution, against fireflies; inf is unbiased");
  add_pass_flags(command, options);
  add_raymarch_flags(command, options);
}

void add_window_flags(CLI::App& command, Options& options) {
  command
      .add_flag_callback(
          "--no-interop", [&options] { options.allows_interop = false; }, "Copy each frame through host memory")
      ->group("Window");
  command
      .add_flag_callback(
          "--no-panels", [&options] { options.shows_panels = false; },
          "Start with the image alone; Tab shows the panels")
      ->group("Window");
  Flags(command, "Window")
      .add("--ui-scale", "K", options.ui_scale, real_in(0.5, 4), "The size of the interface (default: the display's)");
}

void add_soak_flags(CLI::App& command, Options& options) {
  SoakOptions& soak = options.soak;
  const auto to_sheet = [](const std::string& text) {
    if (const std::string type = file_extension(text); type != ".png" && type != ".jpg" && type != ".jpeg")
      fail("expected a .png or .jpg file, not {}", quote(text));
    return Path(text);
  };
  add_device_flags(command, options);
  Flags(command, "Soak")
      .add("--frames", "N", soak.frames, whole_in(1, INT64_MAX), "Stop after N frames (default: 1000)")
      .add("--seconds", "S", options.seconds, real_in(1e-3, 1e9), "Stop after S seconds")
      .add("--seed", "N", options.seed, whole_in(0, UINT64_MAX), "The same seed gives the same poses")
      .add("--report", "FILE.json", soak.report, to_path, "Write the counts and the faults")
      .add("--contact-sheet", "FILE.png", soak.contact_sheet, to_sheet,
           "Write small pictures of frames from all through the soak")
      .add("--faults", "DIR", soak.fault_folder, to_path, "Where each fault's replay file and image go (default: here)")
      .add("--timeout", "S", soak.timeout_seconds, real_in(0.1, 1e9),
           "A frame without progress for so long has hung (default: 60)")
      .add("--replay", "FILE", soak.replay, to_path, "Render the frame of a fault again");
  command.add_flag("--keep-going", soak.keeps_going, "Do not stop at the first fault")->group("Soak");
  Flags(command, "Frames")
      .add("--size", "WxH", options.size, to_size, "The usual and largest size (default: 384x216; on the CPU, 48x27)")
      .add("--spp", "N", options.samples, whole_in(1, max_samples), "Samples a pixel (default: 2; on the CPU, 1)")
      .add("--max-depth", "N", options.max_depth, whole_in(0, max_path_depth), "The usual depth (default: 6)")
      .add("--mode", "NAME", options.mode, one_of(render_modes), "This mode alone (default: all in turn)")
      .add("--env", "FILE|R,G,B|NAME", options.environment, to_environment, "The environment, as for render");
  command.add_flag("--window", soak.has_window, "Also show each frame in the viewer, and resize its window")
      ->group("Window");
  add_window_flags(command, options);
  constexpr std::string_view for_replays[] = {"INPUT",    "--replay",  "--help",       "--device",
                                              "--quiet",  "--threads", "--report",     "--contact-sheet",
                                              "--faults", "--timeout", "--keep-going", "--window"};
  command.parse_complete_callback([&command, for_replays] {
    for (const CLI::Option* option : command.get_options()) {
      if (command.count("--replay") > 0 && option->count() > 0 &&
          std::ranges::count(for_replays, option->get_name()) == 0)
        throw CLI::ValidationError(option->get_name(), "a replay takes that from its file");
    }
  });
}

/// A first word that names neither a file nor a built-in scene was meant as a command.
bool looks_like_command(const std::string& word) {
  std::error_code ignored;
  return word.find_first_of(".:/") == std::string::npos && !word.starts_with('-') &&
         !std::filesystem::exists(word, ignored);
}

}  // namespace

std::variant<Options, ExitStatus> parse_command_line(int argc, const char* const* argv) {
  Options options;
  CLI::App app("sundog: a CUDA path tracer for meshes and sparse volumes", "sundog");
  app.set_version_flag("--version", "sundog " SUNDOG_VERSION, "Print the version and exit");
  app.footer(
      "Without a command, the inputs (default: builtin:showcase) open in the viewer. Without a display, or with -o,\n"
      "--stats, --time or --frames, they are rendered to sundog.png, with render's options.\n"
      "Built-in scenes: builtin:showcase, builtin:spheres, builtin:cornell, builtin:cloud[:RESOLUTION].\n"
      "sundog COMMAND --help lists a command's options.");
  app.get_formatter()->column_width(28);
  app.require_subcommand(1);
  const auto add_command = [&](CLI::App& parent, const std::string& name, Command command, const std::string& help) {
    CLI::App* added =
        parent.add_subcommand(name, help)->footer("")->callback([&options, command] { options.command = command; });
    add_input_flags(*added, options, command != Command::Preview && command != Command::View);
    if (command != Command::Info) add_view_flags(*added, options);
    if (command == Command::Preview || command == Command::Render || command == Command::View)
      add_render_flags(*added, options);
    return added;
  };
  CLI::App* view = add_command(app, "view", Command::View, "Open the interactive viewer");
  for (const char* flag : {"--output", "--time"}) view->remove_option(view->get_option(flag));
  view->get_option("--size")->description("The window's size");
  view->get_option("--frames")->description("A sequence opens at frame A");
  add_window_flags(*view, options);
  add_command(app, "render", Command::Render, "Render to an image file");
  add_command(app, "info", Command::Info, "Describe a scene")->add_flag("--json", options.as_json, "Print JSON");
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
  Flags(*add_command(*bench, "rays", Command::BenchRays, "Trace camera and second-bounce rays; prints JSON"), "Options")
      .add("--dump", "DIR", options.dump_folder, to_path, "Write the triangles, rays and hits, for other ray tracers")
      .add("--size", "WxH", options.size, to_size, "The grid of camera rays (default: 3840x2160)");

  std::vector<std::string> words(argv + 1, argv + argc);
  const std::string first = words.empty() ? "" : words.front();
  options.arguments = words;
  constexpr std::string_view commands[] = {"view", "render", "info", "soak", "selftest", "convert", "bench"};
  const bool names_command = std::ranges::count(commands, first) > 0;
  if (!names_command && first != "--help" && first != "-h" && first != "--version") {
    if (!first.empty() && looks_like_command(first)) {
      fmt::print(stderr,
                 "sundog: unknown command {}; the commands are view, render, info, soak, selftest, convert and bench\n",
                 quote(first));
      return ExitStatus::BadUsage;
    }
    add_command(app, "preview", Command::Preview, "Render to sundog.png");
    words.insert(words.begin(), "preview");
  }
  try {
    std::ranges::reverse(words);  // as CLI11 wants them
    app.parse(words);
    if (options.command == Command::Preview)
      options.asks_for_file = app.get_subcommand("preview")->count("--output") > 0 || !options.stats.empty() ||
                              options.seconds || options.frames;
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
