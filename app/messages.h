// What the commands say on standard error.
#pragma once

#include <cstdio>

#include "app/options.h"
#include "core/text.h"

namespace sundog {

/// One printable line. A stream that is closed or full loses it, and the work goes on.
template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs((printable(fmt::format(format, std::forward<Args>(args)...)) + '\n').c_str(), stderr);
}

/// The same, unless the user asked for quiet.
template <class... Args>
void tell(const CommandOptions& options, fmt::format_string<Args...> format, Args&&... args) {
  if (!options.is_quiet) say(format, std::forward<Args>(args)...);
}

inline void print_warning(const std::string& warning) { say("sundog: warning: {}", warning); }

inline void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_warning(warning);
}

inline void print_warnings(const Warnings& warnings) { print_warnings(warnings.list()); }

}  // namespace sundog
