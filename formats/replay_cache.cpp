#include "formats/replay_cache.h"

#include <utility>

namespace sundog {
namespace {

void for_each_list(const auto& visit) {
  std::apply([&](auto... list) { (visit(list), ...); },
             std::tuple(&Scene::objects, &Scene::instances, &Scene::materials, &Scene::textures, &Scene::images,
                        &Scene::spectra, &Scene::media, &Scene::point_lights, &Scene::distant_lights, &Scene::grids,
                        &Scene::cameras));
}

}  // namespace

void ReplayCache::run(const Step& step, Scene& scene, const std::function<void()>& work) {
  const std::array lengths{scene.objects.size(), scene.materials.size(), scene.textures.size(),
                           scene.images.size(),  scene.media.size(),     scene.spectra.size()};
  if (const auto found = records_.find(step); found != records_.end() && found->second.lengths == lengths) {
    const Scene& added = found->second.added;
    for_each_list([&](auto list) { std::ranges::copy(added.*list, std::back_inserter(scene.*list)); });
    if (added.camera) scene.camera = added.camera;
    if (added.environment) scene.environment = added.environment;
    scene.orientation = added.orientation;
    scene.settings = added.settings;
    return;
  }
  std::vector<ptrdiff_t> starts;
  for_each_list([&](auto list) { starts.push_back(std::ssize(scene.*list)); });
  std::optional<Camera> camera = std::exchange(scene.camera, std::nullopt);
  std::optional<Environment> environment = std::exchange(scene.environment, std::nullopt);
  work();
  Scene added{.environment = scene.environment,
              .camera = scene.camera,
              .settings = scene.settings,
              .orientation = scene.orientation};
  auto start = starts.begin();
  for_each_list([&](auto list) { (added.*list).assign((scene.*list).begin() + *start++, (scene.*list).end()); });
  records_[step] = {lengths, std::move(added)};
  if (!scene.camera) scene.camera = camera;
  if (!scene.environment) scene.environment = std::move(environment);
}

ImageCache::Image ImageCache::find_or_decode(const Path& path, float encoding, const std::function<Image()>& decode) {
  std::unique_lock lock(mutex_);
  if (const auto found = images_.find({path, encoding}); found != images_.end()) {
    if (Image image = found->second.lock()) return image;
    images_.erase(found);
  }
  lock.unlock();
  Image image = decode();
  lock.lock();
  images_[{path, encoding}] = image;
  return image;
}

}  // namespace sundog
