#include "app/jobs/checkpoint.h"

#include "app/messages.h"
#include "core/planned_outputs.h"
#include "core/text.h"
#include "session/output/metadata.h"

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

/// Samples that are only set aside may have been taken with any guiding.
Film with_guiding_of(Film film, const Film& wanted) {
  film.identity.erase("--guiding");
  if (const auto guiding = wanted.identity.find("--guiding"); guiding != wanted.identity.end())
    film.identity.insert(*guiding);
  return film;
}

Film read_own_checkpoint(const Path& path, const Film& wanted, bool resumes) {
  try {
    Film film = read_film(path);
    migrate_identity(film.identity, wanted.identity);
    if (film.frames.has_value() != wanted.frames.has_value())
      fail("{}: the checkpoint is that of {}", path.string(), film.frames ? "several frames" : "a single image");
    const Identity sought = with_share(resumes ? wanted : with_guiding_of(wanted, film));
    if (const std::string differences = list_differences(with_share(film), sought); !differences.empty())
      fail("{}: the checkpoint is that of another render: {}", path.string(), differences);
    return film;
  } catch (const Error& error) {
    fail("{}. The file is left as it is; to start afresh, remove it or name another", error.what());
  }
}

std::optional<Film> header_if_film(const Path& path) {
  try {
    return read_film_header(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_same_work(const Film& a, const Film& b) {
  return a.frames.has_value() == b.frames.has_value() && with_share(a) == with_share(b);
}

/// `there` is empty if the film cannot be read.
[[noreturn]] void refuse_to_replace(const Path& path, const std::optional<Film>& there, const Film& wanted) {
  const std::string cause = !there          ? "it is damaged, or of a later version"
                            : there->frames ? "it has several frames"
                                            : list_differences(with_share(*there), with_share(wanted));
  fail("{}: it holds the samples of another render: {}. The file is left as it is; remove it, or name another",
       path.string(), cause);
}

/// Of two runs of one render, the one that came further holds all that the other does.
void set_aside(const Path& path, const Film& film) {
  const auto progress = [](const Film& one) {
    return std::pair(one.frames ? one.frames->finished.size() : 0, one.state.end_path);
  };
  Path kept;
  std::optional<Film> older;
  std::error_code ignored;
  for (int copy = 1; copy == 1 || (exists(kept, ignored) && !(older && is_same_work(*older, film))); ++copy) {
    kept = Path(path) += copy == 1 ? ".old" : fmt::format(".old.{}", copy);
    older = header_if_film(kept);
  }
  const bool is_behind = older && progress(*older) > progress(film);
  if (!is_behind && std::rename(path.c_str(), kept.c_str()) != 0) throw WriteError(kept, errno);
  say("sundog: warning: {}: starting afresh, since --resume was not given; {} is kept as {}", path.string(),
      is_behind ? "an earlier run that came further" : "the checkpoint", kept.string());
}

void warn_of_other_version(const Path& path, const Film& film) {
  for (const auto& [name, value] : film.finishing.metadata) {
    if (name == "Software" && value != software_name())
      say("sundog: warning: {}: it is from {}, whose samples may differ from this version's", path.string(),
          quote(value));
  }
}

}  // namespace

std::optional<Film> open_checkpoint(const RenderOptions& options, const Film& wanted) {
  const Path& path = options.checkpoint;
  if (path.empty()) return std::nullopt;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    if (options.resumes) tell(options, "There is no {} yet; starting afresh.", path.string());
    return std::nullopt;
  }
  Film film = read_own_checkpoint(path, wanted, options.resumes);
  if (!options.resumes) {
    set_aside(path, film);
    return std::nullopt;
  }
  warn_of_other_version(path, film);
  if (film.frames) return film;
  const FilmState& state = film.state;
  const double samples = static_cast<double>(state.end_path - state.first_path) / static_cast<double>(state.pixels());
  if (state.end_path > state.pixels() * wanted.samples)
    fail("{}: the checkpoint has {:.6g} samples a pixel, and samples cannot be taken away; --spp must be at least {}",
         path.string(), samples, std::ceil(samples));
  tell(options, "Resuming {} at {}{:.6g} samples a pixel.", path.string(), state.is_adaptive() ? "up to " : "",
       std::floor(samples * 10) / 10);
  return film;
}

void follow_earlier_film(RenderOptions& options) {
  const std::optional<Film> earlier = options.resumes ? header_if_film(options.checkpoint) : std::nullopt;
  if (!earlier) return;
  if (has_only_whole_bricks(earlier->identity)) options.request.load.lays_scans_flat = false;
  if (has_first_volume_rules(earlier->identity)) options.request.load.scene_version = 1;
  if (!is_traced_without_guiding(earlier->identity) || options.request.render.has(&RenderSettings::guiding)) return;
  options.request.render.set("guiding", "off");
  tell(options, "The samples so far were taken without guiding, so --guiding is off.");
}

void protect_earlier_part(const RenderOptions& options, const Film& wanted) {
  const Path& path = options.output;
  if (!has_film_signature(path)) return;  // like any output, it is replaced
  const std::optional<Film> there = header_if_film(path);
  if (there && there->identity == wanted.identity && there->samples == wanted.samples &&
      there->shard.count == wanted.shard.count && there->shard.index != wanted.shard.index)
    fail("{}: it holds part {}/{} of this image; give each part a name of its own, such as part.#.film", path.string(),
         there->shard.index, there->shard.count);
  if (path == options.checkpoint) return;  // open_checkpoint() sees to that
  if (!there || !is_same_work(with_guiding_of(*there, wanted), wanted)) refuse_to_replace(path, there, wanted);
  if (!options.resumes) set_aside(path, *there);
}

void protect_earlier_film(const Path& path, const Film& whole) {
  if (!has_film_signature(path)) return;
  const std::optional<Film> there = header_if_film(path);
  if (!there || there->frames || there->identity != whole.identity) refuse_to_replace(path, there, whole);
  if (there->state.end_path > whole.state.end_path)
    fail("{}: it holds more samples of this image than the parts do; remove it, or name another file", path.string());
}

void require_no_film(const Path& path) {
  if (has_film_signature(path))
    throw FileAtRisk(path.string() + ": it holds a render's samples; remove it, or name another file");
}

}  // namespace sundog
