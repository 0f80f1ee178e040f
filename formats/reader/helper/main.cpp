// sundog-read JOB: does one job for its parent, over the socket that is its standard input.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "core/error.h"
#include "formats/reader/helper/job.h"

namespace sundog {
namespace {

using Serve = void (*)(Pipe&);

std::map<std::string_view, Serve>& jobs() {
  static std::map<std::string_view, Serve> by_name;
  return by_name;
}

/// False if the process that made the socket is not the parent: it has died already, or there never was one.
bool bind_life_to_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == getppid();
}

void serve_parent(Serve serve) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  closefrom(STDERR_FILENO + 1);  // the host's, whose other ends may be waiting for it to close them
  Pipe pipe(dup(STDIN_FILENO), "the parent has gone");
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);  // a file can ask its library to read standard input
  pipe.send(helper_greeting());
  pipe.flush();
  try {
    serve(pipe);
  } catch (const Error& error) {
    pipe.send_error(error.what());
  }
  pipe.flush();
}

}  // namespace

void outlive_thread() { prctl(PR_SET_PDEATHSIG, 0); }

HelperJob::HelperJob(const char* name, Serve serve) { jobs()[name] = serve; }

}  // namespace sundog

int main(int argc, char** argv) try {
  using namespace sundog;
  if (argc != 2 || !jobs().contains(argv[1]) || !bind_life_to_parent()) {
    fmt::print(stderr, "{}: reads files for sundog, which starts it when it is needed\n", helper_greeting());
    return 2;
  }
  serve_parent(jobs()[argv[1]]);
  _exit(0);
} catch (...) {
  _exit(1);
}
