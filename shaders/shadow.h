// The stage for shadow rays that no surface blocked.
#pragma once

#include "shaders/medium.h"

namespace sundog {

template <bool HasMedia, Media Kind = Media::Rich>
SUNDOG_HD void deliver_light(const RenderView& view, const ShadowRay& shadow) {
  add_light(view, {HasMedia ? attenuate_in_media<Kind>(view, shadow) : shadow.light.value, shadow.light.pixel}, 1,
            shadow.notes.route);
}

}  // namespace sundog
