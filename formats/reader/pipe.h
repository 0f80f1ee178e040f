// Carries values between sundog and its helper program, sundog-read.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace sundog {

/// The helper's first words. Values cross as they lie in memory, so both sides must be of one version.
std::string helper_greeting();

/// What a job says between its values. A question comes with a path, and its answer is an error message or nothing.
enum class Remark : uint8_t { Done, Warning, MayRead, MayLookAt };

/// One end of a socket pair, buffered in both directions.
class Pipe {
 public:
  /// Called, with the count of all bytes that have crossed, when the socket times out. It may throw.
  using OnSilence = std::function<void(uint64_t)>;

  /// `end_message` is thrown if the other side goes away before it has answered.
  Pipe(
      int socket, std::string end_message, OnSilence on_silence = [](uint64_t) {})
      : socket_(socket), end_message_(std::move(end_message)), on_silence_(std::move(on_silence)) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void send(const T& value) {
    send_bytes(&value, sizeof(T));
  }
  void send(std::string_view text);
  void send(const std::string& text) { send(std::string_view(text)); }
  /// To be received in one piece of the same size.
  void send_bytes(const void* bytes, size_t size);
  /// The other side throws it, in place of receiving its next value.
  void send_error(const std::string& message);
  /// Receiving does this too.
  void flush();

  template <class T>
  T receive() {
    T value;
    receive_bytes(&value, sizeof(T));
    return value;
  }
  std::string receive_text();
  int socket() const { return socket_; }
  void receive_bytes(void* bytes, size_t size);

 private:
  static constexpr size_t buffer_bytes = 1 << 17;

  void write(const void* bytes, size_t size);
  void read(void* bytes, size_t size);
  void refill();

  int socket_;
  std::string end_message_;
  OnSilence on_silence_;
  uint64_t bytes_crossed_ = 0;
  std::string unsent_;
  std::vector<char> received_ = std::vector<char>(buffer_bytes);
  std::string_view unread_;  ///< The end of what was received.
};

}  // namespace sundog
