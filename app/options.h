// What each command asks for.
#pragma once

#include <map>

#include "app/dataset/dataset_options.h"
#include "session/request.h"

namespace sundog {

enum class ExitStatus : uint8_t { Done = 0, Failed = 1, BadUsage = 2, Fault = 3, Interrupted = 130, Terminated = 143 };

struct CommandOptions {
  bool is_quiet = false;
};

/// Of a command that loads a scene.
struct SceneOptions : CommandOptions {
  SceneRequest request;
};

/// Both ends count.
struct FrameRange {
  int64_t first = 0, last = 0, step = 1;

  int64_t index_of(int64_t frame) const { return (frame - first) / step; }
};

/// One of `count` shares of a job.
struct Shard {
  uint32_t index = 0, count = 1;
  bool is_automatic = false;  ///< The launcher gives the numbers, and every rank has the same command line.
};

/// What `render` and `batch` share.
struct JobOptions : SceneOptions {
  Path output = "sundog.png", stats;
  bool has_pass_files = false;  ///< Each pass gets a file of its own, even beside an EXR.
  bool resumes = false;
  std::optional<Shard> shard;
  /// Each flag that was given, by its long name, with its value as it was typed.
  std::map<std::string, std::string> flags;
};

struct RenderOptions : JobOptions {
  bool is_preview = false;    ///< No command was named, so the viewer comes first, and the CPU renders less.
  bool asks_for_file = true;  ///< By the command, or by a flag that makes sense only for a file.
  std::optional<FrameRange> frames;
  std::optional<uint32_t> turntable;  ///< Frames in one turn.
  bool spins = false;                 ///< The subject turns, and not the camera.
  Path poses;
  Path video;  ///< While `output` names its frames.
  Path checkpoint;
  double checkpoint_seconds = 300;
};

/// The request's only input is the list of models.
struct BatchOptions : JobOptions, DatasetOptions {
  std::string extension = ".png";
  bool is_opaque = false;
  bool is_strict = false;  ///< A warning fails its model.
  double timeout_seconds = 600;
};

struct MergeOptions : CommandOptions {
  std::vector<std::string> parts;
  Path output;
  bool has_pass_files = false;
  Overrides<RenderSettings> display;
};

struct WindowOptions {
  bool allows_interop = true, shows_panels = true;
  std::optional<float> ui_scale;
  std::optional<bool> denoises_motion;
};

struct ViewOptions : SceneOptions {
  WindowOptions window;
  Path stats;
};

/// Of the window's options, only interop does not apply.
struct ServeOptions : SceneOptions {
  WindowOptions window;
  std::string host = "127.0.0.1";
  std::optional<uint16_t> port;
  bool follows = false;
};

struct SoakOptions : SceneOptions {
  std::optional<uint64_t> frames;
  std::optional<double> seconds, timeout_seconds;
  Path report, contact_sheet, fault_folder, replay;
  bool has_window = false, keeps_going = false;
  WindowOptions window;
  std::vector<std::string> arguments;  ///< As they were given, without the program.
};

struct ConvertOptions : CommandOptions {
  std::string input;
  Path output;
  LoadOptions load;
};

struct InfoOptions : SceneOptions {
  bool as_json = false;
};

struct BenchOptions : SceneOptions {
  Path dump_folder;
};

/// Only the request's device counts.
struct SelfTestOptions : SceneOptions {};

/// An exit status if there is nothing to run: after help, the version or a usage error was printed.
using Command = std::variant<ExitStatus, RenderOptions, BatchOptions, MergeOptions, ViewOptions, ServeOptions,
                             SoakOptions, ConvertOptions, InfoOptions, BenchOptions, SelfTestOptions>;

Command parse_command_line(int argc, const char* const* argv);

/// A checkpoint, or a part of an image.
inline bool is_film_name(const Path& path) { return !is_gzip_name(path) && file_extension(path) == ".film"; }

ExitStatus run_render(const RenderOptions& options);
ExitStatus run_batch(const BatchOptions& options);
ExitStatus run_serve(const ServeOptions& options);
ExitStatus run_merge(const MergeOptions& options);
ExitStatus run_convert(const ConvertOptions& options);
ExitStatus run_self_test(const SelfTestOptions& options);
ExitStatus run_info(const InfoOptions& options);
ExitStatus run_bench_rays(BenchOptions options);

/// Null for a command that loads no scene.
SceneRequest* request_of(Command& command);
/// Holds the process to the command's --threads while the result lives.
std::shared_ptr<void> limit_threads_for(Command& command);
/// Replaces this process by the viewer, which is a program of its own so that this one needs no graphics libraries.
/// Throws if it cannot, and names the command that works `headless`.
[[noreturn]] void hand_over_to_viewer(char** argv, std::string_view headless);
bool can_open_viewer();
/// Runs `work`, and turns what it throws into a message. Returns the exit status.
int run_program(const std::function<ExitStatus()>& work);

}  // namespace sundog
