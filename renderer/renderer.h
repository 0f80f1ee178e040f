// The public interface: a scene on a device, rendered to images.
#pragma once

#include <functional>

#include "renderer/device.h"
#include "scene/flat/flat_scene.h"
#include "scene/passes.h"

namespace sundog {

struct RenderControl {
  /// Called from time to time, by one thread at once, with the fraction that has been started. Returning false ends
  /// the render early; each pixel then holds the mean of the samples that it got.
  std::function<bool(double)> on_progress;
  /// Paths in one wavefront; 0 lets the device choose. The image does not depend on it.
  uint32_t batch_size = 0;
};

struct RenderResult {
  Image image;  ///< Linear.
  uint64_t paths = 0, rays = 0;
  uint64_t nonfinite_samples = 0;  ///< Contributions that were discarded. Anything but 0 is a bug.
  size_t device_bytes = 0;
  double seconds = 0;
  double sampling_seconds = 0;  ///< Without allocating the buffers and reading the image back.
  size_t scene_bytes = 0;       ///< The part of `device_bytes` that is not queues or film.
  /// One for each pixel if the settings have has_alpha(). Under `is_transparent`, `image` is premultiplied by it.
  std::vector<float> alpha;
};

struct PassResult {
  std::vector<PassImage> images;  ///< In the order that they were asked for.
  /// For a denoiser, if they were asked for: albedo and world normals, seen beyond mirrors and smooth glass.
  Image guide_albedo, guide_normal;
};

/// Answers for a batch of rays, each with the time that the device took for it.
struct TraceResult {
  std::vector<Hit> closest;
  std::vector<uint8_t> any;
  double closest_seconds = 0, any_seconds = 0;
};

class SceneMemory;

class Renderer {
 public:
  /// Throws, with the bytes needed and free, if the scene does not fit.
  Renderer(std::shared_ptr<const FlatScene> scene, Device device);

  /// For later renders. Meshes, grids and images that it shares with the present scene are not copied again. Throws if
  /// it does not fit beside that one, which then stays.
  void set_scene(std::shared_ptr<const FlatScene> scene);
  const std::shared_ptr<const FlatScene>& scene() const { return scene_; }
  /// The scene on the device, for an Accumulation.
  const SceneView& view() const { return view_; }
  size_t scene_bytes() const;

  /// The same binary, kind of device and arguments give the same bits.
  RenderResult render(const Camera& camera, const RenderSettings& settings, const RenderControl& control = {});
  /// All passes but Pass::Alpha, which render() gives. For many images, a PassRenderer keeps its buffers.
  PassResult render_passes(const Camera& camera, const RenderSettings& settings, std::span<const Pass> passes,
                           bool wants_guides = false);

  /// For later renders. Only the function's small tables are copied to the device; the grid stays as it is.
  void set_transfer_function(size_t medium, const TransferFunction& function);

  /// Runs the renderer's own tracing stages on rays in the flat scene's coordinates, whose t_min is ignored.
  /// The times are the medians of `repeats` runs.
  TraceResult trace(std::span<const Ray> rays, int repeats = 1);

 private:
  std::shared_ptr<const FlatScene> scene_;
  Device device_;
  std::shared_ptr<SceneMemory> scene_memory_;
  std::map<size_t, std::unique_ptr<Memory>> transfer_memory_;
  SceneView view_;
};

DisplayImage tone_map(const Image& image, float exposure, ToneMap curve);

}  // namespace sundog
