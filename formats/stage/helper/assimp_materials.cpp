#include "formats/stage/helper/assimp_materials.h"

#include <assimp/commonMetaData.h>

#include "core/color.h"

namespace sundog::stage {
namespace {

/// A compressed image as it is, and bare pixels as a TGA file.
std::string embedded_bytes(const aiTexture& image) {
  const auto* const bytes = reinterpret_cast<const char*>(image.pcData);
  if (image.mHeight == 0) return {bytes, image.mWidth};
  const std::array<uint16_t, 9> header{
      0, 2, 0, 0, 0, 0, static_cast<uint16_t>(image.mWidth), static_cast<uint16_t>(image.mHeight), 0x2820};
  return std::string(bytes_of<uint16_t>(header)).append(bytes, size_t{4} * image.mWidth * image.mHeight);
}

class MaterialReader {
 public:
  MaterialReader(const aiScene& scene, const aiMaterial& material, Description& description)
      : scene_(scene), material_(material), description_(description) {}

  std::optional<float> number(const char* key, unsigned type = 0, unsigned index = 0) const {
    float value = 0;
    return material_.Get(key, type, index, value) == AI_SUCCESS && std::isfinite(value) ? std::optional(value)
                                                                                        : std::nullopt;
  }

  std::optional<Rgb> color(const char* key, unsigned type = 0, unsigned index = 0) const {
    aiColor3D value;
    if (material_.Get(key, type, index, value) != AI_SUCCESS || !std::isfinite(value.r + value.g + value.b))
      return std::nullopt;
    return Rgb{value.r, value.g, value.b};
  }

  /// With the first of those textures that the material has.
  nlohmann::json input(Rgb value, std::initializer_list<aiTextureType> types, bool is_srgb = false) const {
    nlohmann::json result{{"value", {value.x, value.y, value.z}}};
    for (const aiTextureType type : types) {
      aiString path;
      unsigned set = 0;
      aiTextureMapMode modes[3]{};
      if (material_.GetTexture(type, 0, &path, nullptr, &set, nullptr, nullptr, modes) != AI_SUCCESS ||
          path.length == 0)
        continue;
      if (nlohmann::json& image = description_.json["images"][path.C_Str()]; image.is_null()) {
        image["name"] = path.C_Str();
        if (const aiTexture* const embedded = scene_.GetEmbeddedTexture(path.C_Str()))
          image["bytes"] = description_.attach<char>(embedded_bytes(*embedded));
      }
      aiUVTransform uv;
      material_.Get(AI_MATKEY_UVTRANSFORM(type, 0), uv);
      const float cosine = std::cos(uv.mRotation), sine = std::sin(uv.mRotation);
      constexpr const char* wraps[] = {"repeat", "clamp", "mirror", "black"};
      result.update({{"tiles", {{{"image", path.C_Str()}}}},
                     {"srgb", is_srgb},
                     {"set", set},
                     {"wrap_u", wraps[modes[0] & 3]},
                     {"wrap_v", wraps[modes[1] & 3]},
                     {"uv",
                      {cosine * uv.mScaling.x, sine * uv.mScaling.x, -sine * uv.mScaling.y, cosine * uv.mScaling.y,
                       uv.mTranslation.x, uv.mTranslation.y}}});
      break;
    }
    return result;
  }

 private:
  const aiScene& scene_;
  const aiMaterial& material_;
  Description& description_;
};

}  // namespace

nlohmann::json describe_material(const aiScene& scene, const aiMaterial& material, Description& description,
                                 Parent& parent) {
  if (material.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME) || material.GetName().length == 0)
    return nlohmann::json::object();
  const MaterialReader read(scene, material, description);
  const Rgb diffuse =
      read.color(AI_MATKEY_BASE_COLOR).value_or(read.color(AI_MATKEY_COLOR_DIFFUSE).value_or(gray(0.7f)));
  // Blender writes its roughness r as the exponent 100 (1 - r)^2, and its metalness as the factor of reflection.
  const bool is_from_blender = [&] {
    aiString generator;
    return scene.mMetaData != nullptr && scene.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, generator) &&
           std::string_view(generator.C_Str()).find("Blender") != std::string_view::npos;
  }();
  const float exponent = max(read.number(AI_MATKEY_SHININESS).value_or(0), 0.0f);
  const bool is_physical = read.number(AI_MATKEY_METALLIC_FACTOR).has_value();
  const float roughness = is_physical       ? read.number(AI_MATKEY_ROUGHNESS_FACTOR).value_or(0.5f)
                          : is_from_blender ? 1 - std::sqrt(exponent) / 10
                                            : std::pow(2 / (exponent + 2), 0.25f);
  const float metallic = read.number(AI_MATKEY_METALLIC_FACTOR)
                             .value_or(is_from_blender ? read.number(AI_MATKEY_REFLECTIVITY).value_or(0) : 0);
  const bool is_matte =
      !is_physical && !is_from_blender && is_black(read.color(AI_MATKEY_COLOR_SPECULAR).value_or(Rgb{}));
  // Exporters disagree on which way opacity runs, and none means a material to be invisible.
  const float opacity = read.number(AI_MATKEY_OPACITY).value_or(1);
  nlohmann::json inputs{{"diffuseColor", read.input(diffuse, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE}, true)},
                        {"emissiveColor", read.input(read.color(AI_MATKEY_COLOR_EMISSIVE).value_or(Rgb{}),
                                                     {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE}, true)},
                        {"roughness", is_from_blender ? read.input(gray(roughness), {aiTextureType_DIFFUSE_ROUGHNESS,
                                                                                     aiTextureType_SHININESS})
                                                      : read.input(gray(roughness), {aiTextureType_DIFFUSE_ROUGHNESS})},
                        {"metallic", read.input(gray(metallic), {aiTextureType_METALNESS})},
                        {"specular", read.input(gray(is_matte ? 0 : 1), {aiTextureType_SPECULAR})},
                        {"opacity", read.input(gray(opacity > 0 ? opacity : 1), {aiTextureType_OPACITY})},
                        {"normal", read.input({}, {aiTextureType_NORMALS})},
                        {"bump", read.input({}, {aiTextureType_NORMAL_CAMERA, aiTextureType_HEIGHT})}};
  inputs["opacity"]["channel"] = inputs["opacity"]["tiles"] == inputs["diffuseColor"]["tiles"] ? "a" : "mask";
  if (material.GetTextureCount(aiTextureType_DISPLACEMENT) > 0) parent.warn("ignored a displacement map");
  if (material.GetTextureCount(aiTextureType_DIFFUSE) > 1)
    parent.warn("of a layered texture, only the first layer is used");
  return {{"name", material.GetName().C_Str()}, {"inputs", inputs}};
}

}  // namespace sundog::stage
