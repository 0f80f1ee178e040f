#include "formats/sequence.h"

#include <algorithm>
#include <set>

#include "scene/scene.h"

namespace sundog {
namespace {

constexpr size_t surveyed_frames = 5;

/// The largest file first, since it is the likeliest to have every grid; then others from the first to the last.
std::vector<int64_t> frames_to_survey(const std::map<int64_t, Path>& frames) {
  std::vector<int64_t> all;
  all.reserve(frames.size());
  for (const auto& [number, path] : frames) all.push_back(number);
  std::vector<int64_t> chosen{std::ranges::max(all, {}, [&](int64_t number) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(frames.at(number), error);
    return error ? 0 : bytes;
  })};
  for (size_t i = 0; i + 1 < surveyed_frames; ++i) {
    const int64_t number = all[i * (all.size() - 1) / (surveyed_frames - 2)];
    if (std::ranges::count(chosen, number) == 0) chosen.push_back(number);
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

std::map<double, Path> Sequences::files_around(const Path& input, const Path& own, double first, double last) const {
  const std::map<int64_t, Path>& all = frames_.at(input);
  const auto now = std::ranges::find(all, own, &std::pair<const int64_t, Path>::second);
  if (now == all.end()) return {};
  const auto since_now = [now](auto frame) { return static_cast<double>(frame->first - now->first); };
  // The frame before stands in for a next one that is missing, and the other way round.
  auto low = now, high = now;
  while (low != all.begin() && (since_now(low) > first || (low == now && std::next(now) == all.end()))) --low;
  while (std::next(high) != all.end() && (since_now(high) < last || high == low)) ++high;
  std::map<double, Path> files;
  for (; low != std::next(high); ++low) files[since_now(low)] = low->second;
  return files;
}

void Sequences::note_frames_in(const Path& file, int64_t count) {
  has_frames_ = has_any_in_one_file_ = true;
  std::map<int64_t, Path>& frames = frames_[file];
  while (std::ssize(frames) < count) frames.emplace(frames.size(), file);
}

const SequenceSurvey& Sequences::survey(const Path& input, GridRequest request, const Dress& dress,
                                        Warnings& warnings) {
  request.wants_velocity = false;
  const std::pair key{input, request.identity()};
  if (const auto found = surveys_.find(key); found != surveys_.end()) return found->second;
  std::vector<VolumeGrids> volumes, blank;
  std::string first_error;
  const std::optional<FramePattern> pattern = pattern_in(input);
  const std::map<int64_t, Path>& all = pattern ? frames(input, *pattern) : frames_.at(input);
  const auto add_frame = [&](int64_t frame) {
    try {
      Warnings repeated_later;
      request.scan.frame = pattern ? 0 : frame;
      volumes.push_back(load_volume_grids(all.at(frame), request, volumes.empty() ? warnings : repeated_later));
      const ValueRange values = volumes.back().densities[0].statistics.range;
      // A frame of zeros does not say whether they are labels.
      if (!request.is_labels && volumes.back().is_scan && values.low == 0 && values.high == 0) {
        blank = {std::move(volumes.back())};
        return volumes.pop_back();
      }
      request.is_labels = volumes[0].labels != nullptr;
    } catch (const Error& error) {  // a broken frame is reported when it is rendered
      if (first_error.empty()) first_error = error.what();
    }
  };
  for (const int64_t frame : frames_to_survey(all)) add_frame(frame);
  for (auto frame = all.begin(); volumes.empty() && frame != all.end() && all.size() <= 4 * surveyed_frames; ++frame)
    add_frame(frame->first);
  if (volumes.empty()) volumes = blank;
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
