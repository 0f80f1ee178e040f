// Which of a scene's lights belong to each named group.
#pragma once

#include "scene/flat/flat_lights.h"

namespace sundog {

/// Something that gives light, with what users call it.
struct NamedLight {
  enum class List : uint8_t { Lights, Shapes, Media };
  List list;
  uint32_t index;
  std::string_view kind;
  std::string name, label;
};

/// `shapes` are those of the flat scene: the geometry's, and then one for each medium with a grid.
std::vector<NamedLight> name_lights(const Scene& scene, const FlatGeometry& geometry, const FlatLights& lights,
                                    std::span<const ShapeRecord> shapes);

/// As in LightGroups, by NamedLight::List.
struct GroupTables {
  std::array<std::vector<uint8_t>, 3> lists;
  uint32_t of_background = 0;
};

/// A light goes to the first group that has its name, or else its label, or else its kind. Throws, with the known
/// names, if a member is none of them.
GroupTables group_lights(std::span<const NamedLight> lights, std::span<const LightGroup> groups);

}  // namespace sundog
