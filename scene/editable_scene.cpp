#include "scene/editable_scene.h"

#include <atomic>
#include <utility>

#include "bvh/layout.h"
#include "scene/merge.h"
#include "scene/objects.h"

namespace sundog {
namespace {

template <class Map>
void remove_unused(Map& entries, EditableScene::Key key, std::string_view argument) {
  if (const size_t uses = entry_of(entries, key, argument).uses; uses > 0)
    fail("{}: {} instance{} it", argument, uses, uses == 1 ? " still uses" : "s still use");
  entries.erase(key);
}

std::shared_ptr<const Scene> posed(std::shared_ptr<const Scene> rest, const Transform& pose, const Drift& drift) {
  for (const Vec3d& column : {pose.x, pose.y, pose.z, pose.origin}) {
    if (!is_finite(column)) fail("pose: a number is not finite");
    if (max_component(abs(column)) > max_coordinate) fail("pose: a number is beyond the limit of {:g}", max_coordinate);
  }
  if (!is_invertible(pose)) fail("pose: the matrix is singular");
  if (pose == Transform{} && drift.velocity == Vec3d{} && drift.spin == Vec3d{}) return rest;
  const auto scene = std::make_shared<Scene>(*rest);
  move_content(*scene, Mark(), pose);
  add_drift(*scene, Mark(), pose.origin, drift);
  return scene;
}

/// Its instances have the first labels, and its media the rest.
uint32_t label_count(const Scene& content) {
  return static_cast<uint32_t>(std::ranges::count(content.instances, false, &Instance::joins_previous) +
                               content.media.size());
}

}  // namespace

EditableScene::Key EditableScene::next_key() {
  static std::atomic<Key> last = no_key;
  return ++last;
}

EditableScene::Key EditableScene::add_mesh(std::shared_ptr<const Mesh> mesh, bool is_dynamic) {
  return meshes_.emplace(next_key(), MeshEntry{std::move(mesh), is_dynamic}).first->first;
}

const Mesh& EditableScene::mesh(Key key) const { return *entry_of(meshes_, key, "mesh").mesh; }

void EditableScene::set_mesh(Key key, std::shared_ptr<const Mesh> mesh) {
  MeshEntry& entry = entry_of(meshes_, key, "mesh");
  entry.mesh = std::move(mesh);
  entry.is_dynamic = true;
}

void EditableScene::remove_mesh(Key key) { remove_unused(meshes_, key, "mesh"); }

EditableScene::Key EditableScene::add_material(Look look) {
  return materials_.emplace(next_key(), MaterialEntry{std::move(look)}).first->first;
}

void EditableScene::set_material(Key key, Look look) { entry_of(materials_, key, "material").look = std::move(look); }
void EditableScene::remove_material(Key key) { remove_unused(materials_, key, "material"); }

EditableScene::Key EditableScene::add_instance(Scene content, const Transform& pose) {
  InstanceEntry entry{.rest = std::make_shared<Scene>(std::move(content)), .pose = pose, .is_dynamic = settled_ > 0};
  entry.posed = posed(entry.rest, pose, entry.drift);
  entry.first_label = std::exchange(next_label_, next_label_ + label_count(*entry.rest));
  return instances_.emplace(next_key(), std::move(entry)).first->first;
}

EditableScene::Key EditableScene::add_instance(Key mesh, Key material, const Material& fallback,
                                               const Transform& pose) {
  MeshEntry& used = entry_of(meshes_, mesh, "mesh");
  if (material != no_key) entry_of(materials_, material, "material");
  Scene content{.materials = {fallback}};
  content.add_shapes({{.source = "a mesh from arrays"}});
  const Key key = add_instance(std::move(content), pose);
  instances_.at(key).mesh = mesh;
  ++used.uses;
  dress(key, material);
  return key;
}

bool EditableScene::is_dressed(Key instance) const {
  return entry_of(instances_, instance, "instance").material != no_key;
}

const Scene& EditableScene::content(Key instance) const { return *entry_of(instances_, instance, "instance").rest; }

void EditableScene::set_content(Key instance, Scene content) {
  InstanceEntry& entry = entry_of(instances_, instance, "instance");
  entry.rest = std::make_shared<Scene>(std::move(content));
  entry.posed = posed(entry.rest, entry.pose, entry.drift);
}

const Transform& EditableScene::pose(Key instance) const { return entry_of(instances_, instance, "instance").pose; }

void EditableScene::set_pose(Key instance, const Transform& pose) {
  InstanceEntry& entry = entry_of(instances_, instance, "instance");
  entry.posed = posed(entry.rest, pose, entry.drift);
  entry.is_dynamic |= entry.is_settled && !(pose == entry.pose);
  entry.pose = pose;
}

void EditableScene::set_drift(Key instance, const Drift& drift) {
  InstanceEntry& entry = entry_of(instances_, instance, "instance");
  entry.posed = posed(entry.rest, entry.pose, entry.drift = drift);
}

void EditableScene::dress(Key instance, Key material) {
  InstanceEntry& entry = entry_of(instances_, instance, "instance");
  if (material != no_key) ++entry_of(materials_, material, "material").uses;
  if (entry.material != no_key) --materials_.at(entry.material).uses;
  entry.material = material;
}

std::pair<uint32_t, uint32_t> EditableScene::object_ids(Key instance) const {
  const InstanceEntry& entry = entry_of(instances_, instance, "instance");
  return {entry.first_label + 1, label_count(*entry.rest)};
}

void EditableScene::remove_instance(Key key) {
  dress(key, no_key);
  const InstanceEntry& entry = instances_.at(key);
  if (entry.mesh != no_key) --meshes_.at(entry.mesh).uses;
  settled_ -= entry.is_settled ? 1 : 0;
  instances_.erase(key);
}

EditableScene::Key EditableScene::add_lights(Scene lights) {
  return lights_.emplace(next_key(), std::move(lights)).first->first;
}
void EditableScene::set_lights(Key key, Scene lights) { entry_of(lights_, key, "light") = std::move(lights); }

void EditableScene::remove_lights(Key key) {
  entry_of(lights_, key, "light");
  lights_.erase(key);
}

/// The instances of one mesh share a tree, except for one that is merged with the still shapes already.
bool EditableScene::moves(const InstanceEntry& entry) const {
  if (entry.is_dynamic || entry.mesh == no_key) return entry.is_dynamic;
  const MeshEntry& used = meshes_.at(entry.mesh);
  return used.is_dynamic || (used.uses > 1 && !entry.is_settled);
}

void EditableScene::settle() {
  for (auto& [key, entry] : instances_) {
    entry.is_dynamic = moves(entry);
    if (entry.is_settled || entry.is_dynamic) continue;
    entry.is_settled = true;
    ++settled_;
  }
}

Scene EditableScene::assemble() const {
  Scene whole{.environment = environment};
  std::map<Key, Offsets> offsets;
  for (const auto& [key, entry] : instances_) {
    if (entry.mesh != no_key && entry.material != no_key) continue;
    offsets[key] = append_resources(whole, *entry.posed);
    auto label = static_cast<uint32_t>(entry.first_label + label_count(*entry.posed) - entry.posed->media.size());
    for (Medium& medium : since(whole.media, offsets[key].media)) medium.label = label++;
  }
  for (const auto& [key, entry] : materials_) {
    if (entry.uses > 0) offsets[key] = append_resources(whole, entry.look.resources);
  }
  for (const auto& [key, lights] : lights_) append_resources(whole, lights);

  const auto place = [&](Key key, const InstanceEntry& entry) {
    const Mark mark(whole);
    append_objects(whole, *entry.posed, offsets[key]);
    number_instances(since(whole.instances, mark.instances), entry.first_label);
    for (Instance& instance : since(whole.instances, mark.instances)) instance.is_dynamic = moves(entry);
    if (entry.mesh != no_key) whole.objects.back().shapes.front().mesh = meshes_.at(entry.mesh).mesh;
    if (entry.material == no_key) return;
    const Appearance look = offsets.at(entry.material)(materials_.at(entry.material).look.appearance);
    for (Object& object : since(whole.objects, mark.objects)) {
      for (Shape& shape : object.shapes) {
        shape.appearance = look;
        shape.uses_vertex_colors = entry.mesh != no_key;
      }
    }
  };
  for (const bool wants_moving : {false, true}) {
    for (const auto& [key, entry] : instances_) {
      if (moves(entry) == wants_moving) place(key, entry);
    }
  }
  return whole;
}

}  // namespace sundog
