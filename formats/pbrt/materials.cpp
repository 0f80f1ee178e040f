#include "core/text.h"
#include "formats/pbrt/entities.h"
#include "materials/substances.h"

namespace sundog::pbrt {
namespace {

class MaterialMaker {
 public:
  MaterialMaker(Parameters& parameters, TextureTable& textures) : parameters_(parameters), textures_(textures) {}

  Material make(const std::string& type) {
    if (type == "diffuse") return diffuse_material(reflectance(0.5f));
    if (type == "conductor") return conductor();
    if (type == "dielectric") return dielectric_material(eta(1.5f), roughness(""));
    if (type == "thindielectric") return thin_dielectric_material(eta(1.5f));
    if (type == "coateddiffuse") return coated();
    if (type == "coatedconductor") return coated_conductor();
    if (type == "diffusetransmission") return transmission();
    if (type == "interface" || type == "none" || type.empty()) return boundary_material();

    const std::string what = "the material " + quote(type);
    if (type == "subsurface") {
      parameters_.substitute(what, "using coated diffuse");
      return coated_material(reflectance(0.8f), roughness(""), eta(1.33f));
    }
    parameters_.substitute(what, "using diffuse");
    return diffuse_material(parameters_.has("Kd") ? textures_.color(parameters_, "Kd", {}) : reflectance(0.5f));
  }

 private:
  Textured<Rgb> reflectance(float fallback) {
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

  float eta(float fallback, const std::string& name = "eta") {
    const Rgb values = fixed(name, gray(fallback));
    if (!(values.y >= 0.01f && values.y <= 100)) parameters_.reject(name, "must be from 0.01 to 100");
    if (max_component(values) - min_component(values) > 1e-4f)
      parameters_.warn("dispersion is not supported; using the index for green");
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
    return conductor_material(index, absorption, roughness(""));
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
    return material;
  }

  Parameters& parameters_;
  TextureTable& textures_;
};

}  // namespace

Material make_material(const std::string& type, Parameters& parameters, TextureTable& textures) {
  Material material = MaterialMaker(parameters, textures).make(type);
  material.bump_map = textures.baked(parameters, "displacement");
  if (!parameters.string("normalmap").empty()) {
    material.normal_map = textures.image_texture(parameters.file("normalmap"), linear_encoding, {}, parameters.place());
  }
  return material;
}

}  // namespace sundog::pbrt
