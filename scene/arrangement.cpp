#include "scene/arrangement.h"

#include "core/text.h"
#include "scene/lamps.h"
#include "scene/placement.h"

namespace sundog {
namespace {

using PartKind = Part::Kind;

/// Changes shapes without touching the other instances of their object.
class ShapeEditor {
 public:
  explicit ShapeEditor(Scene& scene) : scene_(scene), uses_(scene.objects.size()) {
    for (const Instance& instance : scene.instances) ++uses_[instance.object];
  }

  /// Instances among the `contents` that share an object go on sharing one.
  void change(std::span<const Part* const> contents, const std::function<void(Shape&)>& edit) {
    std::map<uint32_t, uint32_t> changed;
    for (const Part* part : contents) {
      if (part->kind != PartKind::Shape && !part->is_instance()) continue;
      uint32_t& object = scene_.instances[part->index].object;
      const auto [found, is_new] = changed.try_emplace(object, object);
      if (is_new) {
        if (uses_[object] > 1) found->second = append(scene_.objects, scene_.objects[object]);
        const std::span<Shape> shapes = scene_.objects[found->second].shapes;
        for (Shape& shape : part->kind == PartKind::Shape ? shapes.subspan(part->shape, 1) : shapes) edit(shape);
      }
      uses_.resize(scene_.objects.size());
      --uses_[object];
      ++uses_[object = found->second];
    }
  }

 private:
  Scene& scene_;
  std::vector<uint32_t> uses_;
};

/// It stays in its list, so that the others keep their numbers.
void empty_out(Shape& shape) {
  static const auto nothing = std::make_shared<const Mesh>();
  shape = {.mesh = nothing, .appearance = {.material = shape.appearance.material}};
}

/// Returns the index of a new instance, medium or light like the part's.
uint32_t copy_content(const Part& part, Scene& scene) {
  switch (part.kind) {
    case PartKind::Volume: return append(scene.media, scene.media[part.index]);
    case PartKind::PointLight: return append(scene.point_lights, scene.point_lights[part.index]);
    case PartKind::DistantLight: return append(scene.distant_lights, scene.distant_lights[part.index]);
    case PartKind::Object:
    case PartKind::Shape: break;
  }
  if (part.index == no_index) return no_index;
  const Instance original = scene.instances[part.index];
  const uint32_t object =
      part.kind == PartKind::Shape ? append(scene.objects, {{*only_shape(scene, part)}}) : original.object;
  return append(scene.instances, {.object = object,
                                  .to_world = original.to_world,
                                  .is_dynamic = true,
                                  .tag = tag_named(std::string(part.label())),
                                  .motion = original.motion});
}

void add_copy(const Part& listed, const std::string& name, uint32_t parent, PartTree& parts, Scene& scene) {
  const Part original = listed;  // NOLINT(performance-unnecessary-copy-initialization): adding moves the list
  const uint32_t index = copy_content(original, scene);
  const uint32_t copy =
      parts.add({name, original.kind == PartKind::Shape ? PartKind::Object : original.kind, index, 0, parent});
  for (const uint32_t child : original.children) {
    const std::string child_name = name + parts[child].name.substr(original.name.size());
    if (parts[child].kind == PartKind::Shape) {
      parts.add({child_name, PartKind::Shape, index, parts[child].shape, copy});
    } else {
      add_copy(parts[child], child_name, copy, parts, scene);
    }
  }
}

/// The copy's surfaces bound its own volumes, and not the original's.
void rebind_media(const Part& original, const Part& copy, const PartTree& parts, Scene& scene) {
  const std::vector<const Part*> from = parts.contents(original), to = parts.contents(copy);
  std::map<uint32_t, uint32_t> copies;
  for (size_t i = 0; i < from.size(); ++i) {
    if (from[i]->kind == PartKind::Volume && !scene.media[from[i]->index].is_free)
      copies[from[i]->index] = to[i]->index;
  }
  if (copies.empty()) return;
  ShapeEditor(scene).change(to, [&](Shape& shape) {
    for (uint32_t* medium : {&shape.appearance.media.inside, &shape.appearance.media.outside})
      *medium = copies.contains(*medium) ? copies[*medium] : *medium;
  });
}

/// Each is of unit size at the origin, and a light shines along -z.
Part add_primitive(Addition::Kind kind, const std::string& name, Scene& scene) {
  using enum Addition::Kind;
  if (kind == Distant)
    return {name, PartKind::DistantLight, append(scene.distant_lights, {gray(1), {0, 0, 1}, 2, name})};
  if (kind == Point || kind == Spot) {
    const PointLight light{gray(1),          {},  {0, 0, -1}, kind == Spot ? 24.0 : 180, kind == Spot ? 30.0 : 180,
                           SpotFade::Smooth, name};
    return {name, PartKind::PointLight, append(scene.point_lights, light)};
  }
  if (kind == Area) {
    add_area_light(scene, {}, {1, 1}, gray(1), {.is_seen = false});
  } else {
    scene.add_shapes({{.mesh = kind == Sphere ? nullptr
                               : kind == Box  ? unit_box()
                                              : unit_quad(),
                       .radius = 0.5,
                       .appearance = {.material = append(scene.materials, plain_material())},
                       .source = name}});
  }
  scene.instances.back().is_dynamic = true;
  scene.instances.back().tag = tag_named(name);
  return {name, PartKind::Object, static_cast<uint32_t>(scene.instances.size() - 1)};
}

void restyle_part(const PartEdit& edit, std::span<const Part* const> contents, ShapeEditor& shapes, Scene& scene) {
  const bool has_light = edit.emission && !is_black(light_of(contents, scene));
  for (const Part* part : contents) {
    if (part->kind == PartKind::PointLight) edit.apply(scene.point_lights[part->index]);
    if (part->kind == PartKind::DistantLight) edit.apply(scene.distant_lights[part->index]);
  }
  if (!edit.emission && edit.visibility.empty() && edit.material.empty()) return;
  std::map<uint32_t, uint32_t> materials;
  shapes.change(contents, [&](Shape& shape) {
    Appearance& look = shape.appearance;
    if (scene.materials[look.material].kind == MaterialKind::Boundary) return;
    edit.visibility.apply(shape.visibility);
    if (edit.emission && (look.emits() || !has_light)) look.emission.radiance.value = edit.emission->product();
    if (edit.material.empty()) return;
    const auto [own, is_new] = materials.try_emplace(look.material);
    if (is_new) own->second = append(scene.materials, edit.material.applied_to(scene.materials[look.material]));
    look.material = own->second;
  });
}

void move_part(const Part& part, const Transform& transform, Scene& scene) {
  if (part.kind == PartKind::Volume) move_medium(scene.media[part.index], transform);
  if (part.kind == PartKind::PointLight) move_light(scene.point_lights[part.index], transform);
  if (part.kind == PartKind::DistantLight) {
    Vec3d& way = scene.distant_lights[part.index].towards_light;
    way = transform.vector(way);
  }
  if (!part.is_instance()) return;
  Instance& instance = scene.instances[part.index];
  instance.to_world = transform * instance.to_world;
  instance.is_dynamic = true;
}

void hide_parts(std::span<const Part* const> contents, ShapeEditor& shapes, Scene& scene) {
  for (const Part* part : contents) {
    if (part->kind == PartKind::Volume) scene.media[part->index] = {.properties = {.extinction = gray(0)}};
    if (part->kind == PartKind::PointLight) scene.point_lights[part->index].intensity = {};
    if (part->kind == PartKind::DistantLight) scene.distant_lights[part->index].irradiance = {};
  }
  shapes.change(contents, empty_out);
}

/// Whatever gives light stays, so that the part can still be seen.
void isolate_part(const Part& kept, const PartTree& parts, ShapeEditor& shapes, Scene& scene) {
  std::vector<const Part*> others, volumes;
  for (const Part& part : parts.all()) {
    if (is_within(part.name, kept.name)) continue;
    const bool shares_instance = kept.kind == PartKind::Shape && part.index == kept.index;
    if (part.kind == PartKind::Volume) volumes.push_back(&part);
    if (part.is_instance() && !shares_instance) others.push_back(&part);
  }
  const auto hide_unless_it_shines = [](Shape& shape) {
    if (!is_light_source(shape)) empty_out(shape);
  };
  hide_parts(volumes, shapes, scene);
  shapes.change(others, hide_unless_it_shines);
  if (kept.kind != PartKind::Shape) return;
  uint32_t next = 0;
  shapes.change(std::array{&parts[kept.parent]}, [&](Shape& shape) {
    if (next++ != kept.shape) hide_unless_it_shines(shape);
  });
}

}  // namespace

PartTree assemble_parts(const SceneEdits& edits, Scene& scene, const Mark& mark, const std::string& place,
                        Warnings& warnings) {
  PartTree parts(scene, mark);
  for (const auto& [name, kind, original] : edits.additions) {
    const Part* const source = parts.find(original);
    if (parts.find(name) != nullptr) {
      warnings.add(place, "did not add {}, since the scene has a part of that name", quote(name));
    } else if (kind != Addition::Kind::Copy) {
      parts.add(add_primitive(kind, name, scene));
    } else if (source != nullptr) {
      add_copy(*source, name, source->parent, parts, scene);
      rebind_media(*parts.find(original), *parts.find(name), parts, scene);
    } else {
      warnings.add(place, "did not copy {}, which the scene does not have", quote(original));
    }
  }
  std::vector<const Part*> moved;
  std::vector<uint32_t> instances;
  for (const auto& [name, edit] : edits.parts) {
    const Part* const part = parts.find(name);
    if (part == nullptr || part->kind != PartKind::Shape || !edit.placement) continue;
    moved.push_back(part);
    instances.push_back(copy_content(*part, scene));
  }
  ShapeEditor shapes(scene);
  for (size_t i = 0; i < moved.size(); ++i) {
    shapes.change({&moved[i], 1}, empty_out);
    parts.lift(*moved[i], instances[i]);
  }
  return parts;
}

void arrange_parts(const SceneEdits& edits, const PartTree& parts, Scene& scene, const std::string& place,
                   Warnings& warnings) {
  const auto find = [&](const std::string& name) {
    const Part* const part = parts.find(name);
    if (part == nullptr) warnings.add(place, "ignored an edit of {}, which the scene does not have", quote(name));
    return part;
  };
  std::vector<std::pair<const PartEdit*, std::vector<const Part*>>> targets;  // each after those above it
  for (const auto& [name, edit] : edits.parts) {
    if (const Part* const part = find(name)) targets.emplace_back(&edit, parts.contents(*part));
  }
  scene.is_arranged |= !targets.empty();
  const bool was_lit = !scene.needs_environment();
  ShapeEditor shapes(scene);
  for (const auto& [edit, contents] : targets) restyle_part(*edit, contents, shapes, scene);
  for (size_t i = targets.size(); i-- > 0;) {
    const auto& [edit, contents] = targets[i];
    if (const std::optional<Placement>& placement = edit->placement) {
      const Transform transform = placement->transform();
      if (!is_invertible(transform)) fail("the scale of {} flattens it", quote(contents.front()->name));
      for (const Part* part : contents) move_part(*part, transform, scene);
    }
  }
  for (const auto& [edit, contents] : targets) {
    if (edit->is_hidden || edit->is_deleted) hide_parts(contents, shapes, scene);
  }
  if (const Part* const kept = edits.isolated.empty() ? nullptr : find(edits.isolated))
    isolate_part(*kept, parts, shapes, scene);
  // With its lamps put out, a scene is dark, and does not get the light of one that never had any.
  if (was_lit && scene.needs_environment()) scene.environment.emplace();
}

Rgb light_of(std::span<const Part* const> contents, const Scene& scene) {
  for (const Part* part : contents) {
    if (part->kind == PartKind::PointLight) return scene.point_lights[part->index].intensity;
    if (part->kind == PartKind::DistantLight) return scene.distant_lights[part->index].irradiance;
    if (part->kind != PartKind::Shape && !part->is_instance()) continue;
    const std::span<const Shape> shapes = scene.objects[scene.instances[part->index].object].shapes;
    for (const Shape& shape : part->kind == PartKind::Shape ? shapes.subspan(part->shape, 1) : shapes) {
      if (shape.appearance.emits()) return shape.appearance.emission.radiance.value;
    }
  }
  return {};
}

Transform placement_below(const Part* top, const Part& part, const PartTree& parts, const SceneEdits& edits) {
  if (&part == top) return {};
  const auto edit = edits.parts.find(part.name);
  const Transform own =
      edit == edits.parts.end() ? Transform{} : edit->second.placement.value_or(Placement{}).transform();
  return part.parent == no_index ? own : placement_below(top, parts[part.parent], parts, edits) * own;
}

bool is_removed(const Part& part, const PartTree& parts, const SceneEdits& edits) {
  const auto edit = edits.parts.find(part.name);
  return (edit != edits.parts.end() && (edit->second.is_hidden || edit->second.is_deleted)) ||
         (part.parent != no_index && is_removed(parts[part.parent], parts, edits));
}

std::vector<Vec3d> outline_of(const Part& part, const PartTree& parts, const Scene& scene, const SceneEdits& edits) {
  Scene own;
  std::vector<Vec3d> lights;
  std::map<uint32_t, uint32_t> objects;
  const bool shows = !is_removed(part, parts, edits);
  for (const Part* inner : parts.contents(part)) {
    if (shows && is_removed(*inner, parts, edits)) continue;
    const Transform transform = placement_below(&part, *inner, parts, edits);
    if (inner->kind == PartKind::PointLight)
      lights.push_back(transform.point(scene.point_lights[inner->index].position));
    if (inner->kind == PartKind::Volume) {
      Medium& medium = own.media.emplace_back(scene.media[inner->index]);
      medium.to_world = transform * medium.to_world;
      medium.is_free = true;
    }
    if (inner->kind != PartKind::Shape && !inner->is_instance()) continue;
    const Instance& instance = scene.instances[inner->index];
    const auto [object, is_new] = objects.try_emplace(instance.object, static_cast<uint32_t>(objects.size()));
    if (is_new)
      own.objects.push_back(inner->kind == PartKind::Shape ? Object{{*only_shape(scene, *inner)}}
                                                           : scene.objects[instance.object]);
    own.instances.push_back({object->second, transform * instance.to_world});
  }
  const std::vector<Vec3d> points = outline_points(own);
  return points.empty() ? lights : points;
}

}  // namespace sundog
