// The work that sundog-read can be asked for. That program is made of every folder called helper/ under formats/.
#pragma once

#include "formats/reader/pipe.h"

namespace sundog {

/// Define each at namespace scope. `serve` is the other side of run_in_helper(), which throws the Errors that it throws
/// and reports any other exception as a crash. It need free nothing: the process does one job.
struct HelperJob {
  HelperJob(const char* name, void (*serve)(Pipe&));
};

}  // namespace sundog
