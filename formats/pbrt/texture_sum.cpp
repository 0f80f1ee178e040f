#include "formats/pbrt/texture_sum.h"

#include <algorithm>
#include <ranges>

namespace sundog::pbrt {

TextureSum TextureSum::operator+(const TextureSum& other) const {
  TextureSum sum = *this;
  for (const auto& [product, coefficient] : other.terms_) sum.terms_[product] += coefficient;
  sum.drop_zeros();
  return sum;
}

TextureSum TextureSum::operator*(const TextureSum& other) const {
  TextureSum sum(Rgb{});
  for (const auto& [left, left_coefficient] : terms_) {
    for (const auto& [right, right_coefficient] : other.terms_) {
      Product product(left.size() + right.size());
      std::merge(left.begin(), left.end(), right.begin(), right.end(), product.begin());
      sum.terms_[product] += left_coefficient * right_coefficient;
    }
  }
  sum.drop_zeros();
  return sum;
}

size_t TextureSum::lookups() const {
  size_t count = 0;
  for (const auto& [product, coefficient] : terms_) count += std::max<size_t>(product.size(), 1);
  return count;
}

void TextureSum::drop_zeros() {
  std::erase_if(terms_, [](const auto& term) { return term.second == Rgb{}; });
  if (terms_.empty()) terms_[{}] = {};
}

TextureSum mix(const TextureSum& first, const TextureSum& second, const TextureSum& amount) {
  return first * (TextureSum(gray(1)) + amount * TextureSum(gray(-1))) + second * amount;
}

TextureSum TextureChains::factor(const Texture& texture, bool is_float) {
  return TextureSum(gray(1), {append(factors_, {texture, is_float})});
}

uint32_t TextureChains::add_image(int width, int height, std::vector<Rgba> pixels) {
  Bitmap bitmap{.width = width, .height = height, .is_linear = true, .floats = std::move(pixels)};
  return append(scene_.images, std::make_shared<TextureImage>(std::move(bitmap), linear_encoding));
}

void TextureChains::append_product(const TextureSum::Product& product, Rgb coefficient, bool needs_gray, float power) {
  const size_t first = scene_.textures.size();
  // An inversion comes after the scale, so such a factor cannot carry the coefficient.
  if (product.empty() || (factors_[product[0]].texture.mapping.invert && !(coefficient == gray(1)))) {
    if (white_image_ == no_index) white_image_ = add_image(1, 1, {{gray(1), 1}});
    scene_.textures.push_back({white_image_, {.is_nearest = true, .link = Link::Times}});
  }
  for (const uint32_t index : product) {
    auto [texture, is_float] = factors_[index];
    texture.mapping.link = Link::Times;
    if (power != 1) texture.mapping.scale = gray(std::pow(max(average(texture.mapping.scale), 0.0f), power));
    const uint32_t written = append(scene_.textures, texture);
    if (power != 1 || (is_float && (needs_gray || product.size() > 1))) to_make_gray_.emplace_back(written, power);
  }
  scene_.textures[first].mapping.scale *= coefficient;
  scene_.textures.back().mapping.link = Link::None;
}

uint32_t TextureChains::write_whole(const TextureSum& sum, bool as_color) {
  if (sum.is_constant()) return no_index;
  const auto first = static_cast<uint32_t>(scene_.textures.size());
  // Backwards, so that the constant is last: a bump's slope is measured across a texel of the first texture.
  for (const auto& [product, coefficient] : std::views::reverse(sum.terms())) {
    if (scene_.textures.size() > first) scene_.textures.back().mapping.link = Link::Plus;
    append_product(product, coefficient, as_color);
  }
  return first;
}

Textured<Rgb> TextureChains::write(const TextureSum& sum, bool as_color) {
  if (sum.terms().size() > 1) return {gray(1), write_whole(sum, as_color)};
  const auto& [product, coefficient] = *sum.terms().begin();
  return {coefficient, write_whole(TextureSum(gray(1), product), as_color)};
}

std::optional<Textured<float>> TextureChains::write_power(const TextureSum& sum, float power) {
  const auto& [product, coefficient] = *sum.terms().begin();
  const auto inverts = [this](uint32_t index) { return factors_[index].texture.mapping.invert; };
  if (sum.terms().size() > 1 || std::ranges::any_of(product, inverts)) return std::nullopt;
  const float value = std::pow(max(average(coefficient), 0.0f), power);
  if (product.empty()) return constant(value);
  const auto first = static_cast<uint32_t>(scene_.textures.size());
  append_product(product, gray(1), true, power);
  return Textured<float>{value, first};
}

/// The image itself if it already gives one number.
uint32_t TextureChains::gray_image(uint32_t image, float power) {
  HostMemory memory;
  const TextureImageView view = scene_.images[image]->view(memory);
  const bool has_alpha = scene_.images[image]->has_alpha();
  bool is_unchanged = power == 1;
  for (int y = 0; y < view.height && is_unchanged && !has_alpha; ++y) {
    for (int x = 0; x < view.width; ++x) is_unchanged = is_unchanged && is_gray(view.texel(x, y, false));
  }
  if (is_unchanged) return image;
  std::vector<Rgba> pixels;
  pixels.reserve(static_cast<size_t>(view.width) * static_cast<size_t>(view.height));
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x)
      pixels.push_back({gray(std::pow(max(average(view.texel(x, y, has_alpha)), 0.0f), power)), 1});
  }
  return add_image(view.width, view.height, std::move(pixels));
}

void TextureChains::finish() {
  for (const auto& [texture, power] : to_make_gray_) {
    uint32_t& image = scene_.textures[texture].image;
    const auto [found, is_new] = gray_images_.try_emplace({image, power});
    if (is_new) found->second = gray_image(image, power);
    image = found->second;
  }
}

}  // namespace sundog::pbrt
