// Image textures, filtered bilinearly. Pixel samples do the minification, so there are no mip levels.
#pragma once

#include "core/color.h"

namespace sundog {

/// AsU is for `wrap_v` alone.
enum class Wrap : uint8_t { Repeat, Clamp, Black, Mirror, AsU };

/// What a texture gives where one number is wanted.
/// In an image without transparency, Alpha gives the average and Coverage gives 1.
enum class Channel : uint8_t { Average, Alpha, Red, Green, Blue, Coverage };

/// Joins a texture to the next in the scene's list. A chain is a sum of products, which any mix of textures can be
/// written as, so that none needs recursion.
enum class Link : uint8_t { None, Times, Plus };

struct TextureMapping {
  Vec2 uv_scale{1, 1}, uv_offset{0, 0};
  Rgb scale{1, 1, 1};
  Wrap wrap = Wrap::Repeat;
  Channel channel = Channel::Average;
  bool invert = false;  ///< Gives one minus the scaled value.
  Wrap wrap_v = Wrap::AsU;
  Vec2 uv_shear{0, 0};  ///< x times v is added to u, and y times u to v.
  bool is_nearest = false, uses_second_uv = false;
  Link link = Link::None;

  bool operator==(const TextureMapping&) const = default;
  /// Whether it does without the fields after `invert`, mirroring and single colour channels.
  bool is_plain() const {
    return wrap != Wrap::Mirror && wrap_v == Wrap::AsU && channel <= Channel::Alpha && uv_shear.x == 0 &&
           uv_shear.y == 0 && !is_nearest && !uses_second_uv && link == Link::None;
  }
};

/// Rows run from the top, and v = 0 is the bottom. One of `bytes` and `floats` is filled.
struct TextureImageView {
  Span<const uint32_t> bytes;
  Span<const float> decoding;  ///< The linear value of each colour byte.
  Span<const Rgba> floats;
  int width = 0, height = 0;
  uint64_t sampler = 0;  ///< Made for one mapping. With it, a GPU's texture unit wraps and filters.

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

SUNDOG_HD TexelPair texels_around(float coordinate, int size, Wrap wrap, bool is_nearest = false,
                                  bool is_plain = false) {
  const auto extent = static_cast<float>(size);
  float wrapped = wrap == Wrap::Repeat ? coordinate - floorf(coordinate) : coordinate;
  if (!is_plain && wrap == Wrap::Mirror) wrapped = fabsf(coordinate - 2 * floorf(madd(coordinate, 0.5f, 0.5f)));
  const float position = clamp(is_nearest ? floorf(wrapped * extent) : madd(wrapped, extent, -0.5f), -1.0f, extent);
  const float below = floorf(position);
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

SUNDOG_HD Rgb filtered_texels(const TextureView& texture, Vec2 at, bool alpha, bool is_plain, bool is_exact) {
  if (float channels[4]; !is_exact && read_sampler(texture.image.sampler, at.x, at.y, channels))
    return alpha ? splat(channels[3]) : Rgb{channels[0], channels[1], channels[2]};
  const TextureImageView& image = texture.image;
  const TextureMapping& mapping = texture.mapping;
  const bool is_nearest = !is_plain && mapping.is_nearest;
  const Wrap wrap_v = is_plain || mapping.wrap_v == Wrap::AsU ? mapping.wrap : mapping.wrap_v;
  const TexelPair x = texels_around(at.x, image.width, mapping.wrap, is_nearest, is_plain);
  const TexelPair y = texels_around(at.y, image.height, wrap_v, is_nearest, is_plain);
  const auto row = [&](int index) {
    return madd(image.texel(x.first, index, alpha), x.first_weight,
                image.texel(x.second, index, alpha) * x.second_weight);
  };
  return madd(row(y.first), y.first_weight, row(y.second) * y.second_weight);
}

/// `is_plain` promises that the mapping is. `is_exact` keeps off the texture units.
SUNDOG_HD Rgb texture_color(const TextureView& texture, Vec2 uv, bool is_plain = false, bool is_exact = false) {
  const TextureMapping& mapping = texture.mapping;
  Vec2 offset = mapping.uv_offset;
  if (!is_plain) offset = {madd(uv.y, mapping.uv_shear.x, offset.x), madd(uv.x, mapping.uv_shear.y, offset.y)};
  const Vec2 at{madd(uv.x, mapping.uv_scale.x, offset.x), 1 - madd(uv.y, mapping.uv_scale.y, offset.y)};
  const bool alpha = mapping.channel == Channel::Alpha || (!is_plain && mapping.channel == Channel::Coverage);
  Rgb value = filtered_texels(texture, at, alpha, is_plain, is_exact) * mapping.scale;
  if (!is_plain && mapping.channel >= Channel::Red && !alpha)
    value = splat(value[static_cast<int>(mapping.channel) - static_cast<int>(Channel::Red)]);
  return mapping.invert ? max(splat(1.0f) - value, splat(0.0f)) : value;
}

struct Textures : Span<const TextureView> {
  bool are_plain = false;  ///< A kernel that knows this leaves out the code for all else.
  bool are_exact = false;  ///< Filtered in software, with weights of full precision.

  Textures() = default;
  SUNDOG_HD Textures(const TextureView* first, size_t count) : Span{first, count} {}
  template <class View>
  SUNDOG_HD Textures(Span<View> views, bool all_plain = false) : Span{views.data, views.size}, are_plain(all_plain) {}

  SUNDOG_HD Textures exact() const {
    Textures copy = *this;
    copy.are_exact = true;
    return copy;
  }
};

/// Of the chain that starts at `index`, which mostly is one texture.
SUNDOG_HD Rgb texture_value(Textures textures, uint32_t index, Vec2 uv, Vec2 second_uv) {
  Rgb total{}, product = splat(1.0f);
  SUNDOG_NO_UNROLL
  for (;; ++index) {
    const TextureView& texture = textures[index];
    const bool is_plain = textures.are_plain;
    const Rgb color = texture_color(texture, !is_plain && texture.mapping.uses_second_uv ? second_uv : uv, is_plain,
                                    textures.are_exact);
    if (is_plain) return color;
    product *= color;
    if (texture.mapping.link == Link::Times) continue;
    total += product;
    if (texture.mapping.link == Link::None) return total;
    product = splat(1.0f);
  }
}

/// A constant, multiplied by a texture if it has one.
template <class T>
struct Textured {
  T value;
  uint32_t texture;

  bool operator==(const Textured&) const = default;
};

template <class T>
constexpr Textured<T> constant(T value) {
  return {value, no_index};
}

SUNDOG_HD Rgb value_at(const Textured<Rgb>& input, Textures textures, Vec2 uv, Vec2 second_uv) {
  return input.texture == no_index ? input.value : input.value * texture_value(textures, input.texture, uv, second_uv);
}

SUNDOG_HD float value_at(const Textured<float>& input, Textures textures, Vec2 uv, Vec2 second_uv) {
  if (input.texture == no_index) return input.value;
  const Rgb color = texture_value(textures, input.texture, uv, second_uv);
  return input.value * (color.x == color.y && color.y == color.z ? color.x : average(color));  // 1 stays exactly 1
}

template <class T>
SUNDOG_HD T value_at(const Textured<T>& input, Textures textures, Vec2 uv) {
  return value_at(input, textures, uv, uv);
}

}  // namespace sundog
