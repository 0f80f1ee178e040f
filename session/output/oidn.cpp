#include "session/output/oidn.h"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "core/error.h"
#include "core/file.h"

namespace sundog {
namespace {

constexpr const char* oidn_file = "libOpenImageDenoise.so.2";
constexpr std::string_view how_to_get_oidn =
    "./run fetches it, the packages have it, and in Python `pip install sundog[denoise]` brings it. Or unpack a "
    "release "
    "from openimagedenoise.org as DIR, and set SUNDOG_OIDN=DIR";

Path environment_path(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The library under a prefix or in a folder, or an empty path.
Path oidn_under(const Path& folder) {
  std::error_code ignored;
  for (const char* const inner : {"lib", "lib64", "."}) {
    const Path file = folder / inner / oidn_file;
    if (!folder.empty() && std::filesystem::exists(file, ignored)) return file;
  }
  return {};
}

/// In order of preference. The bare name stands for the dynamic loader's own search.
std::vector<Path> oidn_candidates() {
  std::error_code ignored;
  if (const Path named = environment_path("SUNDOG_OIDN"); !named.empty()) {
    const Path file = std::filesystem::is_regular_file(named, ignored) ? absolute(named) : oidn_under(named);
    if (file.empty()) fail("SUNDOG_OIDN: {} has no {}. {}", named.string(), oidn_file, how_to_get_oidn);
    return {file};
  }
  // ./run puts it beside the build folder, and a package in the program's own search path.
  const Path above_program = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  std::vector<Path> files{oidn_under(above_program / ".oidn"), oidn_file, oidn_under(above_program),
                          oidn_under(environment_path("CONDA_PREFIX"))};
  std::erase(files, Path());
  return files;
}

Oidn bind_oidn(void* library) {
  if (library == nullptr) throw Error(dlerror());
  const auto bind = [library]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) throw Error(dlerror());
  };
  Oidn api{};
  bind(api.new_device, "oidnNewDevice");
  bind(api.new_cuda_device, "oidnNewCUDADevice");
  bind(api.set_device_bool, "oidnSetDeviceBool");
  bind(api.get_device_int, "oidnGetDeviceInt");
  bind(api.get_device_error, "oidnGetDeviceError");
  bind(api.commit_device, "oidnCommitDevice");
  bind(api.release_device, "oidnReleaseDevice");
  bind(api.new_filter, "oidnNewFilter");
  bind(api.set_filter_image, "oidnSetSharedFilterImage");
  bind(api.set_filter_bool, "oidnSetFilterBool");
  bind(api.set_filter_int, "oidnSetFilterInt");
  bind(api.set_filter_float, "oidnSetFilterFloat");
  bind(api.set_filter_monitor, "oidnSetFilterProgressMonitorFunction");
  bind(api.commit_filter, "oidnCommitFilter");
  bind(api.execute_filter, "oidnExecuteFilter");
  bind(api.release_filter, "oidnReleaseFilter");

  // Each kind of device is a library of its own, which may be missing or fail to load.
  const Oidn::Handle device = api.new_device(Oidn::cpu_device);
  if (device == nullptr) fail("its CPU device does not load: OIDN_VERBOSE=1 says why");
  api.release_device(device);
  return api;
}

Oidn load_oidn() {
  std::string causes;
  for (const Path& file : oidn_candidates()) {
    // The library gets this process's libstdc++ and oneTBB, and so shares its threads, whichever it was built with.
    try {
      return bind_oidn(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL));
    } catch (const Error& error) {
      const bool is_absent = !file.has_parent_path() && std::string_view(error.what()).starts_with(oidn_file);
      if (!is_absent) causes += fmt::format(" {} cannot be used: {}.", file.string(), error.what());
    }
  }
  fail("denoising needs Open Image Denoise 2{}{} {}", causes.empty() ? ", which was not found." : ".", causes,
       how_to_get_oidn);
}

}  // namespace

const Oidn& Oidn::get() {
  static const Oidn api = load_oidn();
  return api;
}

}  // namespace sundog
