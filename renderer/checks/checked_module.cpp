#include "renderer/checks/checked_module.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "core/error.h"

namespace sundog {
namespace {

std::string checked_module_file() {
  if (const char* const named = std::getenv("SUNDOG_CHECKED_MODULE"); named != nullptr && *named != 0) return named;
  const char* const name = "libsundog-checked.so";
  std::error_code ignored;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(name);
  // A bare name is looked up along the program's RPATH, which leads to where it is installed.
  return std::filesystem::exists(beside, ignored) ? beside.string() : name;
}

template <class Table>
const Table& load_checked_table(const char* symbol) {
  void* const module = dlopen(checked_module_file().c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* const table = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (table == nullptr) {
    fail("cannot load the checked kernels: {}. Build the target sundog_checked, and keep its module beside the program",
         dlerror());
  }
  return *static_cast<const Table*>(table);
}

}  // namespace

const CheckedLoops& checked_loops() {
  static const auto& loops = load_checked_table<CheckedLoops>("sundog_checked_loops");
  if (loops.stamp != checked_module_stamp)
    fail("{} belongs to another build of sundog. Build the target sundog_checked again", checked_module_file());
  return loops;
}

const CheckedKernels& checked_kernels() {
  checked_loops();  // for its stamp
  static const auto& kernels = load_checked_table<CheckedKernels>("sundog_checked_kernels");
  return kernels;
}

}  // namespace sundog
