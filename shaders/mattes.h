// How much of a pixel each object covers, for Cryptomatte. It repeats the picture's own camera rays, with their times,
// cut-outs and collisions, so the mattes fit its edges.
#pragma once

#include "shaders/pass_values.h"

namespace sundog {

/// The objects that a pixel has seen so far.
class MatteTally {
 public:
  /// Once it is full, a new object takes the place of the last.
  SUNDOG_HD void add(uint32_t id, float weight) {
    int rank = 0;
    while (rank < capacity - 1 && ids_[rank] != id && ids_[rank] != 0) ++rank;
    weight += ids_[rank] == id ? weights_[rank] : 0;
    const auto move = [this](int to, int from) {
      ids_[to] = ids_[from];
      weights_[to] = weights_[from];
    };
    for (; rank > 0 && weights_[rank - 1] < weight; --rank) move(rank, rank - 1);
    for (; rank < capacity - 1 && ids_[rank + 1] != 0 && weights_[rank + 1] > weight; ++rank) move(rank, rank + 1);
    ids_[rank] = id;
    weights_[rank] = weight;
  }

  SUNDOG_HD void store(Span<float> plane, uint32_t pixel, float total) const {
    for (int rank = 0; rank < matte_ranks && ids_[rank] != 0 && weights_[rank] > 0 && total > 0; ++rank) {
      const size_t place = 2 * (size_t{pixel} * matte_ranks + rank);
      plane[place] = static_cast<float>(ids_[rank]);
      plane[place + 1] = min(weights_[rank] / total, 1.0f);
    }
  }

 private:
  static constexpr int capacity = 16;
  uint32_t ids_[capacity] = {};
  float weights_[capacity] = {};
};

SUNDOG_HD void render_matte_pixel(RenderView& view, uint32_t pixel) {
  const SceneView& scene = view.scene;
  MatteTally tally;
  float total = 0;
  SUNDOG_NO_UNROLL
  for (uint32_t sample = 0; sample < view.matte_samples; ++sample) {
    set_exposure(view, pixel, sample);
    PathState path = generate_path(view, pixel, sample);
    const float weight = copysignf(1, path.throughput.value[0]);
    total += weight;
    Hit hit = traverse<Query::Closest, false>(scene.surfaces, path.ray(), {from_camera}, AlphaFilter{&scene, &pixel});
    if (view.traces_isosurfaces()) trace_isosurfaces<Query::Closest>(view, path.ray(), hit);
    if (scene.has_media()) collide_in_media<Media::Rich, false>(view, path, hit);
    if (!hit.found()) continue;
    const uint32_t shape = is_on_mesh(scene, hit) ? shape_of(scene, hit) : no_index;
    if (shape == no_index || !scene.shapes[shape].is_holdout)
      tally.add(1 + object_of(scene, {hit.t, shape, hit.instance, shape == no_index ? hit.instance : no_index}),
                weight);
  }
  tally.store(view.passes[Pass::Cryptomatte], pixel, total);
}

}  // namespace sundog
