// What a soak has done and found. It touches no device, so it outlives a fatal error, and any thread may use it.
#pragma once

#include <mutex>

#include "app/options.h"
#include "app/soak/contact_sheet.h"
#include "app/soak/memory_watch.h"
#include "core/stopwatch.h"
#include "formats/json_output.h"

namespace sundog {

struct SoakFigures {
  uint64_t frames = 0, rays = 0;
  uint64_t brute_force_rays = 0, dense_walk_rays = 0, compared_frames = 0, returns = 0, edits = 0, outliers = 0;
  uint32_t deepest_stack = 0;
  double longest_launch = 0, slowest_frame = 0;  ///< Seconds.
  std::map<std::string, int64_t> memory_growth;
  bool has_judged_memory = false;
  std::map<RenderMode, uint64_t> modes;
  std::map<std::string, uint64_t> poses;
  std::optional<bool> uses_interop;  ///< With a window.
};

class SoakReport {
 public:
  /// Throws if its files could not be written.
  explicit SoakReport(const SoakOptions& options);

  void set_device(const Backend& backend);
  /// Faults are laid at this frame until the next.
  void begin_frame(const SoakFrame& frame);
  void update(const std::function<void(SoakFigures&)>& change);
  /// Prints it, and writes its replay file and its image if it has one.
  void add_fault(const Fault& fault, const Image* image = nullptr);
  size_t fault_count() const;
  /// The first few are listed.
  void add_outlier(double seconds, double mean_seconds);

  bool wants_picture(uint64_t frame) const { return sheet_ && sheet_->wants(frame); }
  void add_picture(const Image& image);

  /// One line, for the progress bar.
  std::string status() const;
  /// Prints the summary and writes the files. `ending` is "done", "interrupted", "fault" or "error".
  void finish(std::string_view ending);

 private:
  DisplayImage display(const Image& image) const;
  JsonOutput json(std::string_view ending) const;
  void print_summary(std::string_view ending) const;

  const SoakOptions& options_;
  mutable std::mutex mutex_;
  Stopwatch stopwatch_;
  std::string device_;
  std::vector<std::pair<std::string, std::string>> facts_;
  SoakFrame frame_;
  SoakFigures figures_;
  JsonOutput faults_ = JsonOutput::array(), outliers_ = JsonOutput::array();
  std::optional<ContactSheet> sheet_;
};

}  // namespace sundog
