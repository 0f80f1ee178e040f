#include "scene/motion.h"

#include <algorithm>
#include <set>

namespace sundog {
namespace {

/// An instance's name, how many have that, and which of them it is.
using InstanceKey = std::tuple<std::string_view, size_t, size_t>;

std::map<InstanceKey, size_t> index_instances(const Scene& scene, size_t first) {
  std::map<std::string_view, std::vector<size_t>> by_name;
  for (size_t i = first; i < scene.instances.size(); ++i)
    by_name[scene.instances[i].tag ? std::string_view(scene.instances[i].tag->name) : ""].push_back(i);
  std::map<InstanceKey, size_t> indices;
  for (const auto& [name, namesakes] : by_name) {
    for (size_t i = 0; i < namesakes.size(); ++i) indices[{name, namesakes.size(), i}] = namesakes[i];
  }
  return indices;
}

/// Each goes by the times at which it is there.
void add_instance_motion(Scene& scene, const Mark& mark, std::span<const double> frames, std::span<const Scene> moments,
                         const std::string& place, Warnings& warnings) {
  std::vector<std::map<InstanceKey, size_t>> indices;
  for (const Scene& moment : moments) indices.push_back(index_instances(moment, 0));
  std::set<uint32_t> done;
  for (const auto& [key, index] : index_instances(scene, mark.instances)) {
    Instance& instance = scene.instances[index];
    std::vector<Shape>& shapes = scene.objects[instance.object].shapes;
    std::vector<double> times;
    std::vector<Transform> poses;
    std::vector<const Object*> objects;
    for (size_t i = 0; i < moments.size(); ++i) {
      const auto found = indices[i].find(key);
      if (found == indices[i].end()) continue;
      const Instance& then = moments[i].instances[found->second];
      times.push_back(frames[i]);
      poses.push_back(then.to_world);
      objects.push_back(&moments[i].objects[then.object]);
    }
    if (times.size() < moments.size())
      warnings.add(place, "objects come or go around this frame, so their motion may not be blurred");
    if (times.size() < 2) continue;
    instance.motion = sampled_track(instance.to_world, times, [&](size_t i) { return poses[i]; });
    if (!done.insert(instance.object).second) continue;
    for (size_t s = 0; s < shapes.size(); ++s) {
      std::vector<const Shape*> others(objects.size());
      std::ranges::transform(objects, others.begin(), [&](const Object* then) {
        return then->shapes.size() == shapes.size() ? &then->shapes[s] : nullptr;
      });
      shapes[s].deformation = deformation_of(shapes[s], times, others, warnings);
    }
  }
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
      return warnings.add(place, "lights or volumes come or go around this frame, so none of them is blurred");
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
  };
  pair_up(&Scene::media, mark.media, [](const Medium& medium) { return medium.to_world; });
  pair_up(&Scene::point_lights, mark.point_lights, [](const PointLight& light) { return light.pose(); });
  pair_up(&Scene::distant_lights, mark.distant_lights, [](const DistantLight& light) { return light.pose(); });
  for (size_t index = 0; mark.cameras + index < scene.cameras.size(); ++index) {
    if (std::ranges::any_of(moments, [index](const Scene& moment) { return moment.cameras.size() <= index; })) break;
    Camera& camera = scene.cameras[mark.cameras + index].second;
    camera.motion = sampled_track(camera_pose(camera), frames,
                                  [&](size_t i) { return camera_pose(moments[i].cameras[index].second); });
    if (std::ranges::any_of(moments, [&](const Scene& moment) {
          return moment.cameras[index].second.window_scale() != camera.window_scale();
        }))
      warnings.add(place, "a camera's zoom is not blurred");
    if (scene.camera && camera_pose(*scene.camera) == camera_pose(camera)) scene.camera->motion = camera.motion;
  }
  add_instance_motion(scene, mark, frames, moments, place, warnings);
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
