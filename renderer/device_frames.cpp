#include "renderer/device_frames.h"

namespace sundog {
namespace {

template <class T>
std::vector<T> fetched(const DeviceFrames& frames, Span<T> block) {
  std::vector<T> values(block.size);
  if (!block.empty()) frames.memory->fetch(values.data(), block.data, block.size * sizeof(T));
  return values;
}

Image read_image(const DeviceFrames& frames, Span<Rgb> pixels) {
  Image image;
  if (pixels.empty()) return image;
  image.width = frames.width;
  image.height = frames.height;
  image.pixels = fetched(frames, pixels);
  return image;
}

}  // namespace

DisplaySource display_source(Span<const Rgb> color, int width, int height, Span<const float> alpha,
                             Span<const Rgb> backdrop, Span<const Rgb> view_table, const RenderSettings& settings,
                             bool has_fire) {
  DisplaySource source{color, static_cast<uint32_t>(width), static_cast<uint32_t>(height), settings.exposure,
                       settings.display_curve()};
  if (settings.is_cut_out()) source.alpha = alpha;
  source.has_fire = has_fire;
  if (settings.color_view.table && !is_flat(settings.mode)) source.view = {view_table};
  if (!settings.has_backdrop() || alpha.empty()) return source;
  source.backdrop = backdrop;
  if (backdrop.size > 1) source.backdrop_width = static_cast<uint32_t>(settings.background.plate->width);
  return source;
}

DisplaySource DeviceFrames::display(const RenderSettings& settings, bool has_fire) const {
  return display_source(color, width, height, alpha, backdrop, view_table, settings, has_fire);
}

void DeviceFrames::allocate_color(const RenderSettings& settings) {
  color = memory->allocate<Rgb>(count * image_pixels());
  alpha = memory->allocate<float>(settings.has_alpha() ? color.size : 0);
  layers.resize(settings.light_layers().size());
  for (Span<Rgb>& layer : layers) layer = memory->allocate<Rgb>(color.size);
  if (settings.color_view.table) view_table = memory->copy(*settings.color_view.table);
  if (!settings.has_backdrop()) return;
  const std::span<const Rgb> pixels = settings.background.pixels();
  backdrop = memory->allocate<Rgb>(pixels.size());
  memory->upload(backdrop.data, pixels.data(), pixels.size_bytes());
}

void DeviceFrames::allocate_passes(const RenderSettings& settings) {
  const size_t pixels = count * image_pixels();
  for (const auto& [name, pass] : pass_names) {
    if (pass != Pass::Alpha && !is_light(pass) && settings.renders(pass))
      passes[pass] = memory->allocate<float>(pixels * channel_count(pass));
  }
  for (const Pass pass : settings.passes) {
    if (pass != Pass::Alpha && !is_light(pass) && std::ranges::count(pass_order, pass) == 0) pass_order.push_back(pass);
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
  for (Span<Rgb>& layer : part.layers) cut(layer);
  for (Span<float>& plane : part.passes.planes) cut(plane);
  cut(part.passes.guide_albedo);
  cut(part.passes.guide_normal);
  return part;
}

DevelopedFilm DeviceFrames::read_film(size_t index) const {
  const DeviceFrames one = part(index, 1);
  DevelopedFilm film{read_image(one, one.color), fetched(one, one.alpha)};
  for (const Span<Rgb>& layer : one.layers) film.layers.push_back(read_image(one, layer));
  return film;
}

void DeviceFrames::write_film(const DevelopedFilm& film, size_t index) const {
  const DeviceFrames one = part(index, 1);
  memory->upload(one.color.data, film.image.pixels.data(), one.color.size * sizeof(Rgb));
  if (!film.alpha.empty()) memory->upload(one.alpha.data, film.alpha.data(), one.alpha.size * sizeof(float));
  memory->read(Span{one.color.data, 1});  // waits, since frames count as finished
}

size_t DeviceFrames::bytes() const {
  size_t floats = 3 * (color.size * (1 + layers.size()) + 2 * passes.guide_albedo.size) + alpha.size;
  for (const Span<float>& plane : passes.planes) floats += plane.size;
  return floats * sizeof(float);
}

std::vector<float> DeviceFrames::read_plane(Pass pass, size_t index) const {
  DeviceFrames one = part(index, 1);
  return fetched(one, pass == Pass::Alpha ? one.alpha : one.passes[pass]);
}

PassResult DeviceFrames::read_passes(size_t index) const {
  DeviceFrames one = part(index, 1);
  PassResult result{{}, read_image(one, one.passes.guide_albedo), read_image(one, one.passes.guide_normal)};
  for (const Pass pass : pass_order) result.images.push_back({pass, read_plane(pass, index)});
  return result;
}

DeviceFrames host_frames(const DevelopedFilm& film, const PassResult& passes) {
  DeviceFrames frames(std::make_shared<HostMemory>(), 1, {.width = film.image.width, .height = film.image.height});
  Memory& memory = *frames.memory;
  frames.color = memory.copy(film.image.pixels);
  frames.alpha = memory.copy(film.alpha);
  for (const Image& layer : film.layers) frames.layers.push_back(memory.copy(layer.pixels));
  for (const auto& [pass, values, group] : passes.images) {
    frames.passes[pass] = memory.copy(values);
    frames.pass_order.push_back(pass);
  }
  frames.passes.guide_albedo = memory.copy(passes.guide_albedo.pixels);
  frames.passes.guide_normal = memory.copy(passes.guide_normal.pixels);
  return frames;
}

}  // namespace sundog
