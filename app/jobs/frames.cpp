// Turntables and sequences: one frame is written while the next renders.
#include <atomic>
#include <csignal>
#include <utility>

#include "app/jobs/checkpoint.h"
#include "app/jobs/launch_group.h"
#include "app/jobs/render_job.h"
#include "app/jobs/stop_signals.h"
#include "app/jobs/turntable.h"
#include "app/jobs/work_queue.h"
#include "app/messages.h"
#include "app/progress.h"
#include "formats/cameras/transforms_json.h"
#include "scene/objects.h"
#include "session/build_goal.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

/// A range may be open-ended in effect. Later frames' files are checked against the inputs as they come.
constexpr int64_t max_frames_planned_ahead = 10'000;

/// Whether the two agree wherever both have a fact. Which files a frame reads depends on the frames before it.
bool agree_where_both_know(const Identity& a, const Identity& b) {
  return std::ranges::all_of(
      a, [&](const auto& fact) { return !b.contains(fact.first) || b.at(fact.first) == fact.second; });
}

class FrameJob {
 public:
  FrameJob(const RenderOptions& options, FrameRange range)
      : options_(options),
        range_(range),
        shard_(options.shard.value_or(Shard{})),
        job_(options),
        group_(options, writable_folder()) {}

  RenderJob& renderer() { return job_; }
  bool goes_on() const { return stop_signal() == 0 && !is_out_of_space_; }
  bool is_own(int64_t frame) const { return range_.index_of(frame) % shard_.count == shard_.index; }

  /// With the job's first shot, which all shards and all runs load alike.
  void begin(const IdentifiedShot& first) {
    const auto& [shot, content, files] = first;
    settings_ = shot.settings;
    for (int64_t frame = range_.first; frame <= range_.last && range_.index_of(frame) <= max_frames_planned_ahead;
         frame += range_.step)
      job_.plan_output(output_of(frame), settings_);
    job_.require_spared(files);
    job_.denoiser(shot.settings);
    if (options_.checkpoint.empty()) return;
    film_ = {.identity = sample_identity(options_, shot, content, job_.device().is_gpu()),
             .shard = shard_,
             .samples = shot.settings.samples,
             .finishing = {.metadata = describe_render(shot.settings, shot.camera, options_.request.inputs)},
             .frames = FrameProgress{}};
    // Finished frames cannot be changed, so all that shows in them counts too.
    for (const auto& [flag, value] : display_flags(options_)) film_.identity[flag] = value;
    film_.identity["--spp"] = std::to_string(shot.settings.samples);
    film_.identity["--output"] = as_utf8(
        std::filesystem::proximate(options_.output, std::filesystem::absolute(options_.checkpoint).parent_path()));
    if (options_.frames) film_.identity["the first frame"] = std::to_string(range_.first);
    if (range_.step > 1) film_.identity["the step between frames"] = std::to_string(range_.step);
    if (std::optional<Film> earlier = open_checkpoint(options_, film_)) film_ = std::move(*earlier);
    resumed_ = film_;
  }

  /// The first from `frame` on that is this shard's and is not finished; past the range if there is none.
  int64_t next_wanted(int64_t frame) {
    for (; frame <= range_.last && !(is_own(frame) && !is_finished(frame)); frame += range_.step)
      skipped_ += is_own(frame) ? 1 : 0;
    return frame;
  }

  void print_new(const Warnings& warnings) {
    for (const std::string& warning : warnings.list()) {
      if (told_.insert(warning).second) print_warning(warning);
    }
  }

  /// `on_started` is called once the frame has all the device memory that its samples need.
  void render(int64_t frame, const IdentifiedShot& identified, const std::function<void()>& on_started = {}) {
    const Shot& shot = identified.shot;
    const Identity& content = identified.content;
    job_.plan_output(output_of(frame), settings_);
    job_.require_spared(identified.files);
    Warnings warnings;
    check_finishing(plan_finishing(options_, shot, 0), options_.output, warnings);
    print_new(warnings);
    Accumulation& image = job_.start(shot);
    if (on_started) on_started();
    restore(frame, content, image);
    job_.sample(0, shot.settings.samples, [&] { save_samples(frame, content, image); });
    const bool is_stopped = stop_signal() != 0 && !image.has_reached(shot.settings.samples);
    if (is_stopped && !options_.checkpoint.empty()) save_samples(frame, content, image);
    // A later run would take an unfinished frame for a finished one.
    if (is_stopped && (options_.turntable || !options_.video.empty() || options_.resumes || options_.shard ||
                       !options_.checkpoint.empty()))
      return;

    const DeviceFrames developed = job_.develop();
    const std::string message = fmt::format(
        "{} {}: {}.", is_stopped ? "Interrupted; wrote" : "Wrote",
        options_.video.empty() ? output_of(frame).string() : fmt::format("frame {}", frame), job_.conclude(shot));
    encoders_.add(developed.bytes(),
                  [this, frame, message, developed, finishing = plan_finishing(options_, shot, job_.samples_reached()),
                   denoiser = job_.denoiser(shot.settings)] {
                    try {
                      print_warnings(finish_image(output_of(frame), developed, finishing, denoiser));
                      mark_finished(frame);
                      if (!options_.is_quiet) ProgressBar::clear_line();
                      tell(options_, "{}", message);
                    } catch (const std::exception& error) {
                      report_failure(frame, error);
                    }
                  });
  }

  void report_failure(int64_t frame, const std::exception& error) {
    say("sundog: error: frame {}: {}", frame, error.what());
    ++failed_;
    if (const auto* write = dynamic_cast<const WriteError*>(&error); write != nullptr && write->is_out_of_space())
      is_out_of_space_ = true;
  }

  ExitStatus end() {
    encoders_.wait();
    if (is_out_of_space_) fail("stopped, since there is no room for more frames; --resume goes on once there is");
    if (skipped_ > 0) tell(options_, "Skipped {} finished frame{}.", skipped_, skipped_ == 1 ? "" : "s");
    if (stop_signal() != 0 && !options_.checkpoint.empty())
      tell(options_, "Saved {}; --resume goes on from there.", options_.checkpoint.string());
    job_.write_stats(failed_, skipped_);
    if (failed_ > 0)
      say("sundog: error: {} of {} frames failed", failed_.load(),
          (range_.index_of(range_.last) - shard_.index) / shard_.count + 1);
    return group_.leave_with(stop_status(failed_ > 0 ? ExitStatus::Failed : ExitStatus::Done));
  }

 private:
  Path writable_folder() const {
    require_writable_outputs(output_of(range_.first), options_.request.render.values(), options_.has_pass_files);
    return std::filesystem::absolute(options_.output).parent_path();
  }

  Path output_of(int64_t frame) const { return frame_file(options_, range_, frame); }

  /// A checkpoint knows which files are this job's own. Without one, any are trusted.
  bool is_finished(int64_t frame) const {
    if (!options_.resumes || (resumed_.frames && !resumed_.frames->finished.contains(frame))) return false;
    return std::ranges::all_of(
        output_files(output_of(frame), settings_, options_.has_pass_files), [](const Path& file) {
          std::error_code ignored;
          return file.extension() == ".json" || is_regular_file(file, ignored);  // earlier releases wrote no tables
        });
  }

  void restore(int64_t frame, const Identity& content, Accumulation& image) {
    if (!resumed_.frames || resumed_.state.width == 0 || resumed_.frames->current != frame) return;
    if (agree_where_both_know(resumed_.frames->content, content)) {
      image.restore(resumed_.state);
      tell(options_, "Resuming frame {} at {} samples a pixel.", frame, job_.samples_reached());
    } else {
      say("sundog: warning: frame {}: its files have changed, so it starts afresh", frame);
    }
    resumed_.state = {};
  }

  void save_samples(int64_t frame, const Identity& content, Accumulation& image) {
    const std::scoped_lock lock(film_mutex_);
    if (!film_.frames) return;
    film_.state = image.save();
    film_.frames->current = frame;
    film_.frames->content = content;
    write_film(options_.checkpoint, film_);
  }

  void mark_finished(int64_t frame) {
    const std::scoped_lock lock(film_mutex_);
    if (!film_.frames) return;
    film_.frames->finished.insert(frame);
    if (film_.frames->current == frame) film_.state = {};
    write_film(options_.checkpoint, film_);
  }

  const RenderOptions& options_;
  FrameRange range_;
  Shard shard_;
  RenderJob job_;
  LaunchGroup group_;
  Film resumed_, film_;  ///< The checkpoint as it was found, and as it is now.
  std::mutex film_mutex_;
  std::set<std::string> told_;
  RenderSettings settings_;  ///< Of the first shot, which says what files a frame has.
  uint64_t skipped_ = 0;
  std::atomic<uint64_t> failed_ = 0;
  std::atomic<bool> is_out_of_space_ = false;
  WorkQueue encoders_ = make_encoding_queue();  ///< Last, so that its tasks end before the rest does.
};

struct LoadedFrame : IdentifiedShot {
  std::unique_ptr<Warnings> warnings = std::make_unique<Warnings>();
  std::optional<Error> error;
};

/// The poses are in the subject's space, so they mean the same whether it spins or the camera circles.
JsonOutput turntable_poses(const RenderOptions& options, uint32_t frames, const Turntable& turntable,
                           const RenderSettings& settings) {
  JsonOutput json{{"version", 1}, {"conventions", conventions_json()}};
  json["conventions"]["world"] = "the scene's own, in which the subject stands still";
  json.update(intrinsics_json(turntable.camera_at(0), settings.width, settings.height));
  for (uint32_t frame = 0; frame < frames; ++frame) {
    const double turn = static_cast<double>(frame) / frames;
    const Path file = options.video.empty() ? frame_file(options, {0, frames - 1}, frame) : options.video;
    JsonOutput entry{{"file_path", proximate(file, absolute(options.poses).parent_path()).string()}};
    entry.update(pose_json(turntable.camera_at(turn)));
    entry["object_to_world"] = matrix_rows(options.spins ? turntable.spin_at(turn) : Transform{});
    json["frames"].push_back(std::move(entry));
  }
  return json;
}

}  // namespace

Path frame_file(const RenderOptions& options, FrameRange range, int64_t frame) {
  const Path& output = options.output;
  if (const auto pattern = FramePattern::parse(output)) return pattern->path_of(frame);
  if (range.first == range.last && !options.turntable) return output;
  return Path(output).replace_extension(fmt::format(".{:04}{}", frame, output.extension().string()));
}

ExitStatus render_turntable(const RenderOptions& options, uint32_t frames) {
  FrameJob job(options, {0, frames - 1});
  Warnings warnings;
  std::unique_ptr<Turntable> turntable;
  Scene scene;
  IdentifiedShot identified = identify_shot(options, [&] {
    const Stopwatch stopwatch;
    scene = load_inputs(options.request, warnings);
    turntable = std::make_unique<Turntable>(options.request, scene);
    const double seconds = stopwatch.seconds();
    Shot prepared = prepare_loaded_shot(options.request, scene, warnings);
    prepared.load_seconds += seconds;
    return prepared;
  });
  if (!options.spins) scene = {};
  Shot& shot = identified.shot;
  job.print_new(warnings);
  job.renderer().fit_to_device(shot.settings);
  turntable->mount(shot.camera, shot.settings);
  job.begin(identified);
  if (!options.poses.empty())
    write_file(options.poses, json_text(turntable_poses(options, frames, *turntable, shot.settings)));
  identified.content.clear();  // no frame has files of its own
  for (int64_t frame = job.next_wanted(0); frame < frames && job.goes_on(); frame = job.next_wanted(frame + 1)) {
    const double turn = static_cast<double>(frame) / frames;
    shot.camera = turntable->camera_at(options.spins ? 0 : turn);
    const double pace = shot.settings.needs_motion() ? 1.0 / frames : 0;
    if (!options.spins) {
      shot.camera.motion = turntable->track_at(turn, pace, shot.settings);
    } else {
      const Scene spun = turntable->spun(scene, turn, pace);
      shot.scene = std::make_shared<FlatScene>(
          spun, warnings, FlatRequest{build_goal(options.request, shot.settings), shot.scene.get()});
      if (shot.objects) shot.objects = list_objects(spun, shot.scene->medium_labels());
    }
    job.render(frame, identified);
  }
  return job.end();
}

/// Two frames are in memory at a time: one renders while the next loads. The first that loads sets the camera and the
/// ground for all, so every shard and every run loads it, whether it renders it or not.
ExitStatus render_sequence(const RenderOptions& options, const FrameRange& range) {
  FrameJob job(options, range);
  RenderOptions loading = options;
  const auto sequences = loading.request.load.sequences = std::make_shared<Sequences>();
  sequences->still_inputs.emplace();
  Continuity continuity;
  bool has_begun = false;
  const auto load = [&](int64_t frame) {
    return std::async(std::launch::async, [&loading, &continuity, frame] {
      loading.request.load.frame = frame;
      LoadedFrame loaded;
      try {
        static_cast<IdentifiedShot&>(loaded) =
            identify_shot(loading, [&] { return prepare_shot(loading.request, *loaded.warnings, &continuity); });
      } catch (const Error& error) {
        loaded.error = error;
      }
      return loaded;
    });
  };
  auto next = load(range.first);
  for (int64_t frame = range.first, following = 0; frame <= range.last && job.goes_on(); frame = following) {
    LoadedFrame loaded = next.get();
    Shot& shot = loaded.shot;
    if (!has_begun && !sequences->has_frames() && !shot.is_animated) {  // no other frame would fare better
      if (loaded.error) throw Error(*loaded.error);
      fail(
          "{}: --frames needs an input with a place for the number, such as smoke.####.vdb or fire_%d.vdb, "
          "or an animated model",
          options.request.inputs.front());
    }
    job.renderer().device();
    bool is_wanted = job.is_own(frame);
    following = frame + range.step;
    if (!loaded.error) job.renderer().fit_to_device(shot.settings);
    if (!has_begun && !loaded.error) {
      has_begun = true;
      job.print_new(*loaded.warnings);  // of the files that no later frame reads
      job.begin(loaded);
      const int64_t wanted = job.next_wanted(frame);
      is_wanted = wanted == frame;
      following = is_wanted ? job.next_wanted(frame + range.step) : wanted;
    } else if (has_begun) {
      following = job.next_wanted(frame + range.step);
    }
    // Not before this frame is uploaded: a tree's builder can do without the GPU's memory, and the renderer cannot.
    const auto load_next = [&] {
      if (following <= range.last && !next.valid()) next = load(following);
    };
    if (is_wanted) {
      try {
        if (loaded.error) throw Error(*loaded.error);
        job.print_new(*loaded.warnings);
        job.render(frame, loaded, load_next);
      } catch (const FileAtRisk&) {
        throw;
      } catch (const Error& error) {
        job.report_failure(frame, error);
      }
    }
    load_next();
  }
  return job.end();
}

}  // namespace sundog
