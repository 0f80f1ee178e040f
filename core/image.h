// Images in host memory. Rows run from the top.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/color.h"
#include "core/names.h"
#include "core/transform.h"

namespace sundog {

constexpr int64_t max_image_side = 32768;
/// Also keeps every size within the PNG encoder's int arithmetic.
constexpr int64_t max_image_pixels = int64_t{1} << 28;

/// Throws unless an image of this size is within the limits.
void require_image_size(int64_t width, int64_t height, const std::string& place);

/// A picture with three channels of type T.
template <class T>
struct Picture {
  int width = 0, height = 0;
  std::vector<Vector3<T>> pixels;

  Picture() = default;
  Picture(int columns, int rows) : width(columns), height(rows), pixels(index(0, rows)) {}

  size_t index(int x, int y) const {
    return static_cast<size_t>(y) * static_cast<size_t>(width) + static_cast<size_t>(x);
  }
  Vector3<T>& at(int x, int y) { return pixels[index(x, y)]; }
  const Vector3<T>& at(int x, int y) const { return pixels[index(x, y)]; }
};

/// Linear radiance.
using Image = Picture<float>;
/// sRGB code values.
using DisplayImage = Picture<uint8_t>;

/// How a file says that its pixels cover the sphere.
enum class Projection : uint8_t { Unstated, LatitudeLongitude, CubeStrip };

/// A decoded file with its values as stored. One of the two arrays is filled.
struct Bitmap {
  int width = 0, height = 0;
  bool has_alpha = false;       ///< Some pixel is not opaque.
  bool is_linear = false;       ///< The format holds radiance rather than code values.
  std::vector<uint32_t> bytes;  ///< RGBA, red in the low byte.
  std::vector<Rgba> floats;
  std::optional<Affine> to_rec709;  ///< For colours, if the file names other primaries.
  Projection projection = Projection::Unstated;
  std::string substitution;  ///< What the reader had to guess, for a warning.
};

/// In OpenEXR's order.
enum class ExrCompression : uint8_t { None, Rle, Zips, Zip, Piz, Pxr24, B44, B44a, Dwaa, Dwab };

constexpr Named<ExrCompression> exr_compressions[] = {{"none", ExrCompression::None}, {"rle", ExrCompression::Rle},
                                                      {"zips", ExrCompression::Zips}, {"zip", ExrCompression::Zip},
                                                      {"piz", ExrCompression::Piz},   {"pxr24", ExrCompression::Pxr24},
                                                      {"b44", ExrCompression::B44},   {"b44a", ExrCompression::B44a},
                                                      {"dwaa", ExrCompression::Dwaa}, {"dwab", ExrCompression::Dwab}};

}  // namespace sundog
