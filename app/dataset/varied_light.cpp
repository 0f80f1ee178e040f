#include "app/dataset/varied_light.h"

#include "scene/lamps.h"
#include "scene/placement.h"

namespace sundog {

const Environment& VariedLight::environment(const std::string& file, Warnings& warnings) {
  constexpr size_t max_held_bytes = size_t{4} << 30;
  if (const auto found = environments_.find(file); found != environments_.end()) return found->second;
  if (held_bytes_ > max_held_bytes) {
    environments_.clear();
    held_bytes_ = 0;
  }
  const Environment read = environment_from_file(file, warnings);
  MemoryEstimate estimate;
  read.map->view(estimate);
  held_bytes_ += estimate.bytes();
  return environments_[file] = read;
}

std::shared_ptr<const FlatScene> VariedLight::apply(const Variation& variation, const SceneRequest& request,
                                                    Scene scene, const FlatScene& flat, const Boxd& subject,
                                                    Warnings& warnings) {
  double turn = variation.environment_turn_degrees.value_or(0), gain = variation.environment_intensity.value_or(1);
  if (!variation.environment_file.empty()) {
    scene.environment = environment(variation.environment_file, warnings);
    turn += request.environment_turn_degrees;
    gain *= request.environment_intensity;
  }
  if (scene.environment) {
    scene.environment->transform(rotation(turn, scene.up));
    scene.environment->brighten(gray(static_cast<float>(gain)));
  } else if (variation.environment_turn_degrees || variation.environment_intensity) {
    warnings.add(request.inputs.front(), "there is no environment to vary; --env adds one");
  }
  const Mark mark(scene);
  add_studio_lights(scene, variation.lights, subject, rotation_to(scene.up));
  for (Instance& lamp : since(scene.instances, mark.instances)) lamp.is_dynamic = true;
  return std::make_shared<FlatScene>(scene, warnings, FlatRequest{.earlier = &flat});
}

JsonOutput variation_json(const Variation& variation, const DatasetOptions& options) {
  const auto triple = [](Rgb color) {
    return JsonOutput{json_number(color.x), json_number(color.y), json_number(color.z)};
  };
  JsonOutput json = JsonOutput::object();
  if (!variation.environment_file.empty())
    json["env"] = Path(variation.environment_file).lexically_relative(options.environment_folder).string();
  if (variation.environment_turn_degrees) json["env_rotate"] = *variation.environment_turn_degrees;
  if (variation.environment_intensity) json["env_intensity"] = *variation.environment_intensity;
  for (const StudioLight& light : variation.lights) {
    json["lights"].push_back({{"azimuth", light.azimuth_degrees},
                              {"elevation", light.elevation_degrees},
                              {"intensity", light.intensity},
                              {"size", light.size},
                              {"color", triple(light.color)}});
  }
  if (const auto& background = variation.background)
    json["background"] =
        background->file.empty()
            ? triple(background->color)
            : JsonOutput(Path(background->file).lexically_relative(options.background_folder).string());
  return json;
}

}  // namespace sundog
