// Builds a file into the program.
#pragma once

#include <string_view>

/// Defines `std::string_view name()` for this source file, outside any namespace.
#define SUNDOG_EMBED(name, path)                                                                    \
  asm(".pushsection .rodata\n" #name "_begin:\n.incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" const char name##_begin[], name##_end[];                                               \
  static std::string_view name() { return {name##_begin, static_cast<size_t>(name##_end - name##_begin)}; }
