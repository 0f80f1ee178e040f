// The work of the stages that follow rays through volumes, in steps that a warp can share out. They draw the same
// numbers as the general stages, and give the same bits.
//
// A job is begun for an entry of its queue. It then enters a volume, walks and samples while it is busy, and leaves;
// leave() returns true if there is another volume to enter. A GPU keeps `blocks` resident on each multiprocessor, and a
// warp fetches new entries once fewer than `refill_lanes` are busy. Unless `sampling_lanes` is 0, it goes on sampling
// while so many want to. All were tuned on an H100 and an H200.
#pragma once

#include "renderer/queues.h"
#include "shaders/exposure.h"
#include "shaders/march.h"
#include "shaders/shadow.h"

namespace sundog {

/// Where a path's ray meets a surface. Without any, no stage has traced it.
SUNDOG_HD Hit surface_hit(const RenderView& view, const Wavefront& wave, uint32_t i) {
  return view.traces_surfaces() ? wave.hits[i] : Hit{};
}

/// Collide or Deliver, under SceneView::has_like_volumes.
template <bool IsShadow, bool IsLone, class Density>
class TrackedFlight {
 public:
  static constexpr bool is_shadow = IsShadow;
  static constexpr int blocks = 7, refill_lanes = 15, sampling_lanes = 0;

  SUNDOG_HD void begin(const RenderView& view, const Wavefront& wave, uint32_t i) {
    random_ = IsShadow ? path_stream(view, wave.shadows.lights[i].pixel, wave.shadows.keys[i], Purpose::Transmittance)
                       : path_stream(view, wave.current.throughputs[i].pixel, wave.current.histories[i].key,
                                     Purpose::Collision);
    if constexpr (is_flowing<Density>) {
      const Vec2 u = IsShadow
                         ? draw_exposure(view, wave.shadows.lights[i].pixel, wave.shadows.keys[i].sample)
                         : draw_exposure(view, wave.current.throughputs[i].pixel, wave.current.histories[i].key.sample);
      frames_ = mix(view.shutter.x, view.shutter.y, u.y);
    }
    if (IsLone) return;
    if (!IsShadow && !view.traces_surfaces()) wave.hits[i] = {};
    search_ = {};
    find_volume(view, wave, i);
  }

  SUNDOG_HD void enter(const RenderView& view, const Wavefront& wave, uint32_t i) {
    ratio_ = {IsShadow && wave.shadows.blocked[i] != 0 ? 0.0f : 1.0f};
    Ray ray = ray_of(view, wave, i);
    if (ratio_.passed == 0 || (!IsLone && index_ == no_index)) {
      ray.t_max = 0;
      index_ = 0;
    }
    const MediumView& volume = medium(view);
    const float extinction = volume.properties.extinction.x;
    const Ray local = transformed(volume.clip.clipped(ray),
                                  is_flowing<Density> ? volume.flow.world_to_lattice : volume.world_to_grid);
    tracker_.begin(walked_grid(volume), local, extinction, extinction, random_, density_of(volume));
  }

  SUNDOG_HD bool is_walking() const { return tracker_.is_walking(); }
  SUNDOG_HD bool is_sampling() const { return tracker_.is_colliding(); }

  SUNDOG_HD void walk(const RenderView& view) { tracker_.walk(walked_grid(medium(view)), density_of(medium(view))); }

  SUNDOG_HD void sample(const RenderView& view) {
    const MediumView& volume = medium(view);
    tracker_.collide(walked_grid(volume), volume.properties.extinction.x, random_, density_of(volume),
                     [this](float ratio, float u) { return IsShadow ? ratio_.stops(ratio, u) : u < ratio; });
  }

  SUNDOG_HD bool leave(const RenderView& view, const Wavefront& wave, uint32_t i) {
    if (!IsShadow) {
      if (const Flight flight = tracker_.flight(); flight.stopped) {
        wave.hits[i] = {flight.t, medium_collision, IsLone ? 0 : index_};
      } else if (IsLone) {
        wave.hits[i] = surface_hit(view, wave, i);
      }
      return !IsLone && find_volume(view, wave, i);
    }
    if (ratio_.passed == 0) return false;
    Payload light = wave.shadows.lights[i];
    light.value *= ratio_.passed;
    const bool goes_on = !IsLone && find_volume(view, wave, i);
    if (goes_on) {
      wave.shadows.lights[i] = light;
    } else {
      RenderView exposed = view;
      set_shadow_exposure(exposed, light.pixel, wave.shadows.keys[i].sample);
      add_light(exposed, light, 1, wave.shadows.notes_of(i).route);
    }
    return goes_on;
  }

 private:
  SUNDOG_HD const MediumView& medium(const RenderView& view) const {
    return IsLone ? view.scene.lone_medium : view.scene.media[index_];
  }

  SUNDOG_HD static const GridView& walked_grid(const MediumView& volume) {
    return is_flowing<Density> ? volume.flow.density_reach : volume.grid;
  }

  SUNDOG_HD Density density_of(const MediumView& volume) const {
    if constexpr (is_flowing<Density>) {
      return {&volume, frames_};
    } else {
      return {&volume};
    }
  }

  /// A path's ends at the nearest hit so far.
  SUNDOG_HD static Ray ray_of(const RenderView& view, const Wavefront& wave, uint32_t i) {
    Ray ray = IsShadow ? wave.shadows.rays.ray(i) : wave.current.rays.ray(i);
    if (!IsShadow) ray.t_max = IsLone ? surface_hit(view, wave, i).t : wave.hits[i].t;
    return ray;
  }

  SUNDOG_HD bool find_volume(const RenderView& view, const Wavefront& wave, uint32_t i) {
    index_ = search_.next(view.scene.volumes, ray_of(view, wave, i));
    return index_ != no_index;
  }

  Tracker<Density> tracker_;
  PhiloxStream random_{0, 0, 0, 0};
  RatioTracking ratio_;
  VolumeSearch search_;
  uint32_t index_ = 0;
  float frames_ = 0;
};

/// DeliverMarched, for a lone medium.
class MarchedShadow {
 public:
  static constexpr bool is_shadow = true;
  static constexpr int blocks = 8, refill_lanes = 20, sampling_lanes = 12;

  SUNDOG_HD static void begin(const RenderView& /*view*/, const Wavefront& /*wave*/, uint32_t /*i*/) {}

  SUNDOG_HD void enter(const RenderView& view, const Wavefront& wave, uint32_t i) {
    const MediumView& medium = view.scene.lone_medium;
    const ShadowRay shadow = wave.shadows.load(i);
    const Ray local = medium.to_grid(medium.clip.clipped(shadow.ray()));
    sampler_.begin(medium.grid, local, shadow_jitter(view, shadow));
    voxel_depth_ = CoarseSteps::depth_of_voxel(medium, local);
    column_ = 0;
    if (wave.shadows.blocked[i] != 0) sampler_.end();
  }

  SUNDOG_HD bool is_walking() const { return sampler_.needs_cell(); }
  SUNDOG_HD bool is_sampling() const { return sampler_.has_samples(); }

  SUNDOG_HD void walk(const RenderView& view) {
    const MediumView& medium = view.scene.lone_medium;
    sampler_.enter_cell(medium.grid, CoarseSteps{&medium, view.step, voxel_depth_});
  }

  SUNDOG_HD void sample(const RenderView& view) {
    const MediumView& medium = view.scene.lone_medium;
    const CellSampler::Sample sample = sampler_.take(medium.grid);
    column_ = madd(medium.density(sample.value), sample.length, column_);
    if (!(column_ < opaque_column(to_spectrum(medium.properties.extinction)))) sampler_.end();
  }

  SUNDOG_HD bool leave(const RenderView& view, const Wavefront& wave, uint32_t i) const {
    if (wave.shadows.blocked[i] != 0) return false;
    const Payload light = wave.shadows.lights[i];
    const Spectrum extinction = to_spectrum(view.scene.lone_medium.properties.extinction);
    add_light(view, {light.value * marched_transmittance(extinction, column_), light.pixel}, 1);
    return false;
  }

 private:
  CellSampler sampler_;
  float voxel_depth_ = 0, column_ = 0;
};

/// A whole job, for the CPU.
template <class Job>
SUNDOG_HD void flight_entry(const RenderView& view, const Wavefront& wave, uint32_t i) {
  Job flight;
  flight.begin(view, wave, i);
  do {
    flight.enter(view, wave, i);
    while (flight.is_walking() || flight.is_sampling()) {
      while (flight.is_walking()) flight.walk(view);
      if (flight.is_sampling()) flight.sample(view);
    }
  } while (flight.leave(view, wave, i));
}

}  // namespace sundog
