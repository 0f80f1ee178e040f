#include "scene/part_tree.h"

#include <algorithm>
#include <map>

#include "core/text.h"

namespace sundog {
namespace {

/// An object's shapes are parts in only so many of its instances, or a forest would have one for each leaf.
constexpr uint32_t max_listings = 64;

bool is_empty_shape(const Shape& shape) { return shape.mesh && shape.mesh->primitives() == 0; }

std::string_view shape_label(const Shape& shape) {
  if (!shape.name.empty()) return shape.name;
  return is_light_source(shape) ? "light" : shape.mesh ? "mesh" : "sphere";
}

/// Empty if it has only its file's name. Any change to the file would move a line number, so a name that ends in one
/// gives way to `better`, or loses it.
std::string_view own_label(const std::shared_ptr<const Tag>& tag, const std::string& file,
                           std::string_view better = {}) {
  std::string_view name = tag && tag->name != file ? std::string_view(tag->name) : "";
  if (name.starts_with(file + "/")) name.remove_prefix(file.size() + 1);
  const size_t colon = name.rfind(':');
  const bool has_line =
      colon != name.npos && name.rfind('.', colon) != name.npos && parse_integer(name.substr(colon + 1));
  return !has_line ? name : better.empty() ? name.substr(0, colon) : better;
}

}  // namespace

bool is_within(std::string_view name, std::string_view ancestor) {
  return name.starts_with(ancestor) && (name.size() == ancestor.size() || name[ancestor.size()] == '/');
}

PartTree::PartTree(const Scene& scene, const Mark& mark) : listings_(scene.objects.size()) {
  add_range(scene, mark, Mark(scene), no_index, "");
}

void PartTree::add_range(const Scene& scene, Mark from, const Mark& to, uint32_t parent, const std::string& file) {
  std::vector<const PlacedFile*> outermost;
  for (size_t end = to.placed_files; end > from.placed_files; end = outermost.back()->begin.placed_files)
    outermost.push_back(&scene.placed_files[end - 1]);
  std::ranges::reverse(outermost);
  for (const PlacedFile* placed : outermost) {
    add_content(scene, from, placed->begin, parent, file);
    add_range(scene, placed->begin, placed->end, add_child(parent, placed->name, Part::Kind::Object, no_index),
              placed->name);
    from = placed->end;
  }
  add_content(scene, from, to, parent, file);
}

void PartTree::add_content(const Scene& scene, const Mark& from, const Mark& to, uint32_t parent,
                           const std::string& file) {
  using enum Part::Kind;
  std::multimap<uint32_t, uint32_t> boundaries;  // by their grids, with which they move
  for (auto index = static_cast<uint32_t>(from.instances); index < to.instances; ++index) {
    const Instance& instance = scene.instances[index];
    const std::vector<sundog::Shape>& shapes = scene.objects[instance.object].shapes;
    if (std::ranges::all_of(shapes, is_empty_shape)) continue;
    if (const Appearance& look = shapes.front().appearance;
        shapes.size() == 1 && scene.materials[look.material].kind == MaterialKind::Boundary &&
        look.media.inside >= from.media && look.media.inside < to.media && scene.media[look.media.inside].grid) {
      boundaries.emplace(look.media.inside, index);
      continue;
    }
    const std::string_view label = own_label(instance.tag, file, shapes.front().name);
    uint32_t holder = parent;
    if (label.empty() && parent != no_index && to.instances - from.instances == 1 && !parts_[parent].is_instance()) {
      parts_[parent].index = index;
    } else {
      holder = add_child(parent, label.empty() ? shape_label(shapes.front()) : label, Object, index);
    }
    if (shapes.size() == 1 || ++listings_[instance.object] > max_listings) continue;
    for (uint32_t shape = 0; shape < shapes.size(); ++shape) {
      if (!is_empty_shape(shapes[shape])) add_child(holder, shape_label(shapes[shape]), Shape, index, shape);
    }
  }
  const auto either = [](std::string_view own, std::string_view plain) { return own.empty() ? plain : own; };
  for (auto index = static_cast<uint32_t>(from.media); index < to.media; ++index) {
    const Medium& medium = scene.media[index];
    if (!medium.grid) continue;
    const uint32_t volume = add_child(parent, either(own_label(medium.tag, file), "volume"), Volume, index);
    for (auto [next, end] = boundaries.equal_range(index); next != end; ++next)
      add_child(volume, "boundary", Object, next->second);
  }
  for (auto index = static_cast<uint32_t>(from.point_lights); index < to.point_lights; ++index) {
    const sundog::PointLight& light = scene.point_lights[index];
    add_child(parent, either(light.name, light.cutoff_degrees < 180 ? "spot light" : "point light"), PointLight, index);
  }
  for (auto index = static_cast<uint32_t>(from.distant_lights); index < to.distant_lights; ++index)
    add_child(parent, either(scene.distant_lights[index].name, "distant light"), DistantLight, index);
}

uint32_t PartTree::add_child(uint32_t parent, std::string_view label, Part::Kind kind, uint32_t index, uint32_t shape) {
  return add({free_name(parent, label), kind, index, shape, parent});
}

std::string PartTree::free_name(uint32_t parent, std::string_view label) {
  std::string plain = printable(label);
  std::ranges::replace(plain, '/', '|');
  if (parent != no_index) plain = parts_[parent].name + "/" + plain;
  std::string name = plain;
  while (by_name_.contains(name)) name = fmt::format("{} #{}", plain, ++repeats_[plain] + 1);
  return name;
}

uint32_t PartTree::add(Part part) {
  const auto index = static_cast<uint32_t>(parts_.size());
  by_name_[part.name] = index;
  (part.parent == no_index ? roots_ : parts_[part.parent].children).push_back(index);
  parts_.push_back(std::move(part));
  return index;
}

void PartTree::lift(const Part& shape, uint32_t instance) {
  Part& part = parts_[by_name_.at(shape.name)];
  part.kind = Part::Kind::Object;
  part.index = instance;
  part.shape = 0;
}

const Part* PartTree::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &parts_[found->second];
}

const Part* PartTree::find(Part::Kind kind, uint32_t index, uint32_t shape) const {
  const auto found = std::ranges::find_if(
      parts_, [&](const Part& part) { return part.kind == kind && part.index == index && part.shape == shape; });
  return found != parts_.end() ? &*found : kind == Part::Kind::Shape ? find(Part::Kind::Object, index) : nullptr;
}

std::vector<const Part*> PartTree::contents(const Part& part) const {
  std::vector<const Part*> found{&part};
  for (size_t i = 0; i < found.size(); ++i) {
    for (const uint32_t child : found[i]->children) {
      if (parts_[child].kind != Part::Kind::Shape) found.push_back(&parts_[child]);
    }
  }
  return found;
}

const Shape* only_shape(const Scene& scene, const Part& part) {
  if (part.kind != Part::Kind::Shape && !part.is_instance()) return nullptr;
  const std::vector<Shape>& shapes = scene.objects[scene.instances[part.index].object].shapes;
  return part.kind == Part::Kind::Shape || shapes.size() == 1 ? &shapes[part.shape] : nullptr;
}

}  // namespace sundog
