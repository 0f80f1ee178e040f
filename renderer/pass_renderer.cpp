#include "renderer/pass_renderer.h"

#include "core/parallel.h"

namespace sundog {

void render_passes(Backend& backend, RenderView view, const PassPlanes& planes, SideQueue* side) {
  view.passes = planes;
  const auto run = [&](size_t begin, size_t end) {
    const Wavefront wave{.first_new_number = begin};
    const auto count = static_cast<uint32_t>(end - begin);
    side != nullptr ? side->run(Stage::Passes, view, wave, count) : backend.run(Stage::Passes, view, wave, count);
  };
  for (const PassGroup group :
       {PassGroup::Centre, PassGroup::Filtered, PassGroup::Guides, PassGroup::Mattes, PassGroup::Motion}) {
    bool is_wanted = group == PassGroup::Guides && !planes.guide_albedo.empty();
    for (const auto& [name, pass] : pass_names)
      is_wanted |= !is_light(pass) && group_of(pass) == group && !planes[pass].empty();
    if (!is_wanted) continue;
    view.pass_group = group;
    if (group == PassGroup::Motion) view.scene.surfaces.segment_roots = view.step_root;  // it comes last
    const size_t pixels = view.film_pixels();
    if (backend.is_gpu()) {
      // Under a watchdog, a launch follows about as many rays as a full wavefront holds.
      const uint32_t samples =
          group == PassGroup::Mattes ? view.matte_samples : max(planes.guide_samples, filtered_samples);
      const size_t batch = backend.preferred_capacity() / (backend.has_watchdog() ? samples : 1);
      for (size_t begin = 0; begin < pixels; begin += batch) run(begin, min(begin + batch, pixels));
    } else {
      parallel_ranges(pixels, 64, run);
    }
  }
  if (side == nullptr) backend.wait();
}

}  // namespace sundog
