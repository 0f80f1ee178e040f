// The flags that say what to take from model files.
#include "app/cli/flags.h"

namespace sundog {

void add_model_flags(CLI::App& command, Options& options) {
  ModelOptions& model = options.load.model;
  Flags(command, "Models (info lists the names and numbers in a glTF file)")
      .add("--up-axis", "x|y|z", model.up_axis, one_of(up_axes), "Which way is up in mesh and glTF files (default: y)")
      .add("--scene", "NAME|N", model.scene, std::identity(), "Which scene (default: the file's own choice)")
      .add("--camera", "NAME|N|none", model.camera, std::identity(),
           "Which camera (default: the first); none frames the model")
      .add("--variant", "NAME|N", model.variant, std::identity(), "Which variant of the materials")
      .add("--animation", "NAME|N", model.animation, std::identity(),
           "Which animation (default: the first, and any that move other parts)")
      .add("--at", "SECONDS", model.seconds, real_in(-max_model_seconds, max_model_seconds),
           "Pose the animation at this time (default: at rest)")
      .add("--fps", "RATE", model.frames_per_second, real_in(min_frame_rate, max_frame_rate),
           "Frame N of --frames is at N / RATE seconds (default: 24)")
      .add("--light-scale", "K", model.light_scale, real_in(0, max_light_scale),
           "Multiplies punctual lights (default: 1, unless they would dazzle)");
}

}  // namespace sundog
