// What the two programs have in common, and how one starts the other.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <new>

#include "app/messages.h"
#include "core/parallel.h"

namespace sundog {
namespace {

bool names_a_display() {
  const auto is_set = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0';
  };
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

/// Or the next file that is opened would get the number of a closed stream, and all that is printed to it.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

std::string viewer_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / "sundog-view";
}

}  // namespace

SceneRequest* request_of(Command& command) {
  const auto request = [](auto& options) -> SceneRequest* {
    if constexpr (requires { options.request; }) return &options.request;
    return nullptr;
  };
  return std::visit(request, command);
}

std::shared_ptr<void> limit_threads_for(Command& command) {
  const SceneRequest* const request = request_of(command);
  return request != nullptr && request->threads ? limit_threads(*request->threads) : nullptr;
}

/// The viewer may lack its libraries, or the display may not answer.
bool can_open_viewer() {
  if (!names_a_display()) return false;
  std::string viewer = viewer_path(), flag = "--probe";
  char* const arguments[] = {viewer.data(), flag.data(), nullptr};
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, viewer.c_str(), &quiet, nullptr, arguments, environ) == 0) waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&quiet);
  return status == 0;
}

void hand_over_to_viewer(char** argv, std::string_view headless) {
  const std::string viewer = viewer_path();
  if (!names_a_display()) fail("there is no display to open a window on: DISPLAY is not set. {} needs none", headless);
  execv(viewer.c_str(), argv);
  fail("{}: cannot start the viewer: {}. {} works without it", viewer, std::generic_category().message(errno),
       headless);
}

int run_program(const std::function<ExitStatus()>& work) {
  hold_closed_streams();
  // Past a file-size limit, or to a reader that has left, a write should fail rather than kill the process.
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
  try {
    const ExitStatus status = work();
    if (std::fflush(stdout) != 0) fail("cannot write to standard output");
    return static_cast<int>(status);
  } catch (const std::bad_alloc&) {
    std::fputs("sundog: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    say("sundog: error: {}", error.what());
  }
  return static_cast<int>(ExitStatus::Failed);
}

}  // namespace sundog
