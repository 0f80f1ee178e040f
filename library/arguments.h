// Tells a caller's mistakes from other failures.
#pragma once

#include "renderer/device.h"
#include "sundog/array.h"

namespace sundog {

/// For work that reads no file: whatever it refuses is a bad argument.
template <class Work>
decltype(auto) on_arguments(const Work& work) {
  try {
    return work();
  } catch (const DeviceFault&) {
    throw;
  } catch (const OutOfDeviceMemory&) {
    throw;
  } catch (const Error& error) {
    throw BadArgument(error.what());
  }
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw BadArgument(Error(fmt::format(format, std::forward<Args>(args)...)).what());
}

}  // namespace sundog
