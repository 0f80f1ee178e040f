#include "scene/import/mtl.h"

#include <algorithm>

#include "scene/import/statements.h"

namespace sundog {
namespace {

/// What a path tracer works out for itself, or what only matters to other renderers.
constexpr std::string_view ignored_mtl_keywords[] = {"ka", "map_ka", "sharpness", "refl", "map_refl", "map_aat", "km"};

struct MtlMaterial {
  std::string name;
  Textured<Rgb> diffuse = constant(gray(0.7f)), emission = constant(gray(0));
  Rgb specular{}, filter = gray(1);
  float exponent = 0, eta = 1.5f, metallic = 0, transparency = 0;
  std::optional<float> dissolve, roughness;
  uint32_t alpha_map = no_index, bump_map = no_index, normal_map = no_index;
  int illumination = 2;
};

Appearance convert(const MtlMaterial& mtl, Scene& scene) {
  // MeshLab writes "Tr 1" for opaque materials, so alone it cannot mean invisible.
  const float opacity = mtl.dissolve.value_or(mtl.transparency < 1 ? 1 - mtl.transparency : 1);
  // Phong's exponent as a GGX width (Walter et al. 2007). The largest that exporters write means a mirror.
  const float alpha = mtl.roughness          ? square(*mtl.roughness)
                      : mtl.exponent >= 1000 ? 0
                                             : std::sqrt(2 / (mtl.exponent + 2));
  const int model = mtl.illumination;
  // Blender names model 9 for any alpha below 1, so there only a mostly clear material is glass.
  const bool may_refract = model == 6 || model == 7, may_be_glass = may_refract || model == 4 || model == 9;
  const bool is_clear = opacity < 0.5f || (may_refract && (is_black(mtl.diffuse.value) || !(mtl.filter == gray(1))));
  const bool is_glass = may_be_glass && is_clear && mtl.alpha_map == no_index && mtl.diffuse.texture == no_index;
  // A dark base under a coloured highlight, or under a ray-traced one, is how Phong materials imitate metal.
  const bool is_phong_metal = max_component(mtl.diffuse.value) < 0.25f * max_component(mtl.specular) && model >= 2 &&
                              (model == 3 || min_component(mtl.specular) < 0.8f * max_component(mtl.specular));

  Material material = diffuse_material(mtl.diffuse);
  if (is_glass) {
    const bool has_filter = max_component(mtl.filter) > 0.3f && !(mtl.filter == gray(1));  // some write its complement
    const Rgb hue = is_black(mtl.diffuse.value) ? gray(1) : mtl.diffuse.value / max_component(mtl.diffuse.value);
    const Rgb tint = has_filter ? mtl.filter : mix(gray(1), hue, opacity);
    material = mtl.eta > 1.01f ? dielectric_material(mtl.eta, ggx_alpha(mtl.roughness ? alpha : 0), constant(tint))
                               : thin_dielectric_material(1.5f);
  } else if (mtl.metallic >= 0.5f) {
    material = conductor_material(mtl.diffuse, ggx_alpha(alpha));
  } else if (model == 5 || is_phong_metal) {
    material = conductor_material(constant(mtl.specular), ggx_alpha(model == 5 ? 0 : alpha));
  } else if (mtl.roughness || (model >= 2 && !is_black(mtl.specular) && mtl.exponent > 0)) {
    material = coated_material(mtl.diffuse, ggx_alpha(alpha));
  }
  material.bump_map = mtl.bump_map;
  material.normal_map = mtl.normal_map;
  return {.material = append(scene.materials, material),
          .emission = {mtl.emission},
          .alpha = {is_glass || mtl.alpha_map != no_index ? 1 : opacity, mtl.alpha_map}};
}

class MtlReader {
 public:
  MtlReader(const Path& path, ImportContext& context) : file_(path), folder_(path.parent_path()), context_(context) {}

  void read(MaterialLibrary& library) {
    std::vector<MtlMaterial> materials;
    while (file_.next()) {
      const std::string keyword = lowercase(file_.keyword);
      if (keyword == "newmtl") {
        materials.push_back({.name = std::string(file_.arguments)});
      } else if (materials.empty()) {
        context_.warnings.add(file_.place(), "ignored {}, which comes before any newmtl", quote(file_.keyword));
      } else if (!read_value(keyword, materials.back()) && !read_map(keyword, materials.back()) &&
                 std::ranges::count(ignored_mtl_keywords, keyword) == 0) {
        context_.warnings.add(file_.place(), "ignored the material statement {}", quote(file_.keyword));
      }
    }
    for (const MtlMaterial& material : materials) library[material.name] = convert(material, context_.scene);
  }

 private:
  /// Exporters write NaN and negative values where they mean nothing.
  static float usable(double value) { return static_cast<float>(clamp(value, 0.0, 1e30)); }

  float number() {
    std::array<double, 1> value{};
    if (file_.arguments.starts_with("-halo")) take_word(file_.arguments);
    file_.numbers(value, 1);
    return usable(value[0]);
  }

  Rgb color() {
    if (file_.arguments.starts_with("spectral") || file_.arguments.starts_with("xyz")) {
      context_.warnings.add(file_.place(), "a spectral or XYZ colour is rendered as grey");
      return gray(0.5f);
    }
    std::array<double, 3> values{};
    const size_t count = file_.numbers(values, 1);
    if (count == 2) fail("{}: a colour needs one number or three", file_.place());
    if (count == 1) return gray(usable(values[0]));
    return {usable(values[0]), usable(values[1]), usable(values[2])};
  }

  bool read_value(const std::string& keyword, MtlMaterial& mtl) {
    if (keyword == "kd") {
      const Rgb value = color();
      if (max_component(value) > 1) context_.warnings.add(file_.place(), "a reflectance above 1 was clipped");
      if (mtl.diffuse.texture == no_index) mtl.diffuse.value = value;
    } else if (keyword == "ke") {
      const Rgb value = color();
      if (mtl.emission.texture == no_index || !is_black(value)) mtl.emission.value = value;
    } else if (keyword == "ks") {
      mtl.specular = color();
    } else if (keyword == "tf") {
      mtl.filter = color();
    } else if (keyword == "ns") {
      mtl.exponent = number();
    } else if (keyword == "ni") {
      mtl.eta = min(number(), 10.0f);
    } else if (keyword == "d") {
      mtl.dissolve = number();
    } else if (keyword == "tr") {
      mtl.transparency = number();
    } else if (keyword == "pr") {
      mtl.roughness = number();
    } else if (keyword == "pm") {
      mtl.metallic = number();
    } else if (keyword == "illum") {
      mtl.illumination = static_cast<int>(min(number(), 10.0f));
    } else {
      return false;
    }
    return true;
  }

  /// A colour map replaces its constant, which exporters leave at some default.
  bool read_map(const std::string& keyword, MtlMaterial& mtl) {
    if (keyword == "map_kd") {
      if (const uint32_t map = texture(srgb_encoding); map != no_index) mtl.diffuse = {gray(1), map};
    } else if (keyword == "map_ke") {
      mtl.emission.texture = texture(srgb_encoding);
      if (mtl.emission.texture != no_index && is_black(mtl.emission.value)) mtl.emission.value = gray(1);
    } else if (keyword == "map_d") {
      mtl.alpha_map = texture(linear_encoding);
      if (mtl.alpha_map != no_index) context_.scene.textures[mtl.alpha_map].mapping.channel = Channel::Alpha;
    } else if (keyword == "norm") {
      mtl.normal_map = texture(linear_encoding);
    } else if (keyword == "bump" || keyword == "map_bump") {
      read_bump(mtl);
    } else {
      return false;
    }
    return true;
  }

  /// Blender writes normal maps under this keyword too.
  void read_bump(MtlMaterial& mtl) {
    const uint32_t map = texture(linear_encoding);
    if (map == no_index) return;
    Texture& record = context_.scene.textures[map];
    if (context_.scene.images[record.image]->looks_like_normals()) {
      mtl.normal_map = map;
    } else {
      record.mapping.scale = gray(bump_multiplier_);
      mtl.bump_map = map;
    }
  }

  /// Reads the options, then takes the rest of the line as a file name, which may hold spaces.
  uint32_t texture(float encoding) {
    TextureMapping mapping;
    bump_multiplier_ = 1;
    while (file_.arguments.starts_with('-') && file_.arguments.find_first_of(" \t") != std::string_view::npos) {
      const std::string_view option = take_word(file_.arguments);
      std::vector<float> values;
      for (std::string_view ahead = file_.arguments; values.size() < 3;) {
        const auto value = parse_number(take_word(ahead));
        if (!value || !is_finite(*value) || trimmed(ahead).empty()) break;
        values.push_back(static_cast<float>(*value));
        file_.arguments = ahead;
      }
      const std::string_view word = values.empty() ? take_word(file_.arguments) : "";
      if (option == "-s" && !values.empty()) mapping.uv_scale = {values[0], values.size() > 1 ? values[1] : 1};
      if (option == "-o" && !values.empty()) mapping.uv_offset = {values[0], values.size() > 1 ? values[1] : 0};
      if (option == "-bm" && !values.empty()) bump_multiplier_ = values[0];
      if (option == "-imfchan" || (option == "-mm" && values != std::vector<float>{0, 1})) {
        context_.warnings.add(file_.place(), "ignored the texture option {}", option);
      }
      if (option == "-clamp" && word == "on") mapping.wrap = Wrap::Clamp;
      file_.arguments = trimmed(file_.arguments);
    }
    const auto image = context_.find_image(folder_, file_.arguments, encoding, file_.place());
    return image ? append(context_.scene.textures, {*image, mapping}) : no_index;
  }

  Statements file_;
  Path folder_;
  ImportContext& context_;
  float bump_multiplier_ = 1;
};

}  // namespace

void read_mtl(const Path& path, ImportContext& context, MaterialLibrary& library) {
  MtlReader(path, context).read(library);
}

}  // namespace sundog
