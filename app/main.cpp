#include <csignal>
#include <cstdio>
#include <new>

#include "app/options.h"
#include "core/parallel.h"

namespace sundog {
namespace {

ExitStatus run(const Options& options) {
  const std::shared_ptr<void> thread_limit = options.threads ? limit_threads(*options.threads) : nullptr;
  switch (options.command) {
    case Command::Info: return run_info(options);
    case Command::BenchRays: return run_bench_rays(options);
    case Command::Convert: return run_convert(options);
    case Command::Preview:
    case Command::Render: break;
  }
  return run_render(options);
}

ExitStatus run(int argc, const char* const* argv) {
  const auto parsed = parse_command_line(argc, argv);
  const ExitStatus status =
      std::holds_alternative<Options>(parsed) ? run(std::get<Options>(parsed)) : std::get<ExitStatus>(parsed);
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
  return status;
}

}  // namespace
}  // namespace sundog

int main(int argc, char** argv) {
  // Past a file-size limit, a write should fail and be reported rather than kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(sundog::run(argc, argv));
  } catch (const std::bad_alloc&) {
    std::fputs("sundog: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sundog: error: %s\n", error.what());
  }
  return static_cast<int>(sundog::ExitStatus::Failed);
}
