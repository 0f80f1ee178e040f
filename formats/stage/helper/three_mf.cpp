// 3MF, with its extensions for materials and production. assimp would drop its units, its colours and its other parts.
#include <minizip/unzip.h>

#include <map>
#include <pugixml.hpp>

#include "core/color.h"
#include "core/text.h"
#include "formats/model_options.h"
#include "formats/stage/helper/description.h"
#include "formats/stage/moment.h"

namespace sundog::stage {
namespace {

/// Without its namespace's prefix.
std::string_view local_name(const char* name) {
  return std::string_view(name).substr(std::string_view(name).find(':') + 1);
}

class ThreeMfReader {
 public:
  ThreeMfReader(const Path& path, Parent& parent) : path_(path), parent_(parent), archive_(unzOpen64(path.c_str())) {
    if (archive_ == nullptr) reject("not a 3MF file, or it is cut short");
  }

  Description describe(bool keeps_axes) {
    constexpr Named<double> units[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                                       {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1}};
    std::string start = "/3D/3dmodel.model";
    for (const pugi::xml_node link : part("/_rels/.rels").root) {
      if (std::string_view(link.attribute("Type").value()).ends_with("/3dmodel"))
        start = link.attribute("Target").value();
    }
    const pugi::xml_node model = part(start).root;
    const std::optional<double> unit = find_named(units, model.attribute("unit").as_string("millimeter"));
    if (!unit) reject("its unit is none of " + list_names(units));
    for (const pugi::xml_node item : model.child("build").children("item"))
      place(item, start, scaling(splat(*unit)) * turn_to_y_up(keeps_axes ? UpAxis::Y : UpAxis::Z), 0);
    description_.json["groups"].push_back({{"shapes", shapes_}});
    return std::move(description_);
  }

 private:
  struct Part {
    pugi::xml_document xml;
    pugi::xml_node root;
    std::map<unsigned, pugi::xml_node> resources;
    std::map<unsigned, std::vector<pugi::xml_node>> properties;  ///< Of each group.
  };

  [[noreturn]] void reject(const std::string& cause) const { fail("{}: {}", path_.string(), cause); }

  std::string unpack(const std::string& name) const {
    constexpr int any_case = 2;
    if (unzLocateFile(archive_, name.c_str() + (name.starts_with('/') ? 1 : 0), any_case) != UNZ_OK ||
        unzOpenCurrentFile(archive_) != UNZ_OK)
      reject("it lacks its part " + quote(name));
    std::string bytes;
    int count = 0;
    for (std::array<char, 1 << 16> piece; (count = unzReadCurrentFile(archive_, piece.data(), piece.size())) > 0;) {
      if (bytes.append(piece.data(), count).size() > (64 << 20) + 200 * file_size(path_))
        reject("it inflates by more than 200 times");
    }
    if (count < 0 || unzCloseCurrentFile(archive_) != UNZ_OK) reject("its part " + quote(name) + " is damaged");
    return bytes;
  }

  Part& part(const std::string& name) {
    const auto [found, is_new] = parts_.try_emplace(name);
    Part& own = found->second;
    if (!is_new) return own;
    const std::string text = unpack(name);
    if (!own.xml.load_buffer(text.data(), text.size())) reject("the XML of its part " + quote(name) + " is damaged");
    own.root = own.xml.document_element();
    for (const pugi::xml_node resource : own.root.child("resources")) {
      own.resources[resource.attribute("id").as_uint()] = resource;
      own.properties[resource.attribute("id").as_uint()] = {resource.begin(), resource.end()};
    }
    return own;
  }

  double number(pugi::xml_node node, const char* name) const {
    const std::optional<double> value = parse_number(trimmed(node.attribute(name).value()));
    if (!value)
      reject(fmt::format("a {}'s {} is {}, and no number", local_name(node.name()), name,
                         quote(node.attribute(name).value())));
    return *value;
  }

  std::string textured_material(const std::string& file, pugi::xml_node texture) {
    const std::string image = texture.attribute("path").value(), key = file + texture.attribute("id").value();
    if (description_.json["materials"].contains(key)) return key;
    const auto wrap = [&](const char* name) {
      return std::string_view(texture.attribute(name).value()) == "none" ? "clamp" : texture.attribute(name).value();
    };
    description_.json["images"][image] = {{"name", image}, {"bytes", description_.attach<char>(unpack(image))}};
    description_.json["materials"][key]["inputs"]["diffuseColor"] = {{"tiles", {{{"image", image}}}},
                                                                     {"srgb", true},
                                                                     {"wrap_u", wrap("tilestyleu")},
                                                                     {"wrap_v", wrap("tilestylev")}};
    return key;
  }

  /// Returns its materials.
  std::vector<std::string> add_mesh(const std::string& file, pugi::xml_node object, const std::string& key) {
    Part& own = part(file);
    std::vector<Vec3> points, colors;
    std::vector<Vec2> uvs;
    std::vector<int> corners;
    std::map<std::string, std::vector<int>> subsets;
    bool has_colors = false;
    for (const pugi::xml_node vertex : object.child("mesh").child("vertices").children("vertex"))
      points.push_back(Vec3d{number(vertex, "x"), number(vertex, "y"), number(vertex, "z")}.as<float>());
    for (const pugi::xml_node triangle : object.child("mesh").child("triangles").children("triangle")) {
      unsigned group = triangle.attribute("pid").as_uint(object.attribute("pid").as_uint());
      const bool is_blend = local_name(own.resources[group].name()) == "multiproperties";
      if (is_blend || local_name(own.resources[group].name()) == "compositematerials") {
        parent_.warn("left out mixed or layered materials");
        group = 0;
      }
      const pugi::xml_attribute texture = own.resources[group].attribute("texid");
      if (texture)
        subsets[textured_material(file, own.resources[texture.as_uint()])].push_back(
            static_cast<int>(corners.size() / 3));
      const unsigned first = triangle.attribute("p1").as_uint(object.attribute("pindex").as_uint());
      for (const auto& [vertex, property] : {std::pair{"v1", "p1"}, {"v2", "p2"}, {"v3", "p3"}}) {
        const std::vector<pugi::xml_node>& choices = own.properties[group];
        const unsigned index = triangle.attribute(property).as_uint(first);
        const pugi::xml_node chosen = index < choices.size() ? choices[index] : pugi::xml_node();
        const std::string_view hex = chosen.attribute("color").as_string(chosen.attribute("displaycolor").value());
        const auto code = static_cast<uint32_t>(
            hex.size() < 7 ? 0xdadada : std::strtoul(std::string(hex.substr(1, 6)).c_str(), nullptr, 16));
        has_colors |= !hex.empty();
        corners.push_back(triangle.attribute(vertex).as_int(-1));
        colors.push_back(srgb_to_linear(Vector3<uint32_t>{code >> 16, code >> 8 & 255, code & 255}.as<float>() / 255));
        uvs.push_back({chosen.attribute("u").as_float(), chosen.attribute("v").as_float()});
      }
    }
    if (corners.empty()) parent_.warn("left out an object without triangles, such as a lattice or a stack of slices");
    nlohmann::json& mesh =
        description_.json["meshes"][key] = {{"name", object.attribute("name").value()},
                                            {"points", description_.attach<Vec3>(points)},
                                            {"sizes", description_.attach<int>(std::vector(corners.size() / 3, 3))},
                                            {"corners", description_.attach<int>(corners)}};
    if (has_colors) mesh["colors"] = description_.attribute<Rgb>(colors, "faceVarying");
    if (!subsets.empty()) mesh["uvs"] = description_.attribute<Vec2>(uvs, "faceVarying");
    std::vector<std::string> materials{""};
    for (const auto& [material, faces] : subsets) {
      materials.push_back(material);
      mesh["subsets"].push_back(description_.attach<int>(faces));
    }
    return materials;
  }

  /// An item of the build, or a component.
  void place(pugi::xml_node use, std::string file, const Transform& outer, size_t depth) {
    constexpr size_t max_depth = 64, max_uses = 1 << 20;
    if (depth > max_depth || ++uses_ > max_uses)
      reject(fmt::format("its components form a cycle, or are more than {}", max_uses));
    std::array<double, 12> m{1, 0, 0, 0, 1, 0, 0, 0, 1};
    std::string_view words = use.attribute("transform").value();
    for (double& value : std::span(m).first(trimmed(words).empty() ? 0 : m.size()))
      value = parse_number(take_word(words)).value_or(NAN);
    const Transform to_world =
        outer * Transform{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {m[9], m[10], m[11]}};
    if (!is_finite(to_world.point(splat(1.0)))) reject("a transform is not twelve numbers");
    for (const pugi::xml_attribute attribute : use.attributes()) {
      if (local_name(attribute.name()) == "path") file = attribute.value();
    }
    const unsigned id = use.attribute("objectid").as_uint();
    const pugi::xml_node object = part(file).resources[id];
    if (!object) reject(fmt::format("it has no object {}", id));
    for (const pugi::xml_node component : object.child("components").children("component"))
      place(component, file, to_world, depth + 1);
    if (!object.child("mesh")) return;
    const std::string key = fmt::format("{} {}", id, file);
    if (!materials_.contains(key)) materials_[key] = add_mesh(file, object, key);
    shapes_.push_back({{"name", object.attribute("name").as_string(fmt::format("object {}", id).c_str())},
                       {"mesh", key},
                       {"key", key},
                       {"matrix", numbers_of(to_world)},
                       {"materials", materials_[key]}});
  }

  Path path_;
  Parent& parent_;
  unzFile archive_;
  std::map<std::string, Part> parts_;
  std::map<std::string, std::vector<std::string>> materials_;  ///< Of each mesh.
  nlohmann::json shapes_;
  size_t uses_ = 0;
  Description description_;
};

void serve_three_mf(Pipe& pipe) {
  Parent parent(pipe);
  const Path path = pipe.receive_text();
  pipe.receive_text();  // it has no variants
  const auto keeps_axes = pipe.receive<bool>();
  pipe.receive<Moment>();
  ThreeMfReader(path, parent).describe(keeps_axes).send(pipe);
}

const HelperJob three_mf_job("the 3MF reader", serve_three_mf);

}  // namespace
}  // namespace sundog::stage
