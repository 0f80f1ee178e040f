// Runs a library that trusts its input in a child process, so that a damaged file cannot take the program down.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <type_traits>

namespace sundog {

/// Carries values between a child and its parent.
class Pipe {
 public:
  Pipe(std::FILE* in, std::FILE* out, std::string crash_message)
      : in_(in), out_(out), crash_message_(std::move(crash_message)) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void send(const T& value) {
    send_bytes(&value, sizeof(T));
  }
  void send(const std::string& text);
  /// To be received in one piece of the same size.
  void send_bytes(const void* bytes, size_t size);

  /// Throws the Error that the child threw, or one with the crash message if the child died.
  template <class T>
  T receive() {
    T value;
    receive_bytes(&value, sizeof(T));
    return value;
  }
  std::string receive_text();
  void receive_bytes(void* bytes, size_t size);

  void send_error(const std::string& message);
  /// Needed before waiting for an answer.
  void flush() { std::fflush(out_); }

 private:
  void read_exactly(void* bytes, size_t size);

  std::FILE *in_, *out_;
  std::string crash_message_;
};

/// Work for a fresh copy of this program. The child inherits no locks, threads or GPU state, so any thread may start
/// one at any time. What it prints is discarded.
///
/// Define each job at namespace scope. In the child, its constructor does the work and exits before main(), so `serve`
/// may use shared libraries, but none of the program's globals that are initialised at run time.
class IsolatedJob {
 public:
  IsolatedJob(const char* name, void (*serve)(Pipe&)) noexcept;

  /// Starts the child, runs `talk` here, and then ends the child.
  void run(const std::string& crash_message, const std::function<void(Pipe&)>& talk) const;

 private:
  const char* name_;
};

}  // namespace sundog
