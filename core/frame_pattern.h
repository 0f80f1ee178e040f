// File names with a frame number in them: smoke.####.vdb, fire_%d.vdb, shot_%04d.png or pyro.$F4.vdb.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/file.h"

namespace sundog {

class FramePattern {
 public:
  /// Nothing if the file's own name has no place for a number. Of several, the last counts.
  static std::optional<FramePattern> parse(const Path& path);

  Path path_of(std::int64_t frame) const;
  /// The frames that exist, however their numbers are padded. One that is padded as stated wins.
  std::map<std::int64_t, Path> existing_frames() const;

 private:
  Path folder_;
  std::string prefix_, suffix_;
  size_t digits_ = 1;
};

}  // namespace sundog
