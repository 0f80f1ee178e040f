// A module of its own, so that the test at every start loads little.
#include "renderer/cuda/kernels.h"

namespace sundog {
namespace {

template <TestJob::Kind Kind>
__global__ void __launch_bounds__(stage_block_size) test_kernel(const __grid_constant__ TestJob job, uint32_t count) {
  const uint32_t i = blockIdx.x * stage_block_size + threadIdx.x;
  begin_checks(job.checks, no_pixel);
  if (i < count) test_entry<Kind>(job, i);
}

struct TestLauncher {
  const TestJob& job;
  uint32_t count;

  template <TestJob::Kind Kind>
  void operator()() const {
    test_kernel<Kind><<<blocks_for(count), stage_block_size>>>(job, count);
  }
};

}  // namespace

void launch_test(const TestJob& job, uint32_t count) { for_test_kind(job.kind, TestLauncher{job, count}); }

const void* probe_kernel() { return reinterpret_cast<const void*>(test_kernel<TestJob::Kind::Index>); }

}  // namespace sundog
