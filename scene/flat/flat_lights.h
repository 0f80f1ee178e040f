// The scene's lights in one list, with what chooses among them.
#pragma once

#include <span>

#include "core/memory.h"
#include "materials/texture.h"
#include "scene/flat/light_records.h"
#include "scene/flat/light_tree_builder.h"

namespace sundog {

struct FlatGeometry;
struct Scene;
struct ShapeRecord;

/// How a light is chosen among the lamps, which are the points, spots, triangles and spheres.
enum class LightChoice : uint8_t {
  Automatic,  ///< By a table if there are few, which is quicker, and otherwise by the tree.
  Power,      ///< In proportion to power alone: the yardstick for the others.
  Tree
};

constexpr size_t max_lamps_without_tree = 16;

struct FlatLights {
  std::vector<Light> lights;
  std::vector<float> cdf;
  uint32_t at_infinity = 0, key = 0;
  LightTree tree;

  LightsView view(Memory& memory, const EnvironmentView& environment) const {
    const uint32_t tree_bin = tree.nodes.empty() ? no_index : static_cast<uint32_t>(cdf.size()) - 2;
    return {memory.share(lights), {memory.share(cdf)}, at_infinity, environment, key, tree.view(memory), tree_bin};
  }
};

/// The emitters come last, and `light_offset` is moved to match in `shapes`, which start with a copy of the geometry's.
FlatLights flatten_lights(const Scene& scene, const FlatGeometry& geometry, std::span<ShapeRecord> shapes,
                          Textures textures, std::span<const double> fire_powers, LightChoice choice);

/// The same for the geometry's own shapes.
FlatLights flatten_lights(const Scene& scene, FlatGeometry& geometry, Textures textures,
                          std::span<const double> fire_powers = {});

}  // namespace sundog
