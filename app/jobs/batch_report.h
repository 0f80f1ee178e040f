// A batch's messages and figures.
#pragma once

#include "app/jobs/model_list.h"
#include "core/stopwatch.h"
#include "formats/json_output.h"

namespace sundog {

class BatchReport {
 public:
  /// `models` is the number in this shard.
  BatchReport(const BatchOptions& options, size_t models) : options_(options), models_(models) {}

  /// It does not count as a model.
  void add_foreign(const BatchModel& model);
  void add_skipped() { ++skipped_; }
  void add_rendered(const BatchModel& model, const Path& folder, const JsonOutput& figures);
  void add_failed(const std::string& message);
  void add_worker(const std::string& device);

  bool has_failures() const { return failed_ > 0; }
  void print_summary(const Path& errors_file) const;
  void write_stats() const;

 private:
  double seconds_per_model() const;

  const BatchOptions& options_;
  Stopwatch stopwatch_;
  size_t models_, rendered_ = 0, skipped_ = 0, failed_ = 0, workers_ = 0;
  std::string device_;
  std::vector<std::string> foreign_;
  JsonOutput timeline_ = JsonOutput::array();  ///< Kept only for --stats.
};

}  // namespace sundog
