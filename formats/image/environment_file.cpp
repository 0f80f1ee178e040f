#include "formats/image/environment_file.h"

#include "formats/image/image_file.h"

namespace sundog {

namespace {

std::shared_ptr<const EnvironmentMap> environment_map_of(Image image, const std::string& place, Warnings& warnings) {
  size_t repaired = 0;
  for (Rgb& pixel : image.pixels) {
    if (!is_finite(sum(pixel))) {
      pixel = {};
      ++repaired;
    }
    pixel = max(pixel, gray(0));  // lossy compression leaves small negative values
  }
  if (repaired > 0) warnings.add(place, "{} NaN or infinite pixels were set to black", repaired);
  const MapLayout layout = image.width == image.height ? MapLayout::EqualArea : MapLayout::LatitudeLongitude;
  return std::make_shared<EnvironmentMap>(std::move(image), layout);
}

}  // namespace

std::shared_ptr<const EnvironmentMap> read_environment_map(const Path& path, Warnings& warnings) {
  return environment_map_of(read_image(path), path.string(), warnings);
}

Environment environment_from_file(const Path& path, Warnings& warnings) {
  return environment_from_image(read_image(path), path.string(), warnings);
}

Environment environment_from_image(Image image, const std::string& place, Warnings& warnings) {
  Environment environment{.scale = gray(1), .map = environment_map_of(std::move(image), place, warnings)};
  if (environment.map->layout() == MapLayout::EqualArea) environment.to_world = rotation(-90, {1, 0, 0});
  return environment;
}

}  // namespace sundog
