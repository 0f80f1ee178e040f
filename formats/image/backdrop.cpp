#include "formats/image/backdrop.h"

#include "core/parallel.h"
#include "formats/image/color_view.h"
#include "formats/image/image_file.h"

namespace sundog {

/// A box filter that is at least one of the picture's pixels wide, which enlarges as a bilinear one does.
Image fit_to_cover(const Image& picture, int width, int height) {
  const double step = min(static_cast<double>(picture.width) / width, static_cast<double>(picture.height) / height);
  const auto covered = [step](int pixel, int pixels, int own_pixels) {
    const double middle = own_pixels / 2.0 + (pixel + 0.5 - pixels / 2.0) * step, half = max(step, 1.0) / 2;
    return std::pair(max(middle - half, 0.0), min<double>(middle + half, own_pixels));
  };
  Image fitted(width, height);
  parallel_for(height, [&](size_t row) {
    const auto [top, bottom] = covered(static_cast<int>(row), height, picture.height);
    for (int column = 0; column < width; ++column) {
      const auto [left, right] = covered(column, width, picture.width);
      Vec3d total{};
      for (auto y = static_cast<int>(top); y < bottom; ++y) {
        for (auto x = static_cast<int>(left); x < right; ++x)
          total += picture.at(x, y).as<double>() *
                   ((min(x + 1.0, right) - max<double>(x, left)) * (min(y + 1.0, bottom) - max<double>(y, top)));
      }
      const Rgb mean = (total / ((right - left) * (bottom - top))).as<float>();
      fitted.at(column, static_cast<int>(row)) = is_finite(mean) ? mean : gray(0);
    }
  });
  return fitted;
}

void load_display_files(RenderSettings& settings) {
  load_color_view(settings);
  Background& background = settings.background;
  if (!settings.has_backdrop() || background.kind != Background::Kind::File) return;
  if (background.plate && background.plate->width == settings.width && background.plate->height == settings.height)
    return;
  background.plate =
      std::make_shared<Image>(fit_to_cover(read_image(background.file), settings.width, settings.height));
}

}  // namespace sundog
