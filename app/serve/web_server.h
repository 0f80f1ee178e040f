// Serves one page and its WebSockets, on a thread of its own. It reads no file.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sundog {

/// On a steady clock.
inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct SocketEvent {
  enum class Kind : uint8_t { Opened, Text, Binary, Closed };

  Kind kind;
  uint64_t socket;
  double time;  ///< Of its arrival.
  std::string bytes;
};

class WebServer {
 public:
  /// Throws if it cannot listen. Without a port, it takes the first free one from the usual one on.
  WebServer(const std::string& host, std::optional<uint16_t> port, std::string page);
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  /// Tells the sockets that it is going.
  ~WebServer();

  /// Where a browser finds it, with the token.
  std::string url() const;
  /// The command that carries its port to another machine.
  std::string tunnel_command() const;
  bool is_loopback() const;

  /// A socket is not read while it has much waiting here, so no client can fill the memory.
  std::vector<SocketEvent> take_events();
  /// Until there is an event, or wake() is called from any thread.
  void wait(double seconds);
  void wake();

  // These do nothing to a socket that has closed.
  void send(uint64_t socket, std::string bytes);
  /// For breaking the rules.
  void expel(uint64_t socket, const std::string& reason);

 private:
  class Connection;
  struct Hub;
  std::unique_ptr<Hub> hub_;
};

}  // namespace sundog
