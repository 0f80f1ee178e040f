// What stays the same while the frames of a sequence are loaded one after another.
#pragma once

#include <map>

#include "core/frame_pattern.h"
#include "formats/image/environment_file.h"
#include "formats/replay_cache.h"
#include "formats/volume/automatic_look.h"
#include "scene/edits.h"

namespace sundog {

namespace gltf {
struct Model;
}
namespace stage {
class Model;
}

/// Of a few frames, spread over all that exist. It does not depend on which ones are rendered, so the parts of a
/// sequence match when they are rendered apart.
struct SequenceSurvey {
  VolumeGrids roles;  ///< Every role that any of them fills, without the grids.
  VolumeSurvey values;
  std::shared_ptr<const Framing> framing;
};

/// For one thread at a time.
class Sequences {
 public:
  using Dress = std::function<std::vector<Medium>(const VolumeGrids&, const VolumeSurvey&)>;

  /// The pattern in an input's name, unless a file has that very name.
  static std::optional<FramePattern> pattern_in(const Path& input);

  /// Throws if the frame, or the whole sequence, is missing. Without a frame, takes the middle one and says so.
  Path frame_path(const Path& input, const FramePattern& pattern, std::optional<int64_t> frame, Warnings& warnings);
  /// The files of a pattern that cover the times from `first` to `last`. All count from the frame of `own`.
  std::map<double, Path> files_around(const Path& input, const Path& own, double first, double last) const;

  /// Throws if no frame can be read. `dress` gives a frame the look that it is framed with.
  const SequenceSurvey& survey(const Path& input, GridRequest request, const Dress& dress, Warnings& warnings);

  /// For a file that has a time axis.
  void note_frames_in(const Path& file, int64_t count);
  bool is_in_one_file(const Path& input) const { return frames_.contains(input) && !pattern_in(input); }
  bool has_any_in_one_file() const { return has_any_in_one_file_; }

  /// Where a glTF file is kept once it is read, with all that has been decoded of it.
  std::shared_ptr<gltf::Model>& model(const Path& path) { return models_[path.lexically_normal()]; }
  /// The same for a model that the helper reads, with the choices that it was opened with.
  std::shared_ptr<stage::Model>& stage(const Path& path, const std::string& choices) {
    return stages_[{path.lexically_normal(), choices}];
  }

  /// Of all patterns so far, in rising order.
  std::vector<int64_t> all_frames() const;
  /// Whether loading has got as far as looking for a frame of some sequence.
  bool has_frames() const { return has_frames_; }

  ImageCache images;
  std::map<Path, std::vector<Path>> slices;  ///< Of the series that each DICOM file has brought.
  /// Only for loads whose options differ in nothing but the frame.
  std::optional<ReplayCache> still_inputs;
  SceneEditor editor{environment_from_file};

 private:
  const std::map<int64_t, Path>& frames(const Path& input, const FramePattern& pattern);

  std::map<Path, std::map<int64_t, Path>> frames_;
  std::map<std::pair<Path, GridRequest::Identity>, SequenceSurvey> surveys_;
  std::map<Path, std::shared_ptr<gltf::Model>> models_;
  std::map<std::pair<Path, std::string>, std::shared_ptr<stage::Model>> stages_;
  bool has_frames_ = false, has_any_in_one_file_ = false;
};

}  // namespace sundog
