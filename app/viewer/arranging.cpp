#include "app/viewer/arranging.h"

#include "app/viewer/navigation.h"
#include "scene/arrangement.h"
#include "scene/lamps.h"

namespace sundog {
namespace {

/// The tree is a frame behind the edits, so they are asked too.
std::string unused_name(const ViewerState& session, const std::string& plain) {
  std::string name = plain;
  const auto is_taken = [&] {
    return session.assembly().parts.find(name) != nullptr ||
           std::ranges::count(session.document.edits.additions, name, &Addition::name) > 0;
  };
  for (int number = 2; is_taken(); ++number) name = fmt::format("{} {}", plain, number);
  return name;
}

/// To four or five digits of its size, so that the middle of a centred part reads 0.
Vec3d round_middle(const Boxd& box) {
  const double steps = std::pow(10, 4 - std::floor(std::log10(length(box.size()))));
  Vec3d middle = box.center();
  for (int axis = 0; axis < 3 && is_finite(steps); ++axis)
    middle.set(axis, std::round(middle[axis] * steps) / steps + 0.0);
  return middle;
}

/// Shapes and lights are right-handed, whatever the camera is.
Vec3d degrees_to_aim(Vec3d direction, Vec3d up) { return euler_degrees(aimed_pose({}, direction, up)); }

/// At the upper left of the view, and as bright there as the default light is.
PartEdit key_light(Addition::Kind kind, const Camera& camera, Vec3d up) {
  const double depth = length(camera.target - camera.eye);
  const Ray3d ray = ray_through(camera, {-0.55f, 0.55f});
  const Vec3d position = ray.origin + ray.direction * (0.7 * depth), way = camera.target - position;
  const double side = 0.3 * length(way), irradiance = 2;
  const bool is_area = kind == Addition::Kind::Area;
  const double intensity =
      kind == Addition::Kind::Distant ? irradiance : irradiance * dot(way, way) / (is_area ? side * side : 1);
  return {.placement = Placement{.offset = position,
                                 .degrees = kind == Addition::Kind::Point ? Vec3d{} : degrees_to_aim(way, up),
                                 .scale = splat(is_area ? side : 1)},
          .emission = Glow{.intensity = static_cast<float>(min(intensity, 1e30))}};
}

/// It stands on the ground, if there is one.
Placement place_for_shape(Addition::Kind kind, const Document& document) {
  const bool is_flat = kind == Addition::Kind::Quad;
  const Vec3d up = document.world_up();
  const double size = view_size(document.camera) * (is_flat ? 0.8 : 0.2);
  Vec3d position = document.camera.target;
  if (const std::optional<double> level = document.settings.ground_level; level && document.settings.wants_ground)
    position += up * (*level - dot(position, up) + size * (is_flat ? 1e-4 : 0.5));
  return {.offset = position, .degrees = euler_degrees(rotation_to(up)), .scale = splat(size)};
}

template <class Edits>
void copy_edits(Edits& edits, const std::string& original, const std::string& copy) {
  for (const auto& [key, edit] : Edits(edits)) {
    const EditTarget target = key;
    if (const auto* const name = std::get_if<std::string>(&target); name != nullptr && is_within(*name, original))
      edits[copy + name->substr(original.size())] = edit;
  }
}

/// Drops all that the edits say of a part that is no longer there. Materials that others share must not go by it.
void forget_part(SceneEdits& edits, const std::string& name) {
  const auto is_of_part = [&name](const auto& entry) {
    const EditTarget target = entry.first;
    return std::holds_alternative<std::string>(target) && is_within(std::get<std::string>(target), name);
  };
  std::erase_if(edits.materials, is_of_part);
  std::erase_if(edits.volumes, is_of_part);
  std::erase_if(edits.parts, is_of_part);
  std::erase_if(edits.additions, [&](const Addition& addition) { return is_within(addition.name, name); });
}

/// Whether a copy, or the material of another part, is known by a name within it.
bool is_relied_on(const SceneEdits& edits, const std::string& name, bool shares_materials) {
  const auto is_copied = [&](const Addition& other) {
    return (is_within(other.original, name) || is_within(name, other.original)) && !is_within(other.name, name);
  };
  const auto names_material = [&](const auto& entry) {
    const auto* const target = std::get_if<std::string>(&entry.first);
    return shares_materials && target != nullptr && is_within(*target, name) && !entry.second.empty();
  };
  return std::ranges::any_of(edits.additions, is_copied) || std::ranges::any_of(edits.materials, names_material);
}

}  // namespace

void add_part(ViewerState& session, Addition::Kind kind) {
  Document& document = session.document;
  Addition addition{.kind = kind};
  addition.name =
      unused_name(session, fmt::format("{}{}", name_of(addition_kinds, kind), addition.is_light() ? " light" : ""));
  document.edits.parts[addition.name] = addition.is_light() ? key_light(kind, document.camera, document.world_up())
                                                            : PartEdit{place_for_shape(kind, document)};
  document.edits.additions.push_back(addition);
  if (!addition.is_light()) document.edits.isolated.clear();
  session.selection = addition.name;
}

void add_files(ViewerState& session, const std::vector<std::string>& files) {
  SceneEdits& edits = session.document.edits;
  for (const std::string& file : files) {
    const std::string name = stem_of(file);
    if (std::ranges::count(edits.additions, name, &Addition::name) == 0) continue;
    const std::string other = unused_name(session, name);
    const auto rename = [&](std::string& known) {
      if (is_within(known, name)) known.replace(0, name.size(), other);
    };
    for (Addition& addition : edits.additions) {
      rename(addition.name);
      rename(addition.original);
    }
    rename(edits.isolated);
    copy_edits(edits.parts, name, other);
    copy_edits(edits.materials, name, other);
    copy_edits(edits.volumes, name, other);
    forget_part(edits, name);
  }
  session.add(files);
}

void duplicate_selection(ViewerState& session) {
  const Part* const part = session.selected();
  if (part == nullptr) return;
  SceneEdits& edits = session.document.edits;
  const bool is_copy = std::ranges::any_of(edits.additions, [&](const Addition& addition) {
    return addition.name == part->name && !addition.original.empty();
  });
  const std::string name =
      unused_name(session, part->name.substr(0, is_copy ? part->name.rfind(" copy") : std::string::npos) + " copy");
  Placement beside = placement_of_selection(session);
  edits.additions.push_back({name, Addition::Kind::Copy, part->name});
  copy_edits(edits.parts, part->name, name);
  copy_edits(edits.volumes, part->name, name);
  // Beside the original, where it can be seen.
  const Transform above = placement_above(session, *part);
  const Vec3d right = camera_basis(session.document.camera).right,
              way = unit_vector(largest_axis(abs(right))).as<double>() *
                    std::copysign(1.0, right[largest_axis(abs(right))]);
  const Boxd& box = session.selection_box();
  const double width = box.empty() ? 0 : std::abs(dot(transformed(box, above * beside.transform()).size(), way));
  beside.offset += inverse(above).vector(way * max(1.1 * width, 0.05 * view_size(session.document.camera)));
  edits.parts[name].placement = beside;
  edits.isolated.clear();
  session.selection = name;
}

void delete_selection(ViewerState& session) {
  const Part* const part = session.selected();
  if (part == nullptr) return;
  Document& document = session.document;
  SceneEdits& edits = document.edits;
  const auto addition = std::ranges::find(edits.additions, part->name, &Addition::name);
  const bool is_added = addition != edits.additions.end();
  // Without the last input, the others keep their names and the numbers of their materials.
  const std::vector<uint32_t>& roots = session.assembly().parts.roots();
  const size_t inputs = document.inputs.size();
  const bool is_last_input = inputs > 1 && !session.is_loading() && document.load.with.empty() &&
                             &session.assembly().parts[roots[inputs - 1]] == part;
  if (!(is_added || is_last_input) ||
      is_relied_on(edits, part->name, is_added && addition->kind == Addition::Kind::Copy)) {
    edits.parts[part->name].is_deleted = true;
  } else {
    forget_part(edits, part->name);
    if (is_last_input) document.inputs.pop_back();
  }
  if (is_within(edits.isolated, part->name)) edits.isolated.clear();
  session.selection.clear();
}

void toggle_isolation(ViewerState& session) {
  std::string& isolated = session.document.edits.isolated;
  isolated = session.selected() == nullptr || isolated == session.selection ? "" : session.selection;
}

void send_selection_to_pivot(ViewerState& session) {
  const Part* const part = session.selected();
  if (part == nullptr) return;
  Placement placement = placement_of_selection(session);
  const Vec3d way =
      inverse(placement_above(session, *part)).point(session.document.camera.target) - placement.position();
  if (const std::optional<Vec3d> beam = beam_of(session.assembly(), *part); !beam) {
    placement.offset += way;
  } else if (length(way) > 0) {
    const Vec3d up = session.document.world_up();
    placement.degrees = euler_degrees(aimed_pose({}, way, up) * inverse(aimed_pose({}, *beam, up)));
  }
  session.document.edits.parts[part->name].placement = placement;
}

void show_all_parts(SceneEdits& edits) {
  for (auto& [name, edit] : edits.parts) edit.is_hidden = false;
  edits.isolated.clear();
}

Placement placement_of_selection(const ViewerState& session) {
  const auto& parts = session.document.edits.parts;
  const Boxd& box = session.selection_box();
  const Placement idle{.pivot = box.empty() ? session.document.camera.target : round_middle(box)};
  return parts.contains(session.selection) ? parts.at(session.selection).placement.value_or(idle) : idle;
}

bool is_sound(const Placement& placement) {
  const Vec3d scale = abs(placement.scale);
  return min_component(scale) > 1e-15 && max_component(scale) < min(1e15, 1e6 * min_component(scale)) &&
         length(placement.offset) < 1e15;
}

Transform placement_above(const ViewerState& session, const Part& part) {
  const PartTree& parts = session.assembly().parts;
  return part.parent == no_index ? Transform{}
                                 : placement_below(nullptr, parts[part.parent], parts, session.document.edits);
}

std::optional<Vec3d> beam_of(const Assembly& assembly, const Part& part) {
  const Scene& scene = assembly.scene;
  if (!assembly.is_lamp(part)) return std::nullopt;
  if (part.kind == Part::Kind::DistantLight) return -scene.distant_lights[part.index].towards_light;
  if (part.kind != Part::Kind::PointLight) return -scene.instances[part.index].to_world.z;
  const PointLight& light = scene.point_lights[part.index];
  return light.cutoff_degrees < 180 ? std::optional(light.direction) : std::nullopt;
}

MaterialEdit& shared_material_edit(ViewerState& session, const Part& part) {
  const Assembly& assembly = session.assembly();
  auto& edits = session.document.edits.materials;
  const uint32_t material = find_material(part.name, assembly.scene, assembly.parts);
  std::erase_if(edits, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [target, edit] : edits) {
    if (find_material(target, assembly.scene, assembly.parts) == material) return edit;
  }
  return edits[part.name];
}

}  // namespace sundog
