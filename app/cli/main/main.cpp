#include "app/soak/soak.h"

namespace sundog {
namespace {

struct Runner {
  char** argv;

  ExitStatus operator()(ExitStatus status) const { return status; }
  ExitStatus operator()(const RenderOptions& options) const {
    return !options.asks_for_file && can_open_viewer() ? (*this)(ViewOptions{}) : run_render(options);
  }
  ExitStatus operator()(const ViewOptions& /*options*/) const {
    hand_over_to_viewer(argv,
                        "`sundog serve INPUT`, the same viewer in a browser, or `sundog render INPUT -o out.png`");
  }
  ExitStatus operator()(const SoakOptions& options) const {
    if (options.has_window) hand_over_to_viewer(argv, "A soak without --window");
    return run_soak(options);
  }
  ExitStatus operator()(const ServeOptions& options) const { return run_serve(options); }
  ExitStatus operator()(const BatchOptions& options) const { return run_batch(options); }
  ExitStatus operator()(const MergeOptions& options) const { return run_merge(options); }
  ExitStatus operator()(const ConvertOptions& options) const { return run_convert(options); }
  ExitStatus operator()(const InfoOptions& options) const { return run_info(options); }
  ExitStatus operator()(const BenchOptions& options) const { return run_bench_rays(options); }
  ExitStatus operator()(const SelfTestOptions& options) const { return run_self_test(options); }
};

}  // namespace
}  // namespace sundog

int main(int argc, char** argv) {
  using namespace sundog;
  return run_program([&] {
    Command command = parse_command_line(argc, argv);
    const std::shared_ptr<void> thread_limit = limit_threads_for(command);
    return std::visit(Runner{argv}, command);
  });
}
