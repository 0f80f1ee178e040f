// What a model offers to choose from, and what it brought to the scene.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"

namespace sundog {

struct ModelInfo {
  std::string file;
  std::vector<std::string> scenes, cameras, variants, animations;  ///< Their names, which may be empty.
  std::vector<double> durations;                                   ///< Of the animations, in seconds.
  double duration = 0;                                             ///< Of those that play.
  size_t first_object = 0, objects = 0, punctual_lights = 0;
  double illuminance = 0;  ///< What those lights typically give.
  bool has_lamps = false;  ///< Of any kind.
  double start = 0;        ///< Of those that play, in seconds. A shot's often lies long after 0.
};

/// Its number, and its name if it has one.
std::string choice_label(std::span<const std::string> names, size_t index);
/// For a message, so a long list is cut short.
std::string list_choices(std::span<const std::string> names);

/// By name, or else by number. Nothing if none is asked for, or if the file has no such things.
std::optional<uint32_t> find_named_choice(std::string_view what, const std::string& wanted,
                                          std::span<const std::string> names, const std::string& file,
                                          Warnings& warnings);

/// Of the longest animation that plays; 0 without any.
double animation_seconds(std::span<const ModelInfo> models);
double animation_start(std::span<const ModelInfo> models);
/// The frame that is nearest to the end of an animation.
int64_t last_frame(double seconds, double frame_rate);

}  // namespace sundog
