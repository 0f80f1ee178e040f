// bench_denoiser DEVICE: the time to denoise a 1920x1080 image that is on the device, once the denoiser is loaded.
#include "session/output/denoiser.h"

#include <algorithm>

#include "assets/builtin.h"
#include "core/stopwatch.h"
#include "session/render_session.h"

int main(int argc, char** argv) try {
  using namespace sundog;
  const std::optional<DeviceRequest> request = argc == 2 ? parse_device(argv[1]) : std::nullopt;
  if (!request) fail("usage: bench_denoiser cpu|cuda");
  Scene scene;
  add_builtin("cornell", scene);
  Warnings warnings;
  RenderSession session{Device(*request)};
  session.commit(scene, warnings);
  const Camera camera = scene.camera.value_or(Camera{});
  Denoiser denoiser(session.device());
  for (const bool is_transparent : {false, true}) {
    const DeviceFrames image = session.render(
        {&camera, 1},
        {.width = 1920, .height = 1080, .samples = 1, .is_transparent = is_transparent, .denoises = true});
    std::vector<double> times(9);
    for (double& seconds : times) {
      const Stopwatch stopwatch;
      denoiser.denoise(image, is_transparent);
      seconds = stopwatch.seconds();
    }
    std::ranges::sort(times);
    fmt::print("{}, {} alpha: {:.1f} ms\n", denoiser.name(), is_transparent ? "with" : "without",
               1e3 * times[times.size() / 2]);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
