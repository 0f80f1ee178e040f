// The flags for windows and soaks.
#include "app/cli/flags.h"

namespace sundog {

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

}  // namespace sundog
