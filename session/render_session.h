// A scene on a device, and the images that are made of it. Every front end renders through one of these.
#pragma once

#include "renderer/accumulation.h"

namespace sundog {

/// Called from time to time, by one thread at once, with the share of the work that has been started. Returning false
/// ends the work early.
using Progress = std::function<bool(double)>;

/// An image may go on with the guide of the one before, if nothing was committed between them. It is clean sooner, and
/// its noise then depends on the earlier views.
enum class Learning : uint8_t { Afresh, Kept };

struct RenderFigures {
  uint64_t paths = 0, rays = 0;
  uint64_t nonfinite_samples = 0;  ///< Contributions that were discarded. Anything but 0 is a bug.
  double sampling_seconds = 0;

  RenderFigures& operator+=(const RenderFigures& more);
};

/// Its queues and film outlive each image. The same binary, kind of device, scene, camera and settings give the same
/// bits, whatever was committed or rendered before. One thread at a time may use it.
class RenderSession {
 public:
  /// `batch_size` is the paths in one wavefront; 0 lets the device choose.
  explicit RenderSession(Device device, uint32_t batch_size = 0);

  const Device& device() const { return device_; }

  // A commit builds and uploads only what differs from the last one. If it throws, the last one stays.
  void commit(const Scene& scene, Warnings& warnings, BuildGoal goal = {});
  /// For a scene that another thread has flattened meanwhile.
  void commit(std::shared_ptr<const FlatScene> flat);
  /// Shares the scene of another session on the same processor, or drops this one's if null.
  void commit(std::shared_ptr<const DeviceScene> scene);
  const std::shared_ptr<const DeviceScene>& scene() const { return scene_; }

  /// One image for each camera, with the passes and denoising guides that the settings ask for. If it is ended early,
  /// each pixel holds the mean of the samples that it got.
  DeviceFrames render(std::span<const Camera> cameras, const RenderSettings& settings, const Progress& progress = {});
  /// Only the passes and guides.
  DeviceFrames render_passes(const Camera& camera, const RenderSettings& settings,
                             uint32_t guide_samples = PassPlanes().guide_samples);

  /// Starts one empty image, which can be refined, looked at and saved until the next commit or render.
  void restart(const Camera& camera, const RenderSettings& settings, Learning learning = Learning::Afresh);
  /// Goes on until the image has so many samples a pixel. No path is under way when it returns.
  void refine(uint32_t samples, const Progress& progress = {}, const BesideLastPaths& beside = {});
  /// The image so far.
  DeviceFrames develop();
  DeviceFrames develop_with_passes();
  /// To ask how far it is, or to save or restore it.
  Accumulation& film();

  /// Of the last render, or since the last restart. They leave out what a restored film held.
  const RenderFigures& figures() const { return figures_; }
  /// Of the scene, the queues and the film.
  size_t device_bytes() const;

 private:
  const DeviceScene& committed() const;
  const RenderSettings& started() const;
  size_t images_at_once(std::span<const Camera> cameras, const RenderSettings& settings) const;

  Device device_;
  std::shared_ptr<const DeviceScene> scene_;
  Accumulation film_;
  ViewMaker pass_views_;
  std::optional<RenderSettings> started_;  ///< Of the image in the film.
  RenderFigures figures_;
};

}  // namespace sundog
