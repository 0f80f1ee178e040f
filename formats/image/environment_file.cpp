#include "formats/image/environment_file.h"

#include "formats/image/image_file.h"

namespace sundog {

std::shared_ptr<const EnvironmentMap> read_environment_map(const Path& path, Warnings& warnings) {
  Image image = read_image(path);
  size_t repaired = 0;
  for (Rgb& pixel : image.pixels) {
    if (!is_finite(sum(pixel))) {
      pixel = {};
      ++repaired;
    }
    pixel = max(pixel, gray(0));  // lossy compression leaves small negative values
  }
  if (repaired > 0) warnings.add(path.string(), "{} NaN or infinite pixels were set to black", repaired);
  const MapLayout layout = image.width == image.height ? MapLayout::EqualArea : MapLayout::LatitudeLongitude;
  return std::make_shared<EnvironmentMap>(std::move(image), layout);
}

Environment environment_from_file(const Path& path, Warnings& warnings) {
  Environment environment{.scale = gray(1), .map = read_environment_map(path, warnings)};
  if (environment.map->layout() == MapLayout::EqualArea) environment.to_world = rotation(-90, {1, 0, 0});
  return environment;
}

}  // namespace sundog
