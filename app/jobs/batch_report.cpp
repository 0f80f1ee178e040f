#include "app/jobs/batch_report.h"

#include "app/messages.h"

namespace sundog {

void BatchReport::add_rendered(const BatchModel& model, const JsonOutput& figures) {
  ++rendered_;
  tell(options_, "[{}/{}] {} -> {}", rendered_ + skipped_ + failed_, models_, model.source, model.name);
  if (const uint64_t discarded = figures.at("nonfinite_samples"); discarded > 0)
    fmt::print(stderr, "sundog: warning: {}: discarded {} NaN or infinite samples\n", model.input, discarded);
  if (const uint64_t empty = figures.at("empty_views"); empty > 0)
    fmt::print(stderr, "sundog: warning: {}: {} of its views show nothing; a one-sided face is invisible from behind\n",
               model.input, empty);
  if (options_.stats.empty()) return;
  timeline_.push_back({{"model", model.source}, {"at_s", stopwatch_.seconds()}});
  timeline_.back().update(figures);
}

void BatchReport::add_failed(const std::string& message) {
  ++failed_;
  fmt::print(stderr, "sundog: error: {}\n", message);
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
  if (failed_ > 0)
    fmt::print(stderr, "sundog: error: {} of {} models failed; see {}\n", failed_, models_, errors_file.string());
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
