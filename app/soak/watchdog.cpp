#include "app/soak/watchdog.h"

#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "app/options.h"

namespace sundog {
namespace {

constexpr int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr std::chrono::milliseconds tick{20};
/// The report gets this long. It may never finish, if the crash has left the heap locked.
constexpr unsigned last_words_seconds = 10;

std::atomic<int> crash_signal = 0;

void on_crash(int signal) {
  crash_signal = signal;
  sleep(last_words_seconds);
  _exit(static_cast<int>(ExitStatus::Fault));
}

}  // namespace

Watchdog::Watchdog(double timeout_seconds, std::function<void(const Fault&)> last_words)
    : timeout_seconds_(timeout_seconds), last_words_(std::move(last_words)), thread_([this] { watch(); }) {
  for (const int signal : crash_signals) std::signal(signal, on_crash);
}

Watchdog::~Watchdog() {
  for (const int signal : crash_signals) std::signal(signal, SIG_DFL);
  is_stopping_ = true;
  thread_.join();
}

/// No tick counts for more than a second, so that a process which was suspended is not taken for hung.
void Watchdog::watch() {
  uint64_t meals = 0;
  for (double hungry = 0; crash_signal == 0 && hungry < timeout_seconds_;) {
    if (is_stopping_) return;
    const Stopwatch stopwatch;
    std::this_thread::sleep_for(tick);
    const uint64_t before = std::exchange(meals, meals_);
    hungry = before == meals ? hungry + min(stopwatch.seconds(), 1.0) : 0;
  }
  last_words_(crash_signal != 0
                  ? Fault{FaultKind::Crash, fmt::format("the process crashed: {}", strsignal(crash_signal))}
                  : Fault{FaultKind::Hang, fmt::format("the frame has made no progress for {:g} s", timeout_seconds_)});
  std::fflush(nullptr);
  std::_Exit(static_cast<int>(ExitStatus::Fault));
}

}  // namespace sundog
