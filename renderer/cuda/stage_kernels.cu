// The path tracer's stages, for scenes with plain media or none.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {
namespace {

__global__ void __launch_bounds__(stage_block_size)
    resolve_kernel(const __grid_constant__ RenderView view, uint64_t paths, Span<Rgb> image) {
  const uint32_t i = blockIdx.x * stage_block_size + threadIdx.x;
  if (i < image.size) resolve_entry(view, paths, image, i);
}

}  // namespace

StageKernel path_kernel(Stage stage, [[maybe_unused]] const RenderView& view) {
  switch (stage) {
    case Stage::Generate: return entry_kernel<generate_entry, Reads::Numbers, 1>;
    case Stage::Coverage: return entry_kernel<coverage_entry, Reads::NewPaths, 4>;
    case Stage::EstimateNoise: return entry_kernel<noise_entry, Reads::Image, 1>;
#ifndef SUNDOG_CHECKED
    case Stage::Collide: return entry_kernel<collide_entry<Media::Plain>, Reads::Paths, 5>;
    case Stage::Shade:
      return entry_kernel<with_classic_tier<shade_entry<Media::Plain, ShadingTier::Classic>>, Reads::Paths, 5>;
    case Stage::Deliver:
      return view.scene.has_media() ? entry_kernel<deliver_entry<true, Media::Plain>, Reads::Shadows, 5>
                                    : entry_kernel<deliver_entry<false, Media::Plain>, Reads::Shadows, 5>;
    case Stage::Finish: return entry_kernel<with_classic_tier<finish_entry>, Reads::Paths, 1>;
#endif
    default: return nullptr;
  }
}

void launch_resolve(const RenderView& view, uint64_t paths, Span<Rgb> image) {
  resolve_kernel<<<blocks_for(image.size), stage_block_size>>>(view, paths, image);
}

}  // namespace sundog
