// Stands in for Open Image Denoise. A filter blackens its image, or fails on the devices that FAILING_DEVICES names.
#include <sys/prctl.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace {

struct FakeDevice {
  const char* kind;
  bool has_failed = false;
  void* output = nullptr;
  size_t output_bytes = 0;
};

FakeDevice cpu{"cpu"}, gpu{"gpu"};

[[gnu::constructor]] void announce() {
  char process[16]{};
  prctl(PR_GET_NAME, process);
  std::fprintf(stderr, "loaded into %s\n", process);
}

}  // namespace

// A filter is its device.
// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): the library's names
extern "C" {
void* oidnNewDevice(int) { return &cpu; }
void* oidnNewCUDADevice(const int*, void* const*, int) { return &gpu; }
void* oidnNewFilter(void* device, const char*) { return device; }
int oidnGetDeviceInt(void*, const char*) { return 20000; }

void oidnSetSharedFilterImage(void* filter, const char* role, void* pixels, int, size_t width, size_t height, size_t,
                              size_t, size_t) {
  auto* const device = static_cast<FakeDevice*>(filter);
  if (std::strcmp(role, "output") != 0) return;
  device->output = pixels;
  device->output_bytes = 3 * sizeof(float) * width * height;
}

void oidnExecuteFilter(void* filter) {
  auto* const device = static_cast<FakeDevice*>(filter);
  const char* const failing = std::getenv("FAILING_DEVICES");
  device->has_failed = failing != nullptr && std::strstr(failing, device->kind) != nullptr;
  std::memset(device->output, 0, device->output_bytes);
}

int oidnGetDeviceError(void* device, const char** message) {
  if (message != nullptr) *message = "out of luck";
  return std::exchange(static_cast<FakeDevice*>(device)->has_failed, false) ? 1 : 0;
}

void oidnSetDeviceBool(void*, const char*, bool) {}
void oidnCommitDevice(void*) {}
void oidnReleaseDevice(void*) {}
void oidnSetFilterBool(void*, const char*, bool) {}
void oidnSetFilterInt(void*, const char*, int) {}
void oidnSetFilterFloat(void*, const char*, float) {}
void oidnSetFilterProgressMonitorFunction(void*, bool (*)(void*, double), void*) {}
void oidnCommitFilter(void*) {}
void oidnReleaseFilter(void*) {}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
