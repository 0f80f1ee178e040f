#include "app/jobs/checkpoint.h"

namespace sundog {
namespace {

/// With several shards, the number of samples decides which are whose.
Identity with_share(const Film& film) {
  Identity identity = film.identity;
  if (film.shard.count == 1) return identity;
  identity["--shard"] = fmt::format("{}/{}", film.shard.index, film.shard.count);
  identity["--spp"] = std::to_string(film.samples);
  return identity;
}

Film read_own_checkpoint(const Path& path, const Film& wanted) {
  try {
    Film film = read_film(path);
    if (film.frames.has_value() != wanted.frames.has_value())
      fail("{}: the checkpoint is that of {}", path.string(), film.frames ? "several frames" : "a single image");
    if (const std::string differences = list_differences(with_share(film), with_share(wanted)); !differences.empty())
      fail("{}: the checkpoint is that of another render: {}", path.string(), differences);
    return film;
  } catch (const Error& error) {
    fail("{}. The file is left as it is; to start afresh, remove it or name another", error.what());
  }
}

}  // namespace

std::optional<Film> open_checkpoint(const Options& options, const Film& wanted) {
  const Path& path = options.checkpoint;
  if (path.empty()) return std::nullopt;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    if (options.resumes) tell(options, "There is no {} yet; starting afresh.", path.string());
    return std::nullopt;
  }
  Film film = read_own_checkpoint(path, wanted);
  if (!options.resumes) {
    const Path kept = Path(path) += ".old";
    if (std::rename(path.c_str(), kept.c_str()) != 0) throw WriteError(kept, errno);
    fmt::print(stderr,
               "sundog: warning: {}: starting afresh, since --resume was not given; the checkpoint is kept as {}\n",
               path.string(), kept.string());
    return std::nullopt;
  }
  if (film.frames) return film;
  const FilmState& state = film.state;
  const double samples = static_cast<double>(state.end_path - state.first_path) / static_cast<double>(state.pixels());
  if (state.end_path > state.pixels() * wanted.samples)
    fail("{}: the checkpoint has {:.6g} samples a pixel, and samples cannot be taken away; --spp must be at least {}",
         path.string(), samples, std::ceil(samples));
  tell(options, "Resuming {} at {:.6g} samples a pixel.", path.string(), std::floor(samples * 10) / 10);
  return film;
}

void protect_other_part(const Path& path, const Film& wanted) {
  Film there;
  try {
    there = read_film_header(path);
  } catch (const Error&) {
    return;  // like any output, it is replaced
  }
  if (there.identity == wanted.identity && there.samples == wanted.samples && there.shard.count == wanted.shard.count &&
      there.shard.index != wanted.shard.index)
    fail("{}: it holds part {}/{} of this image; give each part a name of its own, such as part.#.film", path.string(),
         there.shard.index, there.shard.count);
}

}  // namespace sundog
