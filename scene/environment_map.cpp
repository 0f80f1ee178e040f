#include "scene/environment_map.h"

#include "core/parallel.h"

namespace sundog {
namespace {

/// The mean of the bilinear reconstruction over one pixel.
double filtered_brightness(const EnvironmentView& map, int x, int y) {
  constexpr double taps[] = {0.125, 0.75, 0.125};
  double total = 0;
  for (int j = 0; j < 3; ++j) {
    for (int i = 0; i < 3; ++i) total += taps[i] * taps[j] * average(map.pixel(x + i - 1, y + j - 1));
  }
  return total;
}

}  // namespace

EnvironmentMap::EnvironmentMap(Image image, MapLayout layout) : image_(std::move(image)), layout_(layout) {
  const auto width = static_cast<size_t>(image_.width), height = static_cast<size_t>(image_.height);
  HostMemory host;
  const EnvironmentView map = view(host);
  std::vector<double> row_weights(height);
  column_cdfs_.resize(height * (width + 1));
  parallel_for(height, [&](size_t row) {
    const int y = static_cast<int>(row);
    const bool is_equal_area = layout == MapLayout::EqualArea;
    const double area =
        is_equal_area ? 1 : std::sin(std::numbers::pi * (y + 0.5) / image_.height) * std::numbers::pi / 2;
    std::vector<double> weights(width);
    for (int x = 0; x < image_.width; ++x)
      weights[x] = is_equal_area ? average(map.pixel(x, y)) : filtered_brightness(map, x, y);
    row_weights[row] = area * fill_cdf(weights, std::span(column_cdfs_).subspan(row * (width + 1), width + 1));
  });
  row_cdf_.resize(height + 1);
  mean_radiance_ = static_cast<float>(fill_cdf(row_weights, row_cdf_) / static_cast<double>(width * height));
}

Image EnvironmentMap::blurred(double degrees) const {
  const bool is_square = layout_ == MapLayout::EqualArea;
  const auto direction = [this](const Image& image, int x, int y) {
    return map_to_direction(layout_, {(static_cast<float>(x) + 0.5f) / static_cast<float>(image.width),
                                      (static_cast<float>(y) + 0.5f) / static_cast<float>(image.height)});
  };
  // First into cells that are about as wide as the blur.
  const int rows = clamp(static_cast<int>(240 / degrees), 32, 120);
  Image cells(2 * rows, is_square ? 2 * rows : rows), result(is_square ? 384 : 256, is_square ? 384 : 128);
  std::vector<Vec3> places(cells.pixels.size());
  parallel_for(
      places.size(),
      [&](size_t i) {
        const int x = static_cast<int>(i) % cells.width, y = static_cast<int>(i) / cells.width;
        const int left = x * image_.width / cells.width, right = max((x + 1) * image_.width / cells.width, left + 1);
        const int top = y * image_.height / cells.height, bottom = max((y + 1) * image_.height / cells.height, top + 1);
        for (int row = top; row < bottom; ++row) {
          for (int column = left; column < right; ++column) cells.pixels[i] += image_.at(column, row);
        }
        cells.pixels[i] *= 1 / static_cast<float>((right - left) * (bottom - top));
        places[i] = direction(cells, x, y);
      },
      64);
  const auto sharpness = static_cast<float>(1 / square(radians(degrees)));
  parallel_for(
      result.pixels.size(),
      [&](size_t i) {
        const Vec3 way = direction(result, static_cast<int>(i) % result.width, static_cast<int>(i) / result.width);
        float total = 0;
        for (size_t cell = 0; cell < places.size(); ++cell) {
          const float exponent = (dot(way, places[cell]) - 1) * sharpness;
          if (exponent < -16) continue;
          const float weight = std::exp(exponent) * (is_square ? 1 : safe_sqrt(1 - square(places[cell].y)));
          result.pixels[i] += cells.pixels[cell] * weight;
          total += weight;
        }
        result.pixels[i] *= 1 / total;
      },
      64);
  return result;
}

EnvironmentView EnvironmentMap::view(Memory& memory) const {
  return {.scale = gray(1),
          .pixels = memory.share(image_.pixels),
          .width = image_.width,
          .height = image_.height,
          .layout = layout_,
          .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
          .rows = {memory.share(row_cdf_)},
          .column_cdfs = memory.share(column_cdfs_)};
}

}  // namespace sundog
