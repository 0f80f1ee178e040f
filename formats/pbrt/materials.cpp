#include "core/measured_spectra.h"
#include "core/text.h"
#include "formats/pbrt/entities.h"
#include "formats/pbrt/measured_media.h"
#include "materials/substances.h"
#include "materials/subsurface.h"

namespace sundog::pbrt {
namespace {

class MaterialMaker {
 public:
  MaterialMaker(Parameters& parameters, TextureTable& textures, SpectrumTable& spectra, bool is_spectral)
      : parameters_(parameters), textures_(textures), spectra_(spectra), is_spectral_(is_spectral) {}

  Material make(const std::string& type) {
    Material material = of_type(type);
    const bool has_own_color = type == "coatedconductor" || type == "subsurface";
    if (!has_own_color && reads_reflectance_) material.color_spectrum = spectra_.of(parameters_, "reflectance");
    return material;
  }

 private:
  Material of_type(const std::string& type) {
    if (type == "diffuse") return diffuse_material(reflectance(0.5f));
    if (type == "conductor") return conductor();
    if (type == "dielectric") return glass();
    if (type == "thindielectric") return thin_dielectric_material(eta(1.5f));
    if (type == "coateddiffuse") return coated();
    if (type == "coatedconductor") return coated_conductor();
    if (type == "diffusetransmission") return transmission();
    if (type == "interface" || type == "none" || type.empty()) return boundary_material();

    if (type == "subsurface") return subsurface();
    parameters_.substitute("the material " + quote(type), "using diffuse");
    return diffuse_material(parameters_.has("Kd") ? textures_.color(parameters_, "Kd", {}) : reflectance(0.5f));
  }

  Textured<Rgb> reflectance(float fallback) {
    reads_reflectance_ = true;
    const Textured<Rgb> color = textures_.color(parameters_, "reflectance", gray(fallback));
    if (color.texture == no_index && max_component(color.value) > 1.0001f)
      parameters_.warn("a reflectance above 1 was clipped");
    return color;
  }

  /// An input that has no textured form.
  Rgb fixed(const std::string& name, Rgb fallback) {
    const Textured<Rgb> input = textures_.color(parameters_, name, fallback);
    if (input.texture == no_index) return input.value;
    parameters_.warn(fmt::format("a textured {} is not supported; using the default", quote(name)));
    return fallback;
  }

  float eta(float fallback, const std::string& name = "eta", bool can_disperse = false) {
    const Rgb values = fixed(name, gray(fallback));
    if (!(values.y >= 0.01f && values.y <= 100)) parameters_.reject(name, "must be from 0.01 to 100");
    if (max_component(values) - min_component(values) > 1e-4f && !(can_disperse && is_spectral_))
      parameters_.warn(can_disperse ? "dispersion needs --spectral; using the index for green"
                                    : "dispersion is not supported here; using the index for green");
    return values.y;
  }

  std::string roughness_name(const std::string& prefix, const std::string& axis) const {
    const std::string own = prefix + axis + "roughness";
    return parameters_.has(own) ? own : prefix + "roughness";
  }

  Roughness roughness(const std::string& prefix) {
    const auto along = [&](const std::string& axis) {
      const std::string name = roughness_name(prefix, axis);
      const Textured<float> value = textures_.scalar(parameters_, name, 0);
      if (value.value < 0) parameters_.reject(name, "must not be negative");
      return value;
    };
    return {along("u"), along("v"), parameters_.boolean("remaproughness", true)};
  }

  Metal metal(const std::string& prefix) {
    const Metal copper = find_named(metals, "Cu").value_or(Metal{});
    return {min(fixed(prefix + "eta", copper.eta), gray(1e4f)), min(fixed(prefix + "k", copper.k), gray(1e4f))};
  }

  Material conductor() {
    if (parameters_.has("reflectance")) return conductor_material(reflectance(0), roughness(""));
    const auto [index, absorption] = metal("");
    Material material = conductor_material(index, absorption, roughness(""));
    material.eta_spectrum = spectra_.add(metal_curve("", "eta"), index);
    material.second_spectrum = spectra_.add(metal_curve("", "k"), absorption);
    return material;
  }

  SpectralCurve metal_curve(const std::string& prefix, const std::string& name) {
    return parameters_.has(prefix + name) ? parameters_.curve(prefix + name) : measured_spectrum("metal-Cu-" + name);
  }

  Material glass() {
    const SpectralCurve curve = parameters_.curve("eta");
    const bool disperses =
        std::ranges::any_of(curve, [&](SpectrumPoint point) { return point.value != curve[0].value; });
    Material material = dielectric_material(eta(1.5f, "eta", disperses), roughness(""));
    if (disperses) material.eta_spectrum = spectra_.add(curve, gray(material.dielectric.eta));
    return material;
  }

  /// The walk is isotropic, and leaves through the surface without being reflected. So its medium is the one that then
  /// gives the same colour, and lets light spread as far.
  void match_medium(Rgb absorption, Rgb reduced_scattering, Material& material) {
    const float ior = material.principled.ior;
    // The share of diffuse light that the surface turns back in: Egan and Hilgeman 1979.
    const float inward = clamp(-1.440f / square(ior) + 0.710f / ior + 0.668f + 0.0636f * ior, 0.0f, 0.99f);
    for (int channel = 0; channel < 3; ++channel) {
      const float extinction = max(absorption[channel] + reduced_scattering[channel], 1e-15f),
                  lost = absorption[channel] / extinction;
      const float bare = slab_color(1 - lost), color = (1 - inward) * bare / (1 - inward * bare);
      material.color.value.set(channel, color);
      material.principled.subsurface_radius.set(
          channel, (lost > 1e-5f ? std::sqrt(absorbed_share(color) / lost) : 1 / (1 - inward)) / extinction);
    }
  }

  Material subsurface() {
    Material material = principled_material(constant(gray(1)), constant(0.0f), perceptual_roughness(""));
    material.principled.ior = max(eta(1.33f), 1.0f);
    material.principled.subsurface = constant(1.0f);
    const float scale = parameters_.real("scale", 1, 0, 1e15), forward = parameters_.real("g", 0, -1, 1);
    if (const std::string name = parameters_.string("name"); !name.empty()) {
      const std::optional<MeasuredMedium> preset = find_named(measured_media, name);
      if (!preset) parameters_.reject("name", fmt::format("must be one of {}", list_names(measured_media)));
      match_medium(preset->absorption.as<float>() * scale, preset->scattering.as<float>() * scale, material);
    } else if (parameters_.has("reflectance") && !parameters_.has("sigma_a") && !parameters_.has("sigma_s")) {
      material.color = reflectance(1);
      material.color_spectrum = spectra_.of(parameters_, "reflectance");
      material.principled.subsurface_radius = min(fixed("mfp", gray(1)), gray(1e15f)) * scale;
    } else {
      const auto given = [&](const std::string& key, Rgb fallback) {
        return min(fixed(key, fallback), gray(1e15f)) * scale;
      };
      match_medium(given("sigma_a", {0.0011f, 0.0024f, 0.014f}),
                   given("sigma_s", {2.55f, 3.21f, 3.77f}) * (1 - forward), material);
    }
    return material;
  }

  float coat_thickness() {
    parameters_.ignore({"nsamples", "g"});
    if (!is_black(fixed("albedo", gray(0))))
      parameters_.warn("scattering inside a coat is not supported; the coat only absorbs");
    return fixed("thickness", gray(0.01f)).x;
  }

  Material coated() {
    const float thickness = coat_thickness();
    Material material = coated_material(reflectance(0.5f), roughness(""), eta(1.5f), thickness);
    // pbrt counts the bounces off the coat's underside too.
    material.coat.max_bounces = static_cast<uint32_t>(parameters_.number("maxdepth", 10, 1, 1e9) + 1) / 2;
    return material;
  }

  /// GGX's alpha along u and v, or nothing if either is textured.
  std::optional<Vec2> fixed_alphas(const std::string& prefix) {
    const Roughness given = roughness(prefix);
    if (given.u.texture != no_index || given.v.texture != no_index) return std::nullopt;
    const auto alpha = [&](float value) { return min(given.is_alpha_squared ? std::sqrt(value) : value, 1.0f); };
    return Vec2{alpha(given.u.value), alpha(given.v.value)};
  }

  /// The root of alpha along u, for a lobe that is the same in all directions.
  Textured<float> perceptual_roughness(const std::string& prefix) {
    const Roughness given = roughness(prefix);
    if (given.u.value != given.v.value || given.u.texture != given.v.texture)
      parameters_.warn(fmt::format("{} is ignored here; using that along u", quote(prefix + "vroughness")));
    return textures_.scalar_power(parameters_, roughness_name(prefix, "u"), given.is_alpha_squared ? 0.25f : 0.5f);
  }

  /// Head on, of the light that enters a coat, the share that leaves it again, after any number of bounces.
  static Rgb under_coat(const Metal& metal, float coat_eta, float thickness) {
    Rgb color{};
    for (int channel = 0; channel < 3; ++channel) {
      const float bounce =
          fresnel_conductor(1, metal.eta[channel] / coat_eta, metal.k[channel] / coat_eta) * std::exp(-2 * thickness);
      const float top = head_on_reflectance(coat_eta);
      color.set(channel, clamp((1 - top) * bounce / (1 - top * bounce), 0.0f, 1.0f));
    }
    return color;
  }

  Material coated_conductor() {
    parameters_.ignore({"maxdepth"});
    const float coat_eta = eta(1.5f, "interface.eta"), thickness = max(coat_thickness(), 0.0f);
    Textured<Rgb> color = parameters_.has("reflectance") ? reflectance(0) : constant(Rgb{});
    if (color.texture != no_index) {
      color.value *= under_coat({gray(1), gray(1e4f)}, coat_eta, thickness);
    } else if (parameters_.has("reflectance")) {
      const auto k = [](float r) { return 2 * safe_sqrt(r / max(1 - r, 1e-4f)); };
      const Rgb r = saturate(color.value);
      color.value = under_coat({gray(1), {k(r.x), k(r.y), k(r.z)}}, coat_eta, thickness);
    } else {
      color.value = under_coat(metal("conductor."), coat_eta, thickness);
    }

    Material material = principled_material(color, constant(1.0f), constant(0.0f));
    const SpectralCurve index = metal_curve("conductor.", "eta"), absorption = metal_curve("conductor.", "k");
    if (!parameters_.has("reflectance") && !index.empty() && !absorption.empty()) {
      const auto reflectance_at = [&](double nanometres) {
        const auto at = [nanometres](const SpectralCurve& curve) {
          return gray(static_cast<float>(min(spectrum_at(curve, nanometres), 1e4)));
        };
        return under_coat({at(index), at(absorption)}, coat_eta, thickness).x;
      };
      material.color_spectrum = spectra_.add(sampled_curve(reflectance_at), color.value);
    }
    Principled& layers = material.principled;
    layers.clearcoat = constant(1.0f);
    layers.clearcoat_ior = coat_eta;
    layers.clearcoat_roughness = perceptual_roughness("interface.");
    if (const std::optional<Vec2> alphas = fixed_alphas("conductor.")) {
      const float narrow = min(alphas->x, alphas->y), wide = max(alphas->x, alphas->y);
      layers.roughness = constant(std::sqrt(narrow));
      layers.anisotropy = wide > narrow ? std::sqrt((wide - narrow) / (1 - narrow)) : 0;
      layers.anisotropy_rotation = alphas->y > alphas->x ? pi / 2 : 0;
    } else {
      layers.roughness = perceptual_roughness("conductor.");
    }
    return material;
  }

  Material transmission() {
    Material material =
        transmission_material(reflectance(0.25f), textures_.color(parameters_, "transmittance", gray(0.25f)));
    const float scale = parameters_.real("scale", 1, 0);
    material.color.value *= scale;
    material.transmission.transmittance.value *= scale;
    material.second_spectrum = spectra_.of(parameters_, "transmittance");
    return material;
  }

  Parameters& parameters_;
  TextureTable& textures_;
  SpectrumTable& spectra_;
  bool is_spectral_, reads_reflectance_ = false;
};

}  // namespace

Material make_material(const std::string& type, Parameters& parameters, TextureTable& textures, SpectrumTable& spectra,
                       bool is_spectral) {
  Material material = MaterialMaker(parameters, textures, spectra, is_spectral).make(type);
  material.nests = false;
  material.bump_map = textures.baked(parameters, "displacement");
  if (!parameters.string("normalmap").empty()) {
    material.normal_map = textures.image_texture(parameters.file("normalmap"), linear_encoding, {}, parameters.place());
  }
  return material;
}

}  // namespace sundog::pbrt
