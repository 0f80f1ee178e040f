#include "app/jobs/worker_process.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "core/error.h"
#include "core/stopwatch.h"

namespace sundog {
namespace {

/// A process that is stuck in a driver or a network file system dies only when that call returns.
constexpr double max_dying_seconds = 30;

[[noreturn]] void become_worker(pid_t supervisor, int socket, const std::function<void(MessageLine&)>& serve) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) _exit(1);
  prctl(PR_SET_NAME, "sundog-worker");
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C reaches both, and the supervisor decides what it means
  std::signal(SIGTERM, SIG_DFL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    MessageLine line(socket);
    serve(line);
  } catch (...) {  // it must never return into the supervisor's code
    _exit(1);
  }
  _exit(0);
}

}  // namespace

MessageLine::~MessageLine() { close(socket_); }

void MessageLine::send(const JsonOutput& message) {
  const std::string text = message.dump(-1, ' ', false, JsonOutput::error_handler_t::replace) + '\n';
  const std::scoped_lock lock(sending_);
  for (size_t sent = 0; sent < text.size();) {
    const ssize_t count = ::send(socket_, text.data() + sent, text.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) sent += static_cast<size_t>(count);
  }
}

std::optional<JsonOutput> MessageLine::receive(double seconds) {
  while (received_.find('\n') == std::string::npos) {
    pollfd wanted{.fd = socket_, .events = POLLIN};
    if (is_closed_ || poll(&wanted, 1, static_cast<int>(seconds * 1000)) <= 0) return std::nullopt;
    char bytes[4096];
    const ssize_t count = read(socket_, bytes, sizeof(bytes));
    if (count > 0) received_.append(bytes, static_cast<size_t>(count));
    is_closed_ = count == 0 || (count < 0 && errno != EINTR);
  }
  const size_t end = received_.find('\n');
  JsonOutput message = JsonOutput::parse(received_.substr(0, end), nullptr, false);
  received_.erase(0, end + 1);
  return message.is_object() ? std::optional(std::move(message)) : std::nullopt;
}

WorkerProcess::WorkerProcess(const std::function<void(MessageLine&)>& serve) {
  int ends[2] = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    fail("cannot start a worker: {}", std::generic_category().message(errno));
  line_ = std::make_unique<MessageLine>(ends[0]);
  std::fflush(nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // a launcher may have left it ignored, and then no status comes
  const pid_t supervisor = getpid();
  id_ = fork();
  const int reason = errno;
  if (id_ == 0) {
    line_.reset();
    become_worker(supervisor, ends[1], serve);
  }
  close(ends[1]);
  if (id_ < 0) fail("cannot start a worker: {}", std::generic_category().message(reason));
}

std::string WorkerProcess::end() {
  const pid_t id = std::exchange(id_, 0);
  if (id <= 0) return {};
  kill(id, SIGKILL);
  int status = 0;
  for (const Stopwatch waited; waitpid(id, &status, WNOHANG) == 0;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (waited.seconds() > max_dying_seconds) return "the worker is stuck in the operating system";
  }
  if (!WIFSIGNALED(status)) return fmt::format("the worker ended with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "the worker was killed, as happens when memory runs out";
  return fmt::format("the worker crashed: {}", strsignal(WTERMSIG(status)));
}

}  // namespace sundog
