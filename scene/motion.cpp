#include "scene/motion.h"

#include <algorithm>
#include <set>

namespace sundog {
namespace {

bool has_same_topology(const Mesh& a, const Mesh& b) {
  return a.positions.size() == b.positions.size() && a.triangles == b.triangles;
}

/// The other shape's mesh in the space of this one's.
std::shared_ptr<const Mesh> in_space_of(const Shape& shape, const Shape& other) {
  const Mesh &own = *shape.mesh, &later = *other.mesh;
  if (shape.to_object == other.to_object && own.origin == later.origin && own.normals.size() == later.normals.size())
    return other.mesh;
  const Transform change = translation(-own.origin) * inverse(shape.to_object) * other.to_object,
                  undo = inverse(change);
  const auto mesh = std::make_shared<Mesh>(own);
  for (uint32_t i = 0; i < own.positions.size(); ++i) {
    mesh->positions[i] = change.point(later.position(i)).as<float>();
    if (i < min(own.normals.size(), later.normals.size()))
      mesh->normals[i] = undo.transposed(later.normals[i].as<double>()).as<float>();
  }
  return mesh;
}

/// `other(i)` is the shape at frames[i].
std::shared_ptr<const Deformation> deformation_of(const Shape& shape, std::span<const double> frames,
                                                  const std::function<const Shape&(size_t)>& other,
                                                  Warnings& warnings) {
  Deformation deformation;
  bool changes = false;
  for (size_t i = 0; i < frames.size() && shape.mesh; ++i) {
    const Shape& then = other(i);
    if (!then.mesh || (then.mesh != shape.mesh && !has_same_topology(*shape.mesh, *then.mesh))) {
      warnings.add(shape.source, "a mesh's topology changes around this frame, so its deformation is not blurred");
      return nullptr;
    }
    const auto& mesh = deformation.keys.emplace_back(Deformation::Key{frames[i], in_space_of(shape, then)}).mesh;
    changes |= mesh != shape.mesh && mesh->positions != shape.mesh->positions;
  }
  return changes ? std::make_shared<Deformation>(std::move(deformation)) : nullptr;
}

}  // namespace

std::vector<double> motion_frames(const RenderSettings& settings) {
  std::set<double> frames{0};
  for (int step = 0; step <= shutter_steps; ++step)
    frames.insert(settings.shutter.at(static_cast<double>(step) / shutter_steps));
  if (settings.renders(Pass::Motion)) frames.insert(1);
  return {frames.begin(), frames.end()};
}

void add_motion(Scene& scene, const Mark& mark, std::span<const double> frames, std::span<const Scene> moments,
                const std::string& place, Warnings& warnings) {
  const auto pair_up = [&](auto list, size_t first, const auto& pose_of) {
    const std::span own = since(scene.*list, first);
    if (std::ranges::any_of(moments, [&](const Scene& moment) { return (moment.*list).size() != own.size(); })) {
      warnings.add(place, "things come or go around this frame, so the motion of their kind is not blurred");
      return false;
    }
    for (size_t index = 0; index < own.size(); ++index) {
      const auto pose_at = [&](size_t i) {
        const auto& then = (moments[i].*list)[index];
        return then.motion ? then.motion->moved(pose_of(then), frames[i]) : pose_of(then);
      };
      const bool is_animated = std::ranges::any_of(
          moments, [&](const Scene& moment) { return pose_of((moment.*list)[index]) != pose_of(own[index]); });
      if (is_animated) own[index].motion = sampled_track(pose_of(own[index]), frames, pose_at);
    }
    return true;
  };
  pair_up(&Scene::media, mark.media, [](const Medium& medium) { return medium.to_world; });
  pair_up(&Scene::point_lights, mark.point_lights, [](const PointLight& light) { return light.pose(); });
  pair_up(&Scene::distant_lights, mark.distant_lights, [](const DistantLight& light) { return light.pose(); });
  for (size_t index = 0; mark.cameras + index < scene.cameras.size(); ++index) {
    if (std::ranges::any_of(moments, [index](const Scene& moment) { return moment.cameras.size() <= index; })) break;
    Camera& camera = scene.cameras[mark.cameras + index].second;
    camera.motion = sampled_track(camera_pose(camera), frames,
                                  [&](size_t i) { return camera_pose(moments[i].cameras[index].second); });
    if (scene.camera && camera_pose(*scene.camera) == camera_pose(camera)) scene.camera->motion = camera.motion;
  }
  if (!pair_up(&Scene::instances, mark.instances, [](const Instance& instance) { return instance.to_world; })) return;
  std::set<uint32_t> done;
  for (size_t index = 0; mark.instances + index < scene.instances.size(); ++index) {
    const uint32_t object = scene.instances[mark.instances + index].object;
    std::vector<Shape>& shapes = scene.objects[object].shapes;
    const auto shapes_in = [index](const Scene& moment) -> const std::vector<Shape>& {
      return moment.objects[moment.instances[index].object].shapes;
    };
    if (!done.insert(object).second) continue;
    if (std::ranges::any_of(moments, [&](const Scene& moment) { return shapes_in(moment).size() != shapes.size(); })) {
      warnings.add(place, "a mesh's topology changes around this frame, so its deformation is not blurred");
      continue;
    }
    for (size_t s = 0; s < shapes.size(); ++s) {
      if (const auto found = deformation_of(
              shapes[s], frames, [&](size_t i) -> const Shape& { return shapes_in(moments[i])[s]; }, warnings))
        shapes[s].deformation = found;
    }
  }
}

void add_drift(Scene& scene, const Mark& mark, Vec3d pivot, const Drift& drift) {
  const Vec3d shift = drift.velocity, spin_degrees = drift.spin;
  if (shift == Vec3d{} && spin_degrees == Vec3d{}) return;
  // Keys are blended by the shorter way, and in a straight line between their origins.
  constexpr double degrees_between_keys = 4, max_keys = 4096;
  const double speed = length(spin_degrees), reach = max_shutter_frames;
  const auto steps = static_cast<int>(min(reach * std::ceil(max(speed / degrees_between_keys, 1.0)), max_keys));
  std::vector<double> frames;
  for (int step = -steps; step <= steps; ++step) frames.push_back(step * reach / steps);
  const auto step_to = [&](size_t i) {
    return translation(pivot + shift * frames[i]) *
           (speed > 0 ? rotation(speed * frames[i], spin_degrees) : Transform{}) * translation(-pivot);
  };
  const auto set = [&](std::shared_ptr<const Track>& motion, const Transform& pose) {
    motion = speed == 0 && !motion ? steady_track(pose, translation(shift) * pose)
                                   : sampled_track(pose, frames, [&](size_t i) {
                                       return step_to(i) * (motion ? motion->moved(pose, frames[i]) : pose);
                                     });
  };
  for (Instance& instance : since(scene.instances, mark.instances)) set(instance.motion, instance.to_world);
  for (Medium& medium : since(scene.media, mark.media)) set(medium.motion, medium.to_world);
  for (PointLight& light : since(scene.point_lights, mark.point_lights)) set(light.motion, light.pose());
  for (DistantLight& light : since(scene.distant_lights, mark.distant_lights)) set(light.motion, light.pose());
}

std::shared_ptr<const Mesh> mesh_after(const Deformation& deformation, double frames) {
  const auto& keys = deformation.keys;
  const auto after = std::ranges::upper_bound(keys.begin() + 1, keys.end() - 1, frames, {}, &Deformation::Key::frames);
  const auto share = static_cast<float>((frames - after[-1].frames) / (after->frames - after[-1].frames));
  if (share == 0 || share == 1) return share == 0 ? after[-1].mesh : after->mesh;
  const auto mesh = std::make_shared<Mesh>(*after[-1].mesh);
  for (const auto list : {&Mesh::positions, &Mesh::normals})
    std::ranges::transform(*mesh.*list, *after->mesh.*list, (*mesh.*list).begin(),
                           [share](Vec3 a, Vec3 b) { return mix(a, b, share); });
  return mesh;
}

PointLight light_after(PointLight light, double frames) {
  const Transform pose = light.motion ? light.motion->moved(light.pose(), frames) : light.pose();
  light.position = pose.origin;
  light.direction = pose.y;
  return light;
}

DistantLight light_after(DistantLight light, double frames) {
  if (light.motion) light.towards_light = light.motion->moved(light.pose(), frames).y;
  return light;
}

bool has_motion(const Scene& scene) {
  const auto any_moves = [](const auto& list) {
    return std::ranges::any_of(list, [](const auto& own) { return own.motion != nullptr; });
  };
  const auto deforms = [](const Object& object) {
    return std::ranges::any_of(object.shapes, [](const Shape& shape) { return shape.deformation != nullptr; });
  };
  return any_moves(scene.instances) || any_moves(scene.media) || any_moves(scene.point_lights) ||
         any_moves(scene.distant_lights) || std::ranges::any_of(scene.objects, deforms) ||
         std::ranges::any_of(scene.media, [](const Medium& medium) { return !medium.velocity.axes.empty(); });
}

}  // namespace sundog
