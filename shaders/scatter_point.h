// A path's vertex, with all that scattering there needs.
#pragma once

#include "shaders/path.h"
#include "shaders/shading_frame.h"
#include "volume/phase.h"

namespace sundog {

/// What a surface is to the path that meets it, beyond its material.
struct Encounter {
  enum class Kind : uint8_t {
    Plain,
    Polished,  ///< Thin glass that counts as smooth.
    Hidden,    ///< A solid's face that parts nothing, since it lies within another.
    WayOut,    ///< The end of a walk under the surface.
  };
  Kind kind = Kind::Plain;
  float ior = 0;  ///< As in ShadingPoint.
  bool can_walk = false;
  /// Of the light of a point that comes through it, the share that an earlier vertex's shadow ray has not counted.
  float lamp_share = 1;
  Interior beyond;
};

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

  SUNDOG_HD void set_surface(const SceneView& scene, const Material& material, const Surface& surface, Vec3 outgoing,
                             const Encounter& encounter = {}) {
    surface_ = surface;
    media_ = scene.shapes[surface.shape].appearance.media;
    material_ = &material;
    encounter_ = encounter;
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

  SUNDOG_HD void set_medium(Spectrum albedo, float anisotropy, Vec3 position, Vec3 travel) {
    in_medium_ = true;
    surface_ = {.position = position, .color = to_rgb(albedo), .number = no_index};
    outgoing_ = travel;
    anisotropy_ = anisotropy;
  }

  SUNDOG_HD Vec3 position() const { return surface_.position; }
  SUNDOG_HD bool can_sample_lights() const { return in_medium_ || !is_specular<Kind>(bsdf_); }
  SUNDOG_HD const Encounter& encounter() const { return encounter_; }
  SUNDOG_HD bool crosses(Vec3 direction) const { return !in_medium_ && goes_outside(direction) != is_outside_; }
  SUNDOG_HD bool is_thin_glass() const { return !in_medium_ && material_->is_thin_glass(); }

  /// A grazing ray starts on the bulge of a coarse mesh, or the facets beside it would cast their shadow in steps.
  SUNDOG_HD RayStart start(Vec3 direction) const {
    if (!(lift_ > 0)) return leave(surface_, direction);
    const float side = is_outside_ ? 1 : -1, rise = side * dot(direction, surface_.normal);
    const float height = madd(lift_, clamp(1 - 10 * rise, 0.0f, 1.0f), surface_.clearance);
    return {madd(surface_.normal, side * height, surface_.position), rise > 0 ? surface_.number : no_index};
  }

  /// The notes of a ray that leaves in that direction with this value.
  SUNDOG_HD ShadowNotes notes_towards(ShadowNotes notes, Vec3 direction, Spectrum value, Spectrum diffuse) const {
    if (crosses(direction)) notes.interior = encounter_.beyond;
    if (encounter_.kind < Encounter::Kind::Hidden)
      notes.route.scatter(in_medium_           ? Pass::VolumeDirect
                          : crosses(direction) ? Pass::TransmissionDirect
                                               : Pass::GlossyDirect,
                          value, diffuse);
    return notes;
  }

  /// Its ray has no length, and so meets nothing until walk_under_surface() has moved it.
  SUNDOG_HD void begin_walk(const SceneView& scene, PathState& path) const {
    const Vec3 inward = is_outside_ ? -surface_.normal : surface_.normal;
    path.start = leave(surface_, inward);
    path.reach = {inward, 0};
    path.notes.behind = surface_.clearance;
    path.notes.walk_material = static_cast<uint32_t>(material_ - scene.materials.materials.data);
    path.notes.walk_color =
        pack_color(color_at(*material_, scene.materials.textures,
                            {.uv = surface_.uv, .vertex_color = surface_.color, .second_uv = surface_.second_uv}));
    path.notes.walks_inside = is_outside_ ? 1 : 0;
  }

  SUNDOG_HD PathKey key_towards(PathKey key, Vec3 direction) const {
    key.medium = static_cast<uint16_t>(media_.after_crossing(key.medium_index(), goes_outside(direction)));
    return key;
  }

  SUNDOG_HD BsdfValue evaluate(Vec3 incoming) const {
    if (in_medium_) {
      const float phase = evaluate_phase(anisotropy_, dot(outgoing_, incoming));
      return {to_spectrum(surface_.color) * phase, phase};
    }
    const Vec3 local = frame_.to_local(incoming);
    return sides_agree(incoming, local) ? folded_value(local) : BsdfValue{};
  }

  SUNDOG_HD BsdfSample sample(float u_lobe, Vec2 u) const {
    if (in_medium_) {
      const Vec3 incoming = normalize(sample_phase(anisotropy_, outgoing_, u));
      return {incoming, to_spectrum(surface_.color), evaluate_phase(anisotropy_, dot(outgoing_, incoming))};
    }
    Choice choice = sundog::choose<Kind>(bsdf_, outgoing_, u_lobe, u);
    const float eta = crossed_eta<Kind>(bsdf_, choice.incoming);
    choice.incoming = folded(choice.incoming);
    BsdfSample result = weigh_choice(choice, eta, [this](Vec3 local) { return folded_value(local); });
    if (is_black(result.weight)) return {};
    const Vec3 local = result.incoming;
    result.incoming = normalize(frame_.to_world(local));
    return result.starts_walk || sides_agree(result.incoming, local) ? result : BsdfSample{};
  }

  /// A direction in world space, whose value evaluate() gives unless it is specular.
  SUNDOG_HD Choice choose(float u_lobe, Vec2 u) const {
    if (in_medium_) return {normalize(sample_phase(anisotropy_, outgoing_, u))};
    Choice choice = sundog::choose<Kind>(bsdf_, outgoing_, u_lobe, u);
    if (choice.incoming.z == 0) return {};
    const Vec3 local = folded(choice.incoming);
    choice.incoming = normalize(frame_.to_world(local));
    return choice.starts_walk || sides_agree(choice.incoming, local) ? choice : Choice{};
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

  SUNDOG_HD bool is_on_outside(Vec3 direction) const { return dot(direction, surface_.normal) >= 0; }

 private:
  SUNDOG_HD void face_surface(const SceneView& scene, Vec3 outgoing) {
    const Textures textures = scene.materials.textures;
    const Material& material = *material_;
    const Surface& surface = surface_;
    is_outside_ = dot(outgoing, surface.normal) >= 0;
    frame_ = shading_frame<Kind>(material, textures, surface, outgoing);
    if (encounter_.kind == Encounter::Kind::Hidden)
      frame_ = frame_around(is_outside_ ? surface.normal : -surface.normal);
    outgoing_ = frame_.to_local(outgoing);
    outgoing_.z = max(outgoing_.z, 1e-6f);
    lift_ = !material.is_opaque() ? 0 : is_outside_ ? surface.bulge.x : surface.bulge.y;
    if (Kind != ShadingTier::Classic) {
      is_folded_ = scene.folds_normal_maps && (material.normal_map & material.bump_map) != no_index;
      const Vec3 normal = lift_ > 0 ? surface.smooth_normal : surface.normal;
      horizon_ = frame_.to_local(is_outside_ ? normal : -normal);
    }
    ShadingPoint point{.uv = surface.uv,
                       .vertex_color = surface.color,
                       .outgoing = outgoing_,
                       .is_outside = is_outside_,
                       .second_uv = surface.second_uv,
                       .ior = encounter_.ior,
                       .is_polished = encounter_.kind == Encounter::Kind::Polished,
                       .can_walk = encounter_.can_walk};
    if (Kind == ShadingTier::Layered && material.kind == MaterialKind::Principled &&
        material.principled.clearcoat.value > 0)
      point.coat_normal = frame_.to_local(coat_normal(material.principled, textures, surface, outgoing));
    if (encounter_.kind == Encounter::Kind::Hidden) {
      bsdf_.kind = Bsdf::Kind::ThinDielectric;
      bsdf_.thin = {1};
    } else if (encounter_.kind == Encounter::Kind::WayOut) {
      bsdf_.kind = Bsdf::Kind::Lambert;
      bsdf_.lambert = {Spectrum::flat(1), Spectrum{}};
    } else {
      bsdf_ = make_bsdf<Kind>(material, scene.materials, point, scene.exposure.wavelengths);
    }
  }

  SUNDOG_HD bool goes_outside(Vec3 direction) const {
    return lift_ > 0 ? is_outside_ : dot(direction, surface_.normal) > 0;
  }
  SUNDOG_HD bool is_reflection(Vec3 local) const { return (is_folded_ ? dot(local, horizon_) : local.z) > 0; }

  /// A bent normal must not turn a reflection into a way through the surface, or the reverse.
  SUNDOG_HD bool sides_agree(Vec3 incoming, Vec3 local) const {
    return (goes_outside(incoming) == is_outside_) == is_reflection(local);
  }

  /// What a normal map would send to the wrong side of the surface is mirrored back, so that no light is lost.
  SUNDOG_HD Vec3 folded(Vec3 local) const {
    return is_reflection(local) == (local.z > 0) ? local : mirrored_by_horizon(local);
  }
  SUNDOG_HD Vec3 mirrored_by_horizon(Vec3 local) const { return madd(horizon_, -2 * dot(local, horizon_), local); }

  /// Of both directions that folded() takes to this one.
  SUNDOG_HD BsdfValue folded_value(Vec3 local) const {
    if (Kind == ShadingTier::Classic) return sundog::evaluate<Kind>(bsdf_, outgoing_, local);
    BsdfValue total;
    SUNDOG_NO_UNROLL
    for (int turn = 0; turn < (is_folded_ ? 2 : 1); ++turn) {
      const Vec3 direction = turn == 0 ? local : mirrored_by_horizon(local);
      if ((direction.z > 0) != is_reflection(local)) continue;
      const BsdfValue own = sundog::evaluate<Kind>(bsdf_, outgoing_, direction);
      total = {total.value + own.value, total.pdf + own.pdf, total.diffuse + own.diffuse};
    }
    return total;
  }

  Surface surface_;  ///< In a medium: the position, and the albedo as the colour.
  Frame frame_{};
  Vec3 outgoing_{};  ///< In the frame; in a medium, the direction of travel.
  Bsdf bsdf_{};
  MediumPair media_;
  const Material* material_ = nullptr;
  Encounter encounter_;
  Vec3 horizon_{};  ///< In the frame: the normal before any map.
  float anisotropy_ = 0, lift_ = 0;
  bool in_medium_ = false, is_outside_ = true, is_folded_ = false;
};

using ScatterPoint = ScatterPointFor<ShadingTier::Layered>;

}  // namespace sundog
