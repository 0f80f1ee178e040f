#include "renderer/device_frames.h"

namespace sundog {
namespace {

Image read_image(const DeviceFrames& frames, Span<Rgb> pixels) {
  Image image;
  if (pixels.empty()) return image;
  image.width = frames.width;
  image.height = frames.height;
  image.pixels = frames.memory->read(pixels);
  return image;
}

}  // namespace

void DeviceFrames::allocate_color(const RenderSettings& settings) {
  color = memory->allocate<Rgb>(count * image_pixels());
  alpha = memory->allocate<float>(settings.has_alpha() ? color.size : 0);
}

void DeviceFrames::allocate_passes(const RenderSettings& settings) {
  const size_t pixels = count * image_pixels();
  for (const Pass pass : settings.passes) {
    if (pass == Pass::Alpha || !passes[pass].empty()) continue;
    passes[pass] = memory->allocate<float>(pixels * channel_count(pass));
    pass_order.push_back(pass);
  }
  passes.guide_albedo = memory->allocate<Rgb>(settings.denoises ? pixels : 0);
  passes.guide_normal = memory->allocate<Rgb>(settings.denoises ? pixels : 0);
}

DeviceFrames DeviceFrames::part(size_t first, size_t images) const {
  DeviceFrames part = *this;
  part.count = images;
  const auto cut = [&](auto& values) {
    values = {values.data + values.size / count * first, values.size / count * images};
  };
  cut(part.color);
  cut(part.alpha);
  for (Span<float>& plane : part.passes.planes) cut(plane);
  cut(part.passes.guide_albedo);
  cut(part.passes.guide_normal);
  return part;
}

DevelopedFilm DeviceFrames::read_film(size_t index) const {
  const DeviceFrames one = part(index, 1);
  return {read_image(one, one.color), memory->read(one.alpha)};
}

void DeviceFrames::write_film(const DevelopedFilm& film, size_t index) const {
  const DeviceFrames one = part(index, 1);
  memory->upload(one.color.data, film.image.pixels.data(), one.color.size * sizeof(Rgb));
  if (!film.alpha.empty()) memory->upload(one.alpha.data, film.alpha.data(), one.alpha.size * sizeof(float));
}

PassResult DeviceFrames::read_passes(size_t index) const {
  DeviceFrames one = part(index, 1);
  PassResult result{{}, read_image(one, one.passes.guide_albedo), read_image(one, one.passes.guide_normal)};
  for (const Pass pass : pass_order) result.images.push_back({pass, memory->read(one.passes[pass])});
  return result;
}

}  // namespace sundog
