#include "renderer/device_scene.h"

#include <algorithm>

#include "renderer/scene_memory.h"
#include "shaders/crossings.h"
#include "shaders/notes.h"

namespace sundog {
namespace {

/// Asking a GPU what is free takes longer than a small edit, whose allocation reports its own failure.
constexpr size_t least_checked_bytes = 32 << 20;

/// The surface-bound medium at `to`, given the one at `from`.
uint32_t medium_after_move(const SceneView& scene, Vec3d origin, Vec3d from, Vec3d to, uint32_t medium) {
  const Vec3 way = (to - from).as<float>();
  const Ray ray{(from - origin).as<float>(), 0, normalize_or(way, {}), length(way)};
  std::vector<Crossing> crossings;
  for (const BvhView* bvh : {&scene.surfaces, &scene.boundaries}) {
    CrossingSearch search;
    for (Crossing crossing; search.next(scene, *bvh, ray, crossing);) crossings.push_back(crossing);
  }
  std::ranges::sort(crossings, {}, &Crossing::t);
  for (const Crossing& crossing : crossings)
    medium = scene.shapes[crossing.shape].appearance.media.after_crossing(medium, crossing.goes_outside);
  return medium;
}

/// Those that a ray from the point leaves without having entered.
Interior solids_around(const SceneView& scene, Vec3 point) {
  const Ray ray{.origin = point, .direction = normalize(Vec3{0.137f, 1, 0.071f})};  // along no edge of an upright model
  std::vector<Crossing> crossings;
  CrossingSearch search;
  for (Crossing crossing; search.next(scene, scene.surfaces, ray, crossing);) {
    if (scene.shapes[crossing.shape].is_container) crossings.push_back(crossing);
  }
  Interior interior;
  for (; !crossings.empty(); crossings.pop_back())
    interior = interior.crossed(scene.shapes[crossings.back().shape].solid, crossings.back().goes_outside);
  return interior;
}

}  // namespace

DeviceScene::DeviceScene(std::shared_ptr<const FlatScene> flat, Device device, const DeviceScene* earlier)
    : flat_(std::move(flat)), device_(std::move(device)) {
  Backend& backend = device_.backend();
  const SceneMemory* const inherited = earlier != nullptr ? earlier->memory_.get() : nullptr;
  SceneMemory estimate(backend, inherited, true);
  flat_->view(estimate);
  if (!backend.is_gpu() || estimate.new_bytes() >= least_checked_bytes)
    require_room(backend, estimate.new_bytes(), "the scene");
  memory_ = std::make_shared<SceneMemory>(backend, inherited, false);
  view_ = flat_->view(*memory_);
  memory_->forget_earlier();
}

size_t DeviceScene::bytes() const { return memory_->bytes(); }

const SceneView& DeviceScene::host_view() const {
  std::call_once(has_host_view_, [this] { host_view_ = flat_->view(host_); });
  return host_view_;
}

CameraView DeviceScene::camera_view(Camera camera, int width, int height) const {
  camera.medium = flat_->bound_medium(camera.medium);
  const auto is_bound = [](const Medium& medium) { return !medium.is_free; };
  if (camera.medium_anchor && !(*camera.medium_anchor == camera.eye) && std::ranges::any_of(flat_->media(), is_bound))
    camera.medium =
        medium_after_move(host_view(), flat_->geometry().origin, *camera.medium_anchor, camera.eye, camera.medium);
  const Vec3d origin = flat_->geometry().origin;
  CameraView view = make_camera_view(camera, width, height, origin, flat_->bounds());
  if (flat_->solids().may_contain(camera.eye))
    view.interior = solids_around(host_view(), (camera.eye - origin).as<float>()).bits;
  return view;
}

}  // namespace sundog
