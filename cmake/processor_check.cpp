// A build that uses AVX2 and FMA may be installed on another machine. This file is compiled without them, and runs
// before any code that has them.
#include <cstdio>
#include <cstdlib>

namespace {

[[gnu::constructor(101)]] void require_avx2_and_fma() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return;
  std::fputs(
      "sundog: error: this build needs a processor with AVX2 and FMA; one made with -DSUNDOG_PORTABLE=ON does not\n",
      stderr);
  std::_Exit(1);
}

}  // namespace
