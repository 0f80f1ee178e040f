#include "formats/gltf/materials.h"

#include <algorithm>

namespace sundog::gltf {
namespace {

constexpr double max_factor = 1e15;

float factor(const JsonNode& field, double absent, double low = 0, double high = 1) {
  return static_cast<float>(clamp(field.number_or(absent), low, high));
}

Rgb color_factor(const JsonNode& field, double absent, double high = 1) {
  return min(max(field.vector_or(splat(absent)), splat(0.0)), splat(high)).as<float>();
}

Wrap wrap_of(const JsonNode& mode) {
  constexpr uint64_t clamp_to_edge = 33071, mirrored_repeat = 33648;
  return mode.whole() == clamp_to_edge ? Wrap::Clamp : mode.whole() == mirrored_repeat ? Wrap::Mirror : Wrap::Repeat;
}

/// KHR_texture_transform works with v running down, so it stands between two flips of ours.
void read_placement(const JsonNode& transform, TextureMapping& mapping) {
  double offset[] = {0, 0}, scale[] = {1, 1};
  transform["offset"].read(offset);
  transform["scale"].read(scale);
  const double cosine = std::cos(transform["rotation"].number_or(0)),
               sine = std::sin(transform["rotation"].number_or(0));
  const auto narrow = [](double x, double y) {
    return Vec2{static_cast<float>(clamp(x, -max_factor, max_factor)),
                static_cast<float>(clamp(y, -max_factor, max_factor))};
  };
  mapping.uv_scale = narrow(cosine * scale[0], cosine * scale[1]);
  mapping.uv_shear = narrow(-sine * scale[1], sine * scale[0]);
  mapping.uv_offset = narrow(offset[0] + sine * scale[1], 1 - offset[1] - cosine * scale[1]);
}

class LookReader {
 public:
  LookReader(const Asset& asset, const JsonNode& source, Drawing drawing, Warnings& warnings)
      : asset_(asset), source_(source), drawing_(drawing), warnings_(warnings) {}

  Look read(bool has_punctual_lights) {
    look_.material = principled_material({}, constant(0.0f), constant(1.0f));
    look_.is_double_sided = source_["doubleSided"].boolean();
    layers().is_unlit = drawing_ != Drawing::Triangles || extension("unlit");
    // The first set of coordinates goes to the normal map, since tangents follow that set.
    if (!layers().is_unlit) read_normals();
    const JsonNode glossy = extension("pbrSpecularGlossiness"), metal = source_["pbrMetallicRoughness"];
    read_color(glossy ? glossy["diffuseFactor"] : metal["baseColorFactor"],
               glossy ? glossy["diffuseTexture"] : metal["baseColorTexture"]);
    if (layers().is_unlit) return look_;
    glossy ? read_specular_glossiness(glossy) : read_metallic_roughness(metal);
    read_emission();
    read_glass(has_punctual_lights);
    read_translucency();
    read_finishes();
    return look_;
  }

 private:
  Principled& layers() { return look_.material.principled; }
  JsonNode extension(const std::string& name) const { return source_["extensions"]["KHR_materials_" + name]; }

  /// A mesh carries two sets of coordinates, whichever of the file's they are.
  bool is_second_set(uint64_t set) {
    std::vector<uint64_t>& sets = look_.needs.uv_sets;
    if (std::ranges::count(sets, set) == 0 && sets.size() < 2) sets.push_back(set);
    if (std::ranges::count(sets, set) == 0)
      warnings_.add(asset_.name(),
                    "a material uses more than two sets of texture coordinates; the first stands in for TEXCOORD_{}",
                    set);
    return sets.size() == 2 && sets[1] == set;
  }

  uint32_t texture(const JsonNode& use, float encoding, Channel channel = Channel::Average) {
    if (!use) return no_index;
    if (!use["index"]) {
      warnings_.add(asset_.name(), "left out a texture that has no index");
      return no_index;
    }
    const JsonNode texture = asset_.entry("textures", use["index"]), webp = texture["extensions"]["EXT_texture_webp"];
    const JsonNode image = webp["source"] ? webp["source"] : texture["source"];
    if (!image || drawing_ != Drawing::Triangles) {
      warnings_.add(asset_.name(), "left out a texture {}",
                    image ? "on points or lines" : "that has no image in a supported format");
      return no_index;
    }
    constexpr uint64_t nearest = 9728;
    const JsonNode sampler = asset_.entry("samplers", texture["sampler"]),
                   transform = use["extensions"]["KHR_texture_transform"];
    TextureMapping mapping{.wrap = wrap_of(sampler["wrapS"]),
                           .channel = channel,
                           .wrap_v = wrap_of(sampler["wrapT"]),
                           .is_nearest = sampler["magFilter"].whole() == nearest,
                           .uses_second_uv = is_second_set(transform["texCoord"].whole(use["texCoord"].whole()))};
    read_placement(transform, mapping);
    return append(look_.textures, {{image.index_in(asset_["images"]), encoding}, mapping});
  }

  // These read the pair NAMEFactor and NAMETexture. A texture that is multiplied by zero is never decoded.
  Textured<float> amount(const JsonNode& owner, const std::string& name, double absent, Channel channel) {
    const float value = factor(owner[name + "Factor"], absent);
    return {value, value > 0 ? texture(owner[name + "Texture"], linear_encoding, channel) : no_index};
  }
  Textured<Rgb> tint(const JsonNode& owner, const std::string& name, double absent, double high = 1) {
    const Rgb value = color_factor(owner[name + "Factor"], absent, high);
    return {value, is_black(value) ? no_index : texture(owner[name + "Texture"], srgb_encoding)};
  }

  void read_normals() {
    const JsonNode map = source_["normalTexture"], brushing = extension("anisotropy");
    look_.material.normal_map = texture(map, linear_encoding);
    look_.material.normal_scale = factor(map["scale"], 1, -1e6, 1e6);
    if (const JsonNode coat = extension("clearcoat"); coat["clearcoatFactor"].number_or(0) > 0) {
      layers().clearcoat_normal_map = texture(coat["clearcoatNormalTexture"], linear_encoding);
      layers().clearcoat_normal_scale = factor(coat["clearcoatNormalTexture"]["scale"], 1, -1e6, 1e6);
    }
    layers().anisotropy = factor(brushing["anisotropyStrength"], 0);
    if (layers().anisotropy > 0) {
      const double turns = brushing["anisotropyRotation"].number_or(0) / (2 * std::numbers::pi);
      layers().anisotropy_rotation = static_cast<float>(2 * std::numbers::pi * (turns - std::floor(turns)));
      layers().anisotropy_map = texture(brushing["anisotropyTexture"], linear_encoding);
      if (look_.needs.uv_sets.empty()) look_.needs.uv_sets = {0};
    }
    look_.needs.tangents = !look_.needs.uv_sets.empty();
  }

  void read_color(const JsonNode& rgba, const JsonNode& map) {
    look_.material.color = {color_factor(rgba, 1), texture(map, srgb_encoding)};
    const std::string_view mode = source_["alphaMode"].text("OPAQUE");
    const float cutoff = factor(source_["alphaCutoff"], 0.5, 0, 2);
    if (mode != "OPAQUE" && mode != "MASK" && mode != "BLEND")
      warnings_.add(asset_.name(), "a material with an unknown alpha mode is opaque");
    if (mode != "BLEND" && (mode != "MASK" || cutoff == 0)) return;
    look_.needs.alphas = true;
    look_.appearance.alpha = {rgba.size() > 3 ? factor(rgba.at(3), 1) : 1,
                              texture(map, srgb_encoding, Channel::Coverage)};
    look_.appearance.is_blended = true;
    if (mode == "MASK") look_.appearance.alpha_cutoff = cutoff;
  }

  void read_metallic_roughness(const JsonNode& metal) {
    const auto packed = [&](std::string_view key, Channel channel) {
      const float value = factor(metal[key], 1);
      return Textured<float>{
          value, value > 0 ? texture(metal["metallicRoughnessTexture"], linear_encoding, channel) : no_index};
    };
    layers().metallic = packed("metallicFactor", Channel::Blue);
    layers().roughness = packed("roughnessFactor", Channel::Green);
    const JsonNode ior = extension("ior")["ior"];
    layers().ior = ior.number_or(1.5) == 0 ? 0 : factor(ior, 1.5, 1, 1000);
    layers().specular = amount(extension("specular"), "specular", 1, Channel::Coverage);
    layers().specular_color = tint(extension("specular"), "specularColor", 1, max_factor);
  }

  void read_specular_glossiness(const JsonNode& glossy) {
    const JsonNode map = glossy["specularGlossinessTexture"];
    const float gloss = factor(glossy["glossinessFactor"], 1);
    layers().ior = 0;
    layers().specular_color = {color_factor(glossy["specularFactor"], 1), texture(map, srgb_encoding)};
    const uint32_t index = texture(map, srgb_encoding, Channel::Coverage);
    layers().roughness = {index == no_index ? 1 - gloss : 1, index};
    if (index == no_index) return;
    look_.textures[index].mapping.scale = gray(gloss);
    look_.textures[index].mapping.invert = true;
  }

  void read_emission() {
    Emission& emission = look_.appearance.emission;
    emission = {tint(source_, "emissive", 0, max_factor), look_.is_double_sided};
    emission.radiance.value *= factor(extension("emissive_strength")["emissiveStrength"], 1, 0, max_factor);
  }

  void read_glass(bool has_punctual_lights) {
    Principled& glass = layers();
    glass.transmission = amount(extension("transmission"), "transmission", 0, Channel::Red);
    if (glass.transmission.value == 0) return;
    // The thickness stands in for the path through the solid, which is traced.
    const JsonNode volume = extension("volume");
    glass.is_solid = volume["thicknessFactor"].number_or(0) > 0;
    if (const double distance = volume["attenuationDistance"].number_or(0); glass.is_solid && distance > 0) {
      const Rgb left = max(color_factor(volume["attenuationColor"], 1), splat(1e-6f));
      const auto rate = [distance](float share) { return static_cast<float>(min(-std::log(share) / distance, 1e30)); };
      glass.absorption = {rate(left.x), rate(left.y), rate(left.z)};
    }
    if (glass.is_solid) glass.dispersion = factor(extension("dispersion")["dispersion"], 0, 0, 100);
    glass.passes_lamps = has_punctual_lights;
  }

  void read_translucency() {
    const JsonNode leaf = extension("diffuse_transmission");
    layers().diffuse_transmission = amount(leaf, "diffuseTransmission", 0, Channel::Coverage);
    if (layers().diffuse_transmission.value > 0)
      layers().diffuse_transmission_color = tint(leaf, "diffuseTransmissionColor", 1);
  }

  void read_finishes() {
    Principled& top = layers();
    const JsonNode coat = extension("clearcoat"), sheen = extension("sheen"), film = extension("iridescence");
    top.clearcoat = amount(coat, "clearcoat", 0, Channel::Red);
    if (top.clearcoat.value > 0) top.clearcoat_roughness = amount(coat, "clearcoatRoughness", 0, Channel::Green);
    top.sheen_color = tint(sheen, "sheenColor", 0);
    if (!is_black(top.sheen_color.value)) top.sheen_roughness = amount(sheen, "sheenRoughness", 0, Channel::Coverage);
    top.iridescence = amount(film, "iridescence", 0, Channel::Red);
    if (top.iridescence.value == 0) return;
    top.film_ior = factor(film["iridescenceIor"], 1.3, 1, 1000);
    top.film_min_nanometres = factor(film["iridescenceThicknessMinimum"], 100, 0, 1e6);
    top.film_max_nanometres = factor(film["iridescenceThicknessMaximum"], 400, 0, 1e6);
    top.film_map = texture(film["iridescenceThicknessTexture"], linear_encoding, Channel::Green);
  }

  const Asset& asset_;
  JsonNode source_;
  Drawing drawing_;
  Warnings& warnings_;
  Look look_;
};

}  // namespace

Look read_look(const Asset& asset, const JsonNode& source, Drawing drawing, bool has_punctual_lights,
               Warnings& warnings) {
  Look look = LookReader(asset, source, drawing, warnings).read(has_punctual_lights);
  look.name = source["name"].is_string() ? source["name"].text() : "";
  return look;
}

Appearance add_look(Look look, const std::map<ImageKey, uint32_t>& images, Scene& scene) {
  Material& material = look.material;
  Principled& layers = material.principled;
  Appearance& appearance = look.appearance;
  const auto image_of = [&](uint32_t texture) {
    const auto found = texture == no_index ? images.end() : images.find(look.textures[texture].image);
    return found == images.end() ? no_index : found->second;
  };
  // A cut-out is slow to trace, and a whole surface that glows in place of a few lamps on it is no stand-in.
  if (const uint32_t image = image_of(appearance.alpha.texture); image != no_index && !scene.images[image]->has_alpha())
    appearance.alpha.texture = no_index;
  if (const uint32_t glow = appearance.emission.radiance.texture; glow != no_index && image_of(glow) == no_index)
    appearance.emission = {};

  for (uint32_t* texture : {&material.color.texture,
                            &material.normal_map,
                            &layers.metallic.texture,
                            &layers.roughness.texture,
                            &layers.specular.texture,
                            &layers.specular_color.texture,
                            &layers.transmission.texture,
                            &layers.clearcoat.texture,
                            &layers.clearcoat_roughness.texture,
                            &layers.clearcoat_normal_map,
                            &layers.sheen_color.texture,
                            &layers.sheen_roughness.texture,
                            &layers.anisotropy_map,
                            &layers.iridescence.texture,
                            &layers.film_map,
                            &layers.diffuse_transmission.texture,
                            &layers.diffuse_transmission_color.texture,
                            &appearance.alpha.texture,
                            &appearance.clarity.texture,
                            &appearance.emission.radiance.texture}) {
    const uint32_t image = image_of(*texture);
    *texture = image == no_index ? no_index : append(scene.textures, {image, look.textures[*texture].mapping});
  }
  if (appearance.is_invisible()) appearance.emission = {};
  appearance.material = append(scene.materials, material);
  return appearance;
}

}  // namespace sundog::gltf
