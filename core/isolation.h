// Runs a library that trusts its input in a child process, so that a damaged file cannot take the program down.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <type_traits>

namespace sundog {

/// Carries values from the child to its parent.
class Pipe {
 public:
  Pipe(std::FILE* file, std::string crash_message) : file_(file), crash_message_(std::move(crash_message)) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void send(const T& value) {
    send_bytes(&value, sizeof(T));
  }
  void send(const std::string& text);

  /// Throws the Error that the child threw, or one with the crash message if the child died.
  template <class T>
  T receive() {
    T value;
    receive_bytes(&value, sizeof(T));
    return value;
  }
  std::string receive_text();

  void send_error(const std::string& message);
  void flush() { std::fflush(file_); }

 private:
  void send_bytes(const void* bytes, size_t size);
  void receive_bytes(void* bytes, size_t size);
  void read_exactly(void* bytes, size_t size);

  std::FILE* file_;
  std::string crash_message_;
};

/// Runs `produce` in a child and `consume` here. The child's side effects are lost.
void run_isolated(const std::string& crash_message, const std::function<void(Pipe&)>& produce,
                  const std::function<void(Pipe&)>& consume);

}  // namespace sundog
