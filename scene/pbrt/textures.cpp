#include "core/text.h"
#include "scene/pbrt/entities.h"

namespace sundog::pbrt {
namespace {

float read_encoding(Parameters& parameters) {
  const std::string name = parameters.string("encoding", "sRGB");
  if (name == "sRGB") return srgb_encoding;
  if (name == "linear") return linear_encoding;
  const auto gamma = name.starts_with("gamma") ? parse_number(trimmed(std::string_view(name).substr(5))) : std::nullopt;
  if (!gamma || !(*gamma > 0.01 && *gamma < 100))
    parameters.reject("encoding", R"(must be "sRGB", "linear" or "gamma G")");
  return static_cast<float>(*gamma);
}

}  // namespace

uint32_t TextureTable::image_texture(const Path& path, float encoding, const TextureMapping& mapping,
                                     const std::string& place) const {
  return append(context_.scene.textures, {context_.image_later(path, encoding, place), mapping});
}

Textured<Rgb> TextureTable::image_map(bool is_float, Parameters& parameters) const {
  constexpr Named<Wrap> wraps[] = {{"repeat", Wrap::Repeat}, {"clamp", Wrap::Clamp}, {"black", Wrap::Black}};
  const std::string wrap = parameters.string("wrap", "repeat"), projection = parameters.string("mapping", "uv");
  if (!find_named(wraps, wrap))
    parameters.warn(fmt::format("wrap mode {} is not supported; the texture repeats", quote(wrap)));
  if (projection != "uv") parameters.substitute("the texture mapping " + quote(projection), "using uv");
  parameters.ignore({"filter", "maxanisotropy"});
  const TextureMapping mapping{.uv_scale = {parameters.real("uscale", 1), parameters.real("vscale", 1)},
                               .uv_offset = {parameters.real("udelta", 0), parameters.real("vdelta", 0)},
                               .scale = gray(parameters.real("scale", 1)),
                               .wrap = find_named(wraps, wrap).value_or(Wrap::Repeat),
                               .channel = is_float ? Channel::Alpha : Channel::Average,
                               .invert = parameters.boolean("invert", false)};
  return {gray(1), image_texture(parameters.file("filename"), read_encoding(parameters), mapping, parameters.place())};
}

void TextureTable::define(const std::string& name, bool is_float, const std::string& type, Parameters& parameters) {
  const auto input = [&](std::string_view key, float fallback) {
    if (!is_float) return color(parameters, key, gray(fallback));
    const Textured<float> value = scalar(parameters, key, fallback);
    return Textured<Rgb>{gray(value.value), value.texture};
  };
  Textured<Rgb> texture = constant(gray(0.5f));
  if (type == "imagemap") {
    texture = image_map(is_float, parameters);
  } else if (type == "constant") {
    texture = input("value", 1);
  } else if (type == "scale") {
    texture = input("tex", 1);
    const Textured<float> factor = scalar(parameters, "scale", 1);
    if (texture.texture != no_index && factor.texture != no_index)
      parameters.warn("a product of two images is not supported; using the first");
    texture = {texture.value * factor.value, texture.texture != no_index ? texture.texture : factor.texture};
  } else if (type == "mix" || type == "checkerboard" || type == "directionmix") {
    const Textured<Rgb> first = input("tex1", type == "checkerboard" ? 1 : 0),
                        second = input("tex2", type == "checkerboard" ? 0 : 1);
    const Textured<float> amount = scalar(parameters, "amount", 0.5f);
    const bool has_image = first.texture != no_index || second.texture != no_index;
    texture = !has_image ? constant(mix(first.value, second.value, amount.texture == no_index ? amount.value : 0.5f))
              : first.texture != no_index ? first
                                          : second;
    if (has_image || amount.texture != no_index || type != "mix") {
      parameters.substitute("the texture " + quote(type),
                            has_image ? "using its first image" : "using its mean colour");
    }
  } else {
    parameters.substitute("the texture " + quote(type), "using grey");
  }
  if (!textures_.emplace(std::pair(name, is_float), texture).second)
    fail("{}: the texture {} is defined twice", parameters.place(), quote(name));
}

Textured<Rgb> TextureTable::lookup(Parameters& parameters, std::string_view name, bool is_float) const {
  const std::string texture = parameters.string(name);
  auto found = textures_.find({texture, is_float});
  if (found == textures_.end()) found = textures_.find({texture, !is_float});
  if (found == textures_.end())
    parameters.reject(name, "names the texture " + quote(texture) + ", which is not defined");
  return found->second;
}

Textured<Rgb> TextureTable::color(Parameters& parameters, std::string_view name, Rgb fallback) const {
  return parameters.type_of(name) == "texture" ? lookup(parameters, name, false)
                                               : constant(parameters.color(name, fallback));
}

Textured<float> TextureTable::scalar(Parameters& parameters, std::string_view name, float fallback) const {
  if (parameters.type_of(name) != "texture") return constant(parameters.real(name, fallback));
  const Textured<Rgb> texture = lookup(parameters, name, true);
  return {is_gray(texture.value) ? texture.value.x : average(texture.value), texture.texture};
}

uint32_t TextureTable::baked(Textured<float> input) const {
  if (input.texture == no_index || input.value == 1) return input.texture;
  Texture scaled = context_.scene.textures[input.texture];
  scaled.mapping.scale *= input.value;
  return append(context_.scene.textures, scaled);
}

}  // namespace sundog::pbrt
