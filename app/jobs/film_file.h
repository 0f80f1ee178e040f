// The .film format, for checkpoints and for the parts of an image. docs/reference/job-files.md describes it.
#pragma once

#include <set>

#include "app/jobs/finishing.h"
#include "app/jobs/identity.h"

namespace sundog {

constexpr uint32_t film_file_version = 1;

/// How far a turntable or a sequence has come.
struct FrameProgress {
  std::set<int64_t> finished;
  int64_t current = 0;  ///< The frame that the film's samples belong to, if it has any.
  Identity content;     ///< Of that frame.
};

struct Film {
  Identity identity;
  Shard shard;
  uint32_t samples = 0;  ///< Of the whole image, when it is finished.
  FilmState state;       ///< Of width 0 between two frames.
  Finishing finishing;
  std::optional<PassResult> passes;  ///< In the first part, once it is finished.
  std::optional<FrameProgress> frames;
};

/// The first sample of a shard; `index` may be the count, which gives the end of the last.
inline uint32_t first_sample_of(uint32_t index, uint32_t count, uint32_t samples) {
  return static_cast<uint32_t>(uint64_t{samples} * index / count);
}

void write_film(const Path& path, const Film& film);
/// Throws, naming the file, if it is no film, is of a later version, is cut short or is damaged.
Film read_film(const Path& path);
/// The same without the arrays, which are neither read nor checked.
Film read_film_header(const Path& path);
/// Whether the file begins as a film does, whatever its name, version or state.
bool has_film_signature(const Path& path);

}  // namespace sundog
