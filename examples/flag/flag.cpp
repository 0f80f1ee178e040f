// flag [SIDE [SAMPLES]]: builds a flag from arrays, waves it, and renders each moment from two cameras to flag-N-M.png.
#include <sundog/session.h>

#include <cmath>
#include <iostream>

namespace {

constexpr int columns = 60, rows = 40;

sundog::ArrayView positions_at(double time) {
  std::vector<double> values;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const double x = 1.5 * column / columns, y = 1.0 * row / rows;
      values.insert(values.end(), {x, y, 0.1 * x * std::sin(7 * x + 2 * y - time)});
    }
  }
  return sundog::array_of(values, {-1, 3});
}

sundog::MeshArrays flag_mesh() {
  std::vector<int> corners;
  std::vector<double> uvs;
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const int low = row * (columns + 1) + column, high = low + columns + 1;
      if (row < rows && column < columns) corners.insert(corners.end(), {low, low + 1, high + 1, low, high + 1, high});
      uvs.insert(uvs.end(), {1.0 * column / columns, 1.0 * row / rows});
    }
  }
  sundog::MeshArrays mesh;
  mesh.positions = positions_at(0);
  mesh.triangles = sundog::array_of(corners, {-1, 3});
  mesh.uvs = sundog::array_of(uvs, {-1, 2});
  mesh.is_smooth = mesh.is_dynamic = true;
  return mesh;
}

}  // namespace

int main(int argc, char** argv) try {
  const double side = argc > 1 ? std::stoi(argv[1]) : 256;
  const int samples = argc > 2 ? std::stoi(argv[2]) : 32;

  sundog::World world;
  const sundog::MeshId mesh = world.add_mesh(flag_mesh());
  const sundog::ArrayView bands = sundog::array_of<std::uint8_t>({200, 30, 30, 240, 240, 240, 30, 60, 180}, {3, 1, 3});
  world.add_instance(mesh, world.add_material({{"color.file", bands}, {"color.wrap", "clamp"}}));
  world.set_environment({{"sky.elevation", 35}});

  sundog::Session session(world);
  std::vector<sundog::Viewpoint> cameras(2, world.viewpoint());
  cameras[1].eye = {-1, 0.2, 2};
  for (int moment = 0; moment < 3; ++moment) {
    world.set_positions(mesh, positions_at(moment));
    session.commit();
    const sundog::Frames frames = session.render(cameras, {{"size", {side, side}}, {"spp", samples}});
    for (std::size_t camera = 0; camera < frames.size(); ++camera)
      frames.save(camera, "flag-" + std::to_string(moment) + "-" + std::to_string(camera) + ".png");
  }
} catch (const std::exception& error) {
  std::cerr << "flag: " << error.what() << '\n';
  return 1;
}
