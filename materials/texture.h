// Image textures, filtered bilinearly. Pixel samples do the minification, so there are no mip levels.
#pragma once

#include "core/color.h"

namespace sundog {

enum class Wrap : uint8_t { Repeat, Clamp, Black };

/// What a texture gives where one number is wanted.
enum class Channel : uint8_t { Average, Alpha };

struct TextureMapping {
  Vec2 uv_scale{1, 1}, uv_offset{0, 0};
  Rgb scale{1, 1, 1};
  Wrap wrap = Wrap::Repeat;
  Channel channel = Channel::Average;
  bool invert = false;  ///< Gives one minus the scaled value.
};

/// Rows run from the top, and v = 0 is the bottom. One of `bytes` and `floats` is filled.
struct TextureImageView {
  Span<const uint32_t> bytes;
  Span<const float> decoding;  ///< The linear value of each colour byte.
  Span<const Rgba> floats;
  int width = 0, height = 0;

  SUNDOG_HD Rgb texel(int x, int y, bool alpha) const {
    const size_t index = static_cast<size_t>(y) * static_cast<size_t>(width) + static_cast<size_t>(x);
    if (bytes.empty()) {
      const Rgba value = load_constant(floats[index]);
      return alpha ? splat(value.alpha) : value.color;
    }
    const uint32_t value = bytes[index];
    if (alpha) return splat(static_cast<float>(value >> 24) / 255);
    return {decoding[value & 0xff], decoding[value >> 8 & 0xff], decoding[value >> 16 & 0xff]};
  }
};

struct TextureView {
  TextureImageView image;
  TextureMapping mapping;
};

/// The two texels around a coordinate along one axis, and their weights.
struct TexelPair {
  int first, second;
  float first_weight, second_weight;
};

SUNDOG_HD TexelPair texels_around(float coordinate, int size, Wrap wrap) {
  const auto extent = static_cast<float>(size);
  const float wrapped = wrap == Wrap::Repeat ? coordinate - floorf(coordinate) : coordinate;
  const float position = clamp(madd(wrapped, extent, -0.5f), -1.0f, extent), below = floorf(position);
  const int first = static_cast<int>(below), second = first + 1;
  TexelPair pair{clamp(first, 0, size - 1), min(second, size - 1), 1 - (position - below), position - below};
  if (wrap == Wrap::Repeat) {
    if (first < 0) pair.first = size - 1;
    if (second >= size) pair.second = 0;
  } else if (wrap == Wrap::Black) {
    if (pair.first != first) pair.first_weight = 0;
    if (pair.second != second) pair.second_weight = 0;
  }
  return pair;
}

SUNDOG_HD Rgb texture_color(const TextureView& texture, Vec2 uv) {
  const auto& [image, mapping] = texture;
  const TexelPair x = texels_around(madd(uv.x, mapping.uv_scale.x, mapping.uv_offset.x), image.width, mapping.wrap);
  const TexelPair y =
      texels_around(1 - madd(uv.y, mapping.uv_scale.y, mapping.uv_offset.y), image.height, mapping.wrap);
  const bool alpha = mapping.channel == Channel::Alpha;
  const auto row = [&](int at) {
    return madd(texture.image.texel(x.first, at, alpha), x.first_weight,
                texture.image.texel(x.second, at, alpha) * x.second_weight);
  };
  const Rgb value = madd(row(y.first), y.first_weight, row(y.second) * y.second_weight) * mapping.scale;
  return mapping.invert ? max(splat(1.0f) - value, splat(0.0f)) : value;
}

using Textures = Span<const TextureView>;

/// A constant, multiplied by a texture if it has one.
template <class T>
struct Textured {
  T value;
  uint32_t texture;
};

template <class T>
constexpr Textured<T> constant(T value) {
  return {value, no_index};
}

SUNDOG_HD Rgb value_at(const Textured<Rgb>& input, Textures textures, Vec2 uv) {
  return input.texture == no_index ? input.value : input.value * texture_color(textures[input.texture], uv);
}

SUNDOG_HD float value_at(const Textured<float>& input, Textures textures, Vec2 uv) {
  return input.texture == no_index ? input.value : input.value * average(texture_color(textures[input.texture], uv));
}

}  // namespace sundog
