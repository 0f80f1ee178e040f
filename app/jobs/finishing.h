// From a film to files. Plain renders, merges and batches all go this way, which is why their bytes agree.
#pragma once

#include "app/messages.h"
#include "formats/image/image_file.h"
#include "renderer/film_state.h"
#include "session/output/denoiser.h"
#include "session/output/files.h"
#include "session/setup.h"

namespace sundog {

/// What is done with an image once it has its samples. It needs no scene.
struct Finishing {
  RenderSettings settings;  ///< Only the mode, the transparency and the settings of the display count.
  Metadata metadata;
  bool has_pass_files = false;
  std::optional<ColorBar> color_bar;
};

/// For an image of `shot` that has so many samples.
Finishing plan_finishing(const JobOptions& options, const Shot& shot, uint32_t samples);

/// Warns of what `output` cannot hold.
void check_finishing(const Finishing& finishing, const Path& output, Warnings& warnings);

void warn_of_idle_exposure(const Overrides<RenderSettings>& given, const Path& output);

/// Null unless `is_wanted`. It shares the device's GPU if it can.
std::unique_ptr<Denoiser> make_denoiser(bool is_wanted, const Device& device);

/// What these hold in memory.
size_t image_bytes(const DevelopedFilm& film, const PassResult& passes);

/// `denoiser` may be null unless the finishing asks for one. Any thread may call it.
void finish_image(const Path& output, DevelopedFilm film, PassResult passes, const Finishing& finishing,
                  Denoiser* denoiser);

}  // namespace sundog
