#include "app/soak/edit_schedule.h"

#include "scene/edits.h"

namespace sundog {
namespace {

constexpr size_t moved_instances = 3;
constexpr int max_props = 5;

/// Gentle waves are refitted, and steep ones need a new tree. It has enough triangles for either.
Mesh wavy_sheet(Dice dice) {
  const double height = dice.between(1e-3, 2), waves = dice.between(1, 40);
  return tessellate(18, 18, [&](double u, double v) {
    return SurfaceSample{{u - 0.5, height * std::sin(waves * u) * std::cos(waves * v), v - 0.5}};
  });
}

}  // namespace

uint64_t EditSchedule::version_of(Aspect aspect, uint64_t edit) {
  return (edit + static_cast<uint64_t>(aspect)) / static_cast<uint64_t>(Aspect::Count);
}

Dice EditSchedule::dice_for(Aspect aspect, uint64_t edit) const {
  constexpr uint32_t first_purpose = 8;
  return {seed_, version_of(aspect, edit), first_purpose + static_cast<uint32_t>(aspect)};
}

Transform EditSchedule::any_pose(Dice& dice) const {
  const Vec3d place = dice.in(bounds_), axis = dice.direction();
  const double degrees = dice.one_in(4) ? 90 : 360 * dice.unit(),
               size = length(bounds_.size()) * dice.between(0.01, 0.5);
  return translation(place) * rotation(degrees, axis) * scaling({size * dice.sign(), size, size});
}

void EditSchedule::add_props(uint64_t edit, Scene& scene) {
  std::shared_ptr<const Mesh> sheet = sheet_.lock();
  if (const uint64_t version = version_of(Aspect::Vertices, edit); !sheet || version != sheet_version_) {
    sheet_ = sheet = std::make_shared<Mesh>(wavy_sheet(dice_for(Aspect::Vertices, edit)));
    sheet_version_ = version;
  }
  Dice props = dice_for(Aspect::Props, edit), poses = dice_for(Aspect::Poses, edit);
  const uint32_t material = append(scene.materials, clay_material());
  for (int count = 1 + props.below(max_props); count > 0; --count) {
    Shape shape{
        .mesh = count == 1 || props.one_in(2) ? sheet : nullptr, .radius = 0.5, .appearance = {.material = material}};
    if (props.one_in(3)) shape.appearance.emission.radiance.value = gray(2);
    scene.instances.push_back({append(scene.objects, {{shape}}), any_pose(poses), true});
  }
}

Scene EditSchedule::scene_after(uint64_t edit) {
  Scene scene = scene_;
  Dice choice(seed_, 0, 7), poses = dice_for(Aspect::Poses, edit);
  for (size_t i = 0; i < moved_instances && scene.instances.size() > 1; ++i) {
    // The first stays, and so keeps the lowest numbers, which win ties. In `deep` the others are below 1e-15 of a ray's
    // length, where the slab test no longer finds all that brute force does.
    Instance& instance = scene.instances[1 + choice.below(scene.instances.size() - 1)];
    // Exact turns, since an instance may be far smaller than the rounding of a ray that enters it at a slant.
    for (int turns = poses.below(4); turns > 0; --turns)
      instance.to_world = instance.to_world * Transform{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}};
    instance.is_dynamic = true;
  }
  add_props(edit, scene);

  Dice looks = dice_for(Aspect::Material, edit);
  const MaterialEdit look{visible_materials[looks.below(std::size(visible_materials))].value,
                          looks.in({{}, splat(1.0)}).as<float>(), static_cast<float>(looks.below(4)) / 4};
  Material& material = scene.materials[looks.below(scene.materials.size())];
  if (material.kind != MaterialKind::Boundary) material = look.applied_to(material);

  Dice lights = dice_for(Aspect::Lights, edit);
  const auto intensity = static_cast<float>(min(square(length(bounds_.size())), 1e20));
  for (int count = lights.below(3); count > 0; --count)
    scene.point_lights.push_back({gray(intensity), lights.in(bounds_)});
  if (scene.environment) scene.environment->transform(rotation(360 * lights.unit(), {0, 1, 0}));
  return scene;
}

}  // namespace sundog
