// A scene's textures with their images.
#pragma once

#include "scene/scene.h"

namespace sundog {

struct SceneTextures {
  std::vector<Texture> textures;
  std::vector<std::shared_ptr<const TextureImage>> images;

  std::vector<TextureView> views(Memory& memory) const {
    std::vector<TextureImageView> pixels;
    pixels.reserve(images.size());
    for (const auto& image : images) pixels.push_back(image->view(memory));
    std::vector<TextureView> all;
    for (auto [image, mapping] : textures) {
      if (mapping.channel == Channel::Alpha && !images[image]->has_alpha()) mapping.channel = Channel::Average;
      all.push_back({pixels[image], mapping});
      all.back().image.sampler = images[image]->make_sampler(pixels[image], mapping, memory);
    }
    return all;
  }

  bool operator==(const SceneTextures&) const = default;
};

}  // namespace sundog
