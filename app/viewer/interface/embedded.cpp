#include "app/viewer/interface/embedded.h"

#define SUNDOG_EMBED(name, path)                                                                    \
  asm(".pushsection .rodata\n" #name "_begin:\n.incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" const char name##_begin[], name##_end[];                                               \
  std::string_view sundog::name() { return {name##_begin, static_cast<size_t>(name##_end - name##_begin)}; }

SUNDOG_EMBED(display_vertex_shader, SUNDOG_SHADERS "/display.vert")
SUNDOG_EMBED(display_fragment_shader, SUNDOG_SHADERS "/display.frag")
SUNDOG_EMBED(interface_font, SUNDOG_FONT)
