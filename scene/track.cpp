#include "scene/track.h"

#include <algorithm>
#include <cmath>

namespace sundog {
namespace {

Transform weighted_sum(const Transform& a, double of_a, const Transform& b, double of_b) {
  return {a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.origin * of_a + b.origin * of_b};
}

Transform transposed(const Transform& m) {
  return {m.transposed({1, 0, 0}), m.transposed({0, 1, 0}), m.transposed({0, 0, 1})};
}

/// The rotation of the polar decomposition: Shoemake and Duff 1992, "Matrix Animation and Polar Decomposition".
Transform turn_of(const Transform& pose) {
  if (!is_invertible(pose)) return {};
  Transform turn = Transform{pose.x, pose.y, pose.z} * scaling(splat(1 / std::cbrt(pose.determinant())));
  for (int step = 0; step < 64 && std::abs(dot(turn.x, turn.x) + dot(turn.y, turn.y) + dot(turn.z, turn.z) - 3) > 1e-14;
       ++step)
    turn = weighted_sum(turn, 0.5, transposed(inverse(turn)), 0.5);
  return turn;
}

/// The axis of a rotation, as long as its angle.
Vec3d rotation_vector(const Transform& turn) {
  const Vec3d skew = Vec3d{turn.y.z - turn.z.y, turn.z.x - turn.x.z, turn.x.y - turn.y.x} / 2.0;
  const double cosine = (turn.x.x + turn.y.y + turn.z.z - 1) / 2, angle = std::atan2(length(skew), cosine);
  if (cosine > -0.9) return length(skew) > 0 ? normalize(skew) * angle : Vec3d{};
  // Near half a turn, the symmetric part has the axis.
  const Vec3d probe = unit_vector(largest_axis(Vec3d{turn.x.x, turn.y.y, turn.z.z})).as<double>();
  const Vec3d axis = normalize(turn.vector(probe) + turn.transposed(probe) - probe * (2 * cosine));
  return axis * std::copysign(angle, dot(axis, skew));
}

}  // namespace

Transform blend_poses(const Transform& from, const Transform& to, double share) {
  if (share == 0 || share == 1) return share == 0 ? from : to;
  if (from.x == to.x && from.y == to.y && from.z == to.z)
    return {from.x, from.y, from.z, madd(to.origin - from.origin, share, from.origin)};
  const Transform first = turn_of(from), last = turn_of(to);
  const Vec3d way = rotation_vector(last * transposed(first));
  const Transform turn = length(way) > 0 ? rotation(length(way) * share * 180 / std::numbers::pi, way) * first : first;
  Transform pose = turn * weighted_sum(transposed(first) * from, 1 - share, transposed(last) * to, share);
  pose.origin = madd(to.origin - from.origin, share, from.origin);
  return pose;
}

double angle_between(const Transform& from, const Transform& to) {
  return length(rotation_vector(turn_of(to) * transposed(turn_of(from))));
}

Transform Track::moved(const Transform& pose, double frames) const {
  const auto after = std::ranges::upper_bound(keys.begin() + 1, keys.end() - 1, frames, {}, &Key::frames);
  const Key& before = after[-1];
  const double share = (frames - before.frames) / (after->frames - before.frames);
  const Transform own = blend_poses(before.pose, after->pose, goes_on ? share : clamp(share, 0.0, 1.0));
  return pose == rest ? own : pose * inverse(rest) * own;
}

std::shared_ptr<const Track> steady_track(const Transform& now, const Transform& next_frame) {
  return now == next_frame ? nullptr : std::make_shared<Track>(Track{now, {{0, now}, {1, next_frame}}, true});
}

std::shared_ptr<const Track> sampled_track(const Transform& rest, std::span<const double> frames,
                                           const std::function<Transform(size_t)>& pose) {
  Track track{rest};
  for (size_t i = 0; i < frames.size(); ++i) track.keys.push_back({frames[i], pose(i)});
  const bool is_still = std::ranges::all_of(track.keys, [&](const Track::Key& key) { return key.pose == rest; });
  return is_still ? nullptr : std::make_shared<Track>(std::move(track));
}

}  // namespace sundog
