// image_error REFERENCE IMAGE...: prints two errors of each linear image.
#include "core/error.h"
#include "formats/image/image_file.h"
#include "shaders/tone_map.h"

int main(int argc, char** argv) try {
  using namespace sundog;
  if (argc < 3) fail("usage: image_error REFERENCE IMAGE...");
  const Image reference = read_image(argv[1]);
  for (const char* name : std::span(argv + 2, argv + argc)) {
    const Image image = read_image(name);
    if (image.width != reference.width || image.height != reference.height) fail("{}: the sizes differ", name);
    double relative = 0, shown = 0;
    for (size_t i = 0; i < image.pixels.size(); ++i) {
      const Rgb truth = reference.pixels[i], error = image.pixels[i] - truth;
      const Rgb shown_error = tone_map(image.pixels[i], 0, ToneMap::Agx) - tone_map(truth, 0, ToneMap::Agx);
      relative += average(error * error / (truth * truth + gray(0.01f)));  // Rousselle, Knaus and Zwicker 2011
      shown += average(shown_error * shown_error);
    }
    const auto pixels = static_cast<double>(image.pixels.size());
    fmt::print("relMSE {:.6f} tone-mapped-RMSE {:.6f} {}\n", relative / pixels, std::sqrt(shown / pixels), name);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "image_error: %s\n", error.what());
  return 1;
}
