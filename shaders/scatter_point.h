// A path's vertex, with all that scattering there needs.
#pragma once

#include "shaders/path.h"
#include "shaders/shading_frame.h"
#include "volume/phase.h"

namespace sundog {

/// Dispersion follows one wavelength. The path keeps one of its colour channels, chosen by their strength, and gets a
/// wavelength in that band. With the same `u`, doing so again changes nothing.
SUNDOG_HD float choose_wavelength(Spectrum& throughput, Vec2 u) {
  const Spectrum strength = abs(throughput);
  const float pick = u.x * sum(strength);
  const int channel = pick < strength[0] ? 0 : pick < strength[0] + strength[1] || strength[2] == 0 ? 1 : 2;
  throughput = to_spectrum(unit_vector(channel)) * copysignf(sum(strength), throughput[channel]);
  return mix(Vec3{575, 490, 420}[channel], Vec3{655, 590, 500}[channel], u.y);
}

/// A point where a path scatters, on a surface or in a medium. Directions are in world space.
template <ShadingTier Kind>
class ScatterPointFor {
 public:
  /// `u` is a hash, which picks a part of a mix.
  SUNDOG_HD static const Material& material_at(const SceneView& scene, const Surface& surface, uint32_t u) {
    const uint32_t index = scene.shapes[surface.shape].appearance.material;
    if (Kind == ShadingTier::Classic) return scene.materials.materials[index];
    return pick_material(scene.materials, index, surface.uv, u);
  }

  SUNDOG_HD void set_surface(const SceneView& scene, const Surface& surface, Vec3 outgoing) {
    set_surface(scene, material_at(scene, surface, hash(0U, surface.position)), surface, outgoing,
                ShadingPoint{}.nanometres);
  }

  SUNDOG_HD void set_surface(const SceneView& scene, const Material& material, const Surface& surface, Vec3 outgoing,
                             float nanometres) {
    surface_ = surface;
    media_ = scene.shapes[surface.shape].appearance.media;
    material_ = &material;
    nanometres_ = nanometres;
    face_surface(scene, outgoing);
  }

  /// Sets the point up for light that leaves it in another direction.
  SUNDOG_HD void face(const SceneView& scene, Vec3 outgoing) {
    if (in_medium_) {
      outgoing_ = -outgoing;
    } else {
      face_surface(scene, outgoing);
    }
  }

  SUNDOG_HD void set_medium(const MediumProperties& medium, Vec3 position, Vec3 travel) {
    in_medium_ = true;
    surface_ = {.position = position, .color = medium.albedo, .number = no_index};
    outgoing_ = travel;
    anisotropy_ = medium.anisotropy;
  }

  SUNDOG_HD Vec3 position() const { return surface_.position; }
  SUNDOG_HD bool can_sample_lights() const { return in_medium_ || !is_specular<Kind>(bsdf_); }
  SUNDOG_HD RayStart start(Vec3 direction) const { return leave(surface_, direction); }

  SUNDOG_HD PathKey key_towards(PathKey key, Vec3 direction) const {
    key.medium = static_cast<uint16_t>(media_.after_crossing(key.medium_index(), dot(direction, surface_.normal) > 0));
    return key;
  }

  SUNDOG_HD BsdfValue evaluate(Vec3 incoming) const {
    if (in_medium_) {
      const float phase = evaluate_phase(anisotropy_, dot(outgoing_, incoming));
      return {to_spectrum(surface_.color) * phase, phase};
    }
    const Vec3 local = frame_.to_local(incoming);
    return sides_agree(incoming, local) ? sundog::evaluate<Kind>(bsdf_, outgoing_, local) : BsdfValue{};
  }

  SUNDOG_HD BsdfSample sample(float u_lobe, Vec2 u) const {
    if (in_medium_) {
      const Vec3 incoming = normalize(sample_phase(anisotropy_, outgoing_, u));
      return {incoming, to_spectrum(surface_.color), evaluate_phase(anisotropy_, dot(outgoing_, incoming))};
    }
    BsdfSample result = sundog::sample<Kind>(bsdf_, outgoing_, u_lobe, u);
    if (is_black(result.weight)) return {};
    const Vec3 local = result.incoming;
    result.incoming = normalize(frame_.to_world(local));
    return sides_agree(result.incoming, local) ? result : BsdfSample{};
  }

  /// A direction in world space, whose value evaluate() gives unless it is specular.
  SUNDOG_HD Choice choose(float u_lobe, Vec2 u) const {
    if (in_medium_) return {normalize(sample_phase(anisotropy_, outgoing_, u))};
    Choice choice = sundog::choose<Kind>(bsdf_, outgoing_, u_lobe, u);
    if (choice.incoming.z == 0) return {};
    const Vec3 local = choice.incoming;
    choice.incoming = normalize(frame_.to_world(local));
    return sides_agree(choice.incoming, local) ? choice : Choice{};
  }

  SUNDOG_HD BsdfOutline outline() const {
    return in_medium_ ? BsdfOutline{average(surface_.color), square(1 - square(anisotropy_))}
                      : sundog::outline<Kind>(bsdf_);
  }

  /// The chance that a shadow ray deserves, if that direction has this density. Most of what a cloud scatters comes
  /// through the peak of its phase function, so the chance follows that function, over its root mean square.
  SUNDOG_HD float shadow_ray_chance(float pdf) const {
    if (!in_medium_) return 1;
    const float g2 = square(anisotropy_);
    return clamp(1.5f * pdf / uniform_sphere_pdf * (1 - g2) * inverse_sqrt(1 + g2), 0.05f, 1.0f);
  }

  SUNDOG_HD GuideRoot guide_root(float breadth) const {
    const auto oriented = [](GuideRoot first, Vec3 direction) {
      const int axis = largest_axis(abs(direction));
      return static_cast<GuideRoot>(static_cast<int>(first) + 2 * axis + (direction[axis] < 0 ? 1 : 0));
    };
    if (in_medium_) return breadth > 0.7f ? GuideRoot::EvenMedium : oriented(GuideRoot::DirectedMedium, outgoing_);
    return oriented(breadth > 0.25f ? GuideRoot::Rough : GuideRoot::Glossy,
                    is_outside_ ? surface_.normal : -surface_.normal);
  }

  /// How much of a beam's cross-section lies in a unit of the true surface. In a medium it is 1.
  SUNDOG_HD float cosine(Vec3 direction) const { return in_medium_ ? 1 : fabsf(dot(direction, surface_.normal)); }

  /// What a specular choice's weight lacks if the path carries power from a light, and no radiance. Veach 1997, ch. 5.
  SUNDOG_HD float adjoint_factor(Vec3 incoming) const {
    const Vec3 local = frame_.to_local(incoming);
    return square(crossed_eta<Kind>(bsdf_, local)) * outgoing_.z * cosine(incoming) /
           max(cosine(frame_.to_world(outgoing_)) * fabsf(local.z), 1e-12f);
  }

  /// The material, if it is a principled solid's and the point faces its inside. Otherwise no_index.
  SUNDOG_HD uint32_t faced_solid(const SceneView& scene) const {
    const bool is_solid = Kind == ShadingTier::Layered && !in_medium_ && !is_outside_ &&
                          material_->kind == MaterialKind::Principled && material_->principled.refracts();
    return is_solid ? static_cast<uint32_t>(material_ - scene.materials.materials.data) : no_index;
  }

  SUNDOG_HD bool is_on_outside(Vec3 direction) const { return dot(direction, surface_.normal) >= 0; }

 private:
  SUNDOG_HD void face_surface(const SceneView& scene, Vec3 outgoing) {
    const Textures textures = scene.materials.textures;
    const Material& material = *material_;
    const Surface& surface = surface_;
    is_outside_ = dot(outgoing, surface.normal) >= 0;
    frame_ = shading_frame<Kind>(material, textures, surface, outgoing);
    outgoing_ = frame_.to_local(outgoing);
    outgoing_.z = max(outgoing_.z, 1e-6f);
    ShadingPoint point{.uv = surface.uv,
                       .vertex_color = surface.color,
                       .outgoing = outgoing_,
                       .is_outside = is_outside_,
                       .second_uv = surface.second_uv,
                       .nanometres = nanometres_};
    if (Kind == ShadingTier::Layered && material.kind == MaterialKind::Principled &&
        material.principled.clearcoat.value > 0)
      point.coat_normal = frame_.to_local(coat_normal(material.principled, textures, surface, outgoing));
    bsdf_ = make_bsdf<Kind>(material, scene.materials, point);
  }

  /// A bent normal must not turn a reflection into a way through the surface, or the reverse.
  SUNDOG_HD bool sides_agree(Vec3 incoming, Vec3 local) const {
    return ((dot(incoming, surface_.normal) > 0) == is_outside_) == (local.z > 0);
  }

  Surface surface_;  ///< In a medium: the position, and the albedo as the colour.
  Frame frame_{};
  Vec3 outgoing_{};  ///< In the frame; in a medium, the direction of travel.
  Bsdf bsdf_{};
  MediumPair media_;
  const Material* material_ = nullptr;
  float anisotropy_ = 0, nanometres_ = 0;
  bool in_medium_ = false, is_outside_ = true;
};

using ScatterPoint = ScatterPointFor<ShadingTier::Layered>;

}  // namespace sundog
