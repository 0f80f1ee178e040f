#include "formats/stage/looks.h"

#include "core/parallel.h"
#include "formats/image/image_file.h"

namespace sundog::stage {
namespace {

float encoding_of(const JsonNode& input) { return input["srgb"].boolean() ? srgb_encoding : linear_encoding; }

/// Without its tile's place.
TextureMapping mapping_of(const JsonNode& input) {
  constexpr Named<Wrap> wraps[] = {{"clamp", Wrap::Clamp}, {"black", Wrap::Black}, {"mirror", Wrap::Mirror}};
  constexpr Named<Channel> channels[] = {{"r", Channel::Red},
                                         {"g", Channel::Green},
                                         {"b", Channel::Blue},
                                         {"a", Channel::Coverage},
                                         {"mask", Channel::Alpha}};
  double uv[] = {1, 0, 0, 1, 0, 0};
  input["uv"].read(uv);
  const auto pair = [&](int first, int second) {
    return Vec2{static_cast<float>(uv[first]), static_cast<float>(uv[second])};
  };
  const Wrap wrap = find_named(wraps, input["wrap_u"].text()).value_or(Wrap::Repeat),
             wrap_v = find_named(wraps, input["wrap_v"].text()).value_or(Wrap::Repeat);
  return {.uv_scale = pair(0, 3),
          .uv_offset = pair(4, 5),
          .scale = input["scale"].vector_or(splat(1.0)).as<float>(),
          .wrap = wrap,
          .channel = find_named(channels, input["channel"].text()).value_or(Channel::Average),
          .wrap_v = wrap_v == wrap ? Wrap::AsU : wrap_v,
          .uv_shear = pair(2, 1),
          .uses_second_uv = input["set"].whole() == 1};
}

}  // namespace

Looks::Looks(Model& model, ImportContext& context) : model_(model), context_(context) {
  const std::string place = model.path().string();
  std::set<std::pair<std::string, float>> keys;
  for (const auto& [name, material] : model.materials) {
    for (const auto& [key, input] : material["inputs"].members()) {
      for (const JsonNode& tile : input["tiles"].items()) keys.emplace(tile["image"].text(), encoding_of(input));
    }
  }
  std::vector<std::pair<std::string, float>> in_files, embedded;
  std::vector<WantedImage> wanted;
  for (const auto& key : keys) {
    Model::Image& image = model.images.at(key.first);
    (image.bytes ? embedded : in_files).push_back(key);
    image.bytes ? void(image.decoded[key.second]) : wanted.push_back({image.name, key.second, place});
  }
  const std::vector<std::optional<uint32_t>> found = context.find_images(model.path().parent_path(), wanted);
  for (size_t i = 0; i < found.size(); ++i) {
    if (const std::optional<uint32_t> index = found[i]) images_[in_files[i]] = *index;
  }
  parallel_for(embedded.size(), [&](size_t i) {
    Model::Image& image = model.images.at(embedded[i].first);
    try {
      if (auto& decoded = image.decoded.at(embedded[i].second); !decoded)
        decoded =
            std::make_shared<TextureImage>(decode_bitmap(image.bytes.value_or(""), image.name), embedded[i].second);
    } catch (const Error& error) {
      context.warnings.add(place, "left out a texture: {}", error.what());
    }
  });
  for (const auto& key : embedded) {
    if (const auto& decoded = model.images.at(key.first).decoded.at(key.second))
      images_[key] = context.shared_image(decoded);
  }
}

/// The tiles of a UDIM set, and a bias, are the terms of a chain.
uint32_t Looks::texture(const JsonNode& input, bool is_color) {
  static const auto white =
      std::make_shared<const TextureImage>(Bitmap{.width = 1, .height = 1, .bytes = {0xffffffff}}, linear_encoding);
  std::vector<Texture>& textures = context_.scene.textures;
  const size_t first = textures.size();
  for (const JsonNode& tile : input["tiles"].items()) {
    const auto image = images_.find({tile["image"].string(), encoding_of(input)});
    if (image == images_.end()) continue;
    TextureMapping& mapping = textures.emplace_back(Texture{image->second, mapping_of(input)}).mapping;
    mapping.link = Link::Plus;
    if (is_color && mapping.channel == Channel::Alpha) mapping.channel = Channel::Average;
    if (!tile["udim"]) continue;
    const uint64_t row = (tile["udim"].whole() - 1001) / 10, column = (tile["udim"].whole() - 1001) % 10;
    mapping.uv_offset = mapping.uv_offset - Vec2{static_cast<float>(column), static_cast<float>(row)};
    mapping.wrap = mapping.wrap_v = Wrap::Black;
  }
  if (textures.size() == first) return no_index;
  if (const Rgb bias = input["bias"].vector_or({}).as<float>(); !is_black(bias))
    textures.push_back({context_.shared_image(white), {.scale = bias}});
  textures.back().mapping.link = Link::None;
  return static_cast<uint32_t>(first);
}

Textured<Rgb> Looks::color(const JsonNode& input, Rgb absent) {
  const uint32_t map = texture(input, true);
  const Rgb value = input["value"] ? input["value"].triple().as<float>() : absent;
  return {map != no_index ? gray(1) : min(max(value, gray(0)), gray(1e15f)), map};
}

Textured<float> Looks::amount(const JsonNode& input, float absent) {
  const uint32_t map = texture(input, false);
  return {
      map != no_index ? 1 : clamp(input["value"] ? static_cast<float>(input["value"].triple().x) : absent, 0.0f, 1.0f),
      map};
}

Appearance Looks::add(const JsonNode& description, Rgb tint, float opacity) {
  const JsonNode inputs = description["inputs"];
  Material material = principled_material(color(inputs["diffuseColor"], gray(1)), amount(inputs["metallic"], 0),
                                          amount(inputs["roughness"], 0.5f));
  material.color.value = saturate(material.color.value * tint);
  Principled& layers = material.principled;
  layers.ior = static_cast<float>(clamp(inputs["ior"]["value"].number_or(1.5), 1.0, 10.0));
  if (inputs["specularColor"]) {  // it is the reflectance itself
    layers.ior = 0;
    layers.specular_color = color(inputs["specularColor"], gray(0));
  }
  layers.specular = amount(inputs["specular"], 1);
  layers.clearcoat = amount(inputs["clearcoat"], 0);
  layers.clearcoat_roughness = amount(inputs["clearcoatRoughness"], 0.01f);
  material.normal_map = texture(inputs["normal"], true);
  // Exporters put normal maps in the place for heights too.
  if (const uint32_t map = material.normal_map == no_index ? texture(inputs["bump"], true) : no_index;
      map != no_index) {
    if (context_.scene.images[context_.scene.textures[map].image]->looks_like_normals()) material.normal_map = map;
    if (material.normal_map == no_index)
      context_.warnings.add(model_.path().string(), "left out a bump map, whose heights have no unit");
  }
  Appearance look{.material = append(context_.scene.materials, material),
                  .emission = {color(inputs["emissiveColor"], gray(0)), true},
                  .alpha = amount(inputs["opacity"], 1),
                  .alpha_cutoff = amount(inputs["opacityThreshold"], 0).value};
  look.alpha.value *= opacity;
  // A cut-out is slow to trace.
  if (const uint32_t map = look.alpha.texture; map != no_index) {
    const auto& [image, mapping] = context_.scene.textures[map];
    if (mapping.channel == Channel::Coverage && mapping.scale == gray(1) && mapping.link == Link::None &&
        !context_.scene.images[image]->has_alpha())
      look.alpha.texture = no_index;
  }
  if (look.is_invisible()) look.emission = {};
  return look;
}

void Looks::dress(Shape& dressed, std::string_view material, const JsonNode& shape) {
  const auto found = model_.materials.find(material);
  const JsonNode description = found == model_.materials.end() ? JsonNode() : found->second;
  const bool is_plain = !description["inputs"];
  dressed.uses_vertex_colors = is_plain || description["takes_colors"].boolean();
  const Rgb absent = gray(is_plain && dressed.mesh->colors.empty() ? 0.7f : 1);
  const Rgb tint =
      dressed.uses_vertex_colors ? saturate(shape["color"].vector_or(absent.as<double>()).as<float>()) : gray(1);
  const auto opacity = static_cast<float>(is_plain ? clamp(shape["opacity"].number_or(1), 0.0, 1.0) : 1);
  const auto [look, is_new] = appearances_.try_emplace({std::string(material), {tint.x, tint.y, tint.z, opacity}});
  if (is_new) look->second = add(description, tint, opacity);
  dressed.appearance = look->second;
  dressed.name = description["name"].text();
}

}  // namespace sundog::stage
