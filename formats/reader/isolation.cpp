#include "formats/reader/isolation.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/error.h"

namespace sundog {
namespace {

/// Each value is preceded by the length of an error message, which is zero if the value follows instead.
using ErrorLength = uint16_t;

/// Tells a copy of the program which job it was started for. Its socket is its standard input.
constexpr const char* job_variable = "SUNDOG_ISOLATED_JOB";

[[noreturn]] void cannot_start(int reason) {
  fail("cannot start a process: {}", std::generic_category().message(reason));
}

/// One end of a socket pair, buffered in both directions.
class Socket {
 public:
  explicit Socket(int descriptor)
      : descriptor_(descriptor),
        in_(fdopen(descriptor, "rb")),
        out_(fopencookie(&descriptor_, "wb", {.write = send_all})) {
    if (in_ == nullptr || out_ == nullptr) throw std::bad_alloc();
    setvbuf(in_, buffers_.data(), _IOFBF, buffer_bytes);
    setvbuf(out_, buffers_.data() + buffer_bytes, _IOFBF, buffer_bytes);
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() {
    std::fclose(out_);
    std::fclose(in_);
  }

  Pipe pipe(const std::string& crash_message) const { return {in_, out_, crash_message}; }

 private:
  static constexpr size_t buffer_bytes = 1 << 17;

  /// Unlike write(), this raises no SIGPIPE if the other process has died.
  static ssize_t send_all(void* descriptor, const char* bytes, size_t size) {
    size_t sent = 0;
    while (sent < size) {
      const ssize_t count = send(*static_cast<int*>(descriptor), bytes + sent, size - sent, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) break;
      if (count > 0) sent += static_cast<size_t>(count);
    }
    return static_cast<ssize_t>(sent);
  }

  int descriptor_;
  std::vector<char> buffers_ = std::vector<char>(2 * buffer_bytes);
  std::FILE *in_, *out_;
};

/// Ends the process and collects it on leaving the scope.
class Child {
 public:
  explicit Child(pid_t id) : id_(id) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

 private:
  pid_t id_;
};

/// Any exception but an Error ends the child without a word, which the parent reports as a crash.
[[noreturn]] void run_child(int descriptor, const std::function<void(Pipe&)>& work) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nowhere = open("/dev/null", O_WRONLY);  // the parent explains a failure better than a library does
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  const Socket socket(descriptor);
  Pipe pipe = socket.pipe("");
  int status = 0;
  try {
    work(pipe);
  } catch (const Error& error) {
    pipe.send_error(error.what());
  } catch (...) {
    status = 1;
  }
  pipe.flush();
  _exit(status);
}

/// Returns an error number, or 0.
int spawn_job(const char* name, int socket, pid_t& child) {
  std::string title = fmt::format("sundog ({})", name), setting = fmt::format("{}={}", job_variable, name);
  char* const arguments[] = {title.data(), nullptr};
  std::vector<char*> environment{setting.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  // Ctrl-C reaches the whole process group. The parent decides what it means; a dead child would look like a bad file.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  sigaddset(&blocked, SIGTERM);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int reason = posix_spawn(&child, "/proc/self/exe", &actions, &attributes, arguments, environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return reason;
}

/// The parent's end, then the child's.
std::array<int, 2> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
  return ends;
}

}  // namespace

void Pipe::send_bytes(const void* bytes, size_t size) {
  const ErrorLength none = 0;
  std::fwrite(&none, sizeof(none), 1, out_);
  std::fwrite(bytes, 1, size, out_);
}

void Pipe::send(const std::string& text) {
  const auto length = static_cast<uint16_t>(std::min<size_t>(text.size(), UINT16_MAX));
  send(length);
  send_bytes(text.data(), length);
}

void Pipe::send_error(const std::string& message) {
  const auto length = static_cast<ErrorLength>(std::min<size_t>(message.size(), UINT16_MAX));
  std::fwrite(&length, sizeof(length), 1, out_);
  std::fwrite(message.data(), 1, length, out_);
}

void Pipe::read_exactly(void* bytes, size_t size) {
  for (size_t got = 0; got < size;) {
    got += std::fread(static_cast<char*>(bytes) + got, 1, size - got, in_);
    if (got < size && (std::feof(in_) != 0 || errno != EINTR)) throw Error(crash_message_);
  }
}

void Pipe::receive_bytes(void* bytes, size_t size) {
  ErrorLength length = 0;
  read_exactly(&length, sizeof(length));
  if (length > 0) {
    std::string message(length, '\0');
    read_exactly(message.data(), length);
    throw Error(message);
  }
  read_exactly(bytes, size);
}

std::string Pipe::receive_text() {
  std::string text(receive<uint16_t>(), '\0');
  receive_bytes(text.data(), text.size());
  return text;
}

IsolatedJob::IsolatedJob(const char* name, void (*serve)(Pipe&)) noexcept : name_(name) {
  const char* const wanted = std::getenv(job_variable);
  if (wanted == nullptr || std::strcmp(wanted, name) != 0) return;
  const int socket = fcntl(STDIN_FILENO, F_DUPFD, STDERR_FILENO + 1);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);  // a file can ask its library to read standard input
  run_child(socket, serve);
}

void IsolatedJob::run(const std::string& crash_message, const std::function<void(Pipe&)>& talk) const {
  const auto [ours, theirs] = socket_pair();
  const Socket socket(ours);
  pid_t id = 0;
  const int reason = spawn_job(name_, theirs, id);
  close(theirs);
  if (reason != 0) cannot_start(reason);
  const Child child(id);
  Pipe pipe = socket.pipe(crash_message);
  talk(pipe);
}

}  // namespace sundog
