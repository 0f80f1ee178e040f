// sundog merge.
#include <algorithm>

#include "app/jobs/checkpoint.h"
#include "app/messages.h"
#include "core/planned_outputs.h"
#include "formats/image/color_view.h"
#include "formats/image/image_file.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

struct FilmPart {
  Path path;
  Film header;
  Identity identity;  ///< With what all parts must share.
};

std::vector<FilmPart> read_parts(const MergeOptions& options, std::vector<std::string>& problems) {
  std::vector<FilmPart> parts;
  for (const Path path : options.parts) {
    try {
      FilmPart part{path, read_film(path)};  // whole, so that all damage is named at once
      part.header.state.planes = {};
      part.header.passes.reset();
      if (part.header.frames) fail("{}: it is the checkpoint of several frames, which need no merging", path.string());
      part.identity = part.header.identity;
      part.identity["--spp"] = std::to_string(part.header.samples);
      part.identity["the number of parts"] = std::to_string(part.header.shard.count);
      parts.push_back(std::move(part));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  return parts;
}

/// The image is the one that most of the parts belong to.
void drop_foreign_parts(std::vector<FilmPart>& parts, std::vector<std::string>& problems) {
  std::map<Identity, size_t> votes;
  for (const FilmPart& part : parts) ++votes[part.identity];
  const FilmPart typical =
      *std::ranges::max_element(parts, {}, [&](const FilmPart& part) { return votes[part.identity]; });
  std::erase_if(parts, [&](const FilmPart& part) {
    if (part.identity == typical.identity) return false;
    problems.push_back(fmt::format("{}: it is a part of another render than {}: {}", part.path.string(),
                                   typical.path.string(), list_differences(typical.identity, part.identity)));
    return true;
  });
}

/// `parts` are sorted.
void check_coverage(const std::vector<FilmPart>& parts, std::vector<std::string>& problems) {
  const uint32_t count = parts.front().header.shard.count;
  uint32_t next = 0;
  const auto skip_to = [&](uint32_t index) {
    constexpr uint32_t max_named = 4;
    if (index > next + max_named) {
      problems.push_back(fmt::format("parts {}/{} to {}/{} are missing", next, count, index - 1, count));
      return;
    }
    for (; next < index; ++next) problems.push_back(fmt::format("part {}/{} is missing", next, count));
  };
  for (size_t i = 0; i < parts.size(); ++i) {
    const Film& film = parts[i].header;
    const uint32_t index = film.shard.index;
    if (index < next)
      problems.push_back(fmt::format("part {}/{} is doubled: {} and {}", index, count, parts[i - 1].path.string(),
                                     parts[i].path.string()));
    skip_to(index);
    next = index + 1;
    const uint32_t first = first_sample_of(index, count, film.samples),
                   end = first_sample_of(next, count, film.samples);
    if (film.state.end_path < film.state.pixels() * end) {
      problems.push_back(fmt::format("{}: part {}/{} is unfinished, with {} of its {} samples; --resume finishes it",
                                     parts[i].path.string(), index, count,
                                     film.state.end_path / film.state.pixels() - first, end - first));
    }
  }
  skip_to(count);
}

void override_display(const MergeOptions& options, Finishing& finishing) {
  RenderSettings& settings = finishing.settings;
  options.display.apply(settings);
  finishing.has_pass_files |= options.has_pass_files;
  for (const auto& [name, value] : describe_render(settings, {}, {})) {
    const auto entry = std::ranges::find(finishing.metadata, name, &Metadata::value_type::first);
    const bool is_shown = name == "sundog:exposure" || name == "sundog:tone-map" || name == "sundog:color-space" ||
                          name.starts_with("sundog:ocio");
    if (is_shown)
      (entry != finishing.metadata.end() ? *entry : finishing.metadata.emplace_back(name, "")).second = value;
  }
}

void write_merged_image(const Path& output, Film film) {
  Finishing& finishing = film.finishing;
  if (!is_linear(output_format(output))) load_color_view(finishing.settings);
  Warnings warnings;
  check_finishing(finishing, output, warnings);
  print_warnings(warnings);
  for (const Path& file : output_files(output, finishing.settings, finishing.has_pass_files)) require_no_film(file);
  require_writable_outputs(output, finishing.settings, finishing.has_pass_files);
  const auto denoiser =
      finishing.settings.denoises ? std::make_unique<Denoiser>(Device({DeviceRequest::Kind::Cpu})) : nullptr;
  print_warnings(finish_image(output, host_frames(develop(film.state), std::move(film.passes).value_or(PassResult{})),
                              finishing, denoiser.get()));
}

}  // namespace

ExitStatus run_merge(const MergeOptions& options) {
  require_writable(options.output);
  PlannedOutputs{options.output}.require_all_spared(options.parts);
  std::vector<std::string> problems;
  std::vector<FilmPart> parts = read_parts(options, problems);
  if (!parts.empty()) {
    drop_foreign_parts(parts, problems);
    std::ranges::sort(parts, {}, [](const FilmPart& part) { return std::tie(part.header.shard.index, part.path); });
    check_coverage(parts, problems);
  }
  for (const std::string& problem : problems) say("sundog: error: {}", problem);
  if (!problems.empty()) return ExitStatus::Failed;

  Film whole = read_film(parts.front().path);
  if (!whole.passes && (!whole.finishing.settings.passes.empty() || whole.finishing.settings.denoises))
    fail("{}: the part is unfinished, without its passes; --resume finishes it", parts.front().path.string());
  for (const FilmPart& part : std::span(parts).subspan(1)) {
    const Finishing &own = part.header.finishing, &first = whole.finishing;
    if (own.settings.passes != first.settings.passes || own.settings.denoises != first.settings.denoises ||
        own.settings.exposure != first.settings.exposure || own.settings.tone_map != first.settings.tone_map) {
      say("sundog: warning: {}: its passes, denoising, exposure or tone map differ; those of {} are used",
          part.path.string(), parts.front().path.string());
    }
    append_film(whole.state, read_film(part.path).state);
  }
  whole.shard = {};
  override_display(options, whole.finishing);
  warn_of_idle_exposure(options.display, options.output);
  const std::string summary = fmt::format("{}x{}, {}{} samples a pixel", whole.state.width, whole.state.height,
                                          whole.state.is_adaptive() ? "up to " : "", whole.samples);
  if (is_film_name(options.output)) {
    protect_earlier_film(options.output, whole);
    write_film(options.output, whole);
  } else {
    write_merged_image(options.output, std::move(whole));
  }
  tell(options, "Wrote {}: {}, from {} part{}.", options.output.string(), summary, parts.size(),
       parts.size() == 1 ? "" : "s");
  return ExitStatus::Done;
}

}  // namespace sundog
