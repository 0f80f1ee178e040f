// The flags of view, serve and soak.
#include "app/cli/flags.h"

namespace sundog {
namespace {

void add_window_flags(CLI::App& command, WindowOptions& window) {
  Flags(command, "Window")
      .add_switch("--no-interop", "Copies each frame through host memory, without CUDA-OpenGL interop.",
                  [&window](bool is_on) { window.allows_interop = !is_on; })
      .add_switch("--no-panels", "Starts with the image alone. Tab shows the panels.",
                  [&window](bool is_on) { window.shows_panels = !is_on; })
      .add("--ui-scale", "K", window.ui_scale, real_in(0.5, 4), "Scales the interface. Default: the display's scale.");
}

void add_viewer_flags(CLI::App& command, SceneOptions& options, WindowOptions& window, Path& stats) {
  SceneRequest& request = options.request;
  add_input_flags(command, request, false);
  add_device_flags(command, options);
  add_camera_flags(command, request);
  add_picture_flags(command, request, stats);
  remove_flags(command, {"--time", "--aov", "--transparent", "--noise"});
  Flags(command, heading::output)
      .add("--frames", "A-B", "Opens a sequence at frame A.",
           [&request](const std::string& text) { request.load.frame = to_frames(text).first; });
  add_window_flags(command, window);
  Flags(command, "Window")
      .add_switch("--noisy-motion", "Does not denoise the moving picture, which a GPU otherwise does.",
                  [&window](bool is_on) {
                    if (is_on) window.denoises_motion = false;
                  });
}

}  // namespace

void add_view_flags(CLI::App& command, ViewOptions& options) {
  add_viewer_flags(command, options, options.window, options.stats);
  command.get_option("--size")->description("Sets the size of the window in pixels.");
}

void add_serve_flags(CLI::App& command, ServeOptions& options) {
  command.footer("It prints its address, with a secret token, and runs until it is stopped.");
  Path unused;
  add_viewer_flags(command, options, options.window, unused);
  remove_flags(command, {"--size", "--stats", "--no-interop"});
  Flags(command, "Server")
      .add(
          "--host", "ADDRESS", options.host, [](const std::string& text) { return to_path(text).string(); },
          "Listens on this address, such as 0.0.0.0 for all. The link is not encrypted. Default: 127.0.0.1.")
      .add("--port", "N", options.port, whole_in(0, UINT16_MAX),
           "Listens on this port, or with 0 on any free one. Default: 8642, or the next that is free.")
      .add_switch(
          "--follow", options.follows,
          "Reads the names of newer versions of the first input from standard input, and stops when that ends.");
}

void add_soak_flags(CLI::App& command, SoakOptions& options) {
  command.footer("Without an input, it runs the built-in hostile scenes. A fault gives exit status 3.");
  const SettingTable table = settings_of(options.request);
  const auto to_sheet = [](const std::string& text) {
    if (const std::string type = file_extension(text); type != ".png" && type != ".jpg" && type != ".jpeg")
      fail("expected a .png or .jpg file, not {}", quote(text));
    return Path(text);
  };
  add_input_flags(command, options.request, false);
  add_device_flags(command, options);
  Flags(command, "Soak")
      .add("--frames", "N", options.frames, whole_in(1, INT64_MAX), "Stops after N frames. Default: 1000.")
      .add("--seconds", "S", options.seconds, real_in(1e-3, 1e9), "Stops after S seconds.")
      .add(table, "seed", "Seeds the random numbers. The same seed gives the same poses.")
      .add("--report", "FILE.json", options.report, to_path, "Writes the counts and the faults to a JSON file.")
      .add("--contact-sheet", "FILE.png", options.contact_sheet, to_sheet,
           "Writes thumbnails of frames from all through the soak.")
      .add("--faults", "DIR", options.fault_folder, to_path,
           "Names the folder for each fault's replay file and image. Default: the current one.")
      .add("--timeout", "S", options.timeout_seconds, real_in(0.1, 1e9),
           "Reports a hang if a frame makes no progress for S seconds. Default: 60.")
      .add("--replay", "FILE", options.replay, to_path, "Renders the frame of a fault again.")
      .add_switch("--keep-going", options.keeps_going, "Continues after a fault.");
  Flags(command, "Frames")
      .add(table, "size", "Sets the usual and largest size of a frame. Default: 384x216, or 48x27 on the CPU.")
      .add(table, "spp", "Sets the number of samples per pixel. Default: 2, or 1 on the CPU.")
      .add(table, "max-depth", "Sets the usual limit on the bounces of a path. Default: 6.")
      .add(table, "mode", "Renders in this mode alone, and not in each in turn.")
      .add(table, "env", "Replaces the environment light, as it does for render.");
  Flags(command, "Window")
      .add_switch("--window", options.has_window, "Also shows each frame in the viewer, and resizes its window.");
  add_window_flags(command, options.window);
}

void settle(const CLI::App& command, SoakOptions& options) {
  constexpr std::string_view for_replays[] = {"INPUT",    "--replay",  "--help",       "--device",
                                              "--quiet",  "--threads", "--report",     "--contact-sheet",
                                              "--faults", "--timeout", "--keep-going", "--window"};
  for (const CLI::Option* option : command.get_options()) {
    if (!options.replay.empty() && option->count() > 0 && std::ranges::count(for_replays, option->get_name()) == 0)
      throw CLI::ValidationError(option->get_name(), "a replay takes that from its file");
  }
  const Path& report = options.report;
  refuse_if(!report.empty() && (report == options.replay || report == options.contact_sheet ||
                                std::ranges::count(options.request.inputs, report.string()) > 0),
            "--report", "must be a file of its own");
}

}  // namespace sundog
