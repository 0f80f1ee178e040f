// How a scene moves around its frame. That is found by comparing it with itself at other times, which serves any
// format.
#pragma once

#include "scene/deformation.h"
#include "scene/placement.h"

namespace sundog {

/// An animation is sampled at the ends of so many parts of the shutter.
constexpr int shutter_steps = 8;

/// The times that the settings need, in frames from the scene's own and in rising order. They include 0.
std::vector<double> motion_frames(const RenderSettings& settings);

/// Gives tracks and deformations to what the scene has gained since the mark. Each of the `moments` is that part alone,
/// at one of the `frames`. What changes in other ways stays sharp, with a warning.
void add_motion(Scene& scene, const Mark& mark, std::span<const double> frames, std::span<const Scene> moments,
                const std::string& place, Warnings& warnings);

/// An even motion, in each frame. The spin's direction is its axis, and its length the degrees.
struct Drift {
  Vec3d velocity{}, spin{};
};

/// Adds that to the motion of what was added since the mark.
void add_drift(Scene& scene, const Mark& mark, Vec3d pivot, const Drift& drift);

PointLight light_after(PointLight light, double frames);
DistantLight light_after(DistantLight light, double frames);

bool has_motion(const Scene& scene);

}  // namespace sundog
