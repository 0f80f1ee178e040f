// An input is an OBJ file, and from its first "newmtl" on, the material library.
// Instrumented: formats/obj/*.cpp formats/companion.cpp formats/ply/point_cloud.cpp
// Instrumented: scene/triangulate.cpp core/text.cpp
// Seeds: data/meshes/*.obj
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = sundog::fuzz_bytes(data, size), model = bytes.substr(0, bytes.find("newmtl"));
  if (sundog::names_other_folder(bytes)) return -1;
  sundog::write_fuzz_companions();
  sundog::fuzz_folder().write("a.mtl", bytes.substr(model.size()));
  sundog::fuzz_load("input.obj", model);
  return 0;
}
