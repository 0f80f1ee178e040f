// Finished images in a device's memory.
#pragma once

#include "core/memory.h"
#include "renderer/film_state.h"
#include "shaders/path.h"
#include "shaders/tone_map.h"

namespace sundog {

/// Of an image in any memory. `alpha` and `backdrop` count only if the settings have a use for them.
DisplaySource display_source(Span<const Rgb> color, int width, int height, Span<const float> alpha,
                             Span<const Rgb> backdrop, Span<const Rgb> view_table, const RenderSettings& settings,
                             bool has_fire);

struct PassResult {
  std::vector<PassImage> images;  ///< In the order of the settings, without the alpha and the light passes.
  /// For a denoiser, if there will be one: albedo and world normals, seen beyond mirrors and smooth glass.
  Image guide_albedo, guide_normal;
};

/// Images of one size, one after another, with rows from the top. Copies share the memory, which no later render uses.
struct DeviceFrames {
  size_t count = 0;
  int width = 0, height = 0;
  std::shared_ptr<Memory> memory;
  Span<Rgb> color;                ///< Linear. Under RenderSettings::is_cut_out(), premultiplied by the alpha.
  Span<float> alpha;              ///< Empty unless the settings have one.
  Span<Rgb> backdrop;             ///< One for all the images, if the settings have one.
  std::vector<Span<Rgb>> layers;  ///< As in RenderSettings::light_layers().
  Span<Rgb> view_table;           ///< That of the settings' ColorView.
  PassPlanes passes;
  std::vector<Pass> pass_order;
  std::vector<uint32_t> samples;  ///< For each image, the whole samples that every pixel has had the chance of.

  /// Without any arrays yet.
  DeviceFrames(std::shared_ptr<Memory> owner, size_t images, const RenderSettings& settings)
      : count(images), width(settings.width), height(settings.height), memory(std::move(owner)), samples(images) {}
  DeviceFrames() = default;

  void allocate_color(const RenderSettings& settings);
  /// Those that the settings name, and the guides if they ask for denoising.
  void allocate_passes(const RenderSettings& settings);

  size_t image_pixels() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
  /// For the settings that they were rendered with, but for those of the display.
  DisplaySource display(const RenderSettings& settings, bool has_fire = false) const;
  size_t bytes() const;
  DeviceFrames part(size_t first, size_t images) const;

  // Each copies one image to the host.
  DevelopedFilm read_film(size_t index = 0) const;
  PassResult read_passes(size_t index = 0) const;
  std::vector<float> read_plane(Pass pass, size_t index = 0) const;
  /// Replaces an image, and its alpha if the film has one, as after denoising.
  void write_film(const DevelopedFilm& film, size_t index = 0) const;
};

/// The reverse of read_film() and read_passes(), into host memory.
DeviceFrames host_frames(const DevelopedFilm& film, const PassResult& passes);

}  // namespace sundog
