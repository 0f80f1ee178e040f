// Objects as users think of them: named, numbered, and seen or not.
#pragma once

#include "scene/motion.h"

namespace sundog {

/// What gets an object ID: each instance that a file places, each part that it names too, or the whole file.
enum class IdLevel : uint8_t { Instance, Part, File };
constexpr Named<IdLevel> id_levels[] = {
    {"instance", IdLevel::Instance}, {"part", IdLevel::Part}, {"file", IdLevel::File}};

/// For all that one file or shape adds.
struct ObjectOptions {
  std::string name, class_label;
  std::optional<IdLevel> ids;  ///< Without it, what has a name or a label is one object.
  bool normalizes = false;
  VisibilityEdit visibility;
  Drift drift;  ///< In the space that it is placed in, about its origin.
};

/// Centres what was added since the mark, with a longest side of 1. Nothing for what has no size.
std::optional<Transform> unit_size_fit(const Scene& scene, const Mark& mark);
/// Applies all but `normalizes` and `drift` to what was added since the mark. What has no name yet gets
/// `fallback_name`.
void describe_objects(Scene& scene, const Mark& mark, const ObjectOptions& options, const std::string& fallback_name,
                      Warnings& warnings);
/// Changes the visibility of the instances since the mark that have one of these names or labels.
void change_named(Scene& scene, const Mark& mark, std::span<const std::string> names, const VisibilityEdit& edit,
                  const std::string& place, Warnings& warnings);

/// Numbers the instances from `first`, and returns the next number.
uint32_t number_instances(std::span<Instance> instances, uint32_t first);
/// `medium_labels` are those of the flat scene.
ObjectList list_objects(const Scene& scene, std::span<const uint32_t> medium_labels);

}  // namespace sundog
