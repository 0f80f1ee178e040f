// sundog-view, which `sundog view` and `sundog soak --window` start.
#include <csignal>

#include "app/jobs/checkpoint.h"
#include "app/viewer/window/gl.h"
#include "app/viewer/window/soak_window.h"
#include "app/viewer/window/viewer.h"
#include "core/planned_outputs.h"

namespace sundog {
namespace {

volatile std::sig_atomic_t is_asked_to_end = 0;

ExitStatus view(const ViewOptions& options, const Stopwatch& launch) {
  if (!options.stats.empty()) require_writable(options.stats);
  require_no_film(options.stats);
  PlannedOutputs{options.stats}.require_all_spared(options.request.named_files());
  if (options.request.render.values().denoises) require_denoiser();
  Window window(options.request.size(), true);
  ViewerState session(options, {.wake = glfwPostEmptyEvent, .denoises_motion = options.window.denoises_motion});
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { is_asked_to_end = 1; });
  Viewer viewer(options, session, window, launch);
  viewer.run([] { return is_asked_to_end != 0; });
  const ExitStatus status = is_asked_to_end != 0  ? ExitStatus::Interrupted
                            : viewer.has_failed() ? ExitStatus::Failed
                                                  : ExitStatus::Done;
  if (session.has_loader())
    std::_Exit(static_cast<int>(status));  // a load ends only between files, and leaves nothing behind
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
    Command command = parse_command_line(argc, argv);
    const std::shared_ptr<void> thread_limit = limit_threads_for(command);
    if (const auto* status = std::get_if<ExitStatus>(&command)) return *status;
    if (const auto* soak = std::get_if<SoakOptions>(&command)) return run_soak(*soak, make_soak_window);
    if (const auto* preview = std::get_if<RenderOptions>(&command)) return view({*preview}, launch);
    if (const auto* options = std::get_if<ViewOptions>(&command)) return view(*options, launch);
    fail("sundog-view takes only the commands view and soak");
  });
}
