// The stages that carry rays through media.
//
// A ray is in at most one surface-bound medium at a time, which changes at boundaries, and in any number of free
// volumes and filled shapes. Extinctions add, so each is tracked on its own: the nearest collision wins, and
// transmittances multiply.
#pragma once

#include "shaders/crossings.h"
#include "shaders/film.h"
#include "shaders/sampler.h"
#include "volume/fire.h"

namespace sundog {

/// What holds a medium is no decal, and does not move while the shutter is open. This lets the compiler see it.
SUNDOG_HD BvhView as_still(const BvhView& bvh) {
  return {bvh.nodes, bvh.leaves, bvh.instances, bvh.is_plain, LeafFlag::all ^ LeafFlag::decal, bvh.root};
}

/// Follows the surface-bound medium along a ray, from boundary to boundary.
class BoundMedium {
 public:
  SUNDOG_HD explicit BoundMedium(uint32_t medium) : medium_(medium) {}

  SUNDOG_HD uint32_t medium() const { return medium_; }
  /// Where it began.
  SUNDOG_HD float start() const { return start_; }

  /// Moves past the next boundary. One that lies on the surface where the ray ends is not crossed, so a box of fog may
  /// stand on a floor.
  SUNDOG_HD bool cross(const SceneView& scene, const Ray& ray) {
    Crossing crossing;
    if (scene.boundaries.leaves.empty() || !search_.next(scene, as_still(scene.boundaries), ray, crossing))
      return false;
    if (ray.t_max - crossing.t <= crossing.uncertainty) return false;
    const MediumPair& media = scene.shapes[crossing.shape].appearance.media;
    // Where two media touch, rounding may put the way out of one just after the way into the other.
    const bool has_left = crossing.goes_outside && entered_shape_ != no_index && entered_shape_ != crossing.shape &&
                          crossing.t - start_ <= crossing.uncertainty;
    if (!has_left) medium_ = media.after_crossing(medium_, crossing.goes_outside);
    entered_shape_ = crossing.goes_outside ? no_index : crossing.shape;
    start_ = crossing.t;
    return true;
  }

 private:
  CrossingSearch search_;
  uint32_t medium_, entered_shape_ = no_index;
  float start_ = 0;
};

/// The stretches of a ray inside one filled shape. Each ends at a way out, which is looked for even beyond the ray's
/// end; so nothing needs to know whether the ray started inside.
class FillSpans {
 public:
  /// Narrows `span`, the whole ray, to the next stretch. False when there are no more.
  SUNDOG_HD bool next(const SceneView& scene, const FillView& fill, Ray& span) {
    const Ray local{.origin = fill.world_to_hull.point(span.origin),
                    .direction = fill.world_to_hull.vector(span.direction)};
    bool has_entered = false;
    for (Crossing crossing; start_ < span.t_max && search_.next(scene, as_still(fill.hull), local, crossing);) {
      if (crossing.goes_outside) {
        span = {span.origin, start_, span.direction, min(crossing.t, span.t_max)};
        start_ = crossing.t;
        return true;
      }
      if (!has_entered) start_ = crossing.t;
      has_entered = true;
    }
    return false;
  }

 private:
  CrossingSearch search_;
  float start_ = 0;
};

/// The surface-bound medium where a ray ends, given the one where it starts.
SUNDOG_HD uint32_t bound_medium_at_end(const SceneView& scene, const Ray& ray, uint32_t medium) {
  BoundMedium bound(medium);
  while (bound.cross(scene, ray)) {
  }
  return bound.medium();
}

/// Hands out the stretches of a ray that lie in one medium: those between boundaries, then the fills and the free
/// volumes, roughly front to back.
class MediumSpans {
 public:
  SUNDOG_HD MediumSpans(const Ray& ray, uint32_t medium) : ray_(ray), bound_(medium), first_medium_(medium) {}

  /// The next medium and the ray's stretch in it; no_index when there are no more.
  SUNDOG_HD uint32_t next(const RenderView& view, Ray& span) {
    const SceneView& scene = view.scene;
    span = ray_;
    while (has_more_bound_ && bound_.start() < ray_.t_max) {
      last_medium_ = bound_.medium();
      span.t_min = last_start_ = bound_.start();
      has_more_bound_ = bound_.cross(scene, ray_);
      span.t_max = has_more_bound_ ? bound_.start() : ray_.t_max;
      if (last_medium_ != no_index && view.shows_fog(scene.media[last_medium_])) return last_medium_;
    }
    span = ray_;
    while (true) {
      if (fill_ != no_index && fill_spans_.next(scene, scene.fills[fill_], span)) return scene.fills[fill_].medium;
      const uint32_t item = search_.next(scene.volumes, ray_);
      fill_ = item != no_index && item & fill_item ? item - fill_item : no_index;
      fill_spans_ = {};
      if (item == no_index || (fill_ == no_index && scene.media[item].is_free && view.shows_fog(scene.media[item])))
        return item;
    }
  }

  /// Tells apart the fills that share a medium.
  SUNDOG_HD uint32_t source() const { return fill_; }
  SUNDOG_HD float end() const { return ray_.t_max; }
  /// Later stretches end here.
  SUNDOG_HD void shorten(float t) { ray_.t_max = t; }

  /// The surface-bound medium where the ray now ends, once all stretches were taken.
  SUNDOG_HD uint32_t final_medium(const SceneView& scene) const {
    // Another medium may have ended the ray some boundaries back.
    return ray_.t_max >= last_start_ ? last_medium_ : bound_medium_at_end(scene, ray_, first_medium_);
  }

 private:
  Ray ray_;
  BoundMedium bound_;
  VolumeSearch search_;
  FillSpans fill_spans_;
  uint32_t first_medium_, last_medium_ = no_index, fill_ = no_index;
  float last_start_ = 0;
  bool has_more_bound_ = true;
};

/// The same for a scene with a lone medium.
class LoneSpan {
 public:
  SUNDOG_HD LoneSpan(const Ray& ray, uint32_t /*medium*/) : ray_(ray) {}

  SUNDOG_HD uint32_t next(const RenderView& /*view*/, Ray& span) {
    span = ray_;
    return calls_++ == 0 ? 0 : no_index;
  }

  SUNDOG_HD static uint32_t source() { return no_index; }
  SUNDOG_HD float end() const { return ray_.t_max; }
  SUNDOG_HD void shorten(float t) { ray_.t_max = t; }
  SUNDOG_HD static uint32_t final_medium(const SceneView& /*scene*/) { return no_index; }

 private:
  Ray ray_;
  int calls_ = 0;
};

/// Adds the fire along the part of a ray that the path really flew. The chance of getting that far is the
/// transmittance, so nothing else has to dim it.
SUNDOG_HD void gather_fires(const RenderView& view, const PathState& path, const Ray& flown, PhiloxStream& random) {
  const SceneView& scene = view.scene;
  const uint32_t depth = path.history.key.depth;
  VolumeSearch search;
  for (uint32_t item = search.next(scene.volumes, flown); item != no_index; item = search.next(scene.volumes, flown)) {
    if (item & fill_item || !scene.media[item].fire.burns() || !view.shows_fog(scene.media[item])) continue;
    // A fire that flows is blurred anyway.
    const float voxels = (depth == 0 ? 1.0f : 4.0f) * (scene.exposure.blurs(scene.media[item].flow) ? 2.0f : 1.0f);
    const MarchStep step{voxels, to_unit(random.next().a)};
    const Rgb light =
        gather_fire(scene.media[item], flown, step, path.history.scatter_pdf, scene.exposure, path.notes.behind);
    add_light(view, {path.throughput.value * scene.exposure.wavelengths.unbounded(light), path.throughput.pixel}, depth,
              path.notes.route.from(LightGroups::in(scene.groups.of_medium, item)));
  }
}

/// Replaces `hit` if the path collides in a medium before it, and updates the path's throughput and medium.
template <Media Kind = Media::Rich, bool GathersFire = Kind == Media::Rich>
SUNDOG_HD void collide_in_media(const RenderView& view, PathState& path, Hit& hit) {
  const SceneView& scene = view.scene;
  PathKey& key = path.history.key;
  PhiloxStream random = path_stream(view, path.throughput.pixel, key, Purpose::Collision);
  MediumSpans spans({path.start.origin, 0, path.reach.direction, hit.t}, key.medium_index());
  Ray span;
  for (uint32_t medium = spans.next(view, span); medium != no_index; medium = spans.next(view, span)) {
    // A collision that a nearer one replaces keeps its weight, whose mean beyond the nearer one is 1.
    const Collision collision =
        sample_collision<Kind>(scene.media[medium], span, path.throughput.value, random, scene.exposure);
    path.throughput.value *= collision.weight;
    if (!collision.happened) continue;
    hit = {collision.t, medium_collision, medium};
    spans.shorten(collision.t);
  }
  key.medium = static_cast<uint16_t>(spans.final_medium(scene));
  if (GathersFire) gather_fires(view, path, {path.start.origin, 0, path.reach.direction, hit.t}, random);
}

/// What arrives of a shadow ray that no surface blocks.
template <Media Kind = Media::Rich>
SUNDOG_HD Spectrum attenuate_in_media(const RenderView& view, const ShadowRay& shadow) {
  PhiloxStream random = path_stream(view, shadow.light.pixel, shadow.key, Purpose::Transmittance);
  MediumSpans spans(shadow.ray(), shadow.key.medium_index());
  Spectrum light = shadow.light.value;
  Ray span;
  while (!is_black(light)) {
    const uint32_t medium = spans.next(view, span);
    if (medium == no_index) break;
    light *= estimate_transmittance<Kind>(view.scene.media[medium], span, light, random, view.scene.exposure);
  }
  return light;
}

}  // namespace sundog
