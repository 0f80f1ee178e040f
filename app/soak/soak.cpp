#include "app/soak/soak.h"

#include <csignal>

#include "app/progress.h"
#include "app/soak/frame_checker.h"
#include "app/soak/replay.h"
#include "app/soak/report.h"
#include "app/soak/watchdog.h"
#include "app/starting_device.h"
#include "assets/hostile.h"
#include "bvh/validate.h"
#include "core/planned_outputs.h"
#include "core/read_log.h"

namespace sundog {
namespace {

constexpr uint64_t default_frames = 1000, max_kept_faults = 20;
constexpr double default_timeout_seconds = 60;
/// Memory is measured, and the first pose rendered again, every so many frames; more often at the start.
constexpr uint64_t early_frames = 1024, early_pause = 32, later_pause = 256;
/// A frame is an outlier if it takes this many times the mean of its scene and mode, once that has enough frames.
constexpr double outlier_ratio = 30;
constexpr uint64_t least_timed_frames = 8;
/// Of the timeout. An outlier must take longer than the first. A GPU's launch is a fault beyond the second, which by
/// default is a quarter of a display's watchdog.
constexpr double outlier_share = 1.0 / 1200, launch_share = 1.0 / 120;

volatile std::sig_atomic_t is_soak_interrupted = 0;

/// Ends a frame that is under way.
struct SoakInterrupted {};

class Soak {
 public:
  /// With `only_scene`, that hostile scene alone is loaded.
  Soak(const SoakOptions& options, SoakReport& report, const std::string& only_scene, const ScreenMaker& make_screen)
      : options_(options),
        report_(report),
        timeout_(options.timeout_seconds.value_or(default_timeout_seconds)),
        device_(StartingDevice(options).get()),
        checked_(device_.backend()),
        checker_(device_, checked_, [this] { beat(); }),
        memory_(static_cast<bool>(make_screen)) {
    report.set_device(device_.backend());
    if (!options.request.inputs.empty()) load("");
    for (const std::string& name :
         options.request.inputs.empty() ? hostile_scene_names() : std::vector<std::string>()) {
      if (only_scene.empty() || only_scene == "builtin:" + name) load("builtin:" + name);
    }
    if (scenes_.empty()) fail("{}: there is no scene {}", options.replay.string(), quote(only_scene));
    if (make_screen) screen_ = make_screen(options);
    watchdog_.emplace(timeout_, [&report](const Fault& fault) {
      report.add_fault(fault);
      report.finish("fault");
    });
  }

  void replay(const Replay& replay) {
    SoakScene& scene = scenes_.front();
    run_frame(scene, replay.frame(scene.schedule.plain_frame()), FrameChecker::Effort::Replay);
  }

  void run(uint64_t frames) {
    std::optional<ProgressBar> bar;
    if (!options_.is_quiet) bar.emplace();
    warm_up();
    const Stopwatch stopwatch;
    const double seconds = options_.seconds.value_or(infinity);
    // Each scene gets whole turns, unless the soak is too short to reach them all.
    const uint64_t stay =
        clamp<uint64_t>(options_.frames.value_or(UINT64_MAX) / scenes_.size(), 1, Schedule::turn_frames);
    uint64_t number = 0;
    for (; number < frames && stopwatch.seconds() < seconds && goes_on(); ++number) {
      const size_t index = number / stay % scenes_.size();
      if (number % (number < early_frames ? early_pause : later_pause) == 0) pause(number, index, index + 1);
      if (goes_on()) run_frame(scenes_[index], scenes_[index].schedule.frame(number), FrameChecker::Effort::Usual);
      if (bar && bar->is_due())
        bar->update(max(static_cast<double>(number) / static_cast<double>(frames), stopwatch.seconds() / seconds),
                    report_.status());
    }
    if (goes_on()) pause(number, 0, scenes_.size());
  }

  bool was_stopped() const { return is_soak_interrupted != 0 || (screen_ && screen_->is_closed()); }

 private:
  struct Timing {
    uint64_t frames = 0;
    double seconds = 0;
  };

  void load(const std::string& name) {
    SceneRequest request = options_.request;
    if (!name.empty()) request.inputs = {name};
    Warnings warnings;
    const ReadLog log;
    Scene loaded = load_inputs(request, warnings);
    const Shot shot = prepare_loaded_shot(request, loaded, warnings);
    const PlannedOutputs outputs{options_.report, options_.contact_sheet};
    outputs.require_all_spared(log.files());
    outputs.require_spared(options_.replay);
    if (name.empty()) print_warnings(warnings);
    const SoakScene& scene = scenes_.emplace_back(name, std::move(loaded), shot, request, device_, checked_);
    if (const std::optional<std::string> flaw = find_flaw(*shot.scene->geometry().surfaces)) {
      report_.begin_frame(scene.schedule.plain_frame());
      report_.add_fault({FaultKind::Tree, *flaw});
    }
  }

  bool goes_on() const {
    return !was_stopped() && report_.fault_count() < (options_.keeps_going ? max_kept_faults : 1);
  }

  void beat() {
    if (watchdog_) watchdog_->feed();
    if (is_soak_interrupted != 0) throw SoakInterrupted{};
  }

  void begin(const SoakFrame& frame) {
    report_.begin_frame(frame);
    beat();
  }

  /// False if there was a fault.
  bool accept(const std::optional<Fault>& fault) {
    if (!fault) return true;
    const Image image = checker_.image();
    report_.add_fault(*fault, &image);
    return false;
  }

  FrameChecker::Result check(SoakScene& scene, const SoakFrame& frame, FrameChecker::Effort effort) {
    begin(frame);
    return checker_.check(scene, frame, effort);
  }

  void show(const SoakFrame& frame, bool resizes) {
    if (!screen_) return;
    do begin(frame);  // a load may take longer than any frame
    while (!screen_->load(frame.scene) && !was_stopped());
    if (const std::optional<Fault> fault = screen_->show(frame, resizes)) report_.add_fault(*fault);
  }

  /// Keeps each scene's first image, and loads every kernel, so that neither counts as growth or as a slow frame.
  void warm_up() {
    for (SoakScene& scene : scenes_) {
      SoakFrame frame = scene.schedule.frame(0);
      if (!goes_on()) return;
      accept(check(scene, frame, FrameChecker::Effort::Compare).fault);
      first_images_.push_back(checker_.image());
      frame.settings.width = frame.settings.height = 1;
      for (const auto& mode : render_modes) {
        frame.settings.mode = options_.request.render.get(&RenderSettings::mode).value_or(mode.value);
        if (goes_on() && device_.is_gpu()) accept(check(scene, frame, FrameChecker::Effort::Compare).fault);
      }
    }
  }

  /// Whether the memory in use on the GPU changes while this process does nothing.
  bool is_gpu_shared() {
    const size_t free = device_.backend().free_bytes();
    for (int look = 0; look < 100; ++look) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      beat();
      if (device_.backend().free_bytes() == free) continue;
      tell(options_, "Another process is taking memory on the GPU, so only sundog's own is judged from here on.");
      return true;
    }
    return false;
  }

  /// Returns to the first pose of some scenes, and measures memory with all buffers freed.
  void pause(uint64_t number, size_t first_scene, size_t end_scene) {
    const auto first_pose = [&](size_t index) {
      SoakFrame frame = scenes_[index].schedule.frame(0);
      frame.number = number;
      frame.pose = "the first again";
      return frame;
    };
    for (size_t index = first_scene; index < end_scene && number > 0 && goes_on(); ++index) {
      if (accept(check(scenes_[index], first_pose(index), FrameChecker::Effort::RenderOnly).fault))
        accept(compare_bits(checker_.image(), first_images_[index], FaultKind::Repeat, "the first pose now gives"));
      report_.update([](SoakFigures& figures) { ++figures.returns; });
    }
    SoakFrame resting = first_pose(0);
    resting.settings.mode = RenderMode::Opacity;  // which has no queues
    show(resting, false);
    checker_.release();
    if (const auto leak = memory_.add(MemoryWatch::read(device_.backend()), number, [this] { return is_gpu_shared(); }))
      report_.add_fault({FaultKind::Memory, *leak});
    const std::optional<MemoryWatch::Reading> growth = memory_.growth();
    report_.update([&](SoakFigures& figures) {
      figures.has_judged_memory = memory_.can_judge();
      for (size_t i = 0; growth && i < MemoryWatch::gauge_count; ++i)
        figures.memory_growth[memory_.gauges()[i].key] = (*growth)[i];
    });
  }

  /// A frame that seems slow is timed again, since the machine may have been busy. An outlier is no fault: some views
  /// cost far more than others.
  void judge_time(SoakScene& scene, const SoakFrame& frame, FrameChecker::Result& result) {
    const double launch_limit = device_.is_gpu() ? launch_share * timeout_ : infinity;
    Timing& usual = timings_[{&scene, frame.settings.mode, frame.settings.guiding_in_mode() == Guiding::On}];
    const double mean =
        usual.frames < least_timed_frames ? infinity : usual.seconds / static_cast<double>(usual.frames);
    const auto is_outlier = [&] { return result.seconds > max(outlier_ratio * mean, outlier_share * timeout_); };
    for (int again = 0; again < 2 && (is_outlier() || result.longest_launch > launch_limit); ++again) {
      const FrameChecker::Result other = check(scene, frame, FrameChecker::Effort::RenderOnly);
      result.seconds = min(result.seconds, other.seconds);
      result.longest_launch = min(result.longest_launch, other.longest_launch);
    }
    usual = {usual.frames + 1, usual.seconds + result.seconds};
    if (result.longest_launch > launch_limit)
      result.fault = {
          FaultKind::Launch,
          fmt::format("one launch takes {:.3g} s, over the {:.3g} s that keep it clear of a display's watchdog",
                      result.longest_launch, launch_limit)};
    if (is_outlier()) report_.add_outlier(result.seconds, mean);
  }

  void run_frame(SoakScene& scene, const SoakFrame& frame, FrameChecker::Effort effort) {
    FrameChecker::Result result = check(scene, frame, effort);
    if (!result.fault) judge_time(scene, frame, result);
    if (report_.wants_picture(frame.number)) report_.add_picture(checker_.image());
    if (accept(result.fault)) show(frame, true);
    report_.update([&](SoakFigures& figures) {
      ++figures.frames;
      ++figures.modes[frame.settings.mode];
      ++figures.poses[frame.pose];
      figures.rays += result.rays;
      figures.compared_frames += result.was_compared ? 1 : 0;
      figures.edits += frame.edit > 0 ? 1 : 0;
      figures.brute_force_rays += result.brute_force_rays;
      figures.dense_walk_rays += result.dense_walk_rays;
      figures.deepest_stack = checked_.deepest_stack();
      figures.slowest_frame = max(figures.slowest_frame, result.seconds);
      figures.longest_launch = max(figures.longest_launch, result.longest_launch);
      if (screen_) figures.uses_interop = screen_->uses_interop();
    });
  }

  const SoakOptions& options_;
  SoakReport& report_;
  double timeout_;
  Device device_;
  CheckedBackend checked_;
  FrameChecker checker_;
  std::deque<SoakScene> scenes_;
  std::vector<Image> first_images_;
  std::map<std::tuple<const SoakScene*, RenderMode, bool>, Timing> timings_;  ///< Guided frames apart.
  MemoryWatch memory_;
  std::unique_ptr<SoakScreen> screen_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace

ExitStatus run_soak(const SoakOptions& given, const ScreenMaker& make_screen) {
  setenv("CUDA_MODULE_LOADING", "EAGER",
         0);  // kernels that load one by one, as frames need them, would look like a leak
  const std::optional<Replay> replay = given.replay.empty() ? std::nullopt : std::optional(Replay(given.replay));
  const SoakOptions options = replay ? replay->enter(given) : given;
  const bool is_one_frame = replay && !needs_history(replay->kind);
  SoakReport report(options);
  Soak soak(options, report, is_one_frame ? replay->scene : "", make_screen);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, [](int /*signal*/) { is_soak_interrupted = 1; }) == SIG_IGN && signal == SIGHUP)
      std::signal(signal, SIG_IGN);  // under nohup
  }
  try {
    if (is_one_frame) {
      soak.replay(*replay);
    } else {
      // The frames after the fault give a leak that was only just seen the time to be seen again.
      soak.run(replay ? replay->number + 1 + (replay->kind == FaultKind::Memory ? replay->number : 0)
                      : options.frames.value_or(options.seconds ? UINT64_MAX : default_frames));
    }
  } catch (const DeviceFault& fault) {
    report.add_fault({FaultKind::Device, fault.what()});
  } catch (const SoakInterrupted&) {  // NOLINT(bugprone-empty-catch): the summary says so
  } catch (const std::exception&) {
    report.finish("error");
    throw;
  }
  const bool has_fault = report.fault_count() > 0;
  report.finish(has_fault ? "fault" : soak.was_stopped() ? "interrupted" : "done");
  return has_fault ? ExitStatus::Fault : soak.was_stopped() ? ExitStatus::Interrupted : ExitStatus::Done;
}

}  // namespace sundog
