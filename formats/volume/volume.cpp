// Adds volume files, and the frames of sequences of them, to a scene.
#include <algorithm>

#include "bvh/layout.h"
#include "core/text.h"
#include "formats/context.h"
#include "formats/scans/signatures.h"
#include "formats/volume/label_map.h"

namespace sundog {
namespace {

/// From a file's coordinates to the scene's, where scans share the space of the first.
Transform volume_placement(const ScanSpace& own, std::optional<Orientation> pose, ScanSpace common, UpAxis up,
                           const Scene& scene) {
  for (const Medium& medium : scene.media) {
    if (medium.scan) common = common.completed_by(medium.scan->space);
  }
  if (up == UpAxis::Own || !pose) return own.to(common);
  if (own.patient) pose = orientation_of(*(common.patient = PatientSpace::Ras));  // a left-handed space is mirrored too
  const Transform stance{cross(pose->up, pose->front), pose->up, pose->front};
  return inverse(stance * turn_to_y_up(up)) * own.to(common);
}

/// The channels to show, each as a name for GridRoles and a colour.
std::vector<std::pair<std::string, Rgb>> choose_channels(const std::vector<GridInfo>& channels,
                                                         const std::string& wanted, const std::string& place,
                                                         Warnings& warnings) {
  constexpr Rgb hues[] = {{0, 1, 0},    {1, 0, 1}, {0, 0.6f, 1},    {1, 0.8f, 0},
                          {1, 0.1f, 0}, {0, 1, 1}, {0.6f, 0.4f, 1}, {1, 1, 1}};
  std::vector<std::string> names;
  std::ranges::transform(channels, std::back_inserter(names), &GridInfo::name);
  std::vector<CaptionPick> picks = parse_picks(wanted, false);
  if (picks.empty() && names.size() > std::size(hues))
    warnings.add(place, "showing the first {} of {} channels; --channels chooses", std::size(hues), names.size());
  for (size_t i = 0; wanted.empty() && i < std::min(names.size(), std::size(hues)); ++i)
    picks.push_back({std::to_string(i)});
  std::vector<std::pair<std::string, Rgb>> chosen;
  for (const CaptionPick& pick : picks) {
    const int64_t number = parse_integer(pick.name).value_or(-1);
    const int64_t index =
        number >= 0 && number < std::ssize(names) ? number : std::ranges::find(names, pick.name) - names.begin();
    if (index == std::ssize(names))
      fail("{}: there is no channel {}; the choices are {}", place, quote(pick.name), list_choices(names));
    chosen.emplace_back(
        fmt::format("{}[{}]", names[index], std::count(names.begin(), names.begin() + index, names[index])),
        pick.color.value_or(channels[index].hue.value_or(hues[chosen.size() % std::size(hues)])));
  }
  return chosen;
}

}  // namespace

void ImportContext::add_volume(const Path& input, const VolumeRequest& own) {
  // A shell makes many inputs of *.dcm, and the first has brought them all.
  const Path name = absolute(input).lexically_normal();
  if (further_slices_.contains(name))
    return warnings.add(input.string(), "this slice's series is in the scene already");
  const ReadLog log;
  const auto read = [&] { read_volume(input, own); };
  Sequences::pattern_in(input) || sequences_->is_in_one_file(input) ? read() : once(input, read);
  if (!find_velocity(scene.grids, grid_request(own).roles.velocity).empty())
    scene.sampled_frames = options.motion_frames;
  if (!looks_like_dicom(input)) return;
  for (const Path& slice : sequences_->slices.try_emplace(name, log.files()).first->second)
    further_slices_.insert(slice.lexically_normal());
  further_slices_.erase(name);
}

GridRequest ImportContext::grid_request(const VolumeRequest& own) const {
  GridRequest request{
      .roles = own.roles.overridden_by(options.roles()),
      .scan = {own.raw.value_or(options.raw), options.series},
      .keeps_signs = keeps_signs || options.keeps_signs || options.style.needs_signs() || own.style.needs_signs(),
      .lays_scans_flat = options.lays_scans_flat,
      .is_labels = options.style.is_labels ? options.style.is_labels : own.style.is_labels,
      .has_first_look = options.scene_version == 1,
      .wants_velocity = options.motion_frames.size() > 1};
  // Whoever says how values are to look means a scan, unless there is another volume that they may mean.
  const bool is_styled = own.is_dressed || own.style.maps_values() || options.style.is_surface ||
                         (listed_volumes <= 1 && (options.style.maps_values() || options.density_scale));
  if (!request.is_labels && (is_styled || request.has_first_look)) request.is_labels = false;
  return request;
}

void ImportContext::read_volume(const Path& input, const VolumeRequest& own) {
  GridRequest request = grid_request(own);
  const std::string place = input.string();
  // Whoever states the extinction means it for the stored values, unless they state a transfer function too.
  std::optional<TransferFunction> transfer = options.style.transfer ? options.style.transfer : own.style.transfer;
  const bool has_extinction = options.density_scale || own.has_extinction;
  if (!transfer && has_extinction) transfer.emplace();
  const auto dress = [&](const VolumeGrids& volume, const VolumeSurvey& survey) {
    std::vector<Medium> media = automatic_media(volume, survey, transfer);
    for (Medium& medium : media) {
      own.style.apply(medium, {});
      options.style.apply(medium, {});
    }
    return media;
  };
  const std::optional<FramePattern> pattern = Sequences::pattern_in(input);
  const bool follows_frame = !pattern && !request.has_first_look && options.frame;
  if (follows_frame) request.scan.frame = *options.frame;

  const auto load = [&](const SequenceSurvey*& sequence) -> const VolumeGrids& {
    GridRequest asked = request;
    if (pattern || (follows_frame && sequences_->is_in_one_file(input))) {
      sequence = &sequences_->survey(input, request, dress, warnings);
      asked.like = &sequence->roles;
      asked.is_labels = sequence->values.is_labels;
    }
    const Path path = frame_path(input);
    // A raw file may be read in several layouts.
    const auto key = std::tuple(path.lexically_normal(), asked.identity(), asked.scan.frame);
    if (!volumes_.contains(key) || own.raw) {
      const bool is_listed = asked.roles != grid_request(own).roles;  // with its first channel
      const VolumeGrids& read = volumes_[key] = load_volume_grids(path, asked, warnings);
      if (!is_listed) std::ranges::copy(read.infos, std::back_inserter(scene.grids));
    }
    const VolumeGrids& volume = volumes_.at(key);
    if (const int64_t frames = volume.scan ? volume.scan->frames : 1; frames > 1) {
      const bool is_sequence = !pattern && !request.has_first_look;
      if (is_sequence) sequences_->note_frames_in(input, frames);
      if (follows_frame) sequence = &sequences_->survey(input, request, dress, warnings);
      if (!follows_frame)
        warnings.add(path.string(), "using the first of {} volumes{}", frames,
                     is_sequence ? "; render --frames chooses" : "");
    }
    return volume;
  };

  const auto add = [&](const VolumeGrids& volume, const SequenceSurvey* sequence, std::optional<Rgb> hue) {
    const VolumeSurvey survey = sequence != nullptr ? sequence->values : VolumeSurvey(volume);
    const std::optional<Orientation> pose = sequence != nullptr ? sequence->roles.orientation : volume.orientation;
    const Transform placement =
        request.has_first_look ? Transform{}
                               : volume_placement(volume.scan.value_or(ScanFacts{}).space, pose, options.scan_space,
                                                  options.volume_up.value_or(volume_up), scene);
    if (pose && own.gives_orientation)
      scene.orientation = {normalize(placement.vector(pose->up)), normalize(placement.vector(pose->front))};
    std::vector<Medium> media = automatic_media(volume, survey, transfer), styled = dress(volume, survey);
    for (size_t i = 0; i < media.size(); ++i) {
      Medium& medium = media[i];
      const TransferFunction function = styled[i].transfer.over(styled[i].value_range());
      std::shared_ptr<const Framing>& framing =
          framings_[{medium.grid, styled[i].surface_level(), std::string(bytes_of<TransferPoint>(function.points))}];
      if (!framing)
        framing = sequence != nullptr ? sequence->framing : std::make_shared<Framing>(framing_of(styled[i]));
      medium.framing = framing;
      medium.velocity = {.axes = volume.velocity, .frame_seconds = 1 / options.model.frame_rate()};
      if (has_extinction) medium.gloss = 0;
      if (hue) medium.properties.albedo = 0.96f * srgb_to_linear(*(medium.hue = hue));
      if (hue) medium.tag = tag_named(volume.infos[volume.roles.densities[0]].name);
      if (!(placement == Transform{})) move_medium(medium, placement);
      if (medium.labels) {
        Medium clipped = medium;
        for (const VolumeStyle* style : {&own.style, &std::as_const(options.style)})
          style->apply(clipped, inverse(placement));
        add_label_surfaces(clipped, parse_picks(options.labels, true), place, scene);
      }
      scene.media.push_back(std::move(medium));
    }
  };

  const SequenceSurvey* sequence = nullptr;
  const VolumeGrids& first = load(sequence);
  const bool has_channels = first.scan && first.scan->is_channel && request.roles.density.empty();
  if (has_channels && request.has_first_look) warnings.add(place, "using the first of {} volumes", first.infos.size());
  if (!has_channels || request.has_first_look) return add(first, sequence, std::nullopt);
  for (const auto& [name, hue] : choose_channels(first.infos, options.channels, place, warnings)) {
    request.roles.density = name == first.infos[0].name + "[0]" ? "" : name;
    const VolumeGrids& channel = load(sequence);
    add(channel, sequence, hue);
  }
}

void apply_volume_options(const LoadOptions& options, const std::string& place, Scene& scene, Warnings& warnings,
                          size_t first_medium) {
  const bool names_grid =
      !(options.grid + options.temperature_grid + options.flame_grid + options.color_grid + options.velocity_grid)
           .empty();
  if (scene.grids.empty() && (names_grid || options.density_scale)) {
    warnings.add(place, "ignored the choice of grid or density scale: there is no volume");
  } else if (scene.grids.empty() && options.style.is_given()) {
    warnings.add(place, "ignored the options for volumes: there is none");
  } else if (options.style.sets_fire() && std::ranges::none_of(scene.media, [](const Medium& medium) {
               return medium.fire.glow().grid != nullptr;
             })) {
    warnings.add(place, "ignored the options for fire: there is no temperature or flame grid");
  }
  if (!options.labels.empty() &&
      std::ranges::none_of(scene.media, [](const Medium& medium) { return medium.labels != nullptr; })) {
    warnings.add(place, "ignored --labels: there is no label map; --as labels makes a scan one");
  } else {
    warn_of_absent_labels(parse_picks(options.labels, true), scene.media, place, warnings);
  }
  if (!options.channels.empty() &&
      std::ranges::none_of(scene.media, [](const Medium& medium) { return medium.hue.has_value(); }))
    warnings.add(place, "ignored --channels: no scan has several, or --grid has chosen one");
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
