#include "renderer/film_state.h"

#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "shaders/develop.h"

namespace sundog {
namespace {

/// For reading only.
FilmView view_of_film(const FilmState& film) {
  const auto span = [&](FilmPlane plane) {
    return Span<int64_t>{const_cast<int64_t*>(film.plane(plane).data()), film.plane(plane).size()};
  };
  return {.fine = span(FilmPlane::Fine),
          .coarse = span(FilmPlane::Coarse),
          .coverage = span(FilmPlane::Coverage),
          .ground_fine = span(FilmPlane::GroundFine),
          .ground_coarse = span(FilmPlane::GroundCoarse),
          .stops = span(FilmPlane::Stops),
          .first_sample = static_cast<uint32_t>(film.first_path / film.pixels()),
          .image_sums = 3 * film.pixels(),
          .is_cut_out = film.is_cut_out,
          .layers = film.layers,
          .layer_fine = span(FilmPlane::LayerFine),
          .layer_coarse = span(FilmPlane::LayerCoarse)};
}

/// Calls visit(row-major pixel, its samples).
template <class Visit>
void for_each_film_pixel(const FilmState& film, const FilmView& view, const Visit& visit) {
  const auto width = static_cast<uint32_t>(film.width), height = static_cast<uint32_t>(film.height);
  const auto visit_place = [&](size_t place) {
    const auto order = static_cast<uint32_t>(place);
    visit(pixel_in_order(order, width, height), samples_taken(view, width, height, film.end_path, order));
  };
  parallel_for(film.pixels(), visit_place, 4096);
}

/// Wraps as the film's atomic additions do, whatever a file held.
int64_t wrapping_sum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

}  // namespace

size_t plane_size(FilmPlane plane, int width, int height) {
  const size_t pixels = static_cast<size_t>(width) * static_cast<size_t>(height);
  switch (plane) {
    case FilmPlane::Fine:
    case FilmPlane::Coarse:
    case FilmPlane::LayerFine:
    case FilmPlane::LayerCoarse:
    case FilmPlane::Coverage: return 3 * pixels;
    case FilmPlane::GroundFine:
    case FilmPlane::GroundCoarse: return 3 * pixels * ground_layers;
    case FilmPlane::Half: return 4 * pixels;
    case FilmPlane::Stops: break;
  }
  return size_t{tiles_along(static_cast<uint32_t>(width))} * tiles_along(static_cast<uint32_t>(height));
}

void validate_film(const FilmState& film, const std::string& place) {
  require_image_size(film.width, film.height, place);
  if (film.first_path > film.end_path || film.first_path % film.pixels() != 0 ||
      film.end_path > film.pixels() * max_samples || (film.is_adaptive() && film.first_path > 0))
    fail("{}: paths {} to {} are no range of this film", place, film.first_path, film.end_path);
  for (const auto& [name, plane] : film_planes) {
    const bool is_due = plane == FilmPlane::GroundCoarse ? film.has(FilmPlane::GroundFine)
                        : plane == FilmPlane::Half       ? film.is_adaptive()
                                                         : plane <= FilmPlane::Coarse || film.has(plane);
    const size_t one = plane_size(plane, film.width, film.height);
    const bool has_tint = (plane == FilmPlane::GroundFine || plane == FilmPlane::GroundCoarse) &&
                          film.plane(FilmPlane::GroundFine).size() > one;
    const size_t size = plane >= FilmPlane::LayerFine ? one * film.layers.count()
                        : has_tint                    ? one + 3 * film.pixels()
                        : is_due                      ? one
                                                      : 0;
    if (film.plane(plane).size() != size)
      fail("{}: the film's plane '{}' has {} values instead of {}", place, name, film.plane(plane).size(), size);
  }
  const auto samples = static_cast<int64_t>(film.end_path / film.pixels());
  if (std::ranges::any_of(film.plane(FilmPlane::Stops), [&](int64_t stop) { return stop < 0 || stop > samples; }))
    fail("{}: a pixel stopped at a sample that the film does not hold", place);
}

void append_film(FilmState& film, const FilmState& later) {
  validate_film(film, "the earlier film");
  validate_film(later, "the later film");
  const auto has_same = [&](const Named<FilmPlane>& plane) { return film.has(plane.value) == later.has(plane.value); };
  if (film.width != later.width || film.height != later.height || film.sensitivity != later.sensitivity ||
      film.layers != later.layers || !std::ranges::all_of(film_planes, has_same))
    fail("films of different sizes or settings cannot be added");
  if (film.is_adaptive()) fail("films that were sampled adaptively cannot be added");
  if (film.end_path != later.first_path)
    fail("a film that ends at path {} cannot be followed by one that starts at {}", film.end_path, later.first_path);
  for (const auto& [name, plane] : film_planes) {
    film.plane(plane).resize(max(film.plane(plane).size(), later.plane(plane).size()));  // for the ground's tint
    std::ranges::transform(film.plane(plane), later.plane(plane), film.plane(plane).begin(), wrapping_sum);
  }
  film.end_path = later.end_path;
  film.rays += later.rays;
  film.nonfinite_samples += later.nonfinite_samples;
}

std::vector<uint32_t> sample_counts(const FilmState& film) {
  validate_film(film, "the film");
  std::vector<uint32_t> counts(film.pixels());
  for_each_film_pixel(film, view_of_film(film), [&](uint32_t pixel, uint32_t samples) { counts[pixel] = samples; });
  return counts;
}

DevelopedFilm develop(const FilmState& film) {
  validate_film(film, "the film");
  DevelopedFilm result{Image(film.width, film.height),
                       std::vector<float>(film.has(FilmPlane::Coverage) ? film.pixels() : 0)};
  const FilmView view = view_of_film(film);
  for_each_film_pixel(film, view, [&](uint32_t pixel, uint32_t samples) {
    const Layer value = develop_pixel(view, pixel, samples);
    result.image.pixels[pixel] = value.color * film.sensitivity;
    if (!result.alpha.empty()) result.alpha[pixel] = value.coverage;
  });
  for (uint32_t index = 0; index < film.layers.count(); ++index) {
    Image& image = result.layers.emplace_back(film.width, film.height);
    const FilmView layer = view.layer(index);
    for_each_film_pixel(film, view, [&](uint32_t pixel, uint32_t samples) {
      image.pixels[pixel] = develop_pixel(layer, pixel, samples).color * film.sensitivity;
    });
  }
  return result;
}

}  // namespace sundog
