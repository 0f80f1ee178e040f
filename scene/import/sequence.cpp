#include "scene/import/sequence.h"

#include <algorithm>

namespace sundog {
namespace {

constexpr size_t surveyed_frames = 5;

/// The largest file first, since it is the likeliest to have every grid; then others from the first to the last.
std::vector<Path> frames_to_survey(const std::map<int64_t, Path>& frames) {
  std::vector<Path> all;
  for (const auto& [number, path] : frames) all.push_back(path);
  std::vector<Path> chosen{std::ranges::max(all, {}, [](const Path& path) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(path, error);
    return error ? 0 : bytes;
  })};
  for (size_t i = 0; i + 1 < surveyed_frames; ++i) {
    const Path& path = all[i * (all.size() - 1) / (surveyed_frames - 2)];
    if (std::ranges::count(chosen, path) == 0) chosen.push_back(path);
  }
  return chosen;
}

VolumeGrids without_grids(const VolumeGrids& volume) {
  return {.infos = volume.infos, .roles = volume.roles, .pose = volume.pose};
}

}  // namespace

std::optional<FramePattern> Sequences::pattern_in(const Path& input) {
  std::error_code error;
  return std::filesystem::exists(input, error) ? std::nullopt : FramePattern::parse(input);
}

const std::map<int64_t, Path>& Sequences::frames(const Path& input, const FramePattern& pattern) {
  const auto [found, is_new] = frames_.try_emplace(input);
  if (is_new) found->second = pattern.existing_frames();
  if (found->second.empty()) fail("{}: no file matches this pattern", input.string());
  return found->second;
}

Path Sequences::frame_path(const Path& input, const FramePattern& pattern, std::optional<int64_t> frame,
                           Warnings& warnings) {
  const std::map<int64_t, Path>& all = frames(input, pattern);
  has_frames_ = true;
  if (frame) return all.contains(*frame) ? all.at(*frame) : pattern.path_of(*frame);
  const auto middle = std::next(all.begin(), std::ssize(all) / 2);
  warnings.add(input.string(), "using frame {} of the sequence, which runs from {} to {}; --frames chooses",
               middle->first, all.begin()->first, all.rbegin()->first);
  return middle->second;
}

const SequenceSurvey& Sequences::survey(const Path& input, const FramePattern& pattern, const GridRequest& request,
                                        Warnings& warnings) {
  const std::tuple key{input, request.roles, request.keeps_signs};
  if (const auto found = surveys_.find(key); found != surveys_.end()) return found->second;
  std::optional<SequenceSurvey> result;
  const auto framing = std::make_shared<Framing>();
  std::optional<Error> first_error;
  const auto add_frame = [&](const Path& path) {
    try {
      Warnings repeated_later;
      GridRequest next = request;
      next.like = result ? &result->fullest : nullptr;
      const VolumeGrids volume = load_volume_grids(path, next, result ? repeated_later : warnings);
      const VolumeSurvey values(volume);
      if (!result) result = {without_grids(volume), values, framing};
      result->values.merge(values);
      for (const Medium& medium : automatic_media(volume, values, std::nullopt)) {
        const Framing own = framing_of(medium);
        framing->points.insert(framing->points.end(), own.points.begin(), own.points.end());
        framing->bounds.grow(own.bounds);
      }
    } catch (const Error& error) {  // a broken frame is reported when it is rendered
      if (!first_error) first_error = error;
    }
  };
  const std::map<int64_t, Path>& all = frames(input, pattern);
  for (const Path& path : frames_to_survey(all)) add_frame(path);
  for (auto frame = all.begin(); !result && frame != all.end() && all.size() <= 4 * surveyed_frames; ++frame)
    add_frame(frame->second);
  if (!result) throw first_error.value_or(Error(input.string()));
  return surveys_.emplace(key, *std::move(result)).first->second;
}

}  // namespace sundog
