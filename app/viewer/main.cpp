// sundog-view, which `sundog view` and `sundog soak --window` start.
#include <csignal>

#include "app/viewer/soak_window.h"
#include "app/viewer/viewer.h"
#include "core/parallel.h"

namespace sundog {
namespace {

volatile std::sig_atomic_t is_asked_to_end = 0;

ExitStatus view(const Options& options, const Stopwatch& launch) {
  const std::shared_ptr<void> thread_limit = options.threads ? limit_threads(*options.threads) : nullptr;
  if (options.command == Command::Soak) return run_soak(options, make_soak_window);
  if (!options.stats.empty()) require_writable(options.stats);
  if (options.denoises) require_denoiser();
  Window window(options.size, true);
  ViewerState session(options, glfwPostEmptyEvent);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { is_asked_to_end = 1; });
  Viewer viewer(options, session, window, launch);
  viewer.run([] { return is_asked_to_end != 0; });
  const ExitStatus status = is_asked_to_end != 0  ? ExitStatus::Interrupted
                            : viewer.has_failed() ? ExitStatus::Failed
                                                  : ExitStatus::Done;
  if (session.is_loading())
    std::_Exit(static_cast<int>(status));  // a load cannot be cut short, and leaves nothing behind
  return status;
}

}  // namespace
}  // namespace sundog

int main(int argc, char** argv) {
  using namespace sundog;
  const Stopwatch launch;
  return run_program([&] {
    if (argc == 2 && std::string_view(argv[1]) == "--probe") {
      const Window window(std::pair(1, 1), false);
      return ExitStatus::Done;
    }
    const auto parsed = parse_command_line(argc, argv);
    return std::holds_alternative<Options>(parsed) ? view(std::get<Options>(parsed), launch)
                                                   : std::get<ExitStatus>(parsed);
  });
}
