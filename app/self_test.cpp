// sundog selftest.
#include "renderer/checks/self_test.h"

#include "app/messages.h"
#include "app/test_renders.h"
#include "core/stopwatch.h"
#include "renderer/checks/checked_backend.h"

namespace sundog {
namespace {

/// The checked build goes first: what it finds could crash the other.
std::string run_in_both_builds(const SelfTest& test, Backend& backend, CheckedBackend& checked) {
  const auto require_no_failure = [&checked] {
    if (const std::optional<CheckFailure> failure = checked.take_failure()) throw Error(failure->describe());
  };
  try {
    test.run(checked);
  } catch (const DeviceFault&) {
    throw;
  } catch (const Error&) {
    require_no_failure();  // the cause, if there is one
    throw;
  }
  require_no_failure();
  return test.run(backend);
}

/// Returns how many failed.
size_t run_tests(const SelfTestOptions& options, const std::vector<SelfTest>& tests, Backend& backend) {
  size_t failures = 0;
  for (const SelfTest& test : tests) {
    std::fflush(stdout);
    CheckedBackend checked(backend);  // a missing module is an error, not a test's failure
    try {
      const std::string skipped = run_in_both_builds(test, backend, checked);
      if (!skipped.empty()) {
        fmt::print("{:<9}{}: {}\n", "skipped", test.name, skipped);
      } else if (!options.is_quiet) {
        fmt::print("{:<9}{}\n", "ok", test.name);
      }
    } catch (const OutOfDeviceMemory&) {
      throw;
    } catch (const Error& error) {
      fmt::print("{:<9}{}: {}\n", "FAILED", test.name, error.what());
      ++failures;
      if (dynamic_cast<const DeviceFault*>(&error) != nullptr) break;
    }
  }
  return failures;
}

}  // namespace

ExitStatus run_self_test(const SelfTestOptions& options) {
  DeviceRequest request = options.request.device;
  request.tests_gpu = false;
  const Device device(request);
  Backend& backend = device.backend();
  std::vector<std::pair<std::string, std::string>> facts = backend.facts();
  if (!device.is_gpu())
    facts = {{"GPU", device.fallback_reason().empty() ? "not asked for" : "none: " + device.fallback_reason()},
             {"Toolkit", "CUDA " SUNDOG_TOOLKIT}};
  facts.insert(facts.begin(), {"Device", device.name()});
  for (const auto& [label, fact] : facts) fmt::print("{:<9}{}\n", label, fact);

  const Stopwatch stopwatch;
  std::vector<SelfTest> tests = processor_tests(Thoroughness::Full);
  size_t count = tests.size(), failures = run_tests(options, tests, backend);
  if (failures == 0) {  // otherwise even building a scene may crash
    tests = render_tests();
    count += tests.size();
    failures = run_tests(options, tests, backend);
  }
  if (failures == 0) {
    fmt::print("No fault in {} tests, in {:.1f} s.\n", count, stopwatch.seconds());
    return ExitStatus::Done;
  }
  fmt::print(
      "{} of {} tests failed. {}\n", failures, count,
      device.is_gpu()
          ? "Update the NVIDIA driver. If that does not help, build with another CUDA Toolkit, or use --device cpu."
          : "This build is faulty; try another compiler.");
  return ExitStatus::Fault;
}

}  // namespace sundog
