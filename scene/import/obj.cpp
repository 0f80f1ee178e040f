// Wavefront OBJ: one mesh for each material.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "scene/import/mtl.h"
#include "scene/import/statements.h"

namespace sundog {
namespace {

/// MTL does not say how high a bump map's white is. A multiplier of 1 gives this share of the model's size.
constexpr float bump_height = 0.001f;

constexpr std::string_view ignored_keywords[] = {"g",      "o",     "mg",       "vp",       "lod",        "usemap",
                                                 "maplib", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"};
constexpr std::string_view unsupported_keywords[] = {"l",    "p",    "curv", "curv2", "surf",  "cstype",
                                                     "deg",  "bmat", "step", "parm",  "trim",  "hole",
                                                     "scrv", "sp",   "end",  "con",   "ctech", "stech"};

/// A corner without a normal gets one from its smoothing group; group 0 is flat.
struct Corner {
  uint32_t position = 0, uv = no_index, normal = no_index, smoothing = 0;

  bool operator==(const Corner&) const = default;
};

struct CornerHash {
  size_t operator()(const Corner& c) const {
    return c.position + size_t{0x9e3779b9} * (c.uv + 31 * size_t{c.normal} + c.smoothing);
  }
};

/// The faces that share a material.
struct Part {
  std::string material, place;
  std::vector<Corner> corners;
  std::vector<uint32_t> polygon_sizes;
};

class ObjReader {
 public:
  ObjReader(const Path& path, ImportContext& context) : path_(path), file_(path), context_(context), parts_(1) {}

  void read() {
    if (file_.is_at_end()) fail("{}: the file is empty", path_.string());
    while (file_.next()) read_statement();
    if (points_.empty() && !first_unknown_.empty())
      fail("{}: not an OBJ statement, and the file has no vertices", first_unknown_);
    if (!colors_.empty()) colors_.resize(points_.size(), gray(infinity));
    decode_vertex_colors(colors_);
    scale_bump_maps();
    sum_smooth_normals();
    std::vector<Shape> shapes;
    for (const Part& part : parts_) {
      if (part.corners.empty()) continue;
      shapes.push_back(
          {.mesh = std::make_shared<Mesh>(build_mesh(part)), .appearance = appearance(part), .source = path_.string()});
    }
    if (shapes.empty()) context_.warnings.add(path_.string(), "the file has no faces, and points are not rendered");
    context_.scene.add_shapes(std::move(shapes));
  }

 private:
  void read_statement() {
    const std::string_view keyword = file_.keyword;
    std::array<double, 6> values{};
    if (keyword == "v") {
      if (file_.numbers(values, 3) == 6) add_color({values[3], values[4], values[5]});
      points_.push_back({values[0], values[1], values[2]});
    } else if (keyword == "vn") {
      file_.numbers(values, 3);
      normals_.push_back(Vec3d{values[0], values[1], values[2]}.as<float>());
    } else if (keyword == "vt") {
      file_.numbers(values, 1);
      uvs_.push_back({static_cast<float>(values[0]), static_cast<float>(values[1])});
    } else if (keyword == "f" || keyword == "fo") {
      read_face();
    } else if (keyword == "s") {
      const std::string_view group = file_.next_word();
      smoothing_ = static_cast<uint32_t>(parse_integer(group).value_or(group == "on" ? 1 : 0));
    } else if (keyword == "usemtl") {
      const auto [found, is_new] = part_by_material_.try_emplace(std::string(file_.arguments), parts_.size());
      if (is_new) parts_.push_back({.material = found->first, .place = file_.place()});
      part_ = found->second;
    } else if (keyword == "mtllib") {
      read_libraries();
    } else if (std::ranges::count(unsupported_keywords, keyword) > 0) {
      context_.warnings.add(file_.place(), "points, lines and free-form geometry are not rendered");
    } else if (std::ranges::count(ignored_keywords, keyword) == 0) {
      if (first_unknown_.empty()) first_unknown_ = file_.place();
      context_.warnings.add(file_.place(), "ignored the unknown statement {}", quote(keyword));
    }
  }

  /// Vertices without a colour get the brightest there is, which decodes to white on either scale.
  void add_color(Vec3d color) {
    colors_.resize(points_.size(), gray(infinity));
    colors_.push_back(color.as<float>());
  }

  uint32_t index(std::string_view word, size_t count, std::string_view what) const {
    const auto value = parse_integer(word);
    if (!value) fail("{}: {} is not an index", file_.place(), quote(word));
    const int64_t resolved = *value < 0 ? static_cast<int64_t>(count) + *value : *value - 1;
    if (resolved < 0 || resolved >= static_cast<int64_t>(count)) {
      fail("{}: {} index {} is out of range: there are {} so far", file_.place(), what, *value, count);
    }
    return static_cast<uint32_t>(resolved);
  }

  void read_face() {
    Part& part = parts_[part_];
    uint32_t size = 0;
    for (std::string_view word = file_.next_word(); !word.empty(); word = file_.next_word(), ++size) {
      const auto take_field = [&word] {
        const std::string_view field = word.substr(0, word.find('/'));
        word.remove_prefix(std::min(field.size() + 1, word.size()));
        return field;
      };
      Corner corner{.position = index(take_field(), points_.size(), "vertex")};
      // Some exporters write 0 for a field that they do not have.
      if (const auto field = take_field(); !field.empty() && field != "0")
        corner.uv = index(field, uvs_.size(), "texture");
      if (const auto field = take_field(); !field.empty() && field != "0")
        corner.normal = index(field, normals_.size(), "normal");
      if (corner.normal == no_index) corner.smoothing = smoothing_;
      part.corners.push_back(corner);
    }
    if (size < 3 && file_.is_at_end()) fail("{}: the file is cut short within a face", file_.place());
    if (size < 3) context_.warnings.add(file_.place(), "ignored a face with fewer than three corners");
    part.polygon_sizes.push_back(size);
  }

  /// The line is one name with spaces in it, or else several names.
  void read_libraries() {
    std::vector<std::string_view> names{file_.arguments};
    std::string_view rest = file_.arguments;
    if (!find_companion(path_.parent_path(), rest) && lowercase(take_word(rest)).ends_with(".mtl")) {
      names.clear();
      for (rest = file_.arguments; !trimmed(rest).empty();) names.push_back(take_word(rest));
    }
    for (const std::string_view name : names) {
      const auto path = find_companion(path_.parent_path(), name);
      if (path && libraries_.insert(*path).second) read_mtl(*path, context_, library_);
      if (path) continue;
      lacks_library_ = true;
      context_.warnings.add(file_.place(), "the material library {} was not found; its materials are grey",
                            quote(name));
    }
  }

  Appearance appearance(const Part& part) {
    if (const auto found = library_.find(part.material); found != library_.end()) return found->second;
    if (!part.material.empty() && !lacks_library_)
      context_.warnings.add(part.place, "material {} is not defined and is grey", quote(part.material));
    return {.material = append(context_.scene.materials, default_material(!colors_.empty()))};
  }

  void scale_bump_maps() {
    Boxd bounds;
    for (const Vec3d& point : points_) {
      if (is_finite(point)) bounds.grow(point);
    }
    for (const auto& [name, appearance] : library_) {
      const uint32_t map = context_.scene.materials[appearance.material].bump_map;
      if (map != no_index && !bounds.empty())
        context_.scene.textures[map].mapping.scale *= bump_height * static_cast<float>(length(bounds.size()));
    }
  }

  /// Weighted by area, and across materials.
  void sum_smooth_normals() {
    for (const Part& part : parts_) {
      std::span<const Corner> rest = part.corners;
      for (const uint32_t size : part.polygon_sizes) {
        const std::span<const Corner> polygon = rest.first(size);
        rest = rest.subspan(size);
        if (size < 3 || polygon[0].smoothing == 0) continue;
        const auto edge = [&](size_t to) { return points_[polygon[to].position] - points_[polygon[0].position]; };
        Vec3d normal{};
        for (size_t i = 2; i < size; ++i) normal += cross(edge(i - 1), edge(i));
        for (const Corner& corner : polygon)
          smooth_normals_[{.position = corner.position, .smoothing = corner.smoothing}] += normal;
      }
    }
  }

  Vec3 normal_of(const Corner& corner) const {
    if (corner.normal != no_index) return normals_[corner.normal];
    const auto found = smooth_normals_.find({.position = corner.position, .smoothing = corner.smoothing});
    return found == smooth_normals_.end() || corner.smoothing == 0 ? Vec3{}
                                                                   : normalize_or(found->second.as<float>(), {});
  }

  Mesh build_mesh(const Part& part) const {
    const bool has_uvs = std::ranges::any_of(part.corners, [](const Corner& c) { return c.uv != no_index; });
    const bool has_normals =
        std::ranges::any_of(part.corners, [](const Corner& c) { return c.normal != no_index || c.smoothing != 0; });
    Mesh mesh;
    std::vector<Vec3d> points;
    std::vector<uint32_t> indices;
    std::unordered_map<Corner, uint32_t, CornerHash> vertices(part.corners.size() / 3);
    for (const Corner& corner : part.corners) {
      const auto [found, is_new] = vertices.try_emplace(corner, static_cast<uint32_t>(points.size()));
      indices.push_back(found->second);
      if (!is_new) continue;
      points.push_back(points_[corner.position]);
      if (has_uvs) mesh.uvs.push_back(corner.uv == no_index ? Vec2{} : uvs_[corner.uv]);
      if (has_normals) mesh.normals.push_back(normal_of(corner));
      if (!colors_.empty()) mesh.colors.push_back(colors_[corner.position]);
    }
    mesh.set_positions(points);
    triangulate(indices, part.polygon_sizes, points, mesh.triangles);
    return mesh;
  }

  Path path_;
  Statements file_;
  ImportContext& context_;
  std::vector<Vec3d> points_;
  std::vector<Vec3> normals_;
  std::vector<Vec2> uvs_;
  std::vector<Rgb> colors_;
  std::unordered_map<Corner, Vec3d, CornerHash> smooth_normals_;
  std::vector<Part> parts_;
  std::map<std::string, size_t> part_by_material_;
  MaterialLibrary library_;
  std::set<Path> libraries_;
  size_t part_ = 0;
  uint32_t smoothing_ = 0;
  bool lacks_library_ = false;
  std::string first_unknown_;
};

}  // namespace

void import_obj(const Path& path, ImportContext& context) { ObjReader(path, context).read(); }

}  // namespace sundog
