// The scene's lights in one list, with what chooses among them.
#pragma once

#include <span>

#include "scene/flat/light_tree_builder.h"
#include "scene/flat/scene_textures.h"
#include "scene/flat/shape_writer.h"

namespace sundog {

class FlatGeometry;

/// How a light is chosen among the lamps, which are the points, spots, triangles and spheres.
enum class LightChoice : uint8_t {
  Automatic,  ///< By a table if there are few, which is quicker, and otherwise by the tree.
  Power,      ///< In proportion to power alone: the yardstick for the others.
  Tree
};

constexpr size_t max_lamps_without_tree = 16;

/// All that the list depends on.
struct LightSources {
  float environment_radiance = 0;
  std::vector<DistantLight> distant;
  std::vector<double> fire_powers;
  std::vector<PointLight> points;  ///< In the flat scene's coordinates.
  std::vector<Emitter> emitters;
  std::vector<Emission> emissions;  ///< One for each of those.
  SceneTextures textures;           ///< Empty unless one of those has a texture.
  LightChoice choice = LightChoice::Automatic;
  bool has_invisible_emitter = false;

  bool operator==(const LightSources&) const = default;
};

LightSources light_sources_of(const Scene& scene, const FlatGeometry& geometry, std::vector<double> fire_powers = {},
                              LightChoice choice = LightChoice::Automatic);

/// The emitters come last.
struct FlatLights {
  std::vector<Light> lights;
  std::vector<uint32_t> primitive_lights;
  std::vector<float> cdf;
  uint32_t at_infinity = 0, key = 0;
  LightTree tree;
  std::vector<double> powers;  ///< Of each light. For one at infinity it is the irradiance.
  /// In place of `cdf`, if the lamps are so faint beside the sky that scattered rays find them well enough.
  std::vector<float> sky_cdf;
  LightSources sources;
  std::vector<std::shared_ptr<const std::vector<float>>> brightness;  ///< Of each emitter's primitives.

  /// Sets the emitters' `light_offset`.
  void number(std::span<ShapeRecord> shapes) const;

  LightsView view(Memory& memory, const EnvironmentView& environment) const {
    const uint32_t tree_bin = tree.nodes.empty() ? no_index : static_cast<uint32_t>(cdf.size()) - 2;
    return {memory.share(lights),
            {memory.share(cdf)},
            at_infinity,
            environment,
            key,
            tree.view(memory),
            tree_bin,
            memory.share(primitive_lights),
            {memory.share(sky_cdf)}};
  }
};

/// `earlier` itself, if it has the same sources. Otherwise that still spares measuring the same textures again.
std::shared_ptr<const FlatLights> flatten_lights(LightSources sources,
                                                 const std::shared_ptr<const FlatLights>& earlier = nullptr);

/// LightsView::keys, for the ends of the geometry's segments.
std::vector<Light> light_keys(const Scene& scene, const FlatGeometry& geometry,
                              const std::shared_ptr<const FlatLights>& lights);

}  // namespace sundog
