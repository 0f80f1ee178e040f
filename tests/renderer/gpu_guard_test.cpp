#include "tests/support/gpu_guard.h"

#include "tests/support/files.h"

namespace sundog {
namespace {

TEST(GpuGuard, AWorkingGpuIsTested) {
  for (const bool is_required : {false, true}) EXPECT_EQ(reason_to_skip([] {}, is_required), std::nullopt);
}

TEST(GpuGuard, AnAbsentGpuIsSkippedUnlessItIsRequired) {
  const auto absent = [] { throw NoGpu("no driver"); };
  EXPECT_EQ(reason_to_skip(absent, false), "no driver");
  EXPECT_THAT(error_of([&] { reason_to_skip(absent, true); }), mentions("SUNDOG_REQUIRE_GPU", "no driver"));
}

TEST(GpuGuard, ABrokenGpuAlwaysFails) {
  const auto broken = [] { fail("wrong sums"); };
  for (const bool is_required : {false, true})
    EXPECT_EQ(error_of([&] { reason_to_skip(broken, is_required); }), "wrong sums");
}

}  // namespace
}  // namespace sundog
