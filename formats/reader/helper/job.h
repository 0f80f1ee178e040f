// The work that sundog-read can be asked for. That program is made of every folder called helper/ under formats/.
#pragma once

#include "core/file.h"
#include "formats/reader/pipe.h"

namespace sundog {

/// Define each at namespace scope. `serve` is the other side of run_in_helper(), which throws the Errors that it throws
/// and reports any other exception as a crash. It need free nothing: the process does one job.
struct HelperJob {
  HelperJob(const char* name, void (*serve)(Pipe&));
};

/// A helper dies with the thread that started it. After this it lives until its socket is closed.
void outlive_thread();

/// The other side of attend_to().
class Parent {
 public:
  explicit Parent(Pipe& pipe) : pipe_(pipe) {}

  /// Why the file cannot or may not be read; empty if it may. With MayRead, it becomes one of the scene's files.
  std::string objection(const Path& path, Remark question = Remark::MayRead) {
    pipe_.send(question);
    pipe_.send(path.native());
    return pipe_.receive_text();
  }
  void require_readable(const Path& path, Remark question = Remark::MayRead) {
    if (const std::string message = objection(path, question); !message.empty()) throw Error(message);
  }

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    pipe_.send(Remark::Warning);
    pipe_.send(fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  Pipe& pipe_;
};

}  // namespace sundog
