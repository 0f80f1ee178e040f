#include "formats/sequence.h"

#include <algorithm>
#include <set>

#include "scene/scene.h"

namespace sundog {
namespace {

constexpr size_t surveyed_frames = 5;

/// The largest file first, since it is the likeliest to have every grid; then others from the first to the last.
std::vector<Path> frames_to_survey(const std::map<int64_t, Path>& frames) {
  std::vector<Path> all;
  all.reserve(frames.size());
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

/// Gives `all` the roles that only `frame` fills.
void add_roles(VolumeGrids& all, const VolumeGrids& frame) {
  const auto adopt = [&](size_t index) { return size_t{append(all.infos, frame.infos[index])}; };
  for (const auto role : {&RoleChoice::temperature, &RoleChoice::flame, &RoleChoice::color}) {
    if (const std::optional<size_t> index = frame.roles.*role; index && !(all.roles.*role))
      all.roles.*role = adopt(*index);
  }
  if (!all.roles.is_soot || frame.roles.is_soot) return;
  all.roles.densities = {adopt(frame.roles.densities[0])};
  all.roles.is_soot = false;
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

std::vector<int64_t> Sequences::all_frames() const {
  std::set<int64_t> numbers;
  for (const auto& [input, frames] : frames_) {
    for (const auto& [number, path] : frames) numbers.insert(number);
  }
  return {numbers.begin(), numbers.end()};
}

Path Sequences::frame_path(const Path& input, const FramePattern& pattern, std::optional<int64_t> frame,
                           Warnings& warnings) {
  const std::map<int64_t, Path>& all = frames(input, pattern);
  has_frames_ = true;
  if (frame) return all.contains(*frame) ? all.at(*frame) : pattern.path_of(*frame);
  const auto middle = std::next(all.begin(), std::ssize(all) / 2);
  warnings.add(input.string(), "using frame {} of the sequence, which runs from {} to {}; render --frames chooses",
               middle->first, all.begin()->first, all.rbegin()->first);
  return middle->second;
}

const SequenceSurvey& Sequences::survey(const Path& input, const FramePattern& pattern, const GridRequest& request,
                                        const Dress& dress, Warnings& warnings) {
  const std::tuple key{input, request.roles, request.keeps_signs};
  if (const auto found = surveys_.find(key); found != surveys_.end()) return found->second;
  std::vector<VolumeGrids> volumes;
  std::string first_error;
  const auto add_frame = [&](const Path& path) {
    try {
      Warnings repeated_later;
      volumes.push_back(load_volume_grids(path, request, volumes.empty() ? warnings : repeated_later));
    } catch (const Error& error) {  // a broken frame is reported when it is rendered
      if (first_error.empty()) first_error = error.what();
    }
  };
  const std::map<int64_t, Path>& all = frames(input, pattern);
  for (const Path& path : frames_to_survey(all)) add_frame(path);
  for (auto frame = all.begin(); volumes.empty() && frame != all.end() && all.size() <= 4 * surveyed_frames; ++frame)
    add_frame(frame->second);
  if (volumes.empty()) throw Error(first_error);

  const auto framing = std::make_shared<Framing>();
  SequenceSurvey result{{.infos = volumes[0].infos, .roles = volumes[0].roles, .orientation = volumes[0].orientation},
                        VolumeSurvey(volumes[0]),
                        framing};
  for (const VolumeGrids& volume : std::span(volumes).subspan(1)) {
    add_roles(result.roles, volume);
    result.values.merge(VolumeSurvey(volume));
  }
  for (const VolumeGrids& volume : volumes) {
    for (const Medium& medium : dress(volume, result.values)) {
      const Framing own = framing_of(medium);
      framing->points.insert(framing->points.end(), own.points.begin(), own.points.end());
      framing->bounds.grow(own.bounds);
    }
  }
  return surveys_.emplace(key, std::move(result)).first->second;
}

}  // namespace sundog
