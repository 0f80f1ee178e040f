// The raymarcher's stages, and the path tracer's for rich media.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

StageKernel volume_kernel(Stage stage, const RenderView& view) {
  if (!view.needs_rich_media() && !is_checked_build) return nullptr;
  switch (stage) {
    case Stage::Collide: return entry_kernel<collide_entry<>, Reads::Paths, 4>;

#ifndef SUNDOG_CHECKED
    case Stage::Shade:
      return entry_kernel<with_classic_tier<shade_entry<Media::Rich, ShadingTier::Classic>>, Reads::Paths, 4>;
#endif

    case Stage::Deliver: return entry_kernel<deliver_entry<true>, Reads::Shadows, 4>;
    case Stage::TraceIsosurfaces: return entry_kernel<isosurface_entry, Reads::Paths, 4>;
    case Stage::ShadowIsosurfaces: return entry_kernel<isosurface_shadow_entry, Reads::Shadows, 4>;
    case Stage::March:
      return is_lone_march(view) ? entry_kernel<march_entry<true>, Reads::Paths, 5>
                                 : entry_kernel<march_entry<false>, Reads::Paths, 4>;
    case Stage::DeliverMarched:
      return is_lone_march(view) ? entry_kernel<deliver_marched_entry<true>, Reads::Shadows, 8>
                                 : entry_kernel<deliver_marched_entry<false>, Reads::Shadows, 5>;
    case Stage::Inspect:
      return is_lone_opacity(view) ? entry_kernel<inspect_entry<true>, Reads::Numbers, 6>
                                   : entry_kernel<inspect_entry<false>, Reads::Numbers, 4>;
    default: return nullptr;
  }
}

}  // namespace sundog
