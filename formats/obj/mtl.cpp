#include "formats/obj/mtl.h"

#include <algorithm>

#include "formats/obj/mtl_material.h"
#include "formats/statements.h"

namespace sundog {
namespace {

using MtlMaps = MtlMaterial::Maps;

/// What a path tracer works out for itself, or what only matters to other renderers.
constexpr std::string_view ignored_mtl_keywords[] = {"map_ka", "sharpness", "map_aat", "km"};

/// Blender's statements in its own order, less those that a map may replace. It shows a file that has lost its heading.
constexpr std::string_view blender_mtl_order = "ka ks ke ni d illum ";

constexpr Named<std::optional<float> MtlMaterial::*> mtl_numbers[] = {{"ns", &MtlMaterial::exponent},
                                                                      {"ni", &MtlMaterial::eta},
                                                                      {"d", &MtlMaterial::dissolve},
                                                                      {"tr", &MtlMaterial::transparency},
                                                                      {"pr", &MtlMaterial::roughness},
                                                                      {"pm", &MtlMaterial::metallic},
                                                                      {"ps", &MtlMaterial::sheen},
                                                                      {"pc", &MtlMaterial::clearcoat},
                                                                      {"pcr", &MtlMaterial::clearcoat_roughness},
                                                                      {"aniso", &MtlMaterial::anisotropy},
                                                                      {"anisor", &MtlMaterial::anisotropy_turns}};

constexpr Named<uint32_t MtlMaps::*> mtl_maps[] = {{"map_kd", &MtlMaps::diffuse},  {"map_ke", &MtlMaps::emission},
                                                   {"map_d", &MtlMaps::alpha},     {"bump", &MtlMaps::bump},
                                                   {"map_bump", &MtlMaps::bump},   {"norm", &MtlMaps::normal},
                                                   {"map_kn", &MtlMaps::normal},   {"map_pr", &MtlMaps::roughness},
                                                   {"map_pm", &MtlMaps::metallic}, {"map_ps", &MtlMaps::sheen}};

constexpr Named<uint32_t MtlMaps::*> blender_mtl_maps[] = {
    {"map_ns", &MtlMaps::roughness}, {"map_refl", &MtlMaps::metallic}, {"refl", &MtlMaps::metallic}};

constexpr Named<Channel> mtl_channels[] = {
    {"r", Channel::Red}, {"g", Channel::Green}, {"b", Channel::Blue}, {"m", Channel::Alpha}, {"l", Channel::Average}};

class MtlReader {
 public:
  MtlReader(const Path& path, ImportContext& context)
      : text_(read_statement_text(path)), file_(path.string(), text_), folder_(path.parent_path()), context_(context) {}

  void read(MaterialLibrary& library) {
    const bool has_blender_heading = text_.starts_with("# Blender");
    std::string order;
    while (file_.next()) {
      const std::string keyword = lowercase(file_.keyword);
      if (keyword != "ns" && keyword != "kd" && order.size() <= blender_mtl_order.size()) order += keyword + ' ';
      if (order == blender_mtl_order && !materials_.empty()) materials_.back().is_from_blender = true;
      if (keyword.starts_with("map_") || keyword == "disp" || keyword == "decal" || keyword == "refl") note_map_file();
      if (keyword == "newmtl") {
        materials_.push_back({.name = std::string(file_.arguments), .is_from_blender = has_blender_heading});
        order.clear();
      } else if (materials_.empty()) {
        context_.warnings.add(file_.place(), "ignored {}, which comes before any newmtl", quote(file_.keyword));
      } else if (const auto slot = find_named(mtl_maps, keyword)) {
        read_map(*slot);
      } else if (const auto own = find_named(blender_mtl_maps, keyword);
                 own && materials_.back().is_from_blender && !file_.arguments.starts_with("-type")) {
        read_map(*own);
      } else if (file_.arguments.empty() || file_.arguments.starts_with('#')) {
        context_.warnings.add(file_.place(), "ignored {}, which has no value", quote(file_.keyword));
      } else if (!read_value(keyword, materials_.back()) && std::ranges::count(ignored_mtl_keywords, keyword) == 0) {
        context_.warnings.add(file_.place(), "ignored the material statement {}", quote(file_.keyword));
      }
    }
    if (!file_.first_comma.empty()) context_.warnings.add(file_.first_comma, "{}", decimal_comma_warning);
    const std::vector<std::optional<uint32_t>> images = context_.find_images(folder_, wanted_);
    for (size_t i = 0; i < maps_.size(); ++i) {
      if (const std::optional<uint32_t> image = images[i]) {
        attach(maps_[i], *image);
      } else if (Rgb& diffuse = materials_[maps_[i].material].diffuse;
                 maps_[i].slot == &MtlMaps::diffuse && is_black(diffuse)) {
        diffuse = MtlMaterial{}.diffuse;
        context_.warnings.add(wanted_[i].place, "grey stands in for the texture, since Kd is black");
      }
    }
    for (const MtlMaterial& material : materials_) library[material.name] = add_mtl_material(material, context_.scene);
  }

 private:
  struct Map {
    size_t material;
    uint32_t MtlMaps::* slot;
    TextureMapping mapping;
    float bump_multiplier = 1;
  };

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

  /// It is rarely used, so one that is not three numbers is no error.
  Rgb ambient() {
    bool has_comma = false;
    const auto next = [&] { return usable(parse_exported_number(file_.next_word(), has_comma).value_or(0)); };
    return {next(), next(), next()};
  }

  bool read_value(const std::string& keyword, MtlMaterial& mtl) {
    if (const auto field = find_named(mtl_numbers, keyword)) {
      mtl.** field = number();
    } else if (keyword == "kd") {
      mtl.diffuse = color();
      if (max_component(mtl.diffuse) > 1) context_.warnings.add(file_.place(), "a reflectance above 1 was clipped");
    } else if (keyword == "ka") {
      mtl.ambient = ambient();
    } else if (keyword == "ke") {
      mtl.emission = color();
    } else if (keyword == "ks") {
      mtl.specular = color();
    } else if (keyword == "tf") {
      mtl.filter = color();
    } else if (keyword == "illum") {
      mtl.illumination = static_cast<int>(min(number(), 10.0f));
    } else {
      return false;
    }
    return true;
  }

  /// So that no output replaces it, even if the map is ignored. Its name is the whole line or the last word.
  void note_map_file() const {
    for (const std::string_view name :
         {file_.arguments, file_.arguments.substr(file_.arguments.find_last_of(" \t") + 1)}) {
      if (const std::optional<Path> found = find_companion(folder_, name)) return ReadLog::note(*found, Reader::Nobody);
    }
  }

  /// Reads the options, then takes the rest of the line as a file name, which may hold spaces.
  void read_map(uint32_t MtlMaps::* slot) {
    Map map{materials_.size() - 1, slot, {.channel = slot == &MtlMaps::alpha ? Channel::Alpha : Channel::Average}};
    while (file_.arguments.starts_with('-') && file_.arguments.find_first_of(" \t") != std::string_view::npos) {
      read_option(map);
      file_.arguments = trimmed(file_.arguments);
    }
    if (file_.arguments.empty()) return;  // some exporters write the keyword for every material
    const bool is_color = slot == &MtlMaps::diffuse || slot == &MtlMaps::emission;
    maps_.push_back(map);
    wanted_.push_back({std::string(file_.arguments), is_color ? srgb_encoding : linear_encoding, file_.place()});
  }

  void read_option(Map& map) {
    const std::string_view option = take_word(file_.arguments);
    std::vector<float> values;
    for (std::string_view ahead = file_.arguments; values.size() < 3;) {
      bool has_comma = false;
      const auto value = parse_exported_number(take_word(ahead), has_comma);
      if (!value || !(std::abs(*value) < 1e30) || trimmed(ahead).empty()) break;
      values.push_back(static_cast<float>(*value));
      file_.arguments = ahead;
    }
    const std::string_view word = values.empty() ? take_word(file_.arguments) : "";
    const auto channel = find_named(mtl_channels, word);
    if (option == "-s" && !values.empty()) {
      map.mapping.uv_scale = {values[0], values.size() > 1 ? values[1] : 1};
    } else if (option == "-o" && !values.empty()) {
      map.mapping.uv_offset = {values[0], values.size() > 1 ? values[1] : 0};
    } else if (option == "-bm" && !values.empty()) {
      map.bump_multiplier = values[0];
    } else if (option == "-mm" && values.size() == 2 && values[0] == 0) {
      map.mapping.scale = gray(values[1]);
    } else if (option == "-imfchan" && channel) {
      map.mapping.channel = *channel;
    } else if (option == "-clamp" && word == "on") {
      map.mapping.wrap = Wrap::Clamp;
    } else if (option == "-imfchan" || option == "-mm") {
      context_.warnings.add(file_.place(), "ignored the texture option {}", option);
    }
  }

  void attach(Map map, uint32_t image) {
    MtlMaterial& mtl = materials_[map.material];
    // Blender writes normal maps as bump maps.
    if (map.slot == &MtlMaps::bump && context_.scene.images[image]->looks_like_normals()) map.slot = &MtlMaps::normal;
    if (map.slot == &MtlMaps::bump) map.mapping.scale *= map.bump_multiplier;
    if (map.slot == &MtlMaps::normal) {
      mtl.normal_scale = map.bump_multiplier;
      map.mapping.channel = Channel::Average;
    }
    mtl.maps.*map.slot = append(context_.scene.textures, {image, map.mapping});
  }

  std::string text_;
  Statements file_;
  Path folder_;
  ImportContext& context_;
  std::vector<MtlMaterial> materials_;
  std::vector<Map> maps_;
  std::vector<WantedImage> wanted_;  ///< One for each map.
};

}  // namespace

void read_mtl(const Path& path, ImportContext& context, MaterialLibrary& library) {
  MtlReader(path, context).read(library);
}

}  // namespace sundog
