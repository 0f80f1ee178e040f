#include "renderer/film_buffers.h"

#include <utility>

namespace sundog {
namespace {

/// The length of each array, or 0 where the settings do without.
struct FilmSizes {
  explicit FilmSizes(const RenderSettings& settings)
      : pixels(static_cast<size_t>(settings.width) * static_cast<size_t>(settings.height)),
        color(of(FilmPlane::Fine, settings, true)),
        coverage(of(FilmPlane::Coverage, settings, settings.has_alpha())),
        ground(of(FilmPlane::GroundFine, settings, settings.shows_ground())),
        half(of(FilmPlane::Half, settings, settings.noise > 0)),
        tiles(of(FilmPlane::Stops, settings, settings.noise > 0)) {}

  static size_t of(FilmPlane plane, const RenderSettings& settings, bool is_needed) {
    return is_needed ? plane_size(plane, settings.width, settings.height) : 0;
  }

  size_t sums() const { return 2 * (color + ground) + coverage + half + tiles; }
  size_t alpha() const { return coverage > 0 ? pixels : 0; }
  size_t places() const { return tiles > 0 ? pixels : 0; }

  size_t pixels, color, coverage, ground, half, tiles;
};

}  // namespace

FilmBuffers FilmBuffers::allocate(Memory& memory, const RenderSettings& settings) {
  const FilmSizes sizes(settings);
  return {memory.allocate<int64_t>(sizes.sums()), memory.allocate<int64_t>(1),
          memory.allocate<Rgb>(sizes.pixels),     memory.allocate<float>(sizes.alpha()),
          memory.allocate<float>(sizes.tiles),    memory.allocate<uint32_t>(sizes.places())};
}

bool FilmBuffers::can_hold(const RenderSettings& settings) const {
  const FilmSizes sizes(settings);
  return sizes.sums() <= sums.size && sizes.pixels <= means.size && sizes.alpha() <= alpha.size &&
         sizes.tiles <= squared_errors.size && sizes.places() <= places.size;
}

FilmView FilmBuffers::film(const RenderSettings& settings) const {
  const FilmSizes sizes(settings);
  int64_t* next = sums.data;
  const auto take = [&next](size_t count) { return Span<int64_t>{std::exchange(next, next + count), count}; };
  FilmView view{.fine = take(sizes.color + sizes.ground),
                .coarse = take(sizes.color + sizes.ground),
                .nonfinite = nonfinite.data,
                .coverage = take(sizes.coverage),
                .half = take(sizes.half),
                .stops = take(sizes.tiles),
                .alpha = {alpha.data, sizes.alpha()}};
  view.ground_fine = {view.fine.data + sizes.color, sizes.ground};
  view.ground_coarse = {view.coarse.data + sizes.color, sizes.ground};
  return view;
}

FilmView FilmBuffers::empty_film(Memory& memory, const RenderSettings& settings) const {
  memory.clear(sums.data, FilmSizes(settings).sums() * sizeof(int64_t));
  memory.clear(nonfinite.data, sizeof(int64_t));
  return film(settings);
}

}  // namespace sundog
