// From a film to files. Every front end goes this way, which is why their bytes agree.
#pragma once

#include "renderer/device.h"
#include "renderer/device_frames.h"
#include "session/output/denoiser.h"
#include "session/output/files.h"

namespace sundog {

/// What is done with an image once it has its samples. It needs no scene.
struct Finishing {
  RenderSettings settings;  ///< Only the mode, the transparency and the settings of the display count.
  Metadata metadata;
  bool has_pass_files = false;
  std::optional<ColorBar> color_bar;
};

/// Warns of what `output` cannot hold.
void check_finishing(const Finishing& finishing, const Path& output, Warnings& warnings);

/// It shares the device's GPU if it can.
std::unique_ptr<Denoiser> make_denoiser(const Device& device, Denoiser::Use use = Denoiser::Use::Final);

/// What these hold in memory.
size_t image_bytes(const DevelopedFilm& film, const PassResult& passes);

/// Without a `denoiser`, the film is taken to be denoised already, if the settings ask for that. Any thread may call
/// it.
Rendering finish(DevelopedFilm film, PassResult passes, const Finishing& finishing, Denoiser* denoiser);
/// The same, written to `output` and the files beside it.
void finish_image(const Path& output, DevelopedFilm film, PassResult passes, const Finishing& finishing,
                  Denoiser* denoiser);

}  // namespace sundog
