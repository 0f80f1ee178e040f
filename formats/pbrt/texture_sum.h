// pbrt's trees of textures, multiplied out into the sums of products that kernels read.
#pragma once

#include <map>

#include "scene/scene.h"

namespace sundog::pbrt {

/// The coefficient of each product of image look-ups. A product lists indices of factors in order, and may be empty.
class TextureSum {
 public:
  using Product = std::vector<uint32_t>;

  explicit TextureSum(Rgb coefficient, Product product = {}) : terms_{{std::move(product), coefficient}} {}

  TextureSum operator+(const TextureSum& other) const;
  TextureSum operator*(const TextureSum& other) const;

  /// Never empty.
  const std::map<Product, Rgb>& terms() const { return terms_; }
  bool is_constant() const { return terms_.size() == 1 && terms_.begin()->first.empty(); }
  /// The coefficient of the empty product.
  Rgb constant_part() const { return terms_.begin()->first.empty() ? terms_.begin()->second : Rgb{}; }
  size_t lookups() const;

 private:
  void drop_zeros();

  std::map<Product, Rgb> terms_;
};

TextureSum mix(const TextureSum& first, const TextureSum& second, const TextureSum& amount);

/// Writes sums into a scene's list of textures.
class TextureChains {
 public:
  explicit TextureChains(Scene& scene) : scene_(scene) {}

  /// `is_float` says that the image stands for one number: its alpha if it has one, and otherwise its mean.
  TextureSum factor(const Texture& texture, bool is_float);
  /// Rows run from the top.
  uint32_t add_image(int width, int height, std::vector<Rgba> pixels);

  /// `as_color` is false where only the mean of the channels will be used.
  Textured<Rgb> write(const TextureSum& sum, bool as_color);
  /// With the coefficients folded in, for where there is no room for one. no_index for a constant.
  uint32_t write_whole(const TextureSum& sum, bool as_color);
  /// A float texture raised to a power. Empty unless it is a plain product, whose images can be raised one by one.
  std::optional<Textured<float>> write_power(const TextureSum& sum, float power);

  /// Call once the images are decoded.
  void finish();

 private:
  struct Factor {
    Texture texture;
    bool is_float;
  };

  void append_product(const TextureSum::Product& product, Rgb coefficient, bool needs_gray, float power = 1);
  uint32_t gray_image(uint32_t image, float power);

  Scene& scene_;
  std::vector<Factor> factors_;
  std::vector<std::pair<uint32_t, float>> to_make_gray_;  ///< Textures, each with a power.
  std::map<std::pair<uint32_t, float>, uint32_t> gray_images_;
  uint32_t white_image_ = no_index;
};

}  // namespace sundog::pbrt
