// Small worlds, made with the installed headers alone.
#pragma once

#include "sundog/session.h"
#include "tests/support/device_test.h"

namespace sundog {

class WorldTest : public DeviceTest {
 protected:
  static constexpr Viewpoint front{{0, 1, 6}, {0, 0, 0}};

  static Pose placed(double x, double y, double z, double size = 1, double turn = 0) {
    const double c = size * std::cos(turn), s = size * std::sin(turn);
    return {c, 0, s, x, 0, size, 0, y, -s, 0, c, z, 0, 0, 0, 1};
  }

  /// Of a square with sides of 2 that faces +z, in `cells` x `cells` quads, with waves of that height.
  static ArrayView sheet_positions(int cells, double height = 0) {
    std::vector<float> values;
    for (int row = 0; row <= cells; ++row) {
      for (int column = 0; column <= cells; ++column) {
        const double x = 2.0 * column / cells - 1, y = 2.0 * row / cells - 1;
        for (const double value : {x, y, height * std::sin(5 * x) * std::cos(3 * y)})
          values.push_back(static_cast<float>(value));
      }
    }
    return array_of(values, {-1, 3});
  }

  static MeshArrays sheet(int cells = 1, double height = 0) {
    std::vector<int32_t> corners;
    for (int row = 0; row < cells; ++row) {
      for (int column = 0; column < cells; ++column) {
        const int low = row * (cells + 1) + column, high = low + cells + 1;
        corners.insert(corners.end(), {low, low + 1, high + 1, low, high + 1, high});
      }
    }
    std::vector<float> uvs = to_floats(sheet_positions(cells));
    for (float& value : uvs) value = (value + 1) / 2;
    ArrayView first_two = array_of(uvs, {-1, 3});
    first_two.shape[1] = 2;
    first_two.strides = {3, 1};
    return {.positions = sheet_positions(cells, height), .triangles = array_of(corners, {-1, 3}), .uvs = first_two};
  }

  static ArrayView noise_image(Random& random, int side = 4) {
    std::vector<uint8_t> values(static_cast<size_t>(3) * side * side);
    for (uint8_t& value : values) value = static_cast<uint8_t>(random.below(256));
    return array_of(values, {side, side, 3});
  }

  static Properties small(Properties more = {}) {
    more.insert(more.begin(), {{"size", {16, 12}}, {"spp", 2}, {"max-depth", 4}});
    return more;
  }

  static std::vector<float> pixels(Session& session, const Properties& settings = small()) {
    return to_floats(session.render({front}, settings).rgb());
  }

  static Session open(World& world) { return Session(world, {{"device", GetParam()}}); }
};

}  // namespace sundog
