// Changes to a scene that was read from files. The viewer makes them, and a scene file can hold them.
#pragma once

#include <map>
#include <variant>

#include "scene/part_tree.h"
#include "scene/sky.h"
#include "scene/volume_style.h"

namespace sundog {

/// Each part that is given replaces the material's own. Textures stay, and are multiplied by the colour and roughness.
struct MaterialEdit {
  std::optional<MaterialKind> kind;
  std::optional<Rgb> color;
  std::optional<float> roughness, ior;  ///< The roughness is GGX's alpha, or a principled material's own.
  std::map<std::string, float, std::less<>>
      numbers;  ///< A principled material's, by their names in principled_numbers.
  std::optional<Rgb> specular_color, sheen_color, absorption, subsurface_radius;
  std::optional<int> priority;
  std::optional<bool> is_solid, is_unlit;
  bool replaces = false;  ///< It starts from a plain principled material, and keeps no texture.

  bool empty() const {
    return !kind && !color && !roughness && !ior && numbers.empty() && !specular_color && !sheen_color && !absorption &&
           !subsurface_radius && !priority && !is_solid && !is_unlit && !replaces;
  }
  Material applied_to(const Material& original) const;
};

constexpr Named<MaterialKind> visible_materials[] = {{"diffuse", MaterialKind::Diffuse},
                                                     {"conductor", MaterialKind::Conductor},
                                                     {"dielectric", MaterialKind::Dielectric},
                                                     {"thin_dielectric", MaterialKind::ThinDielectric},
                                                     {"coated_diffuse", MaterialKind::CoatedDiffuse},
                                                     {"diffuse_transmission", MaterialKind::DiffuseTransmission},
                                                     {"principled", MaterialKind::Principled}};

/// One of a principled material's numbers. Each runs from 0.
struct PrincipledNumber {
  float& (*in)(Principled&);
  float high;
  const char* label;
};

constexpr Named<PrincipledNumber> principled_numbers[] = {
    {"metallic", {[](Principled& p) -> float& { return p.metallic.value; }, 1, "Metallic"}},
    {"specular", {[](Principled& p) -> float& { return p.specular.value; }, 1, "Specular"}},
    {"transmission", {[](Principled& p) -> float& { return p.transmission.value; }, 1, "Transmission"}},
    {"dispersion", {[](Principled& p) -> float& { return p.dispersion; }, 20, "Dispersion"}},
    {"subsurface", {[](Principled& p) -> float& { return p.subsurface.value; }, 1, "Subsurface"}},
    {"diffuse_transmission", {[](Principled& p) -> float& { return p.diffuse_transmission.value; }, 1, "Translucency"}},
    {"clearcoat", {[](Principled& p) -> float& { return p.clearcoat.value; }, 1, "Clear coat"}},
    {"clearcoat_roughness", {[](Principled& p) -> float& { return p.clearcoat_roughness.value; }, 1, "Coat roughness"}},
    {"sheen_roughness", {[](Principled& p) -> float& { return p.sheen_roughness.value; }, 1, "Sheen roughness"}},
    {"anisotropy", {[](Principled& p) -> float& { return p.anisotropy; }, 1, "Anisotropy"}},
    {"anisotropy_rotation", {[](Principled& p) -> float& { return p.anisotropy_rotation; }, 2 * pi, "Turn, radians"}},
    {"iridescence", {[](Principled& p) -> float& { return p.iridescence.value; }, 1, "Iridescence"}},
    {"film_ior", {[](Principled& p) -> float& { return p.film_ior; }, 4, "Film refraction"}},
    {"film_thickness", {[](Principled& p) -> float& { return p.film_max_nanometres; }, 2000, "Film, nm"}},
};

/// Grey plastic, as a principled material.
Material plain_material();

/// Nothing for a material that has none.
std::optional<float> index_of_refraction(const Material& material);

struct VolumeEdit {
  VolumeStyle style;  ///< The clipping box is in the scene's space.
  std::optional<float> density_scale;
  MaterialEdit surface;

  /// All but the surface's material.
  void apply(Medium& medium) const;
};

enum class LightSource : uint8_t { Scene, Sky, Studio, Color, File, Softbox, Tent };
constexpr Named<LightSource> light_sources[] = {{"scene", LightSource::Scene},   {"sky", LightSource::Sky},
                                                {"studio", LightSource::Studio}, {"softbox", LightSource::Softbox},
                                                {"tent", LightSource::Tent},     {"color", LightSource::Color},
                                                {"file", LightSource::File}};

struct EnvironmentEdit {
  LightSource source = LightSource::Scene;
  Sky sky;
  Rgb color{1, 1, 1};
  Path file;
  Transform axes;  ///< Orients any source but the scene's own; y is the pole.
  float intensity = 1;
  double turn_degrees = 0;  ///< About the pole.
};

/// In the space that the part is in without it.
struct Placement {
  Vec3d pivot{};  ///< Of the scale and the turn.
  Vec3d offset{}, degrees{}, scale{1, 1, 1};

  Vec3d position() const { return pivot + offset; }
  Transform transform() const {
    return translation(position()) * euler_rotation(degrees) * scaling(scale) * translation(-pivot);
  }
};

/// A radiance, an intensity or an irradiance.
struct Glow {
  Rgb color{1, 1, 1};
  float intensity = 0;

  static Glow of(Rgb light) {
    return is_black(light) ? Glow{} : Glow{light / max_component(light), max_component(light)};
  }
  Rgb product() const { return color * intensity; }
};

/// For a part and all below it.
struct PartEdit {
  std::optional<Placement> placement;
  bool is_hidden = false, is_deleted = false;  ///< They differ only in that a viewer still lists what is hidden.
  VisibilityEdit visibility;
  std::optional<Glow> emission;
  std::optional<double> outer_degrees, inner_degrees, diameter_degrees;  ///< Of spot and distant lights.
  MaterialEdit material;                                                 ///< Other parts keep theirs.

  bool empty() const {
    return !placement && !is_hidden && !is_deleted && visibility.empty() && !emission && !outer_degrees &&
           !inner_degrees && !diameter_degrees && material.empty();
  }
  void apply(PointLight& light) const;
  void apply(DistantLight& light) const;
};

struct Addition {
  enum class Kind : uint8_t { Sphere, Box, Quad, Area, Point, Spot, Distant, Copy };

  std::string name;
  Kind kind = Kind::Sphere;
  std::string original;  ///< Of a copy, which has the same parent, and none of its edits.

  bool is_light() const { return kind >= Kind::Area && kind <= Kind::Distant; }
  bool operator==(const Addition&) const = default;
};

constexpr Named<Addition::Kind> addition_kinds[] = {
    {"sphere", Addition::Kind::Sphere},   {"box", Addition::Kind::Box},     {"quad", Addition::Kind::Quad},
    {"area", Addition::Kind::Area},       {"point", Addition::Kind::Point}, {"spot", Addition::Kind::Spot},
    {"distant", Addition::Kind::Distant}, {"copy", Addition::Kind::Copy}};

/// A place among the scene's materials or media, or the name of a part that has that one.
using EditTarget = std::variant<int64_t, std::string>;

struct SceneEdits {
  std::map<EditTarget, MaterialEdit> materials;
  std::map<EditTarget, VolumeEdit> volumes;
  EnvironmentEdit environment;
  std::vector<Addition> additions;
  std::map<std::string, PartEdit> parts;
  std::string isolated;  ///< If not empty, the only part that shows.
  std::string camera;    ///< If not empty, the one of the scene's cameras that the view follows.

  bool names_parts() const;
};

// Each gives no_index if the scene has none. A place counts from the mark.
uint32_t find_material(const EditTarget& target, const Scene& scene, const PartTree& parts, const Mark& mark = {});
uint32_t find_volume(const EditTarget& target, const Scene& scene, const PartTree& parts, const Mark& mark = {});

/// Takes the place, the aim and the field of view of the scene's camera of that name. False if there is none.
bool follow_camera(const Scene& scene, const std::string& name, Camera& camera);

/// Keeps the last environment, which takes a while to compute or read, from one application to the next.
class SceneEditor {
 public:
  using ReadEnvironment = Environment (*)(const Path&, Warnings&);

  /// `read` serves LightSource::File, because this layer knows no file format.
  explicit SceneEditor(ReadEnvironment read) : read_(read) {}

  /// To what was added since the mark. An edit that names nothing is a warning at `place`.
  void apply(const SceneEdits& edits, Scene& scene, const std::string& place, Warnings& warnings,
             const Mark& mark = {});
  /// The same after assemble_parts().
  void apply(const SceneEdits& edits, const PartTree& parts, Scene& scene, const std::string& place, Warnings& warnings,
             const Mark& mark = {});
  /// Before its axes, turn and intensity. The source is not the scene's own.
  Environment source_of(const EnvironmentEdit& edit, Warnings& warnings);

 private:
  ReadEnvironment read_;
  std::string made_for_;
  Environment made_;
};

}  // namespace sundog
