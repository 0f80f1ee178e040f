// Decides whether a run may go on from a checkpoint.
#pragma once

#include "app/jobs/film_file.h"

namespace sundog {

/// The film to go on from, if there is one and the options say to resume. `wanted` has this run's identity, shard and
/// samples. Throws, and leaves the file alone, if it is damaged or belongs to another render.
std::optional<Film> open_checkpoint(const RenderOptions& options, const Film& wanted);

/// Resumes work as it was begun: without guiding, unless that is asked for, and with scans laid out as by version
/// 0.1.0, whose framing differs a little.
void follow_earlier_film(RenderOptions& options);

/// Throws if the output holds another shard's part of the same image, as when all shards were given one name.
/// This part's own earlier samples are set aside, as a checkpoint's are.
void protect_earlier_part(const RenderOptions& options, const Film& wanted);
/// Throws if a film at `path` holds anything that `whole`, which is merged from parts, does not.
void protect_earlier_film(const Path& path, const Film& whole);
/// For an output that is no film.
void require_no_film(const Path& path);

}  // namespace sundog
