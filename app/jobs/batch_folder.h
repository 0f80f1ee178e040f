// A batch's output folder, which several ranks may fill at once.
#pragma once

#include <set>

#include "app/jobs/identity.h"
#include "app/jobs/model_list.h"

namespace sundog {

/// Where a model's files gather. It gets its final name when they are all there.
Path partial_folder(const Path& output, const BatchModel& model);

class BatchFolder {
 public:
  /// Makes the folder. Throws if it holds models that were rendered with other settings.
  explicit BatchFolder(const BatchOptions& options);
  BatchFolder(const BatchFolder&) = delete;
  BatchFolder& operator=(const BatchFolder&) = delete;
  ~BatchFolder();

  /// False if another process is at work on the model. A claim ends with the process, however that ends.
  bool claim(const BatchModel& model) { return lock(model.name, false); }
  bool is_finished(const BatchModel& model) const;

  // Each of these ends the claim.
  void skip(const BatchModel& model);
  void commit(const BatchModel& model);
  void record_failure(const BatchModel& model, const std::string& stage, const std::string& message);

  /// Removes what no live process is working on, and brings errors.jsonl up to date.
  void tidy();
  Path errors_file() const { return folder_ / "errors.jsonl"; }

 private:
  using ErrorLines = std::map<std::string, std::string>;  ///< By the model's name.

  /// The empty name stands for the files that all ranks share.
  bool lock(const std::string& name, bool waits);
  void unlock(const std::string& name) const;
  void check_settings(const Identity& settings);
  /// The model's own, unless that holds another file of the same path.
  Path final_folder(const BatchModel& model) const;
  void edit_errors(const std::function<void(ErrorLines&)>& edit);

  Path folder_;
  int lock_file_ = -1;
  bool has_locks_ = true;
  std::set<std::string> listed_errors_, succeeded_;
};

}  // namespace sundog
