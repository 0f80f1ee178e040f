// The kernels that guiding adds, or puts in place of those in kernel_table.h.
#pragma once

#include "renderer/cuda/kernel_table.h"
#include "renderer/guiding/guided_stages.h"

namespace sundog {

// clang-format off
using GuidedKernelTable = KernelRows<
  KernelRow<Stage::Generate,          Assumes::light_paths,  KernelFile::LightPath,  4, light_path_entry>,
  KernelRow<Stage::Shade,             Assumes::light_paths | Assumes::lean | Assumes::classic,
            KernelFile::LightPath, 4, shade_entry<Media::Plain, ShadingTier::Classic, LightPathShading>>,
  KernelRow<Stage::Shade,             Assumes::light_paths | Assumes::exposed | Assumes::classic,
            KernelFile::LightPath, 4, shade_entry<Media::Plain, ShadingTier::Classic, LightPathShading>>,
  KernelRow<Stage::Shade,             Assumes::light_paths,  KernelFile::LightPath,  3,
            shade_entry<Media::Rich, ShadingTier::Layered, LightPathShading>>,
  KernelRow<Stage::Generate,          Assumes::training,     KernelFile::Learning,   1, training_path_entry>,
  KernelRow<Stage::Learn,             Assumes::nothing,      KernelFile::Learning,   8, learn_entry>,
  KernelRow<Stage::Shade,             Assumes::guided | Assumes::lean | Assumes::classic, KernelFile::Guided, 5,
            shade_entry<Media::Plain, ShadingTier::Classic, GuidedShading>>,
  KernelRow<Stage::Shade,             Assumes::guided | Assumes::lean | Assumes::metal_rough,
            KernelFile::GuidedPrincipled, 4, shade_entry<Media::Plain, ShadingTier::MetalRough, GuidedShading>>,
  KernelRow<Stage::Shade,             Assumes::guided | Assumes::exposed | Assumes::classic, KernelFile::Guided, 5,
            shade_entry<Media::Plain, ShadingTier::Classic, GuidedShading>>,
  KernelRow<Stage::Shade,             Assumes::guided,       KernelFile::GuidedPrincipled, 3,
            shade_entry<Media::Rich, ShadingTier::Layered, GuidedShading>>,
  KernelRow<Stage::Finish,            Assumes::guided | Assumes::lean | Assumes::classic, KernelFile::Guided, 1,
            finish_entry<ShadingTier::Classic, GuidedShading>>,
  KernelRow<Stage::Finish,            Assumes::guided | Assumes::lean | Assumes::metal_rough,
            KernelFile::GuidedPrincipled, 1, finish_entry<ShadingTier::MetalRough, GuidedShading>>>;
// clang-format on

}  // namespace sundog
