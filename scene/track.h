// How a pose changes around a frame.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/transform.h"

namespace sundog {

/// When a shutter opens and closes, in frames from the frame's own time.
struct Shutter {
  double open = 0, close = 0;

  bool is_used() const { return open != 0 || close != 0; }
  double at(double share) const { return open + (close - open) * share; }
  bool operator==(const Shutter&) const = default;
};

constexpr double max_shutter_frames = 16;

/// Blends the shift, the turn and the stretch apart, as pbrt does. `share` may lie outside 0 to 1.
Transform blend_poses(const Transform& from, const Transform& to, double share);
/// In radians, by the shorter way.
double angle_between(const Transform& from, const Transform& to);

struct Track {
  struct Key {
    double frames;
    Transform pose;
  };
  Transform rest;         ///< The pose that its owner had when the keys were taken.
  std::vector<Key> keys;  ///< At least two, in the order of time.
  bool goes_on = false;   ///< Beyond its keys. Otherwise it stands still there.

  /// The owner's pose so many frames later. If it has been placed elsewhere since, its motion has gone with it.
  Transform moved(const Transform& pose, double frames) const;
};

/// With a key at each of those frames. Null if the pose is `rest` at all of them.
std::shared_ptr<const Track> sampled_track(const Transform& rest, std::span<const double> frames,
                                           const std::function<Transform(size_t)>& pose);
/// At an even pace, before the frame and after it. Null if the two are the same.
std::shared_ptr<const Track> steady_track(const Transform& now, const Transform& next_frame);

}  // namespace sundog
