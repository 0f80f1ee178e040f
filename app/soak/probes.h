// Checks a sample of rays by other means: the tree against brute force, and the sparse walk against the dense one.
#pragma once

#include "app/soak/frame.h"
#include "renderer/checks/checked_backend.h"
#include "renderer/device_scene.h"
#include "renderer/ray_batch.h"

namespace sundog {

class Probes {
 public:
  static constexpr uint32_t max_rays = 64;

  Probes(CheckedBackend& backend, std::shared_ptr<const DeviceScene> scene, const Boxd& bounds);

  /// Takes as many of the frame's rays as the device can afford; for a replay, as many as any device would have.
  std::optional<Fault> check(const SoakFrame& frame, bool is_replay, const Heartbeat& heartbeat);

  uint64_t brute_force_rays = 0, dense_walk_rays = 0;

 private:
  struct ProbeRay {
    Ray ray;
    std::optional<uint32_t> pixel;
  };

  std::vector<ProbeRay> world_rays(const SoakFrame& frame) const;
  std::optional<Fault> check_tree(std::span<const ProbeRay> probes, const Heartbeat& heartbeat);
  std::optional<Fault> check_walks(const SoakFrame& frame, std::span<const ProbeRay> probes);

  CheckedBackend& backend_;
  std::shared_ptr<const DeviceScene> scene_;
  Boxd bounds_;
  SceneView host_view_;
  std::vector<uint32_t> grids_;
  uint64_t primitives_ = 0;
  uint32_t run_length_ = 0;
  std::unique_ptr<Memory> memory_;
  RayBatch batch_;
  std::vector<Span<const LeafRun>> segment_runs_;  ///< Each frame tries one time within the shutter.
  TestJob job_;
};

}  // namespace sundog
