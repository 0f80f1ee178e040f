// mpirun ends all ranks once one exits with a failure. So a rank that has only lost some models or frames stays until
// the others are done.
#pragma once

#include "app/options.h"
#include "core/stopwatch.h"

namespace sundog {

/// Each rank holds a shared lock on a file in the output folder while it works. Without locks, no rank waits.
class LaunchGroup {
 public:
  /// Does nothing unless this process is a shard, and a launcher started others with it.
  LaunchGroup(const JobOptions& options, const Path& folder);
  LaunchGroup(const LaunchGroup&) = delete;
  LaunchGroup& operator=(const LaunchGroup&) = delete;
  ~LaunchGroup();

  /// Returns `status`, or that of a stop signal that comes during the wait.
  ExitStatus leave_with(ExitStatus status);

 private:
  void release();
  bool are_others_at_work() const;

  const JobOptions& options_;
  Path path_;  ///< Empty if there is no group.
  int file_ = -1;
  Stopwatch since_joining_;
};

}  // namespace sundog
