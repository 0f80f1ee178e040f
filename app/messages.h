// What the commands say on standard error.
#pragma once

#include <cstdio>

#include "app/options.h"

namespace sundog {

/// A line, unless the user asked for quiet.
template <class... Args>
void tell(const CommandOptions& options, fmt::format_string<Args...> format, Args&&... args) {
  if (!options.is_quiet) fmt::print(stderr, "{}\n", fmt::format(format, std::forward<Args>(args)...));
}

inline void print_warnings(const Warnings& warnings) {
  for (const std::string& warning : warnings.list()) fmt::print(stderr, "sundog: warning: {}\n", warning);
}

}  // namespace sundog
