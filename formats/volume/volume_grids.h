// A volume file's grids, built and measured, by role.
#pragma once

#include "formats/volume/roles.h"
#include "volume/statistics.h"

namespace sundog {

struct MeasuredGrid {
  std::shared_ptr<const SparseGrid> grid;  ///< Null if no grid has the role.
  GridStatistics statistics;
  float background = 0;  ///< As the file states it.
};

struct VolumeGrids {
  std::vector<GridInfo> infos;  ///< All that the file holds.
  RoleChoice roles;
  std::vector<MeasuredGrid> densities;  ///< At least one, which may be empty.
  MeasuredGrid temperature, flame;
  std::vector<MeasuredGrid> color;  ///< Three channels, one, or none.
  bool is_scan = false, is_level_set = false;
  std::optional<Orientation> orientation;
  std::optional<ScanFacts> scan;
  std::shared_ptr<const std::vector<Caption>> labels;  ///< As in Medium.
  bool has_first_look = false;
  std::vector<std::shared_ptr<const SparseGrid>> velocity;  ///< Three axes, or none.
};

struct GridRequest {
  GridRoles roles;
  ScanOptions scan;
  /// Whether negative values in fog mean something. If not they become 0, with a warning. Scans always keep theirs.
  bool keeps_signs = false;
  /// Another frame of the same sequence, whose roles to follow. A grid that this frame lacks is then empty.
  const VolumeGrids* like = nullptr;
  bool lays_scans_flat = true;
  std::optional<bool> is_labels;  ///< Without it, a scan's header and values decide.
  bool has_first_look = false;    ///< That of version 1 of the scene file.

  bool wants_velocity = false;

  /// What makes the same file give other grids.
  using Identity = std::tuple<GridRoles, bool, std::string, std::optional<bool>, bool, bool>;
  Identity identity() const { return {roles, keeps_signs, scan.series, is_labels, has_first_look, wants_velocity}; }
};

/// A vector grid in any role but colour gives its length.
VolumeGrids load_volume_grids(const Path& path, const GridRequest& request, Warnings& warnings);

struct PlainDensity {
  std::vector<GridInfo> infos;  ///< All that the file holds.
  std::shared_ptr<const SparseGrid> grid;
};

/// The grid called `name`, or the likeliest if that is empty, as fog. Negative values become 0, and a level set's
/// inside becomes 1.
PlainDensity load_plain_density(const Path& path, const std::string& name, Warnings& warnings);

}  // namespace sundog
