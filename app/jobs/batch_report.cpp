#include "app/jobs/batch_report.h"

#include "app/messages.h"

namespace sundog {

void BatchReport::add_foreign(const BatchModel& model) {
  --models_;
  foreign_.push_back(model.source);
  say("sundog: warning: {}: left out, since sundog cannot read {} files", model.input, file_extension(model.input));
}

void BatchReport::add_rendered(const BatchModel& model, const Path& folder, const JsonOutput& figures) {
  ++rendered_;
  tell(options_, "[{}/{}] {} -> {}", rendered_ + skipped_ + failed_, models_, model.source, folder.filename().string());
  if (options_.stats.empty()) return;
  timeline_.push_back({{"model", model.source}, {"at_s", stopwatch_.seconds()}});
  timeline_.back().update(figures);
}

void BatchReport::add_failed(const std::string& message) {
  ++failed_;
  say("sundog: error: {}", message);
}

void BatchReport::add_worker(const std::string& device) {
  ++workers_;
  device_ = device;
}

double BatchReport::seconds_per_model() const {
  return rendered_ > 0 ? stopwatch_.seconds() / static_cast<double>(rendered_) : 0;
}

void BatchReport::print_summary(const Path& errors_file) const {
  const size_t left = models_ - rendered_ - skipped_ - failed_;
  tell(options_, "Rendered {} of {} model{} in {:.1f} s{}; {} skipped as finished, {} failed{}.", rendered_, models_,
       models_ == 1 ? "" : "s", stopwatch_.seconds(),
       rendered_ > 0 ? fmt::format(" ({:.3g} s a model)", seconds_per_model()) : "", skipped_, failed_,
       left > 0 ? fmt::format(", {} left for a rerun", left) : "");
  if (!foreign_.empty())
    say("sundog: warning: left out {} model file{} that sundog cannot read", foreign_.size(),
        foreign_.size() == 1 ? "" : "s");
  if (failed_ > 0) say("sundog: error: {} of {} models failed; see {}", failed_, models_, errors_file.string());
}

void BatchReport::write_stats() const {
  if (options_.stats.empty()) return;
  const auto sum = [&](const char* key) {
    double total = 0;
    for (const JsonOutput& entry : timeline_) total += entry.at(key).get<double>();
    return total;
  };
  JsonOutput stats{{"device", device_},
                   {"models", models_},
                   {"rendered", rendered_},
                   {"skipped", skipped_},
                   {"failed", failed_},
                   {"unreadable", foreign_.size()},
                   {"unreadable_files", foreign_},
                   {"restarts", max(workers_, size_t{1}) - 1},
                   {"seconds", stopwatch_.seconds()},
                   {"seconds_per_model", seconds_per_model()}};
  for (const char* key : {"load_s", "build_s", "upload_s", "render_s", "buffers_s", "encode_wait_s", "encode_s"})
    stats[key] = sum(key);
  const double microseconds = max(sum("render_s") * 1e6, 1.0);
  stats["msamples_s"] = sum("paths") / microseconds;
  stats["mrays_s"] = sum("rays") / microseconds;
  stats["nonfinite_samples"] = static_cast<uint64_t>(sum("nonfinite_samples"));
  for (const char* key : {"device_bytes", "scene_bytes", "peak_resident_bytes"}) {
    uint64_t most = 0;
    for (const JsonOutput& entry : timeline_) most = max(most, entry.at(key).get<uint64_t>());
    stats[key] = most;
  }
  stats["timeline"] = timeline_;
  write_file(options_.stats, json_text(stats));
}

}  // namespace sundog
