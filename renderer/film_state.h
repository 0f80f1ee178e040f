// An unfinished image in host memory: what a checkpoint or a shard stores.
#pragma once

#include <array>
#include <vector>

#include "core/image.h"
#include "core/names.h"
#include "scene/passes.h"

namespace sundog {

/// FilmView says what each holds. The first two are always there; the others only if the settings need them.
enum class FilmPlane : uint8_t {
  Fine,
  Coarse,
  Coverage,
  GroundFine,
  GroundCoarse,
  Half,
  Stops,
  LayerFine,
  LayerCoarse
};
constexpr Named<FilmPlane> film_planes[] = {{"fine", FilmPlane::Fine},
                                            {"coarse", FilmPlane::Coarse},
                                            {"coverage", FilmPlane::Coverage},
                                            {"ground-fine", FilmPlane::GroundFine},
                                            {"ground-coarse", FilmPlane::GroundCoarse},
                                            {"half", FilmPlane::Half},
                                            {"stops", FilmPlane::Stops},
                                            {"layers-fine", FilmPlane::LayerFine},
                                            {"layers-coarse", FilmPlane::LayerCoarse}};

/// The length of a plane that is there: without the ground's tint, and for one layer of light.
size_t plane_size(FilmPlane plane, int width, int height);

struct FilmState {
  int width = 0, height = 0;
  /// It holds the path numbers [first_path, end_path). Sample s of the image is those from s * pixels() on, and the
  /// first is the start of a sample. Adaptive sampling passes over the numbers of pixels that have stopped.
  uint64_t first_path = 0, end_path = 0;
  uint64_t rays = 0, nonfinite_samples = 0;
  float sensitivity = 1;
  std::array<std::vector<int64_t>, std::size(film_planes)> planes;
  bool is_cut_out = false;
  LayerPlan layers;

  size_t pixels() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
  std::vector<int64_t>& plane(FilmPlane which) { return planes[static_cast<size_t>(which)]; }
  const std::vector<int64_t>& plane(FilmPlane which) const { return planes[static_cast<size_t>(which)]; }
  bool has(FilmPlane which) const { return !plane(which).empty(); }
  bool is_adaptive() const { return has(FilmPlane::Stops); }
  bool operator==(const FilmState&) const = default;
};

/// Throws, starting with `place`, unless the size, the range and the planes fit together.
void validate_film(const FilmState& film, const std::string& place);

/// Adds a film that starts where `film` ends. Throws if it does not, if the two differ in size or planes, or if they
/// are adaptive.
void append_film(FilmState& film, const FilmState& later);

/// How many samples each pixel has, with rows from the top.
std::vector<uint32_t> sample_counts(const FilmState& film);

struct DevelopedFilm {
  Image image;                ///< Linear. Under RenderSettings::is_cut_out(), premultiplied by the alpha.
  std::vector<float> alpha;   ///< One for each pixel, or none unless the settings had has_alpha().
  std::vector<Image> layers;  ///< As in RenderSettings::light_layers().
};

/// The same bits as the render that the film came from.
DevelopedFilm develop(const FilmState& film);

}  // namespace sundog
