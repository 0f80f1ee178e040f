// Runs a library that trusts its input in the helper program, so that a damaged file cannot take this one down.
#pragma once

#include <chrono>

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

/// Starts the helper, runs `talk` here, and then ends the helper. If that crashes or hangs, the pipe throws an Error.
/// The helper inherits no locks, threads or GPU state, so any thread may start one at any time.
void run_in_helper(const HelperTask& task, const std::function<void(Pipe&)>& talk);

}  // namespace sundog
