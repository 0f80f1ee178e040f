// sundog batch: the supervisor. It hands out models and keeps the books, and never loads a model or touches CUDA.
#include <algorithm>
#include <deque>
#include <thread>
#include <utility>

#include "app/dataset/coco.h"
#include "app/dataset/model_options.h"
#include "app/jobs/batch_folder.h"
#include "app/jobs/batch_report.h"
#include "app/jobs/batch_worker.h"
#include "app/jobs/dataset.h"
#include "app/jobs/launch_group.h"
#include "app/jobs/launcher.h"
#include "app/jobs/stop_signals.h"
#include "app/messages.h"
#include "formats/json_node.h"
#include "session/output/denoiser.h"

namespace sundog {
namespace {

constexpr double tick_seconds = 0.05;
/// A driver that has to compile the kernels takes this long, whatever --timeout says.
constexpr double least_start_seconds = 300;
constexpr int max_failed_starts = 3;

/// A model that the worker has.
struct Assignment {
  bool is_suspect = false;  ///< It was in a worker that died, and now has one to itself.
  bool was_alone = true;
  const char* stage = "load";
  double past_seconds = 0;  ///< Of loading and rendering. Waiting for its turn does not count.
  std::optional<Stopwatch> busy;

  double seconds() const { return past_seconds + (busy ? busy->seconds() : 0); }
};

class Supervisor {
 public:
  Supervisor(const BatchOptions& options, std::span<const BatchModel> models)
      : options_(options), models_(models), folder_(with_batch_defaults(options)), report_(options_, models.size()) {
    if (!options.stats.empty()) require_writable(options.stats);
    for (size_t number = 0; number < models.size(); ++number) {
      if (models[number].is_foreign && !options.is_strict) {
        report_.add_foreign(models[number]);
      } else {
        waiting_.push_back(number);
      }
    }
  }

  /// `listed` has the models of all shards.
  ExitStatus run(std::span<const BatchModel> listed) {
    catch_stop_signals(true);
    std::optional<std::string> fatal;
    try {
      while (stop_signal() == 0 && step()) continue;
    } catch (const Error& error) {
      fatal = error.what();
    }
    worker_.reset();
    try {
      folder_.tidy();
      folder_.gather_coco(listed);
      report_.print_summary(folder_.errors_file());
      report_.write_stats();
    } catch (const Error&) {
      if (!fatal) throw;
    }
    if (fatal) fail("the batch stopped: {}. Finished models are kept, and a rerun goes on from them", *fatal);
    return stop_status(report_.has_failures() ? ExitStatus::Failed : ExitStatus::Done);
  }

 private:
  /// Returns false when all is done.
  bool step() {
    claim_models();
    if (claimed_.empty() && suspects_.empty() && assigned_.empty()) {
      if (!waiting_.empty() && is_blocked_) std::this_thread::sleep_for(std::chrono::duration<double>(tick_seconds));
      return !waiting_.empty();
    }
    if (!worker_) start_worker();
    if (is_ready_) hand_out();
    // Messages that have piled up come before any judgement of time.
    for (double wait = tick_seconds; const auto message = worker_->line().receive(wait); wait = 0) handle(*message);
    if (stop_signal() != 0) return false;
    if (worker_->line().is_closed() || !last_words_.empty()) {
      const std::string ending = worker_->end();
      after_death(last_words_.empty() ? ending : last_words_);
    } else {
      watch_time();
    }
    return true;
  }

  /// A model that another process has goes to the back: it will be finished by then, or free.
  void claim_models() {
    constexpr size_t max_looks = 256;  // between two looks at the worker
    is_blocked_ = true;
    for (size_t looks = min(waiting_.size(), max_looks); looks > 0 && claimed_.size() < worker_window(); --looks) {
      const size_t number = waiting_.front();
      waiting_.pop_front();
      if (!folder_.claim(models_[number])) {
        waiting_.push_back(number);
        continue;
      }
      is_blocked_ = false;
      if (folder_.is_finished(models_[number])) {
        folder_.record_success(models_[number]);
        report_.add_skipped();
      } else {
        claimed_.push_back(number);
      }
    }
  }

  void start_worker() {
    worker_ = std::make_unique<WorkerProcess>([this](MessageLine& line) { serve_batch(options_, models_, line); });
    is_ready_ = false;
    last_words_.clear();
    silence_ = {};
  }

  void hand_out() {
    const auto launch = [&](std::deque<size_t>& from, bool is_suspect) {
      if (assigned_.empty()) silence_ = {};
      assigned_[from.front()].is_suspect = is_suspect;
      for (auto& [number, assignment] : assigned_) assignment.was_alone &= assigned_.size() == 1;
      worker_->line().send({{"model", from.front()}});
      from.pop_front();
    };
    if (!suspects_.empty() && assigned_.empty()) launch(suspects_, true);
    if (!suspects_.empty() || (!assigned_.empty() && assigned_.begin()->second.is_suspect)) return;
    while (!claimed_.empty() && assigned_.size() < worker_window()) launch(claimed_, false);
  }

  void handle(const JsonOutput& message) {
    silence_ = {};
    const WorkerEvent event = message.at("event");
    const std::string text = message.value("text", "");
    if (event == WorkerEvent::Fatal) throw Error(text);
    if (event == WorkerEvent::Broken) last_words_ = text;
    if (event == WorkerEvent::Ready) on_ready(message.at("device"), message.at("is_gpu"), text);
    if (!message.contains("model")) return;
    const size_t number = message.at("model");
    Assignment& assignment = assigned_.at(number);
    assignment.past_seconds = assignment.seconds();
    assignment.busy.reset();
    if (event == WorkerEvent::Loading || event == WorkerEvent::Rendering) assignment.busy.emplace();
    if (event == WorkerEvent::Rendering) assignment.stage = "render";
    if (event == WorkerEvent::Rendered) assignment.stage = "write";
    for (const std::string warning : message.value("warnings", JsonOutput::array())) print_warning(warning);
    if (event == WorkerEvent::Failed) blame(number, message.at("stage"), text);
    if (event == WorkerEvent::Done) on_done(number, message.at("figures"), text);
    if (event == WorkerEvent::Failed || event == WorkerEvent::Done) assigned_.erase(number);
  }

  void on_done(size_t number, const JsonOutput& figures, const std::string& denoiser_failure) {
    const Path folder = folder_.commit(models_[number]);
    if (!denoiser_failure.empty()) return blame(number, "denoise", denoiser_failure);
    folder_.record_success(models_[number]);
    report_.add_rendered(models_[number], folder, figures);
  }

  void on_ready(const std::string& device, bool is_gpu, const std::string& choice) {
    is_ready_ = true;
    failed_starts_ = 0;
    report_.add_worker(device);
    if (!std::exchange(has_told_device_, true)) tell(options_, "Using {}.", choice);
    // A GPU that fails for good must stop the batch, and not hand it to the CPU.
    options_.request.device.kind = is_gpu ? DeviceRequest::Kind::Cuda : DeviceRequest::Kind::Cpu;
  }

  void blame(size_t number, const std::string& stage, const std::string& cause) {
    const BatchModel& model = models_[number];
    const std::string message =
        cause.starts_with(printable(model.input)) ? cause : fmt::format("{}: {}", model.input, cause);
    folder_.record_failure(model, stage, message);
    report_.add_failed(message);
  }

  /// Any of the models may be the cause, or none of them, so a model is blamed only when it happens again with no
  /// other.
  void after_death(const std::string& cause) {
    worker_.reset();
    if (!is_ready_ && ++failed_starts_ == max_failed_starts) fail("no worker will start: {}", cause);
    if (assigned_.size() == 1 && assigned_.begin()->second.is_suspect) {
      blame(assigned_.begin()->first, assigned_.begin()->second.stage, cause);
    } else {
      say("sundog: warning: {}; starting another worker{}", cause,
          assigned_.empty() ? "" : ", which takes the unfinished models one at a time");
      for (const auto& [number, assignment] : assigned_) suspects_.push_back(number);
    }
    assigned_.clear();
  }

  void watch_time() {
    const double limit = options_.timeout_seconds;
    const std::string cause = fmt::format("timed out after {:g} s", limit);
    const auto late =
        std::ranges::find_if(assigned_, [&](const auto& entry) { return entry.second.seconds() > limit; });
    if (late == assigned_.end()) {
      if (silence_.seconds() <= (is_ready_ ? limit + 1 : max(limit, least_start_seconds))) return;
      after_death(fmt::format("the worker {}", cause));
      return;
    }
    worker_.reset();
    if (late->second.was_alone) {
      blame(late->first, late->second.stage, cause);
    } else {  // the others may have slowed it down
      say("sundog: warning: {}: {}; trying it once more, alone", models_[late->first].input, cause);
      suspects_.push_back(late->first);
    }
    assigned_.erase(late);
    for (const auto& [number, other] : assigned_) claimed_.push_front(number);
    assigned_.clear();
  }

  BatchOptions options_;
  std::span<const BatchModel> models_;
  BatchFolder folder_;
  BatchReport report_;
  std::deque<size_t> waiting_, claimed_, suspects_;
  std::map<size_t, Assignment> assigned_;
  std::unique_ptr<WorkerProcess> worker_;
  std::string last_words_;
  Stopwatch silence_;
  bool is_ready_ = false, is_blocked_ = false, has_told_device_ = false;
  int failed_starts_ = 0;
};

/// In a process of its own, since the library may start CUDA, and no worker that is forked later could then use it.
void require_denoiser_apart() {
  WorkerProcess probe([](MessageLine& line) {
    try {
      require_denoiser();
    } catch (const Error& error) {
      line.send({{"text", error.what()}});
    }
  });
  if (const auto problem = probe.line().receive(least_start_seconds)) throw Error(problem->value("text", ""));
}

void check_with(const std::string& text, Warnings& warnings) {
  const JsonNode root = JsonNode::parse_text(text, "--with");  // or each model would be blamed
  if (root.is_object() && root.find("camera"))
    warnings.add("--with", "the camera is ignored, since a batch places its own; see --layout and --fov");
}

/// No process sees all that a batch's models name, so only earlier figures may be replaced.
void check_stats_file(const BatchOptions& options) {
  if (std::error_code ignored; is_regular_file(options.stats, ignored) && file_size(options.stats, ignored) > 0) {
    const JsonOutput earlier = parse_stored_json(read_file(options.stats));
    if (!earlier.contains("device") || !earlier.contains("msamples_s"))
      fail("{}: it holds no earlier figures, so perhaps it is an input; give --stats another name",
           options.stats.string());
  }
  for (const char* name : {settings_name, errors_name, coco_name}) {
    if (is_same_file(options.stats, options.output / name))
      fail("{}: the batch keeps this file itself, so --stats needs another name", options.stats.string());
  }
}

}  // namespace

ExitStatus run_batch(const BatchOptions& options) {
  BatchOptions settled = options;
  take_rank(settled);
  const Path root = list_root(settled.request.inputs.front());
  settled.request.load.batch_folder = root.empty() ? "." : root;
  if (settled.request.render.values().denoises) require_denoiser_apart();
  Warnings warnings;
  if (!settled.request.load.with.empty()) check_with(settled.request.load.with, warnings);
  check_stats_file(settled);
  read_dataset_files(settled, warnings);
  if (!settled.request.render.has(&RenderSettings::look))
    settled.request.render.set("look", default_look(settled.output));
  LaunchGroup group(settled, settled.output);
  std::vector<BatchModel> all = list_models(settled.request.inputs.front(), settled.output, warnings), own;
  print_warnings(warnings);
  if (settled.is_strict && !warnings.list().empty())
    fail("{}: --strict allows no warnings", settled.request.inputs.front());
  const Shard shard = settled.shard.value_or(Shard{});
  for (size_t i = shard.index; i < all.size(); i += shard.count) own.push_back(all[i]);
  return group.leave_with(Supervisor(settled, own).run(all));
}

}  // namespace sundog
