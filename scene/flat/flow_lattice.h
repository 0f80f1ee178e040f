// A volume's velocity as kernels read it, with bounds on the values that it carries about. See FlowView.
#pragma once

#include "core/error.h"
#include "scene/medium.h"

namespace sundog {

class FlowLattice {
 public:
  /// All that it depends on.
  struct Source {
    std::shared_ptr<const SparseGrid> density, glow;
    Velocity velocity;
    std::shared_ptr<const Track> motion;
    Transform to_world;
    Shutter shutter;

    bool operator==(const Source&) const = default;
  };

  FlowLattice(Source source, const std::string& place, Warnings& warnings);

  const Source& source() const { return source_; }
  /// Around all places that the volume passes.
  Boxd bounds() const;
  /// `origin` is that of the flat scene.
  FlowView view(Memory& memory, Vec3d origin) const;

 private:
  void lay_out(const Boxd& box);
  std::vector<uint8_t> sample_velocity();
  void extrapolate(std::vector<uint8_t> is_known, int layers);
  std::vector<GridCell> reach_of(const SparseGrid& grid) const;

  Source source_;
  Transform to_world_;  ///< From the lattice's coordinates: the density's voxels, counted from a margin around it.
  int node_shift_ = 0, cell_shift_ = brick_shift;
  Vec3i cells_{}, nodes_{}, corner_{};
  std::vector<PaddedVec3> velocities_;
  std::vector<GridCell> density_reach_, glow_reach_;
};

}  // namespace sundog
