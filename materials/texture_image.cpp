#include "materials/texture_image.h"

namespace sundog {

TextureImage::TextureImage(Bitmap bitmap, float encoding) : bitmap_(std::move(bitmap)), encoding_(encoding) {
  const auto decode = [encoding](float value) {
    return encoding == srgb_encoding ? srgb_to_linear(value) : std::pow(value, encoding);
  };
  for (int code = 0; code < 256; ++code) decoding_.push_back(decode(static_cast<float>(code) / 255));
  for (Rgba& pixel : bitmap_.floats) {
    if (!is_finite(pixel.color) || !is_finite(pixel.alpha)) {
      pixel = {{}, 1};
      ++repaired_pixels_;
    }
    if (!bitmap_.is_linear) pixel.color = {decode(pixel.color.x), decode(pixel.color.y), decode(pixel.color.z)};
    if (bitmap_.to_rec709 && encoding != linear_encoding)  // normals and heights have no primaries
      pixel.color = max(bitmap_.to_rec709->vector(pixel.color), gray(0));
  }
}

uint64_t TextureImage::make_sampler(const TextureImageView& image, const TextureMapping& mapping,
                                    Memory& memory) const {
  // A texture unit has 256 steps from one texel to the next, which would show on a small image that is spread out.
  // Its sRGB decoding is dark, by 0.3% on average on an H100, and every bounce would repeat that.
  constexpr int least_side = 64;
  if (image.bytes.empty() || mapping.is_nearest || min(image.width, image.height) < least_side ||
      encoding_ != linear_encoding)
    return 0;
  const auto edge = [](Wrap wrap) {
    using enum SamplerRequest::Edge;
    return wrap == Wrap::Clamp ? Clamp : wrap == Wrap::Black ? Black : wrap == Wrap::Mirror ? Mirror : Repeat;
  };
  return memory.make_sampler({image.bytes.data,
                              image.width,
                              image.height,
                              {edge(mapping.wrap), edge(mapping.wrap_v == Wrap::AsU ? mapping.wrap : mapping.wrap_v)}});
}

double TextureImage::mean_luminance() const {
  HostMemory memory;
  const TextureImageView image = view(memory);
  double total = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) total += luminance(image.texel(x, y, false));
  }
  return total / image.width / image.height;
}

bool TextureImage::looks_like_normals() const {
  HostMemory memory;
  const TextureImageView image = view(memory);
  constexpr int probes = 16;
  Rgb mean{};
  for (int y = 0; y < probes; ++y) {
    for (int x = 0; x < probes; ++x) mean += image.texel(x * image.width / probes, y * image.height / probes, false);
  }
  return max_component(abs(mean / (probes * probes) - Rgb{0.5f, 0.5f, 0.95f})) < 0.15f;
}

}  // namespace sundog
