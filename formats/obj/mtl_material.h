// One material as an MTL file states it, and what that looks like.
#pragma once

#include "scene/scene.h"

namespace sundog {

struct MtlMaterial {
  /// Indices of textures.
  struct Maps {
    uint32_t diffuse = no_index, emission = no_index, alpha = no_index, bump = no_index, normal = no_index;
    uint32_t roughness = no_index, metallic = no_index, sheen = no_index;
  };

  std::string name;
  Rgb diffuse = gray(0.7f), emission{}, specular{};
  std::optional<Rgb> filter;
  std::optional<float> exponent, eta, dissolve, transparency;
  std::optional<float> roughness, metallic, sheen, clearcoat, clearcoat_roughness, anisotropy, anisotropy_turns;
  int illumination = 2;
  Maps maps;
  float normal_scale = 1;
  Rgb ambient{};
  bool is_from_blender = false;
};

/// Adds the material to the scene.
Appearance add_mtl_material(const MtlMaterial& mtl, Scene& scene);

}  // namespace sundog
