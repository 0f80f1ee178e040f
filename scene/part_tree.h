// A scene as a person sees it: files, the objects in them, their shapes, lights and volumes, each under a name.
#pragma once

#include <unordered_map>

#include "scene/scene.h"

namespace sundog {

struct Part {
  enum class Kind : uint8_t { Object, Shape, Volume, PointLight, DistantLight };

  /// A path, such as "room/chair/seat". It is made of what the files call things, so it lasts when they change.
  std::string name;
  Kind kind = Kind::Object;
  /// Of its instance, medium or light. An object that only holds other parts has none.
  uint32_t index = no_index;
  uint32_t shape = 0;  ///< Among those of the instance.
  uint32_t parent = no_index;
  std::vector<uint32_t> children;

  std::string_view label() const { return std::string_view(name).substr(name.rfind('/') + 1); }
  bool is_instance() const { return kind == Kind::Object && index != no_index; }
  bool is_light() const { return kind == Kind::PointLight || kind == Kind::DistantLight; }
};

/// Whether `name` is `ancestor`, or lies below it.
bool is_within(std::string_view name, std::string_view ancestor);

class PartTree {
 public:
  PartTree() = default;
  /// Of what was added since the mark.
  PartTree(const Scene& scene, const Mark& mark);

  /// Each comes after its parent.
  const std::vector<Part>& all() const { return parts_; }
  const std::vector<uint32_t>& roots() const { return roots_; }
  const Part& operator[](uint32_t index) const { return parts_[index]; }
  /// Null if there is none.
  const Part* find(const std::string& name) const;
  /// The smallest part that is or holds that content; null if there is none.
  const Part* find(Part::Kind kind, uint32_t index, uint32_t shape = 0) const;

  /// The part and all below it, but for shapes whose whole instance is among them.
  std::vector<const Part*> contents(const Part& part) const;

  /// `label` made fit for a name, and given a number if the parent has such a child.
  std::string free_name(uint32_t parent, std::string_view label);
  /// Its name must be free. Returns its index.
  uint32_t add(Part part);
  /// For a shape that has become an instance of its own.
  void lift(const Part& shape, uint32_t instance);

 private:
  void add_range(const Scene& scene, Mark from, const Mark& to, uint32_t parent, const std::string& file);
  void add_content(const Scene& scene, const Mark& from, const Mark& to, uint32_t parent, const std::string& file);
  uint32_t add_child(uint32_t parent, std::string_view label, Part::Kind kind, uint32_t index, uint32_t shape = 0);

  std::vector<Part> parts_;
  std::vector<uint32_t> roots_;
  std::unordered_map<std::string, uint32_t> by_name_, repeats_;
  std::vector<uint32_t> listings_;  ///< Of each object's shapes.
};

/// Whether it is there to give light. A model whose texture has a few lit windows is not.
inline bool is_light_source(const Shape& shape) {
  return shape.appearance.emits() && shape.appearance.emission.radiance.texture == no_index;
}

/// The shape of a part that has just one; otherwise null.
const Shape* only_shape(const Scene& scene, const Part& part);

}  // namespace sundog
