// From a film to files. Every front end goes this way, which is why their bytes agree.
#pragma once

#include "renderer/device.h"
#include "renderer/device_frames.h"
#include "session/output/denoiser.h"
#include "session/output/files.h"

namespace sundog {

/// What is done with an image once it has its samples. It needs no scene.
struct Finishing {
  RenderSettings settings;  ///< Only the mode, the background and the settings of the display count.
  Metadata metadata;
  bool has_pass_files = false;
  std::optional<ColorBar> color_bar;
  ObjectList objects;
};

/// Warns of what `output` cannot hold.
void check_finishing(const Finishing& finishing, const Path& output, Warnings& warnings);

/// What an image's metadata says of the denoiser that cleaned it.
Metadata::value_type denoiser_record(const Denoiser& denoiser);

/// Denoises one image in place and reads it. Without a `denoiser`, it is taken to be denoised already, if the settings
/// ask for that. Any thread may call it.
Rendering finish(const DeviceFrames& image, const Finishing& finishing, Denoiser* denoiser);
/// The image was written, but with its noise.
class DenoiserFailure : public Error {
 public:
  DenoiserFailure(const Path& output, const std::string& cause)
      : Error(output.string() + ": " + cause), cause_(cause) {}
  /// The message without the file's name.
  const char* cause() const { return cause_.what(); }

 private:
  Error cause_;
};

/// As finish(), written to `output` and the files beside it. Returns the warnings, or may throw DenoiserFailure.
std::vector<std::string> finish_image(const Path& output, const DeviceFrames& image, const Finishing& finishing,
                                      Denoiser* denoiser);

}  // namespace sundog
