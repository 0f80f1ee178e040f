#include "formats/image/environment_file.h"

#include "formats/image/exr.h"

namespace sundog {
namespace {

std::shared_ptr<const EnvironmentMap> environment_map_of(Image image, Projection projection, const std::string& place,
                                                         Warnings& warnings) {
  size_t repaired = 0;
  for (Rgb& pixel : image.pixels) {
    if (!is_finite(sum(pixel))) {
      pixel = {};
      ++repaired;
    }
    pixel = max(pixel, gray(0));  // lossy compression and wide gamuts leave negative values
  }
  if (repaired > 0) warnings.add(place, "{} NaN or infinite pixels were set to black", repaired);
  if (projection == Projection::CubeStrip) image = unfold_cube_map(image, place);
  const bool is_equal_area = projection == Projection::Unstated && image.width == image.height;
  if (image.height == 6 * image.width || image.width == 6 * image.height)
    warnings.add(place, "this looks like a cube map, but is not marked as one, and is read as latitude-longitude");
  return std::make_shared<EnvironmentMap>(std::move(image),
                                          is_equal_area ? MapLayout::EqualArea : MapLayout::LatitudeLongitude);
}

Environment upright_environment(std::shared_ptr<const EnvironmentMap> map) {
  Environment environment{.scale = gray(1), .map = std::move(map)};
  if (environment.map->layout() == MapLayout::EqualArea) environment.to_world = rotation(-90, {1, 0, 0});
  return environment;
}

}  // namespace

std::shared_ptr<const EnvironmentMap> read_environment_map(const Path& path, Warnings& warnings) {
  Bitmap bitmap = read_bitmap(path);
  if (!bitmap.substitution.empty()) warnings.add(path.string(), "{}", bitmap.substitution);
  const Projection projection = bitmap.projection;
  Image image = to_linear(std::exchange(bitmap, {}));
  return environment_map_of(std::move(image), projection, path.string(), warnings);
}

Environment environment_from_file(const Path& path, Warnings& warnings) {
  return upright_environment(read_environment_map(path, warnings));
}

Environment environment_from_image(Image image, const std::string& place, Warnings& warnings) {
  return upright_environment(environment_map_of(std::move(image), Projection::Unstated, place, warnings));
}

}  // namespace sundog
