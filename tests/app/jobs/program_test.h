// Runs the built program as a user does.
#pragma once

#include <sys/wait.h>

#include "tests/support/files.h"

namespace sundog {

class ProgramTest : public FileTest {
 protected:
  /// Runs a shell line in the scratch folder, where $S is the program. Returns the exit status.
  int shell(const std::string& line) {
    const std::string command =
        fmt::format("unset DISPLAY WAYLAND_DISPLAY; cd '{}' && S='{}' && ( {} ) >out.txt 2>err.txt", path(""),
                    SUNDOG_PROGRAM, line);
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): a shell is what users have
    output = read_file(path("out.txt"));
    errors = read_file(path("err.txt"));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  std::string output, errors;
};

}  // namespace sundog
