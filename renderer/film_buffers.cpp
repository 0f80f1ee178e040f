#include "renderer/film_buffers.h"

#include <utility>

namespace sundog {

FilmSizes::FilmSizes(const RenderSettings& settings, const RenderView& view)
    : plan(view.film.layers), is_cut_out(settings.is_cut_out()) {
  const auto of = [&](FilmPlane plane, bool is_needed) {
    return is_needed ? view.images * plane_size(plane, settings.width, settings.height) : 0;
  };
  color = of(FilmPlane::Fine, true);
  coverage = of(FilmPlane::Coverage, settings.has_alpha());
  ground = of(FilmPlane::GroundFine, settings.shows_ground());
  if (ground > 0 && view.scene.has_panes) ground += color;
  layers = color * plan.count();
  half = of(FilmPlane::Half, settings.noise > 0);
  tiles = of(FilmPlane::Stops, settings.noise > 0);
}

FilmBuffers FilmBuffers::allocate(Memory& memory, const FilmSizes& sizes) {
  return {memory.allocate<int64_t>(sizes.sums()), memory.allocate<int64_t>(1),

          memory.allocate<float>(sizes.tiles), memory.allocate<uint32_t>(sizes.places())};
}

bool FilmBuffers::can_hold(const FilmSizes& sizes) const {
  return sizes.sums() <= sums.size && sizes.tiles <= squared_errors.size && sizes.places() <= places.size;
}

FilmView FilmBuffers::film(const FilmSizes& sizes) const {
  int64_t* next = sums.data;
  const auto take = [&next](size_t count) { return Span<int64_t>{std::exchange(next, next + count), count}; };
  FilmView view{.fine = take(sizes.color + sizes.ground),
                .coarse = take(sizes.color + sizes.ground),
                .nonfinite = nonfinite.data,
                .coverage = take(sizes.coverage),
                .half = take(sizes.half),
                .stops = take(sizes.tiles),
                .image_sums = sizes.color,
                .is_cut_out = sizes.is_cut_out,
                .layers = sizes.plan,
                .layer_fine = take(sizes.layers),
                .layer_coarse = take(sizes.layers)};
  view.ground_fine = {view.fine.data + sizes.color, sizes.ground};
  view.ground_coarse = {view.coarse.data + sizes.color, sizes.ground};
  return view;
}

FilmView FilmBuffers::empty_film(Memory& memory, const FilmSizes& sizes) const {
  memory.clear(sums.data, sizes.sums() * sizeof(int64_t));
  memory.clear(nonfinite.data, sizeof(int64_t));
  return film(sizes);
}

}  // namespace sundog
