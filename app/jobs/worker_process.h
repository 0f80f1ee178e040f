// A forked process that a supervisor talks to, in lines of JSON, and that does not outlive it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <optional>

#include "formats/json_output.h"

namespace sundog {

/// One end of the line between the two. Any thread may send, and one at a time may receive.
class MessageLine {
 public:
  explicit MessageLine(int socket) : socket_(socket) {}
  MessageLine(const MessageLine&) = delete;
  MessageLine& operator=(const MessageLine&) = delete;
  ~MessageLine();

  /// A message to a process that has died is lost, which receiving shows.
  void send(const JsonOutput& message);
  /// Nothing if the time passes, a signal comes or the other end closes first.
  std::optional<JsonOutput> receive(double seconds);
  bool is_closed() const { return is_closed_; }

 private:
  int socket_;
  std::mutex sending_;
  std::string received_;
  bool is_closed_ = false;
};

class WorkerProcess {
 public:
  /// The caller must have no other threads, and must not have touched CUDA.
  explicit WorkerProcess(const std::function<void(MessageLine&)>& serve);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { end(); }

  MessageLine& line() { return *line_; }
  /// Kills it if it still runs, and says how it ended.
  std::string end();

 private:
  pid_t id_ = 0;
  std::unique_ptr<MessageLine> line_;
};

}  // namespace sundog
