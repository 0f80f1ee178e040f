// Which of a file's grids is density, which is fire, and which is colour.
#pragma once

#include "formats/volume/volume_file.h"

namespace sundog {

/// For a role that is to stay empty.
constexpr std::string_view no_grid = "none";

/// Grid names. An empty one is found by the usual names. NAME[I] is the Ith grid of that name, counted from 0.
struct GridRoles {
  std::string density, temperature, flame, color, velocity;

  /// Those that are given in `other` replace these.
  GridRoles overridden_by(const GridRoles& other) const;
  auto operator<=>(const GridRoles&) const = default;
};

/// The scalar and vector grids that a name in GridRoles stands for.
std::vector<size_t> find_grids(const std::vector<GridInfo>& grids, const std::string& name);

/// Indices of grids.
struct RoleChoice {
  std::vector<size_t> densities;  ///< Several if they have the same name, as the pieces of a Houdini volume do.
  std::optional<size_t> temperature, flame, color;
  bool is_soot = false;  ///< The file has fire alone, whose grid stands in for the density.

  std::vector<size_t> velocity;  ///< A vector grid, a scalar one for each axis, or none.

  /// Each once.
  std::vector<size_t> all() const;
};

/// Throws, listing the grids, if one that is named is missing or none can be rendered.
RoleChoice choose_roles(const std::vector<GridInfo>& grids, const GridRoles& wanted, const Path& path,
                        Warnings& warnings);

/// As RoleChoice::velocity, by that name or a usual one. Scalar grids have the name and the axis, as in vel.x.
std::vector<size_t> find_velocity(const std::vector<GridInfo>& grids, const std::string& name);

/// As choose_roles(), for a use that takes one scalar grid as density and no other.
size_t choose_density_grid(std::vector<GridInfo> grids, const std::string& wanted, const Path& path,
                           Warnings& warnings);

/// The grids with the names that `roles` have among `their_grids`, for another frame of the same sequence.
RoleChoice matching_roles(const std::vector<GridInfo>& grids, const RoleChoice& roles,
                          const std::vector<GridInfo>& their_grids);

}  // namespace sundog
