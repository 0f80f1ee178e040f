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
