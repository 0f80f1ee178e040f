#include "core/isolation.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "core/error.h"
#include "core/parallel.h"

namespace sundog {
namespace {

/// Each value is preceded by the length of an error message, which is zero if the value follows instead.
using ErrorLength = uint16_t;

[[noreturn]] void run_child(int descriptor, const std::string& crash_message,
                            const std::function<void(Pipe&)>& produce) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);  // the parent explains a crash better than the C library does
  Pipe pipe(fdopen(descriptor, "wb"), "");
  try {
    produce(pipe);
  } catch (const Error& error) {
    pipe.send_error(error.what());
  } catch (...) {
    pipe.send_error(crash_message);
  }
  pipe.flush();
  _exit(0);
}

}  // namespace

void Pipe::send_bytes(const void* bytes, size_t size) {
  const ErrorLength none = 0;
  std::fwrite(&none, sizeof(none), 1, file_);
  std::fwrite(bytes, 1, size, file_);
}

void Pipe::send(const std::string& text) {
  const auto length = static_cast<uint16_t>(std::min<size_t>(text.size(), UINT16_MAX));
  send(length);
  send_bytes(text.data(), length);
}

void Pipe::send_error(const std::string& message) {
  const auto length = static_cast<ErrorLength>(std::min<size_t>(message.size(), UINT16_MAX));
  std::fwrite(&length, sizeof(length), 1, file_);
  std::fwrite(message.data(), 1, length, file_);
}

void Pipe::read_exactly(void* bytes, size_t size) {
  if (std::fread(bytes, 1, size, file_) != size) throw Error(crash_message_);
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

void run_isolated(const std::string& crash_message, const std::function<void(Pipe&)>& produce,
                  const std::function<void(Pipe&)>& consume) {
  stop_worker_threads();
  int ends[2] = {-1, -1};
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  const int reason = errno;
  if (child == 0) {
    close(ends[0]);
    run_child(ends[1], crash_message, produce);
  }
  close(ends[1]);
  if (child < 0) {
    close(ends[0]);
    fail("cannot start a process: {}", std::generic_category().message(reason));
  }
  const auto reap = [child](std::FILE* file) {
    std::fclose(file);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  };
  const std::unique_ptr<std::FILE, decltype(reap)> file(fdopen(ends[0], "rb"), reap);
  Pipe pipe(file.get(), crash_message);
  consume(pipe);
}

}  // namespace sundog
