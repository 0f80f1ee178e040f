#include "core/text.h"
#include "materials/substances.h"
#include "scene/pbrt/entities.h"

namespace sundog::pbrt {
namespace {

class MaterialMaker {
 public:
  MaterialMaker(Parameters& parameters, const TextureTable& textures) : parameters_(parameters), textures_(textures) {}

  Material make(const std::string& type) {
    if (type == "diffuse") return diffuse_material(reflectance(0.5f));
    if (type == "conductor") return conductor("");
    if (type == "dielectric") return dielectric_material(eta(1.5f), roughness(""));
    if (type == "thindielectric") return thin_dielectric_material(eta(1.5f));
    if (type == "coateddiffuse") return coated();
    if (type == "diffusetransmission") return transmission();
    if (type == "interface" || type == "none" || type.empty()) return boundary_material();

    const std::string what = "the material " + quote(type);
    if (type == "coatedconductor") {
      parameters_.substitute(what, "using the conductor without its coat");
      return conductor("conductor.");
    }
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

  float eta(float fallback) {
    const Rgb values = fixed("eta", gray(fallback));
    if (!(values.y >= 0.01f && values.y <= 100)) parameters_.reject("eta", "must be from 0.01 to 100");
    if (max_component(values) - min_component(values) > 1e-4f)
      parameters_.warn("dispersion is not supported; using the index for green");
    return values.y;
  }

  Roughness roughness(const std::string& prefix) {
    const auto axis = [&](const std::string& own) {
      const std::string name = parameters_.has(own) ? own : prefix + "roughness";
      const Textured<float> value = textures_.scalar(parameters_, name, 0);
      if (value.value < 0) parameters_.reject(name, "must not be negative");
      return value;
    };
    return {axis(prefix + "uroughness"), axis(prefix + "vroughness"), parameters_.boolean("remaproughness", true)};
  }

  Material conductor(const std::string& prefix) {
    if (parameters_.has("reflectance")) return conductor_material(reflectance(0), roughness(prefix));
    const Metal copper = find_named(metals, "Cu").value_or(Metal{});
    return conductor_material(min(fixed(prefix + "eta", copper.eta), gray(1e4f)),
                              min(fixed(prefix + "k", copper.k), gray(1e4f)), roughness(prefix));
  }

  Material coated() {
    parameters_.ignore({"nsamples", "g"});
    if (!is_black(fixed("albedo", gray(0))))
      parameters_.warn("scattering inside a coat is not supported; the coat only absorbs");
    Material material = coated_material(reflectance(0.5f), roughness(""), eta(1.5f), fixed("thickness", gray(0.01f)).x);
    // pbrt counts the bounces off the coat's underside too.
    material.coat.max_bounces = static_cast<uint32_t>(parameters_.number("maxdepth", 10, 1, 1e9) + 1) / 2;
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
  const TextureTable& textures_;
};

}  // namespace

Material make_material(const std::string& type, Parameters& parameters, const TextureTable& textures) {
  Material material = MaterialMaker(parameters, textures).make(type);
  material.bump_map = textures.baked(textures.scalar(parameters, "displacement", 0));
  if (!parameters.string("normalmap").empty()) {
    material.normal_map = textures.image_texture(parameters.file("normalmap"), linear_encoding, {}, parameters.place());
  }
  return material;
}

}  // namespace sundog::pbrt
