// The work around a denoiser's network, done where the image lies.
#pragma once

#include "core/color.h"

namespace sundog {

struct DenoisingJob {
  static constexpr int tile_side = 16;

  enum class Step : uint8_t {
    MeasureTiles,  ///< Entry i is a tile, and for the others a pixel.
    PrepareAlpha,
    MergeAlpha,
    MergeColor,
  };

  Step step = Step::MeasureTiles;
  int width = 0, height = 0;
  Span<Rgb> color;  ///< Noisy until it is merged.
  Span<float> alpha;
  Span<const Rgb> normals;  ///< May be empty.
  Span<float> tile_means;   ///< Of the luminance.
  Span<Rgb> clean_color;
  float kept_share = 0;  ///< Of the noisy image, in the merged one.
  /// Smoke and caught shadows make alpha as noisy as colour, so it is denoised as a grey image.
  Span<Rgb> coverage, clean_coverage;
  Span<uint8_t> patches;  ///< The traits that hold throughout the square of 5x5 around each pixel.

  SUNDOG_HD int tile_columns() const { return (width + tile_side - 1) / tile_side; }

  SUNDOG_HD void operator()(size_t i) const {
    if (step == Step::MeasureTiles) return measure_tile(static_cast<int>(i));
    if (step == Step::MergeAlpha) return merge(i);
    if (step == Step::MergeColor) return blend(color[i], clean_color[i]);
    uint32_t traits = unlit | empty | solid;
    for_each_near(i, [&](size_t near) {
      traits &= (is_black(color[near]) ? unlit : 0) | (alpha[near] <= 0 ? empty : 0) | (alpha[near] >= 1 ? solid : 0);
    });
    patches[i] = static_cast<uint8_t>(traits);
    coverage[i] = splat(alpha[i]);
  }

 private:
  static constexpr uint32_t unlit = 1, empty = 2, solid = 4;

  template <class T>
  SUNDOG_HD void blend(T& noisy, T clean) const {
    noisy = kept_share > 0 ? clean + (noisy - clean) * kept_share : clean;
  }

  template <class Visit>
  SUNDOG_HD void for_each_near(size_t pixel, const Visit& visit) const {
    constexpr int reach = 2;
    const auto x = static_cast<int>(pixel % width), y = static_cast<int>(pixel / width);
    for (int row = max(y - reach, 0); row <= min(y + reach, height - 1); ++row) {
      for (int column = max(x - reach, 0); column <= min(x + reach, width - 1); ++column)
        visit(static_cast<size_t>(row) * width + column);
    }
  }

  SUNDOG_HD void measure_tile(int tile) const {
    const int left = tile % tile_columns() * tile_side, right = min(left + tile_side, width);
    const int top = tile / tile_columns() * tile_side, bottom = min(top + tile_side, height);
    float sum = 0;
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) sum += max(luminance(color[static_cast<size_t>(y) * width + x]), 0.0f);
    }
    tile_means[tile] = sum / static_cast<float>((right - left) * (bottom - top));
  }

  /// The network never gives exactly 0 or 1, so it has no say in a patch that is wholly unlit, empty or solid.
  SUNDOG_HD void merge(size_t i) const {
    uint32_t traits = 0;
    for_each_near(i, [&](size_t near) { traits |= patches[near]; });
    // A part too thin for a patch is told from smoke that happened to stop every sample by the guide's own rays.
    const bool is_thin_solid = alpha[i] >= 1 && !normals.empty() && length(normals[i]) > 0.97f;
    blend(alpha[i], traits & empty                      ? 0.0f
                    : (traits & solid) || is_thin_solid ? 1.0f
                                                        : clamp(average(clean_coverage[i]), 0.0f, 1.0f));
    blend(color[i], traits & unlit ? Rgb{} : clean_color[i]);
  }
};

}  // namespace sundog
