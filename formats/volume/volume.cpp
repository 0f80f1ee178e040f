// Adds volume files, and the frames of sequences of them, to a scene.
#include <algorithm>

#include "bvh/layout.h"
#include "formats/context.h"

namespace sundog {

void ImportContext::add_volume(const Path& input, const VolumeRequest& own) {
  if (Sequences::pattern_in(input)) return read_volume(input, own);
  once(input, [&] { read_volume(input, own); });
}

void ImportContext::read_volume(const Path& input, const VolumeRequest& own) {
  GridRequest request{
      .roles = own.roles.overridden_by(options.roles()),
      .raw = own.raw.value_or(options.raw),
      .keeps_signs = keeps_signs || options.keeps_signs || options.style.needs_signs() || own.style.needs_signs(),
      .lays_scans_flat = options.lays_scans_flat};
  // Whoever states the extinction means it for the stored values, unless they state a transfer function too.
  std::optional<TransferFunction> transfer = options.style.transfer ? options.style.transfer : own.style.transfer;
  if (!transfer && (options.density_scale || own.has_extinction)) transfer.emplace();
  const auto styled = [&](Medium medium) {
    own.style.apply(medium, {});
    options.style.apply(medium, {});
    return medium;
  };
  const auto dress = [&](const VolumeGrids& volume, const VolumeSurvey& survey) {
    std::vector<Medium> media = automatic_media(volume, survey, transfer);
    std::ranges::transform(media, media.begin(), styled);
    return media;
  };
  const std::optional<FramePattern> pattern = Sequences::pattern_in(input);
  const SequenceSurvey* sequence = pattern ? &sequences_->survey(input, *pattern, request, dress, warnings) : nullptr;
  request.like = sequence != nullptr ? &sequence->roles : nullptr;

  const Path path = frame_path(input);
  const auto key = std::tuple(path.lexically_normal(), request.roles, request.keeps_signs);
  // A raw file may be read in several layouts.
  if (!volumes_.contains(key) || own.raw) {
    const VolumeGrids& read = volumes_[key] = load_volume_grids(path, request, warnings);
    std::ranges::copy(read.infos, std::back_inserter(scene.grids));
  }
  const VolumeGrids& volume = volumes_.at(key);
  if (const auto& orientation = sequence != nullptr ? sequence->roles.orientation : volume.orientation;
      orientation && own.gives_orientation)
    scene.orientation = orientation;

  for (Medium& medium :
       automatic_media(volume, sequence != nullptr ? sequence->values : VolumeSurvey(volume), transfer)) {
    const Medium seen = styled(medium);
    const TransferFunction function = seen.transfer.over(seen.value_range());
    std::shared_ptr<const Framing>& framing =
        framings_[{medium.grid, seen.surface_level(), std::string(bytes_of<TransferPoint>(function.points))}];
    if (!framing) framing = sequence != nullptr ? sequence->framing : std::make_shared<Framing>(framing_of(seen));
    medium.framing = framing;
    scene.media.push_back(std::move(medium));
  }
}

void apply_volume_options(const LoadOptions& options, const std::string& place, Scene& scene, Warnings& warnings,
                          size_t first_medium) {
  const bool names_grid = !(options.grid + options.temperature_grid + options.flame_grid + options.color_grid).empty();
  if (scene.grids.empty() && (names_grid || options.density_scale)) {
    warnings.add(place, "ignored the choice of grid or density scale: there is no volume");
  } else if (scene.grids.empty() && options.style.is_given()) {
    warnings.add(place, "ignored the options for volumes: there is none");
  } else if (options.style.sets_fire() && std::ranges::none_of(scene.media, [](const Medium& medium) {
               return medium.fire.glow().grid != nullptr;
             })) {
    warnings.add(place, "ignored the options for fire: there is no temperature or flame grid");
  }
  for (Medium& medium : std::span(scene.media).subspan(first_medium)) {
    if (!medium.grid) continue;
    if (const Boxd box = medium.grid_bounds(); !box.empty() && max_component(max(-box.low, box.high)) > max_coordinate)
      fail("{}: a volume reaches beyond {:g} units, the limit; place it in a scene file with a smaller \"scale\"",
           place, max_coordinate);
    options.style.apply(medium, inverse(medium.to_world));
    if (options.density_scale) set_density_scale(medium, *options.density_scale);
  }
}

}  // namespace sundog
