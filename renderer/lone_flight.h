// The two tracking stages for a scene whose only medium is one grey volume, in steps that a warp can share out.
// They draw the same numbers as the general stages, and give the same bits.
#pragma once

#include "renderer/queues.h"
#include "shaders/shadow.h"

namespace sundog {

inline bool has_lone_flights(const RenderView& view) {
  const MediumView& medium = view.scene.lone_medium;
  return view.scene.has_lone_medium && view.shows_fog(medium) && is_gray(medium.properties.extinction) &&
         !medium.fire.burns();
}

/// Where a path's ray meets a surface. Without any, no stage has traced it.
SUNDOG_HD Hit surface_hit(const RenderView& view, const Wavefront& wave, uint32_t i) {
  return view.traces_surfaces() ? wave.hits[i] : Hit{};
}

/// The flight of entry i of the path queue, or of the shadow queue.
template <bool IsShadow, class Density>
class LoneFlight {
 public:
  static constexpr bool is_shadow = IsShadow;

  SUNDOG_HD static uint32_t queue_size(const Wavefront& wave) {
    return IsShadow ? wave.counters->shadows : wave.counters->paths;
  }
  SUNDOG_HD static uint32_t& cursor(const Wavefront& wave) { return wave.counters->flight_cursors[IsShadow ? 1 : 0]; }

  SUNDOG_HD void begin(const RenderView& view, const Wavefront& wave, uint32_t i) {
    const MediumView& medium = view.scene.lone_medium;
    Ray ray = IsShadow ? wave.shadows.rays.ray(i) : wave.current.rays.ray(i);
    if (!IsShadow) ray.t_max = surface_hit(view, wave, i).t;
    random_ = IsShadow ? path_stream(view, wave.shadows.lights[i].pixel, wave.shadows.keys[i], Purpose::Transmittance)
                       : path_stream(view, wave.current.throughputs[i].pixel, wave.current.histories[i].key,
                                     Purpose::Collision);
    ratio_ = {IsShadow && wave.shadows.blocked[i] != 0 ? 0.0f : 1.0f};
    if (ratio_.passed == 0) ray.t_max = 0;
    const float extinction = medium.properties.extinction.x;
    tracker_.begin(medium.grid, medium.to_grid(medium.clip.clipped(ray)), extinction, extinction, random_,
                   density(view));
  }

  SUNDOG_HD bool is_walking() const { return tracker_.is_walking(); }
  SUNDOG_HD bool is_colliding() const { return tracker_.is_colliding(); }
  SUNDOG_HD bool is_busy() const { return is_walking() || is_colliding(); }

  SUNDOG_HD void walk(const RenderView& view) { tracker_.walk(view.scene.lone_medium.grid, density(view)); }

  SUNDOG_HD void collide(const RenderView& view) {
    const MediumView& medium = view.scene.lone_medium;
    tracker_.collide(medium.grid, medium.properties.extinction.x, random_, density(view),
                     [this](float ratio, float u) { return IsShadow ? ratio_.stops(ratio, u) : u < ratio; });
  }

  SUNDOG_HD void finish(const RenderView& view, const Wavefront& wave, uint32_t i) const {
    const Flight flight = tracker_.flight();
    if (!IsShadow) {
      wave.hits[i] = flight.stopped ? Hit{flight.t, medium_collision, 0} : surface_hit(view, wave, i);
    } else if (ratio_.passed > 0) {
      const Payload light = wave.shadows.lights[i];
      add_light(view, {light.value * ratio_.passed, light.pixel}, 1);
    }
  }

 private:
  SUNDOG_HD static Density density(const RenderView& view) { return Density{&view.scene.lone_medium}; }

  Tracker<Density> tracker_;
  PhiloxStream random_{0, 0, 0, 0};
  RatioTracking ratio_;
};

template <class Job>
SUNDOG_HD void lone_flight_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  Job flight;
  flight.begin(view, wave, i);
  while (flight.is_busy()) {
    while (flight.is_walking()) flight.walk(view);
    if (flight.is_colliding()) flight.collide(view);
  }
  flight.finish(view, wave, i);
}

}  // namespace sundog
