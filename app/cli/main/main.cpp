#include "app/soak/soak.h"
#include "core/parallel.h"

namespace sundog {
namespace {

ExitStatus run(const Options& options, char** argv) {
  const std::shared_ptr<void> thread_limit = options.threads ? limit_threads(*options.threads) : nullptr;
  switch (options.command) {
    case Command::Info: return run_info(options);
    case Command::BenchRays: return run_bench_rays(options);
    case Command::Convert: return run_convert(options);
    case Command::SelfTest: return run_self_test(options);
    case Command::Soak:
      if (options.soak.has_window) hand_over_to_viewer(options, argv);
      return run_soak(options);
    case Command::View:
    case Command::Preview: hand_over_to_viewer(options, argv); break;
    case Command::Batch: return run_batch(options);
    case Command::Merge: return run_merge(options);
    case Command::Render: break;
  }
  return run_render(options);
}

}  // namespace
}  // namespace sundog

int main(int argc, char** argv) {
  using namespace sundog;
  return run_program([&] {
    const auto parsed = parse_command_line(argc, argv);
    return std::holds_alternative<Options>(parsed) ? run(std::get<Options>(parsed), argv)
                                                   : std::get<ExitStatus>(parsed);
  });
}
