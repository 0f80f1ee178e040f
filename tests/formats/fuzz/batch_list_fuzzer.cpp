// Instrumented: app/jobs/model_list.cpp formats/json_node.cpp formats/json_syntax.cpp core/text.cpp core/file.cpp
#include "app/jobs/model_list.h"
#include "tests/formats/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sundog;
  const std::string_view bytes = fuzz_bytes(data, size);
  try {
    Warnings warnings;
    for (const BatchModel& model : list_models(fuzz_folder().write("list.txt", bytes), "out", warnings)) {
      // It names a folder, which must lie in the output.
      if (model.name.empty() || model.name.find_first_of("./") != std::string::npos) std::abort();
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
