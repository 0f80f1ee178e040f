// The stages' entries that guiding adds or replaces.
#pragma once

#include "renderer/stages.h"
#include "shaders/guiding/guided_shade.h"
#include "shaders/guiding/learning.h"
#include "shaders/guiding/light_paths.h"

namespace sundog {

struct GuidedShading {
  template <Media Kind, ShadingTier Surfaces, class Cast>
  SUNDOG_HD static bool run(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
    return shade_guided<Kind, Surfaces>(view, path, hit, cast);
  }
};

struct LightPathShading {
  template <Media Kind, ShadingTier Surfaces, class Cast>
  SUNDOG_HD static bool run(const RenderView& view, PathState& path, const Hit& hit, Cast cast) {
    return shade_light_path<Kind, Surfaces>(view, path, hit, cast);
  }
};

SUNDOG_HD void training_path_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  wave.current.store(wave.first_new_slot + i,
                     generate_training_path(view, static_cast<uint32_t>(wave.first_new_number) + i));
}

SUNDOG_HD void light_path_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  wave.current.store(wave.first_new_slot + i, generate_light_path(view, wave.first_new_number + i));
}

SUNDOG_HD void learn_entry(const RenderView& view, const Wavefront& /*wave*/, uint32_t i) { learn(view, i); }

}  // namespace sundog
