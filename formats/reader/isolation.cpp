#include "formats/reader/isolation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/read_log.h"
#include "formats/reader/watchdog.h"

namespace sundog {
namespace {

/// Of the shared library that holds this code, or else of the program, for which dladdr() has only argv[0].
Path find_own_folder() {
  Dl_info symbol{};
  void* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_own_folder), &symbol, &map, RTLD_DL_LINKMAP);
  const std::string_view library = static_cast<const link_map*>(map)->l_name;
  std::error_code ignored;
  return std::filesystem::canonical(library.empty() ? "/proc/self/exe" : library, ignored).parent_path();
}

/// Found on loading: the library's name may be relative to a working folder that the host later leaves.
const Path own_folder = find_own_folder();

Path find_helper(const HelperTask& task) {
  for (const Path& folder : {own_folder, own_folder / "sundog"}) {
    if (std::error_code ignored; exists(folder / task.program, ignored)) return folder / task.program;
  }
  fail("{}: this format needs the program {}, which belongs to sundog and is missing from {} and {}",
       task.file.string(), task.program, own_folder.string(), (own_folder / "sundog").string());
}

/// Returns an error number, or 0. The socket becomes standard input, and what the helper prints is discarded: an Error
/// explains a failure better than a library does.
int spawn_helper(std::string program, std::string job, int socket, pid_t& id) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  // Ctrl-C reaches the whole process group. The parent decides what it means; a dead helper would look like a bad file.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  sigaddset(&blocked, SIGTERM);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  char* const arguments[] = {program.data(), job.data(), nullptr};
  const int reason = posix_spawn(&id, program.c_str(), &actions, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return reason;
}

/// Ends the process and collects it on leaving the scope.
class HelperProcess {
 public:
  HelperProcess(const Path& program, const HelperTask& task) {
    int ends[2]{};
    int reason = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (reason == 0) {
      reason = spawn_helper(program, task.job, ends[1], id_);
      close(ends[1]);
      if (reason != 0) close(ends[0]);
    }
    if (reason != 0)
      fail("{}: cannot start {}: {}", task.file.string(), program.string(), std::generic_category().message(reason));
    socket_ = ends[0];
    const timeval timeout{.tv_usec = Watchdog::interval.count()};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(socket_, SOL_SOCKET, option, &timeout, sizeof(timeout));
  }
  HelperProcess(const HelperProcess&) = delete;
  HelperProcess& operator=(const HelperProcess&) = delete;
  ~HelperProcess() {
    // A host that ignores SIGCHLD, or waits for any child, may have collected it, and its number may be another's now.
    if (waitpid(id_, nullptr, WNOHANG) == 0) {
      kill(id_, SIGKILL);
      while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
    }
    close(socket_);
  }

  pid_t id() const { return id_; }
  int socket() const { return socket_; }

 private:
  pid_t id_ = 0;
  int socket_ = -1;
};

bool greets(Pipe& pipe) try { return pipe.receive_text() == helper_greeting(); } catch (const Error&) {
  return false;
}

}  // namespace

std::shared_ptr<Pipe> start_helper(const HelperTask& task) {
  const Path program = find_helper(task);
  const auto helper = std::make_shared<const HelperProcess>(program, task);
  const std::string blame = fmt::format("{}: {}: {}", task.file.string(), task.likely_cause, task.job);
  auto pipe = std::make_shared<Pipe>(
      helper->socket(), blame + " crashed or was stopped",
      [helper, blame, watchdog = Watchdog(helper->id(), task.patience)](uint64_t bytes_crossed) mutable {
        if (watchdog.has_hung(bytes_crossed))
          fail("{} made no progress for {:.0f} s, and was stopped", blame, watchdog.stalled_for().count());
      });
  if (!greets(*pipe))
    fail("{}: {} does not start, or is not {}; run it to see which", task.file.string(), program.string(),
         helper_greeting());
  return pipe;
}

void attend_to(Pipe& pipe, const Path& file, Warnings& warnings) {
  for (auto remark = pipe.receive<Remark>(); remark != Remark::Done; remark = pipe.receive<Remark>()) {
    const std::string text = pipe.receive_text();
    if (remark == Remark::Warning) {
      warnings.add(file.string(), "{}", text);
      continue;
    }
    std::string objection;
    try {
      remark == Remark::MayRead ? require_readable(text, Reader::Library) : ReadLog::require_allowed(text);
    } catch (const Error& error) {
      objection = error.what();
    }
    pipe.send(objection);
  }
}

}  // namespace sundog
