// Shading for scenes with principled materials. Their registers and code would slow all others.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

StageKernel principled_kernel(Stage stage, [[maybe_unused]] const RenderView& view) {
  if (stage != Stage::Shade) return nullptr;
#ifndef SUNDOG_CHECKED
  const ShadingTier tier = view.scene.materials.tier;
  if (tier == ShadingTier::Classic) return nullptr;
  if (tier == ShadingTier::MetalRough && !view.needs_rich_media())
    return entry_kernel<shade_entry<Media::Plain, ShadingTier::MetalRough>, Reads::Paths, 4>;
#endif
  return entry_kernel<shade_entry<>, Reads::Paths, 3>;
}

}  // namespace sundog
