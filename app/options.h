// What the command line asks for.
#pragma once

#include <map>
#include <variant>

#include "bvh/bvh.h"
#include "formats/load.h"
#include "renderer/device.h"
#include "scene/passes.h"

namespace sundog {

class FlatScene;

enum class ExitStatus : uint8_t { Done = 0, Failed = 1, BadUsage = 2, Fault = 3, Interrupted = 130, Terminated = 143 };

enum class Command : uint8_t { Preview, Render, Info, BenchRays, Convert, View, Soak, SelfTest, Batch, Merge };

struct DefaultSky {};
struct Studio {};
struct Softbox {};
using EnvironmentChoice = std::variant<DefaultSky, Rgb, Path, Studio, Softbox>;

/// Both ends count.
struct FrameRange {
  int64_t first = 0, last = 0;
};

struct SoakOptions {
  std::optional<uint64_t> frames;
  Path report, contact_sheet, fault_folder, replay;
  std::optional<double> timeout_seconds;
  bool has_window = false, keeps_going = false;
};

/// One of `count` shares of a job.
struct Shard {
  uint32_t index = 0, count = 1;
  bool is_automatic = false;  ///< The launcher gives the numbers, and every rank has the same command line.
};

enum class ViewLayout : uint8_t { Ring, Sphere, Hemisphere };
constexpr Named<ViewLayout> view_layouts[] = {
    {"ring", ViewLayout::Ring}, {"sphere", ViewLayout::Sphere}, {"hemisphere", ViewLayout::Hemisphere}};

struct BatchOptions {
  uint32_t views = 12;
  std::optional<ViewLayout> layout;
  std::optional<double> elevation_degrees;  ///< Of a ring.
  std::string extension = ".png";
  bool is_opaque = false;
  double timeout_seconds = 600;
};

/// Each optional overrides the scene's own value.
struct Options {  // NOLINT(clang-analyzer-optin.performance.Padding): grouped by topic, and there is only one
  Command command = Command::Preview;
  std::vector<std::string> inputs;
  LoadOptions load;
  DeviceRequest device;
  std::optional<size_t> threads;
  bool is_quiet = false;

  std::optional<EnvironmentChoice> environment;
  std::optional<Vec3d> eye, target, up;
  std::optional<double> fov_degrees, orthographic_size, lens_radius, focus_distance;

  std::optional<RenderMode> mode;
  std::optional<float> step;
  SlicePlane slice;
  std::optional<BrickView> bricks;
  bool has_color_bar = false;
  std::optional<FrameRange> frames;
  std::optional<std::pair<int, int>> size;
  std::optional<uint32_t> samples, max_depth;
  std::optional<uint64_t> seed;
  std::optional<double> seconds;
  std::optional<PixelFilter> filter;
  std::optional<SamplerKind> sampler;
  std::optional<ToneMap> tone_map;
  std::optional<float> exposure, clamp;

  Path output = "sundog.png", stats, dump_folder;
  bool as_json = false;

  bool asks_for_file = false;  ///< Some option makes sense only for a render to a file.
  bool allows_interop = true, shows_panels = true;
  std::optional<float> ui_scale;

  SoakOptions soak;
  std::vector<std::string> arguments;  ///< As they were given, without the program.

  BvhChoice bvh = BvhChoice::Auto;
  std::shared_ptr<const FlatScene> last_frame;  ///< Of a sequence: its trees may serve again.
  std::optional<float> noise;
  std::vector<Pass> passes;
  bool has_pass_files = false;  ///< Each pass gets a file of its own, even beside an EXR.
  bool is_transparent = false, has_ground = false, denoises = false;

  std::optional<uint32_t> turntable;  ///< Frames in one turn.
  Path checkpoint;
  double checkpoint_seconds = 300;
  bool resumes = false;
  std::optional<Shard> shard;
  bool names_gpu = false;  ///< The device was given with its number.
  BatchOptions batch;
  /// Each flag that was given, by its long name, with its value as it was typed.
  std::map<std::string, std::string> flags;
};

/// A checkpoint, or a part of an image.
inline bool is_film_name(const Path& path) { return !is_gzip_name(path) && file_extension(path) == ".film"; }

/// Gives an exit status instead if there is nothing to run: after help, the version or a usage error was printed.
std::variant<Options, ExitStatus> parse_command_line(int argc, const char* const* argv);

ExitStatus run_render(const Options& options);
/// Replaces this process by the viewer, which is a program of its own so that this one needs no graphics libraries.
/// Without a command it returns if there is no display, or if the options ask for a file; with `view` it throws.
void hand_over_to_viewer(const Options& options, char** argv);
/// Runs `work`, and turns what it throws into a message. Returns the exit status.
int run_program(const std::function<ExitStatus()>& work);

ExitStatus run_batch(const Options& options);
ExitStatus run_merge(const Options& options);
ExitStatus run_convert(const Options& options);
ExitStatus run_self_test(const Options& options);
ExitStatus run_info(const Options& options);
ExitStatus run_bench_rays(Options options);

}  // namespace sundog
