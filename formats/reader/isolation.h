// Runs a library that trusts its input in the helper program, so that a damaged file cannot take this one down.
#pragma once

#include <chrono>
#include <memory>

#include "core/file.h"
#include "formats/reader/pipe.h"

namespace sundog {

struct HelperTask {
  std::string job;                                   ///< The name of a HelperJob.
  Path file;                                         ///< Every failure of the helper names it.
  std::string likely_cause = "the file is damaged";  ///< Of a crash or a hang.
  std::chrono::duration<double> patience{30};        ///< As Watchdog takes it.
  std::string program = "sundog-read";  ///< It lies beside this code's own file, or in a folder sundog/ there.
};

/// The helper's pipe, which ends the helper when it goes. If that crashes or hangs, the pipe throws an Error. The
/// helper inherits no locks, threads or GPU state, so any thread may start one at any time.
std::shared_ptr<Pipe> start_helper(const HelperTask& task);
inline void run_in_helper(const HelperTask& task, const std::function<void(Pipe&)>& talk) { talk(*start_helper(task)); }

/// Takes the job's warnings about `file` and answers its questions, until it says that it is done.
void attend_to(Pipe& pipe, const Path& file, Warnings& warnings);

}  // namespace sundog
