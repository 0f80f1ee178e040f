// Changes to a scene that leave its geometry as it is. The viewer makes them, and a scene file can hold them.
#pragma once

#include <map>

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
  std::optional<Rgb> specular_color, sheen_color, absorption;
  std::optional<bool> is_solid, is_unlit;

  bool empty() const {
    return !kind && !color && !roughness && !ior && numbers.empty() && !specular_color && !sheen_color && !absorption &&
           !is_solid && !is_unlit;
  }
  Material applied_to(const Material& material) const;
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
    {"clearcoat", {[](Principled& p) -> float& { return p.clearcoat.value; }, 1, "Clear coat"}},
    {"clearcoat_roughness", {[](Principled& p) -> float& { return p.clearcoat_roughness.value; }, 1, "Coat roughness"}},
    {"sheen_roughness", {[](Principled& p) -> float& { return p.sheen_roughness.value; }, 1, "Sheen roughness"}},
    {"anisotropy", {[](Principled& p) -> float& { return p.anisotropy; }, 1, "Anisotropy"}},
    {"anisotropy_rotation", {[](Principled& p) -> float& { return p.anisotropy_rotation; }, 2 * pi, "Turn, radians"}},
    {"iridescence", {[](Principled& p) -> float& { return p.iridescence.value; }, 1, "Iridescence"}},
    {"film_ior", {[](Principled& p) -> float& { return p.film_ior; }, 4, "Film refraction"}},
    {"film_thickness", {[](Principled& p) -> float& { return p.film_max_nanometres; }, 2000, "Film, nm"}},
};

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

/// Materials and volumes are named by their place among those of the scene, counted from 0.
struct SceneEdits {
  std::map<uint32_t, MaterialEdit> materials;
  std::map<uint32_t, VolumeEdit> volumes;
  EnvironmentEdit environment;
};

/// Keeps the last environment, which takes a while to compute or read, from one application to the next.
class SceneEditor {
 public:
  using ReadEnvironment = Environment (*)(const Path&, Warnings&);

  /// `read` serves LightSource::File, because this layer knows no file format.
  explicit SceneEditor(ReadEnvironment read) : read_(read) {}

  /// The edits count from `first_material` and `first_medium`. One that names nothing is a warning at `place`.
  void apply(const SceneEdits& edits, Scene& scene, const std::string& place, Warnings& warnings,
             size_t first_material = 0, size_t first_medium = 0);
  /// Before its axes, turn and intensity. The source is not the scene's own.
  Environment source_of(const EnvironmentEdit& edit, Warnings& warnings);

 private:
  ReadEnvironment read_;
  std::string made_for_;
  Environment made_;
};

}  // namespace sundog
