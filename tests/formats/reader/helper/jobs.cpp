// The jobs of fake-read, which fail in every way that a library might.
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "core/error.h"
#include "formats/reader/helper/job.h"

namespace sundog {
namespace {

/// Takes twice the tests' patience, without a word.
template <class Step>
void work_slowly(Pipe& pipe, Step step) {
  for (int i = 0; i < 100; ++i) {
    step();
    usleep(20'000);
  }
  pipe.send(true);
}

void read_zeros() {
  static const int zeros = open("/dev/zero", O_RDONLY);
  static char bytes[1 << 18];
  if (read(zeros, bytes, sizeof(bytes)) <= 0) std::abort();
}

const HelperJob jobs[] = {{"answer", [](Pipe& pipe) { pipe.send(true); }},
                          {"refuse", [](Pipe&) { fail("refused"); }},
                          {"abort", [](Pipe&) { std::abort(); }},
                          {"throw", [](Pipe&) { throw std::bad_alloc(); }},
                          {"sleep",
                           [](Pipe& pipe) {
                             pipe.send(getpid());
                             pipe.flush();
                             for (;;) pause();
                           }},
                          {"spin",
                           [](Pipe&) {
                             for (;;) getppid();
                           }},
                          {"reread",
                           [](Pipe&) {
                             for (;;) read_zeros();
                           }},
                          {"read", [](Pipe& pipe) { work_slowly(pipe, read_zeros); }},
                          {"grow", [](Pipe& pipe) {
                             std::vector<std::string> held;
                             work_slowly(pipe, [&] { held.emplace_back(1 << 19, 'x'); });
                           }}};

}  // namespace
}  // namespace sundog
