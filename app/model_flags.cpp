// The flags that say what to take from model files.
#include "app/flags.h"

namespace sundog {

void add_model_flags(CLI::App& command, Options& options) {
  Flags(command, "Models")
      .add("--up-axis", "x|y|z", options.load.model.up_axis, one_of(up_axes),
           "Which way is up in mesh and glTF files (default: y)");
}

}  // namespace sundog
