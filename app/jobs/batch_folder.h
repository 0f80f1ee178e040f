// A batch's output folder, which several ranks may fill at once.
#pragma once

#include <set>

#include "app/jobs/identity.h"
#include "app/jobs/model_list.h"

namespace sundog {

constexpr const char *settings_name = "batch.json", *errors_name = "errors.jsonl";

/// Where a model's files gather. It gets its final name when they are all there.
Path partial_folder(const Path& output, const BatchModel& model);

/// One for all formats, unless the folder was begun with another.
std::string default_look(const Path& output);

class BatchFolder {
 public:
  /// Makes the folder. Throws if it holds models that were rendered with other settings, or files of those two
  /// names that are not a batch's.
  explicit BatchFolder(const BatchOptions& options);
  BatchFolder(const BatchFolder&) = delete;
  BatchFolder& operator=(const BatchFolder&) = delete;
  ~BatchFolder();

  /// False if another process is at work on the model. A claim ends with the process, however that ends.
  bool claim(const BatchModel& model) { return lock(model.name, false); }
  bool is_finished(const BatchModel& model) const;

  /// Gives the partial folder its name, and returns that.
  Path commit(const BatchModel& model);

  // Each of these ends the claim.
  void record_success(const BatchModel& model);
  void record_failure(const BatchModel& model, const std::string& stage, const std::string& message);

  /// Removes what no live process is working on, and brings errors.jsonl up to date.
  void tidy();
  /// Joins the COCO files of all finished models, if there are any.
  void gather_coco(std::span<const BatchModel> listed);
  Path errors_file() const { return folder_ / errors_name; }

 private:
  /// All but those of earlier versions of the `listed` models.
  std::vector<Path> current_folders(std::span<const BatchModel> listed) const;
  /// The empty name stands for the files that all ranks share.
  bool lock(const std::string& name, bool waits);
  void unlock(const std::string& name) const;
  void check_settings(const Identity& settings);
  /// The model's own, unless that holds another file of the same path.
  Path final_folder(const BatchModel& model) const;
  /// Holds the lock on the shared files while the result lives.
  std::shared_ptr<void> lock_shared_files();
  /// Leaves the last line of each model that has not succeeded since, in the order of their names.
  void compact_errors();

  Path folder_, confinement_;
  int lock_file_ = -1;
  bool is_strict_, has_locks_ = true, has_coco_;
  std::set<std::string> listed_errors_, succeeded_;
  size_t outdated_errors_ = 0;  ///< Lines since the last compaction.
};

}  // namespace sundog
