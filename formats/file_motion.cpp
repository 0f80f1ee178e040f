// Finds how the inputs move: a model by its animation, and a sequence of meshes by its neighbouring frames.
#include <algorithm>
#include <set>

#include "formats/context.h"
#include "formats/registry.h"

namespace sundog {

void LoadOptions::prepare_for(const RenderSettings& settings) {
  std::set<double> frames(motion_frames.begin(), motion_frames.end());
  std::ranges::copy(sundog::motion_frames(settings), std::inserter(frames, frames.end()));
  for (int step = -shutter_steps; step <= shutter_steps && keeps_motion; ++step)
    frames.insert(static_cast<double>(step) / shutter_steps);
  motion_frames.assign(frames.begin(), frames.end());
  is_spectral |= settings.is_spectral;
}

void ImportContext::add_file_motion(const Format& format, const Path& input, const Path& path, const Mark& mark) {
  const bool is_posed = options.frame || options.model.seconds || !options.model.animation.empty();
  const bool plays = format.kind == FormatKind::Model && is_posed && scene.models.back().duration > 0;
  if (format.kind == FormatKind::Scene || (!plays && path == input)) return;
  scene.sampled_frames = options.motion_frames;
  if (options.motion_frames.size() == 1) return;

  std::map<double, Path> files;
  if (path == input) {
    for (const double frames : options.motion_frames) files[frames] = path;
  } else {
    files = sequences_->files_around(input, path, options.motion_frames.front(), options.motion_frames.back());
  }
  std::vector<double> frames;
  std::vector<Scene> moments;
  for (const auto& [later, file] : files) {
    Warnings repeated;
    Scene moment;
    ImportContext own(moment, options, repeated);
    own.options.model.later_frames = later;
    own.is_moment_ = true;
    own.sequences_ = sequences_;
    own.volumes_ = volumes_;
    own.framings_ = framings_;
    try {
      format.import(file, own);
      own.finish();
    } catch (const Error& error) {
      warnings.add(path.string(), "its motion is found without one of its neighbours: {}", error.what());
      continue;
    }
    volumes_ = std::move(own.volumes_);
    frames.push_back(later);
    moments.push_back(std::move(moment));
  }
  if (frames.size() > 1) add_motion(scene, mark, frames, moments, path.string(), warnings);
}

}  // namespace sundog
