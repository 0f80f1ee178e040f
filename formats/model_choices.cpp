#include "formats/model_choices.h"

#include "core/random.h"
#include "core/text.h"

namespace sundog {

std::optional<uint32_t> choose_animation(const ModelInfo& model, ImportContext& context) {
  auto& common = context.common_animation;
  const std::string& wanted = context.options.model.animation;
  const bool is_common = wanted == common.name;
  try {
    const std::optional<uint32_t> chosen =
        find_named_choice("animation", wanted, model.animations, model.file, context.warnings);
    common.is_found |= chosen && is_common;
    return chosen;
  } catch (const Error& error) {
    if (!is_common || common.name.empty()) throw;
    if (common.first_error.empty()) common.first_error = error.what();
    context.warnings.add(model.file, "there is no animation {}, so the model is at rest", quote(common.name));
    return std::nullopt;
  }
}

std::vector<Vec3d> sample_places(const Scene& scene, size_t first) {
  constexpr size_t samples = 509;
  const auto instances = std::span(scene.instances).subspan(first);
  std::vector<Vec3d> places;
  for (size_t i = 0; i < samples && !instances.empty(); ++i) {
    const Instance& instance = instances[i * instances.size() / samples];
    const std::vector<Shape>& shapes = scene.objects[instance.object].shapes;
    const Shape& shape = shapes[hash(static_cast<uint32_t>(i)) % shapes.size()];
    const Vec3d vertex = shape.mesh->position(hash(static_cast<uint32_t>(i + samples)) % shape.mesh->positions.size());
    if (const Vec3d place = instance.to_world.point(shape.to_object.point(vertex)); is_finite(place))
      places.push_back(place);
  }
  return places;
}

double light_scale_for(double illuminance, const std::string& file, ImportContext& context) {
  constexpr double max_plain_illuminance = 30, adapted_illuminance = 3;
  const std::optional<double> given = context.options.model.light_scale;
  if (given || illuminance <= max_plain_illuminance) return given.value_or(1);
  context.warnings.add(file, "the lights give about {:.3g} lux, and were scaled by {:.3g}; --light-scale 1 keeps them",
                       illuminance, adapted_illuminance / illuminance);
  return adapted_illuminance / illuminance;
}

const Camera* offer_cameras(std::span<const ModelCamera> cameras, const ModelInfo& model, size_t first_instance,
                            ImportContext& context) {
  Scene& scene = context.scene;
  for (size_t i = 0; i < cameras.size(); ++i)
    scene.add_camera(model.cameras[i].empty() ? "camera" : model.cameras[i], cameras[i].camera);
  const std::string& wanted = context.options.model.camera;
  if (wanted == "none") {
    if (model.objects == 0 && !cameras.empty()) context.warnings.add(model.file, "its cameras are not used");
    return nullptr;
  }
  const std::optional<uint32_t> chosen =
      find_named_choice("camera", wanted, model.cameras, model.file, context.warnings);
  if (cameras.empty() || (!chosen && model.objects > 0 && (scene.camera || first_instance > 0))) return nullptr;
  const auto& [camera, aspect] = cameras[chosen.value_or(0)];
  scene.camera = camera;
  if (aspect != 0) {
    const double side = min(scene.settings.width, scene.settings.height);
    scene.settings.width = static_cast<int>(std::lround(side * max(aspect, 1.0)));
    scene.settings.height = static_cast<int>(std::lround(side / min(aspect, 1.0)));
  }
  return &camera;
}

}  // namespace sundog
