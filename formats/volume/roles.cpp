#include "formats/volume/roles.h"

#include <algorithm>

#include "core/text.h"

namespace sundog {
namespace {

bool is_readable(const GridInfo& grid) { return grid.is_scalar || grid.is_vector; }

std::vector<size_t> grids_called(const std::vector<GridInfo>& grids, std::string_view name) {
  std::vector<size_t> found;
  for (size_t index = 0; index < grids.size(); ++index) {
    if (grids[index].name == name && is_readable(grids[index])) found.push_back(index);
  }
  return found;
}

/// As Blender's Mantaflow and Houdini call the surface of one.
bool is_liquid(const GridInfo& grid) {
  constexpr std::string_view names[] = {"phi", "surface", "liquid", "water", "fluid"};
  return std::ranges::count(names, lowercase(grid.name)) > 0;
}

/// What a solver keeps beside its result.
bool is_scaffolding(const GridInfo& grid) {
  constexpr std::string_view parts[] = {"obs",    "colli",   "solid", "inflow", "outflow",
                                        "phi_in", "phi_out", "flags", "guid",   "shadow"};
  return std::ranges::any_of(
      parts, [name = lowercase(grid.name)](std::string_view part) { return name.find(part) != name.npos; });
}

class RoleChooser {
 public:
  RoleChooser(const std::vector<GridInfo>& grids, const Path& path, Warnings& warnings)
      : grids_(grids), place_(path.string()), warnings_(warnings) {}

  RoleChoice choose(const GridRoles& wanted) {
    const std::optional<size_t> density = named(wanted.density, "density");
    RoleChoice roles{.temperature = named(wanted.temperature, "temperature"),
                     .flame = named(wanted.flame, "flame"),
                     .color = named(wanted.color, "colour")};
    if (!grids_.empty() && grids_[0].scan.value_or(ScanFacts{}).is_channel) {  // whatever their names suggest
      roles.densities = {density.value_or(0)};
      return roles;
    }
    taken_ = roles.all();
    const std::optional<size_t> temperature = usual({"temperature", "temp"}, &GridInfo::is_scalar);
    const std::optional<size_t> flame = usual({"flame", "flames", "fire", "heat"}, &GridInfo::is_scalar);
    // Whoever asks to see a fire's grid as density does not want it to burn.
    if (!density || (density != temperature && density != flame)) {
      if (wanted.temperature.empty()) roles.temperature = temperature;
      if (wanted.flame.empty()) roles.flame = flame;
    }
    if (wanted.color.empty()) roles.color = usual({"cd", "color", "colour", "rgb"}, &GridInfo::is_vector);
    taken_ = roles.all();
    if (density) {
      roles.densities = {*density};
    } else {
      choose_density(roles, wanted.density != no_grid);
    }
    return roles;
  }

  size_t choose_one_density(const std::string& wanted) const {
    if (!wanted.empty()) return required(wanted, "density");
    const std::optional<size_t> likely = likely_density();
    const size_t index = likely ? *likely : guess_density({});
    warn_of_namesakes(grids_called(grids_, grids_[index].name), grids_[index].name);
    return index;
  }

 private:
  std::optional<size_t> named(const std::string& name, std::string_view role) const {
    if (name.empty() || (name == no_grid && grids_called(grids_, name).empty())) return std::nullopt;
    return required(name, role);
  }

  void warn_of_namesakes(const std::vector<size_t>& found, const std::string& name) const {
    if (found.size() > 1) warnings_.add(place_, "using the first of {} grids called {}", found.size(), quote(name));
  }

  size_t required(const std::string& name, std::string_view role) const {
    const std::vector<size_t> found = find_grids(grids_, name);
    warn_of_namesakes(found, name);
    if (!found.empty()) return found.front();
    fail("{}: no grid of numbers is called {} to use as {}; the file has {}", place_, quote(name), role,
         list_grids(grids_));
  }

  template <class Accepts>
  std::optional<size_t> first(Accepts accepts) const {
    for (size_t index = 0; index < grids_.size(); ++index) {
      if (std::ranges::count(taken_, index) == 0 && accepts(grids_[index])) return index;
    }
    return std::nullopt;
  }

  /// `names` are in lower case, and the likeliest comes first.
  std::optional<size_t> usual(std::initializer_list<std::string_view> names, bool GridInfo::* type) const {
    for (const std::string_view name : names) {
      const auto index =
          first([&](const GridInfo& grid) { return grid.*type && !grid.is_level_set && lowercase(grid.name) == name; });
      if (index) return index;
    }
    return std::nullopt;
  }

  std::optional<size_t> likely_density() const {
    const auto has_in_name = [](const GridInfo& grid, std::string_view part) {
      return grid.is_scalar && lowercase(grid.name).find(part) != std::string::npos;
    };
    if (const auto index = usual({"density"}, &GridInfo::is_scalar)) return index;
    return first([&](const GridInfo& grid) { return has_in_name(grid, "density") || has_in_name(grid, "smoke"); });
  }

  void choose_density(RoleChoice& roles, bool may_search) const {
    const std::optional<size_t> index = may_search ? likely_density() : std::nullopt;
    if (!index && (roles.flame || roles.temperature)) {
      roles.densities = {roles.temperature ? *roles.temperature : roles.flame.value_or(0)};
      roles.is_soot = true;
      return;
    }
    const size_t chosen = index ? *index : guess_density(roles);
    for (const size_t namesake : grids_called(grids_, grids_[chosen].name)) {
      if (grids_[namesake].is_scalar == grids_[chosen].is_scalar &&
          grids_[namesake].is_level_set == grids_[chosen].is_level_set)
        roles.densities.push_back(namesake);
    }
    if (roles.densities.size() > 1) {
      const std::string name = grids_[chosen].name;
      warnings_.add(place_, "rendering all {} grids called {}; the grid {} is the first alone", roles.densities.size(),
                    quote(name), quote(name + "[0]"));
    }
  }

  size_t guess_density(const RoleChoice& roles) const {
    const auto is_filled = [](const GridInfo& grid) { return grid.is_scalar && grid.active_voxels > 0; };
    std::optional<size_t> index = first([&](const GridInfo& grid) { return is_filled(grid) && is_liquid(grid); });
    if (index) return *index;
    index = first([&](const GridInfo& grid) { return is_filled(grid) && !is_scaffolding(grid); });
    if (!index) index = first(is_filled);
    if (!index) index = roles.color;
    if (!index) index = first([](const GridInfo& grid) { return grid.is_scalar; });
    if (!index) index = first(is_readable);
    if (!index) {
      fail("{}: there is nothing to render, for no grid holds numbers or vectors; the file has {}", place_,
           list_grids(grids_));
    }
    const GridInfo& grid = grids_[*index];
    if (grid.is_vector) {
      warnings_.add(place_, "using the {} of grid {} as density; the file has {}",
                    index == roles.color ? "brightness" : "length", quote(grid.name), list_grids(grids_));
    } else if (grids_.size() > taken_.size() + grids_called(grids_, grid.name).size()) {
      warnings_.add(place_, "using the first grid {} as density; the file has {}", quote(grid.name),
                    list_grids(grids_));
    }
    return *index;
  }

  const std::vector<GridInfo>& grids_;
  std::string place_;
  Warnings& warnings_;
  std::vector<size_t> taken_;
};

}  // namespace

std::vector<size_t> find_grids(const std::vector<GridInfo>& grids, const std::string& name) {
  const size_t open = name.rfind('[');
  if (open == std::string::npos || !name.ends_with(']') || !grids_called(grids, name).empty())
    return grids_called(grids, name);
  const std::vector<size_t> found = grids_called(grids, name.substr(0, open));
  const int64_t number = parse_integer(name.substr(open + 1, name.size() - open - 2)).value_or(-1);
  return number >= 0 && number < std::ssize(found) ? std::vector{found[static_cast<size_t>(number)]}
                                                   : std::vector<size_t>{};
}

GridRoles GridRoles::overridden_by(const GridRoles& other) const {
  const auto pick = [&](std::string GridRoles::* role) { return (other.*role).empty() ? this->*role : other.*role; };
  return {pick(&GridRoles::density), pick(&GridRoles::temperature), pick(&GridRoles::flame), pick(&GridRoles::color),
          pick(&GridRoles::velocity)};
}

std::vector<size_t> RoleChoice::all() const {
  std::vector<size_t> indices = densities;
  for (const std::optional<size_t>& index : {temperature, flame, color}) {
    if (index && std::ranges::count(indices, *index) == 0) indices.push_back(*index);
  }
  for (const size_t index : velocity) {
    if (std::ranges::count(indices, index) == 0) indices.push_back(index);
  }
  return indices;
}

std::vector<size_t> find_velocity(const std::vector<GridInfo>& grids, const std::string& name) {
  const auto find = [&](const std::string& wanted, bool GridInfo::* type) {
    return static_cast<size_t>(
        std::ranges::find_if(grids,
                             [&](const GridInfo& grid) { return grid.*type && lowercase(grid.name) == wanted; }) -
        grids.begin());
  };
  for (const std::string& stem :
       name.empty() ? std::vector<std::string>{"vel", "velocity", "v"} : std::vector{lowercase(name)}) {
    if (const size_t index = find(stem, &GridInfo::is_vector); index < grids.size()) return {index};
    for (const char* joint : {".", "_", ""}) {
      std::vector<size_t> axes;
      for (const char axis : {'x', 'y', 'z'}) axes.push_back(find(stem + joint + axis, &GridInfo::is_scalar));
      if (std::ranges::count(axes, grids.size()) == 0) return axes;
    }
  }
  return {};
}

RoleChoice choose_roles(const std::vector<GridInfo>& grids, const GridRoles& wanted, const Path& path,
                        Warnings& warnings) {
  return RoleChooser(grids, path, warnings).choose(wanted);
}

size_t choose_density_grid(std::vector<GridInfo> grids, const std::string& wanted, const Path& path,
                           Warnings& warnings) {
  if (std::ranges::none_of(grids, &GridInfo::is_scalar))
    fail("{}: no grid of numbers is there to use as density; the file has {}", path.string(), list_grids(grids));
  for (GridInfo& grid : grids) grid.is_vector = false;  // so that none is chosen
  return RoleChooser(grids, path, warnings).choose_one_density(wanted);
}

RoleChoice matching_roles(const std::vector<GridInfo>& grids, const RoleChoice& roles,
                          const std::vector<GridInfo>& their_grids) {
  const auto match = [&](std::optional<size_t> index) -> std::optional<size_t> {
    if (!index) return std::nullopt;
    const std::string& name = their_grids[*index].name;
    const std::vector<size_t> theirs = grids_called(their_grids, name), ours = grids_called(grids, name);
    const auto number = static_cast<size_t>(std::ranges::find(theirs, *index) - theirs.begin());
    return number < ours.size() ? std::optional(ours[number]) : std::nullopt;
  };
  RoleChoice matched{{}, match(roles.temperature), match(roles.flame), match(roles.color), roles.is_soot};
  if (roles.densities.size() > 1) {
    matched.densities = grids_called(grids, their_grids[roles.densities[0]].name);
  } else if (const auto index = match(roles.densities.at(0))) {
    matched.densities = {*index};
  }
  return matched;
}

}  // namespace sundog
