#include "app/jobs/batch_worker.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "app/dataset/exports.h"
#include "app/dataset/model_options.h"
#include "app/dataset/varied_light.h"
#include "app/jobs/batch_folder.h"
#include "app/jobs/dataset.h"
#include "app/jobs/finishing.h"
#include "app/jobs/work_queue.h"
#include "app/process_memory.h"
#include "core/parallel.h"
#include "formats/image/backdrop.h"
#include "session/render_session.h"

namespace sundog {
namespace {

/// Loaded models that wait for the device may hold this much. One is always let in.
constexpr size_t max_waiting_bytes = size_t{2} << 30;
/// A guess at what a model takes while it loads, for each byte of its file.
constexpr size_t loading_growth = 8;

/// Views are rendered together until they have so many paths. More would only make the encoders wait.
constexpr double paths_per_render = 1 << 24;

/// Much of a load is serial, so several run side by side.
size_t loader_count() { return std::clamp<size_t>(thread_count() / 3, 1, 6); }

bool is_empty(const DeviceFrames& image) {
  return !image.alpha.empty() &&
         std::ranges::all_of(image.read_plane(Pass::Alpha), [](float alpha) { return alpha == 0; }) &&
         std::ranges::all_of(image.read_film().image.pixels, [](Rgb color) { return is_black(color); });
}

/// One model on its way through the stages.
struct ModelRun {
  size_t number = 0, bytes = 0;
  BatchOptions options;
  Path folder;
  StagedModel staged;
  std::unique_ptr<Exports> exports;
  Warnings warnings;
  size_t told_warnings = 0;
  JsonOutput figures;
  std::atomic<size_t> empty_views = 0;
  std::atomic<size_t> holders = 1;  ///< The stage that has it, and each image that is still to be written.
  std::mutex mutex;                 ///< For the rest.
  std::optional<std::pair<std::string, std::string>> failure;
  std::string denoiser_failure;
  double encode_seconds = 0;
};

class BatchWorker {
 public:
  BatchWorker(const BatchOptions& options, std::span<const BatchModel> models, MessageLine& line, const Device& device)
      : options_(options),
        models_(models),
        line_(line),
        device_(device),
        session_(device),
        denoiser_(options.request.render.values().denoises ? std::make_unique<Denoiser>(device, print_warning)
                                                           : nullptr) {}

  [[noreturn]] void run() {
    std::string choice = device_.name();
    if (!device_.fallback_reason().empty()) choice += fmt::format(", because {}", device_.fallback_reason());
    if (denoiser_) choice += fmt::format("; denoising with {}", denoiser_->name());
    line_.send(
        {{"event", WorkerEvent::Ready}, {"device", device_.name()}, {"is_gpu", device_.is_gpu()}, {"text", choice}});
    for (size_t i = 0; i < loader_count(); ++i) std::thread([this] { load_forever(); }).detach();
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !loaded_.empty(); });
      const std::shared_ptr<ModelRun> run = std::move(loaded_.front());
      loaded_.pop_front();
      lock.unlock();
      set_bytes(*run, 0);
      report(WorkerEvent::Rendering, *run);
      attempt(*run, "render", [&] { render(run); });
      session_.commit(std::shared_ptr<const DeviceScene>());
      report(WorkerEvent::Rendered, *run);
      encoders_.add(0, [this, run] {
        run->staged.shot.scene.reset();  // freeing it takes a while, too
        run->staged.scene = {};
        release(*run);
      });
    }
  }

 private:
  void report(WorkerEvent event, ModelRun& run, JsonOutput message = JsonOutput::object()) {
    message["event"] = event;
    message["model"] = run.number;
    if (event == WorkerEvent::Loaded || event >= WorkerEvent::Done) {
      const std::vector<std::string> all = run.warnings.list();
      message["warnings"] =
          std::vector(all.begin() + static_cast<ptrdiff_t>(std::exchange(run.told_warnings, all.size())), all.end());
    }
    line_.send(message);
  }

  [[noreturn]] void give_up(WorkerEvent event, const std::string& text) {
    line_.send({{"event", event}, {"text", text}});
    _exit(1);
  }

  /// Sorts out whose fault a failure is. Returns whether there was none.
  bool attempt(ModelRun& run, const char* stage, const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const WriteError& error) {
      give_up(WorkerEvent::Fatal, error.what());
    } catch (const DenoiserFailure& error) {
      const std::scoped_lock lock(run.mutex);
      run.denoiser_failure = error.cause();
      return true;
    } catch (const DeviceFault& error) {
      give_up(WorkerEvent::Broken, error.what());
    } catch (const std::bad_alloc&) {
      give_up(WorkerEvent::Broken, "out of memory");
    } catch (const std::exception& error) {
      const std::scoped_lock lock(run.mutex);
      if (!run.failure) run.failure = {stage, error.what()};
      return false;
    }
  }

  void set_bytes(ModelRun& run, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    waiting_bytes_ += bytes - run.bytes;
    run.bytes = bytes;
    changed_.notify_all();
  }

  /// Waits for the supervisor's next model, and for room for it.
  std::shared_ptr<ModelRun> take_model() {
    const std::scoped_lock in_turn(receiving_);
    std::optional<JsonOutput> message;
    while (!(message = line_.receive(3600))) {
      if (line_.is_closed()) _exit(0);
    }
    auto run = std::make_shared<ModelRun>();
    run->number = message->at("model");
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(models_[run->number].input, error);
    run->bytes = error ? 0 : min<uintmax_t>(size, max_waiting_bytes) * loading_growth;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return waiting_bytes_ == 0 || waiting_bytes_ + run->bytes <= max_waiting_bytes; });
    waiting_bytes_ += run->bytes;
    return run;
  }

  [[noreturn]] void load_forever() {
    while (true) {
      const std::shared_ptr<ModelRun> run = take_model();
      report(WorkerEvent::Loading, *run);
      const bool is_loaded = attempt(*run, "load", [&] { load(*run); });
      report(WorkerEvent::Loaded, *run);
      if (!is_loaded) {
        set_bytes(*run, 0);
        release(*run);
        continue;
      }
      const std::scoped_lock lock(mutex_);
      loaded_.push_back(run);
      changed_.notify_all();
    }
  }

  void judge_warnings(const ModelRun& run) const {
    if (const std::vector<std::string> all = run.warnings.list(); options_.is_strict && !all.empty())
      fail("{}; --strict fails a model for that{}", all.front(),
           all.size() > 1 ? fmt::format(", and this one has {} warnings", all.size()) : "");
  }

  void load(ModelRun& run) {
    const BatchModel& model = models_[run.number];
    run.options = with_model_settings(options_, model.settings, run.warnings);
    run.options.request.inputs = {model.input};
    run.staged = stage_model(run.options, model, device_.is_gpu(), run.warnings);
    run.exports = std::make_unique<Exports>(run.options, run.staged.views);
    if (!model.settings.empty())
      run.staged.transforms["options"] = std::map(model.settings.begin(), model.settings.end());
    check_finishing(plan_finishing(run.options, run.staged.shot, 0), view_file(run.options, 0), run.warnings);
    judge_warnings(run);
    MemoryEstimate estimate;
    run.staged.shot.scene->view(estimate);
    set_bytes(run, estimate.bytes());
    run.folder = partial_folder(options_.output, model);
    std::error_code error;
    std::filesystem::remove_all(run.folder, error);
    if (!error) std::filesystem::create_directory(run.folder, error);
    if (error) throw WriteError(run.folder, error.value());
  }

  /// Those from the first on that can be rendered together.
  static std::vector<Camera> cameras_at_once(std::span<const DatasetView> views, uint32_t samples) {
    const DatasetView& first = views.front();
    const double most = first.variation.changes_light() ? 1 : paths_per_render / first.width / first.height / samples;
    std::vector cameras{first.camera};
    for (const DatasetView& view : views.subspan(1)) {
      if (static_cast<double>(cameras.size() + 1) > most || view.width != first.width || view.height != first.height)
        break;
      cameras.push_back(view.camera);
    }
    return cameras;
  }

  void render(const std::shared_ptr<ModelRun>& run) {
    const Stopwatch stopwatch;
    const StagedModel& staged = run->staged;
    Shot shot = staged.shot;
    RenderSettings& settings = shot.settings;
    if (!denoiser_ && settings.denoises)
      denoiser_ = std::make_unique<Denoiser>(device_, print_warning);  // for a scene file
    session_.commit(shot.scene);
    const double upload_seconds = stopwatch.seconds();
    RenderFigures figures;
    double waiting_seconds = 0;
    size_t device_bytes = 0;
    for (size_t first = 0; first < staged.views.size();) {
      const DatasetView& view = staged.views[first];
      if (view.variation.changes_light()) {
        shot.scene = varied_light_.apply(view.variation, run->options.request, staged.scene, *staged.shot.scene,
                                         staged.bounds, run->warnings);
        if (shot.objects) shot.objects = list_objects(staged.scene, shot.scene->medium_labels());
        session_.commit(shot.scene);
      }
      settings.width = view.width;
      settings.height = view.height;
      const DeviceFrames frames =
          session_.render(cameras_at_once(std::span(staged.views).subspan(first), settings.samples), settings);
      figures += session_.figures();
      device_bytes =
          max(device_bytes, max(device_.backend().held_bytes(), session_.device_bytes() + frames.memory->bytes()));
      const Stopwatch waiting;
      for (size_t i = 0; i < frames.count; ++i) encode(run, first++, shot, frames.part(i, 1));
      waiting_seconds += waiting.seconds();
    }
    if (figures.nonfinite_samples > 0)
      run->warnings.add(models_[run->number].input, "discarded {} NaN or infinite samples", figures.nonfinite_samples);
    run->figures = {{"load_s", shot.load_seconds},
                    {"build_s", shot.build_seconds},
                    {"upload_s", upload_seconds},
                    {"render_s", figures.sampling_seconds},
                    {"buffers_s", stopwatch.seconds() - upload_seconds - figures.sampling_seconds - waiting_seconds},
                    {"encode_wait_s", waiting_seconds},
                    {"paths", figures.paths},
                    {"rays", figures.rays},
                    {"nonfinite_samples", figures.nonfinite_samples},
                    {"scene_bytes", session_.scene()->bytes()},
                    {"device_bytes", device_bytes}};
  }

  /// The encoder fetches the image too, while the device goes on.
  void encode(const std::shared_ptr<ModelRun>& run, size_t view, Shot shot, const DeviceFrames& frames) {
    const DatasetView& planned = run->staged.views[view];
    shot.camera = planned.camera;
    shot.settings.background = planned.variation.background.value_or(shot.settings.background);
    ++run->holders;
    encoders_.add(frames.bytes(),
                  [this, run, view, frames, finishing = plan_finishing(run->options, shot, shot.settings.samples),
                   denoiser = denoiser_.get()]() mutable {
                    const Stopwatch stopwatch;
                    attempt(*run, "write", [&] {
                      run->empty_views += is_empty(frames) ? 1 : 0;
                      run->exports->add_view(run->folder, view, frames, finishing);
                      load_display_files(finishing.settings);
                      const Path file = run->folder / view_file(run->options, view);
                      for (const std::string& warning : finish_image(file, frames, finishing, denoiser))
                        run->warnings.add(models_[run->number].input, "{}", warning.substr(warning.find(": ") + 2));
                    });
                    {
                      const std::scoped_lock lock(run->mutex);
                      run->encode_seconds += stopwatch.seconds();
                    }
                    release(*run);
                  });
  }

  void judge_images(ModelRun& run) const {
    if (run.empty_views > 0)
      run.warnings.add(models_[run.number].input,
                       "{} of its views show nothing; a one-sided face is invisible from behind",
                       run.empty_views.load());
    run.figures["empty_views"] = run.empty_views.load();
    judge_warnings(run);
  }

  void write_transforms(ModelRun& run) const {
    JsonOutput& transforms = run.staged.transforms;
    run.exports->finish(run.folder, transforms);
    transforms["warnings"] = recorded_warnings(run.warnings, options_.request.load.batch_folder);
    if (!run.denoiser_failure.empty()) transforms["denoiser_failed"] = true;
    write_file(run.folder / transforms_name, json_text(transforms));
  }

  void release(ModelRun& run) {
    if (--run.holders > 0) return;
    if (!run.failure) attempt(run, "render", [&] { judge_images(run); });
    if (!run.failure) attempt(run, "write", [&] { write_transforms(run); });
    if (run.failure) {
      report(WorkerEvent::Failed, run, {{"stage", run.failure->first}, {"text", run.failure->second}});
      return;
    }
    malloc_trim(0);  // or each thread's arena would keep the most that it ever held
    run.figures["encode_s"] = run.encode_seconds;
    run.figures["resident_bytes"] = resident_bytes();
    run.figures["peak_resident_bytes"] = peak_resident_bytes();
    report(WorkerEvent::Done, run, {{"figures", run.figures}, {"text", run.denoiser_failure}});
  }

  const BatchOptions& options_;
  std::span<const BatchModel> models_;
  MessageLine& line_;
  Device device_;
  RenderSession session_;
  VariedLight varied_light_;
  std::unique_ptr<Denoiser> denoiser_;
  std::mutex receiving_, mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<ModelRun>> loaded_;
  size_t waiting_bytes_ = 0;
  WorkQueue encoders_ = make_encoding_queue();
};

}  // namespace

size_t worker_window() { return loader_count() + 4; }

void serve_batch(const BatchOptions& options, std::span<const BatchModel> models, MessageLine& line) {
  // malloc_trim() cannot reach the end of a thread's arena, where glibc would come to keep 64 MiB for each thread.
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // where it would have settled, had the line above not frozen it
  std::optional<BatchWorker> worker;
  try {
    worker.emplace(options, models, line, Device(options.request.device)).run();
  } catch (const std::exception& error) {
    line.send({{"event", worker ? WorkerEvent::Broken : WorkerEvent::Fatal}, {"text", error.what()}});
    _exit(1);  // its threads are still at work
  }
}

}  // namespace sundog
