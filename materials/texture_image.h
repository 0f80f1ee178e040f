// The pixels behind textures, in host memory.
#pragma once

#include "core/image.h"
#include "core/memory.h"
#include "materials/texture.h"

namespace sundog {

/// How the integers in an image file stand for linear values: a gamma exponent, or this for the sRGB curve.
constexpr float srgb_encoding = 0, linear_encoding = 1;

/// Eight-bit images stay eight-bit and are decoded by table; others are decoded here.
class TextureImage {
 public:
  TextureImage(Bitmap bitmap, float encoding);

  bool has_alpha() const { return bitmap_.has_alpha; }
  /// Pixels that were NaN or infinite and are now black.
  size_t repaired_pixels() const { return repaired_pixels_; }
  double mean_luminance() const;
  /// True when the image looks like a tangent-space normal map rather than a height map.
  bool looks_like_normals() const;

  TextureImageView view(Memory& memory) const {
    return {memory.share(bitmap_.bytes), memory.share(decoding_), memory.share(bitmap_.floats), bitmap_.width,
            bitmap_.height};
  }

  /// For TextureImageView::sampler, given this image's view in that memory. It is 0 where software would do better.
  uint64_t make_sampler(const TextureImageView& image, const TextureMapping& mapping, Memory& memory) const;

 private:
  Bitmap bitmap_;
  float encoding_;
  std::vector<float> decoding_;
  size_t repaired_pixels_ = 0;
};

}  // namespace sundog
