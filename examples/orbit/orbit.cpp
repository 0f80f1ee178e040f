// orbit INPUT [SIDE [SAMPLES]]: renders a scene from four sides to orbit-N.png, with its depth beside each.
#include <sundog/sundog.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 2) {
    std::cerr << "usage: orbit INPUT [SIDE [SAMPLES]]\n";
    return 2;
  }
  sundog::Tracer tracer({argv[1]});
  for (const std::string& warning : tracer.warnings()) std::cerr << "warning: " << warning << '\n';
  std::cout << "sundog " << sundog::version() << " on " << tracer.device_name() << '\n';

  sundog::PhotoSettings settings = tracer.settings();
  settings.width = settings.height = argc > 2 ? std::stoi(argv[2]) : 256;
  settings.samples = argc > 3 ? std::stoi(argv[3]) : 32;
  settings.transparent = true;
  settings.passes = {"depth"};

  sundog::Viewpoint view = tracer.viewpoint();
  for (int side = 0; side < 4; ++side) {
    const sundog::Photo photo = tracer.render(view, settings);
    const std::string name = "orbit-" + std::to_string(side) + ".png";
    photo.save(name);
    const int middle = photo.height() / 2 * photo.width() + photo.width() / 2;
    std::cout << name << ": the depth in the middle is " << photo.pass("depth")[middle] << '\n';

    // A quarter turn about the y axis through the target.
    const sundog::Point& pivot = view.target;
    view.eye = {pivot[0] + (view.eye[2] - pivot[2]), view.eye[1], pivot[2] - (view.eye[0] - pivot[0])};
  }
} catch (const std::exception& error) {
  std::cerr << "orbit: " << error.what() << '\n';
  return 1;
}
