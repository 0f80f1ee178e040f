#include "core/text.h"
#include "formats/limits.h"
#include "formats/pbrt/entities.h"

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

TextureMapping read_uv_mapping(Parameters& parameters) {
  if (const std::string projection = parameters.string("mapping", "uv"); projection != "uv")
    parameters.substitute("the texture mapping " + quote(projection), "using uv");
  return {.uv_scale = {parameters.real("uscale", 1), parameters.real("vscale", 1)},
          .uv_offset = {parameters.real("udelta", 0), parameters.real("vdelta", 0)}};
}

}  // namespace

uint32_t TextureTable::image_texture(const Path& path, float encoding, const TextureMapping& mapping,
                                     const std::string& place) const {
  return append(context_.scene.textures, {context_.image_later(path, encoding, place), mapping});
}

TextureSum TextureTable::image_map(bool is_float, Parameters& parameters) {
  constexpr Named<Wrap> wraps[] = {{"repeat", Wrap::Repeat}, {"clamp", Wrap::Clamp}, {"black", Wrap::Black}};
  const std::string wrap = parameters.string("wrap", "repeat");
  if (!find_named(wraps, wrap))
    parameters.warn(fmt::format("wrap mode {} is not supported; the texture repeats", quote(wrap)));
  parameters.ignore({"filter", "maxanisotropy"});
  TextureMapping mapping = read_uv_mapping(parameters);
  mapping.scale = gray(parameters.real("scale", 1));
  mapping.wrap = find_named(wraps, wrap).value_or(Wrap::Repeat);
  mapping.channel = is_float ? Channel::Alpha : Channel::Average;
  mapping.invert = parameters.boolean("invert", false);
  const Path path = parameters.file("filename");
  return chains_.factor({context_.image_later(path, read_encoding(parameters), parameters.place()), mapping}, is_float);
}

/// The first texture has the square at the origin. An image of two by two holds two constants, or else the weight.
TextureSum TextureTable::checkerboard(const TextureSum& first, const TextureSum& second, Parameters& parameters) {
  if (parameters.number("dimension", 2) != 2) {
    parameters.substitute("a solid checkerboard", "using the mean of its two textures");
    return mix(first, second, TextureSum(gray(0.5f)));
  }
  TextureMapping mapping = read_uv_mapping(parameters);
  mapping.uv_scale = mapping.uv_scale * 0.5f;
  mapping.uv_offset = mapping.uv_offset * 0.5f;
  mapping.is_nearest = true;
  const bool is_plain = first.is_constant() && second.is_constant();
  const Rgba even{is_plain ? first.constant_part() : gray(0), 1}, odd{is_plain ? second.constant_part() : gray(1), 1};
  const TextureSum squares = chains_.factor({chains_.add_image(2, 2, {odd, even, even, odd}), mapping}, false);
  return is_plain ? squares : mix(first, second, squares);
}

TextureSum TextureTable::make(const std::string& type, bool is_float, Parameters& parameters) {
  const auto part = [&](std::string_view key, float fallback) {
    return input(parameters, key, is_float, gray(fallback));
  };
  const auto weight = [&](std::string_view key, float fallback) {
    return input(parameters, key, true, gray(fallback));
  };
  if (type == "imagemap") return image_map(is_float, parameters);
  if (type == "constant") return part("value", 1);
  if (type == "scale") return part("tex", 1) * weight("scale", 1);
  if (type == "mix") return mix(part("tex1", 0), part("tex2", 1), weight("amount", 0.5f));
  if (type == "checkerboard") return checkerboard(part("tex1", 1), part("tex2", 0), parameters);
  const bool has_parts = type == "directionmix";
  parameters.substitute("the texture " + quote(type), has_parts ? "using the mean of its two textures" : "using grey");
  return has_parts ? mix(part("tex1", 0), part("tex2", 1), TextureSum(gray(0.5f))) : TextureSum(gray(0.5f));
}

bool TextureTable::names_unknown_texture(Parameters& parameters, std::string_view name) const {
  if (parameters.type_of(name) != "texture") return false;
  const std::string texture = parameters.string(name);
  return !textures_.contains({texture, false}) && !textures_.contains({texture, true});
}

void TextureTable::define(const std::string& name, bool is_float, const std::string& type, Parameters parameters) {
  Definition definition{name, is_float, type, std::move(parameters)};
  for (const char* key : {"value", "tex", "scale", "tex1", "tex2", "amount"}) {
    if (names_unknown_texture(definition.parameters, key)) return waiting_.push_back(std::move(definition));
  }
  add(definition);
}

void TextureTable::define_waiting() {
  for (Definition& definition : waiting_) add(definition);
}

void TextureTable::add(Definition& definition) {
  auto& [name, is_float, type, parameters] = definition;
  TextureSum texture = make(type, is_float, parameters);
  parameters.warn_of_unused();
  if (texture.lookups() > max_texture_chain) {
    fail("{}: the texture {} multiplies out to {} image look-ups, and the limit is {}; bake it into an image",
         parameters.place(), quote(name), texture.lookups(), max_texture_chain);
  }
  for (const auto& [product, coefficient] : texture.terms()) {
    if (!is_finite(coefficient)) fail("{}: the texture {} is too bright", parameters.place(), quote(name));
  }
  if (!textures_.emplace(std::pair(name, is_float), std::move(texture)).second)
    fail("{}: the texture {} is defined twice", parameters.place(), quote(name));
  written_.erase({name, is_float});  // that was its namesake of the other type
}

TextureSum TextureTable::input(Parameters& parameters, std::string_view name, bool is_float, Rgb fallback) const {
  if (parameters.type_of(name) != "texture")
    return TextureSum(is_float ? gray(parameters.real(name, fallback.x)) : parameters.color(name, fallback));
  const std::string texture = parameters.string(name);
  auto found = textures_.find({texture, is_float});
  if (found == textures_.end()) found = textures_.find({texture, !is_float});
  if (found == textures_.end())
    parameters.reject(name, "names the texture " + quote(texture) + ", which is not defined");
  return found->second;
}

Textured<Rgb> TextureTable::written(Parameters& parameters, std::string_view name, bool is_float, Rgb fallback) {
  const TextureSum sum = input(parameters, name, is_float, fallback);
  if (sum.is_constant()) return constant(sum.constant_part());
  const auto [found, is_new] = written_.try_emplace({parameters.string(name), is_float});
  if (is_new) found->second = chains_.write(sum, !is_float);
  return found->second;
}

Textured<Rgb> TextureTable::color(Parameters& parameters, std::string_view name, Rgb fallback) {
  return written(parameters, name, false, fallback);
}

Textured<float> TextureTable::scalar(Parameters& parameters, std::string_view name, float fallback) {
  const auto [value, texture] = written(parameters, name, true, gray(fallback));
  return {is_gray(value) ? value.x : average(value), texture};
}

Textured<float> TextureTable::scalar_power(Parameters& parameters, std::string_view name, float power) {
  if (const auto raised = chains_.write_power(input(parameters, name, true, {}), power)) return *raised;
  parameters.warn(fmt::format("a mixed or inverted {} is taken as a perceptual roughness", quote(name)));
  return scalar(parameters, name, 0);
}

uint32_t TextureTable::baked(Parameters& parameters, std::string_view name) {
  return chains_.write_whole(input(parameters, name, true, {}), false);
}

}  // namespace sundog::pbrt
