// glTF's materials as principled ones.
#pragma once

#include <map>

#include "formats/gltf/primitive.h"
#include "scene/scene.h"

namespace sundog::gltf {

/// An image of the file, and its encoding.
using ImageKey = std::pair<uint32_t, float>;

struct TextureUse {
  ImageKey image;
  TextureMapping mapping;
};

/// A material before its images are decoded. Its texture indices count within `textures`.
struct Look {
  Material material;
  Appearance appearance;
  std::vector<TextureUse> textures;
  MeshNeeds needs;
  bool is_double_sided = false;
  std::string name;
};

/// An absent `source` gives glTF's default material.
Look read_look(const Asset& asset, const JsonNode& source, Drawing drawing, bool has_punctual_lights,
               Warnings& warnings);

/// Adds the material and its textures. `images` gives places in the scene's list; a texture whose image is not among
/// them is left out.
Appearance add_look(Look look, const std::map<ImageKey, uint32_t>& images, Scene& scene);

}  // namespace sundog::gltf
