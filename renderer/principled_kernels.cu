// Shading for scenes with principled materials. Their registers and code would slow all others.
#include "renderer/entry_kernel.h"

namespace sundog {

StageKernel principled_kernel(Stage stage, const RenderView& view) {
  const Looks looks = view.scene.materials.looks;
  if (stage != Stage::Shade || looks == Looks::Classic) return nullptr;
  if (view.needs_rich_media() || looks == Looks::Layered) return entry_kernel<shade_entry<>, Reads::Paths, 3>;
  return entry_kernel<shade_entry<Media::Plain, Looks::MetalRough>, Reads::Paths, 4>;
}

}  // namespace sundog
