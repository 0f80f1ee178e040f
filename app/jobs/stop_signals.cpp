#include "app/jobs/stop_signals.h"

#include <atomic>
#include <csignal>
#include <ctime>

namespace sundog {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<std::time_t> first_signal_at = 0;

/// A later Ctrl-C ends the process. Launchers such as timeout send the signal twice at once.
void on_stop_signal(int signal) {
  const std::time_t now = std::time(nullptr);
  if (int none = 0; first_signal.compare_exchange_strong(none, signal)) first_signal_at = now;
  if (signal == SIGINT && first_signal_at != 0 && now - first_signal_at > 1)
    std::_Exit(static_cast<int>(ExitStatus::Interrupted));
}

}  // namespace

void catch_stop_signals(bool catches_termination) {
  std::signal(SIGINT, on_stop_signal);
  if (catches_termination) std::signal(SIGTERM, on_stop_signal);
}

void catch_hangup() {
  if (std::signal(SIGHUP, [](int /*signal*/) { on_stop_signal(SIGTERM); }) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

int stop_signal() { return first_signal; }

ExitStatus stop_status(ExitStatus otherwise) {
  return first_signal == SIGINT    ? ExitStatus::Interrupted
         : first_signal == SIGTERM ? ExitStatus::Terminated
                                   : otherwise;
}

}  // namespace sundog
