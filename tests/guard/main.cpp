// Runs before each script that tests the GPU. Exits with 0 if it works, 77 if the test may skip, and otherwise 1.
#include "tests/support/gpu_guard.h"

int main() try {
  using namespace sundog;
  const auto reason = reason_to_skip([] { const Device gpu({DeviceRequest::Kind::Cuda}); });
  if (!reason) return 0;
  std::puts(reason->c_str());
  return 77;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
