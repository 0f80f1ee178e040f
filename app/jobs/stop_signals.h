// Signals that ask a job to stop, once it has saved what it can.
#pragma once

#include "app/options.h"

namespace sundog {

/// From now on SIGINT sets stop_signal(), and so does SIGTERM if there is something to save.
void catch_stop_signals(bool catches_termination);
/// The loss of the terminal then counts as SIGTERM, except under nohup.
void catch_hangup();
/// The first that came, or 0.
int stop_signal();
/// 128 plus that signal's number, as shells have it; without one, `otherwise`.
ExitStatus stop_status(ExitStatus otherwise);

}  // namespace sundog
