#include "materials/texture_image.h"

namespace sundog {

TextureImage::TextureImage(Bitmap bitmap, float encoding) : bitmap_(std::move(bitmap)) {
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
  }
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
