// Wavefront OBJ: one mesh for each material.
#include <algorithm>
#include <set>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/obj/mtl.h"
#include "formats/obj/obj_text.h"
#include "formats/ply/point_cloud.h"
#include "formats/registry.h"
#include "scene/twin_faces.h"

namespace sundog {
namespace {

/// MTL does not say how high a bump map's white is. A multiplier of 1 gives this share of the model's size.
constexpr float bump_height = 0.001f;

constexpr std::string_view unsupported_keywords[] = {"l",    "curv", "curv2", "surf",  "cstype", "deg",
                                                     "bmat", "step", "parm",  "trim",  "hole",   "scrv",
                                                     "sp",   "end",  "con",   "ctech", "stech"};

/// Consecutive faces. A corner without a normal gets one from its smoothing group; group 0 is flat.
struct FaceRun {
  std::span<const ObjCorner> corners;
  std::span<const uint32_t> polygon_sizes;
  uint32_t smoothing;
  size_t first_polygon;  ///< In the whole file.

  /// `visit` gets each polygon's corners and its number in the file.
  template <class Visit>
  void for_each_polygon(const Visit& visit) const {
    for (size_t i = 0, first = 0; i < polygon_sizes.size(); first += polygon_sizes[i++])
      visit(corners.subspan(first, polygon_sizes[i]), first_polygon + i);
  }
};

/// What shares a material, and a name if those count.
struct Part {
  std::string material, name, place;
  std::vector<FaceRun> runs;
  std::vector<uint32_t> dots;
};

/// Numbers the distinct keys that it is shown. Each belongs to a position, and a position has few.
template <class Key>
class KeysByPosition {
 public:
  explicit KeysByPosition(size_t positions) : latest_(positions, no_index) {}

  uint32_t number(uint32_t position, const Key& key) {
    uint32_t at = latest_[position];
    for (int tries = 0; at != no_index && tries < patience; at = entries_[at].earlier, ++tries) {
      if (entries_[at].key == key) return at;
    }
    entries_.push_back({key, position, latest_[position]});
    return latest_[position] = static_cast<uint32_t>(entries_.size() - 1);
  }

  size_t size() const { return entries_.size(); }
  const Key& key(size_t number) const { return entries_[number].key; }

  /// In time proportional to the keys, not to the positions.
  void clear() {
    for (const Entry& entry : entries_) latest_[entry.position] = no_index;
    entries_.clear();
  }

 private:
  /// At the tip of a cone with a normal for each face, a key may be numbered twice, which keeps the time linear.
  static constexpr int patience = 32;

  struct Entry {
    Key key;
    uint32_t position, earlier;
  };

  std::vector<uint32_t> latest_;
  std::vector<Entry> entries_;
};

class ObjReader {
 public:
  ObjReader(const Path& path, ImportContext& context)
      : path_(path),
        context_(context),
        text_(read_obj_text(path, context.warnings)),
        parts_(1),
        vertices_(text_.points.size()),
        smooth_groups_(text_.points.size()) {}

  void read() {
    const auto has_objects = [](const ObjPiece& piece) {
      return std::ranges::count(piece.statements, "o", &ObjPiece::Statement::keyword) > 0;
    };
    if (context_.numbers_parts()) naming_keyword_ = std::ranges::any_of(text_.pieces, has_objects) ? "o" : "g";
    for (const ObjPiece& piece : text_.pieces) read_piece(piece);
    if (text_.points.empty() && !first_unknown_.empty())
      fail("{}: not an OBJ statement, and the file has no vertices", first_unknown_);
    if (std::ranges::all_of(parts_, [](const Part& part) { return part.runs.empty() && part.dots.empty(); }))
      show_bare_vertices();
    scale_bump_maps();
    find_twin_polygons();
    sum_smooth_normals(false);
    if (!twins_.empty()) sum_smooth_normals(true);
    std::map<std::string, uint32_t> object_by_name;
    for (const Part& part : parts_) {
      if (part.runs.empty() && part.dots.empty()) continue;
      const Appearance look = appearance(part);
      const auto add = [&](Mesh mesh) {
        // A scan that has a texture repeats it in its vertex colours.
        if (!mesh.uvs.empty() && context_.scene.materials[look.material].color.texture != no_index) mesh.colors = {};
        Scene& scene = context_.scene;
        const auto [object, is_new] = object_by_name.try_emplace(part.name);
        if (is_new) {
          object->second = append(scene.objects, {});
          scene.instances.push_back(
              {.object = object->second, .tag = part.name.empty() ? nullptr : tag_named(part.name)});
        }
        scene.objects[object->second].shapes.push_back({.mesh = std::make_shared<Mesh>(std::move(mesh)),
                                                        .appearance = look,
                                                        .source = path_.string(),
                                                        .name = part.material});
      };
      if (!part.runs.empty()) add(build_mesh(part));
      if (!part.dots.empty()) add(build_cloud(part));
    }
  }

 private:
  using Polygon = std::span<const ObjCorner>;

  struct VertexKey {
    ObjCorner corner;
    uint32_t group;    ///< Of smoothing.
    bool is_reversed;  ///< It has the opposite of its group's normal, as one of two twins does.

    bool operator==(const VertexKey&) const = default;
  };

  void read_piece(const ObjPiece& piece) {
    size_t corners = 0, polygons = 0, dots = 0;
    const auto take_up_to = [&](size_t corners_end, size_t polygons_end, size_t dots_end) {
      Part& part = parts_[part_];
      if (polygons_end > polygons) {
        part.runs.push_back({std::span(piece.corners).subspan(corners, corners_end - corners),
                             std::span(piece.polygon_sizes).subspan(polygons, polygons_end - polygons), smoothing_,
                             polygons_});
        polygons_ += polygons_end - polygons;
      }
      for (; dots < dots_end; ++dots) part.dots.push_back(piece.dots[dots].position);
      corners = corners_end;
      polygons = polygons_end;
    };
    for (const ObjPiece::Statement& statement : piece.statements) {
      take_up_to(statement.corners, statement.polygons, statement.dots);
      apply(statement);
    }
    take_up_to(piece.corners.size(), piece.polygon_sizes.size(), piece.dots.size());
  }

  void apply(const ObjPiece::Statement& statement) {
    const auto place = [&] { return fmt::format("{}:{}", path_.string(), statement.line); };
    if (statement.keyword == "s") {
      std::string_view rest = std::string_view(statement.arguments).substr(0, statement.arguments.find('#'));
      const std::string_view group = take_word(rest);
      smoothing_ = static_cast<uint32_t>(parse_integer(group).value_or(group == "on" ? 1 : 0));
    } else if (statement.keyword == "usemtl") {
      enter_part(statement.arguments, parts_[part_].name, place());
    } else if (statement.keyword == "o" || statement.keyword == "g") {
      if (statement.keyword == naming_keyword_) enter_part(parts_[part_].material, statement.arguments, place());
    } else if (statement.keyword == "mtllib") {
      if (library_lines_.insert(statement.arguments).second) read_libraries(statement.arguments, place());
    } else if (std::ranges::count(unsupported_keywords, statement.keyword) > 0) {
      context_.warnings.add(place(), "lines and free-form geometry are not rendered");
    } else {
      if (first_unknown_.empty()) first_unknown_ = place();
      context_.warnings.add(place(), "ignored the unknown statement {}", quote(statement.keyword));
    }
  }

  void enter_part(const std::string& material, const std::string& name, const std::string& place) {
    const auto [found, is_new] = part_by_key_.try_emplace({material, name}, parts_.size());
    if (is_new) parts_.push_back({found->first.first, found->first.second, place});
    part_ = found->second;
  }

  /// The line is one name with spaces in it, or else several names.
  void read_libraries(std::string_view line, const std::string& place) {
    const Path folder = path_.parent_path();
    std::vector<std::string_view> names{line};
    std::string_view rest = line;
    if (!find_companion(folder, line) && lowercase(take_word(rest)).ends_with(".mtl")) {
      names.clear();
      for (rest = line; !trimmed(rest).empty();) names.push_back(take_word(rest));
    }
    for (const std::string_view name : names) {
      std::optional<Path> path = find_companion(folder, name);
      if (!path) {
        // A model and its library are often renamed together.
        path = find_companion(folder, stem_of(path_) + ".mtl");
        context_.warnings.add(place, "the material library {}; {}", why_not_found(name),
                              path ? "using " + quote(path->filename().string()) : "its materials are grey");
      }
      lacks_library_ = lacks_library_ || !path;
      if (path && libraries_.insert(*path).second) read_mtl(*path, context_, library_);
    }
  }

  void show_bare_vertices() {
    if (text_.points.empty()) {
      context_.warnings.add(path_.string(), "the file has no vertices");
    } else if (!text_.uvs.empty()) {
      // Scanners write no texture coordinates, so this is likelier a mesh that has lost its end.
      context_.warnings.add(path_.string(), "the file has no faces and may be cut short; showing its vertices");
    }
    std::vector<uint32_t>& dots = parts_[part_].dots;
    dots.resize(text_.points.size());
    for (uint32_t i = 0; i < dots.size(); ++i) dots[i] = i;
  }

  Appearance appearance(const Part& part) {
    if (const auto found = library_.find(part.material); found != library_.end()) return found->second;
    if (!part.material.empty() && !lacks_library_)
      context_.warnings.add(part.place, "material {} is not defined and is grey", quote(part.material));
    return {.material = append(context_.scene.materials, default_material(!text_.colors.empty()))};
  }

  void scale_bump_maps() {
    Boxd bounds;
    for (const Vec3d& point : text_.points) {
      if (is_finite(point)) bounds.grow(point);
    }
    for (const auto& [name, appearance] : library_) {
      const uint32_t map = context_.scene.materials[appearance.material].bump_map;
      if (map != no_index && !bounds.empty())
        context_.scene.textures[map].mapping.scale *= bump_height * static_cast<float>(length(bounds.size()));
    }
  }

  void find_twin_polygons() {
    std::vector<const FaceRun*> runs;
    for (const Part& part : parts_) {
      for (const FaceRun& run : part.runs) runs.push_back(&run);
    }
    std::vector<uint64_t> keys(polygons_);
    parallel_for(runs.size(), [&](size_t i) {
      runs[i]->for_each_polygon([&](Polygon polygon, size_t number) {
        keys[number] = face_key(polygon.size(), [&](size_t corner) { return text_.points[polygon[corner].position]; });
      });
    });
    twins_ = find_twins(keys);
  }

  bool has_twin(size_t polygon) const { return !twins_.empty() && twins_[polygon] != 0; }

  /// Twice its area long.
  Vec3d facing_of(Polygon polygon) const {
    const auto edge = [&](size_t to) { return text_.points[polygon[to].position] - text_.points[polygon[0].position]; };
    Vec3d normal{};
    for (size_t i = 2; i < polygon.size(); ++i) normal += cross(edge(i - 1), edge(i));
    return normal;
  }

  /// Weighted by area, and across materials. Twins would cancel, so each is turned to the side of the sum so far.
  void sum_smooth_normals(bool of_twins) {
    for (const Part& part : parts_) {
      for (const FaceRun& run : part.runs) {
        if (run.smoothing == 0) continue;
        run.for_each_polygon([&](Polygon polygon, size_t number) {
          if (polygon[0].normal != no_index || has_twin(number) != of_twins) return;
          const Vec3d facing = facing_of(polygon);
          for (const ObjCorner& corner : polygon) {
            Vec3d& sum = smooth_normal(corner.position, run.smoothing);
            sum += of_twins ? facing * std::copysign(0.5, dot(sum, facing)) : facing;
          }
        });
      }
    }
  }

  Vec3d& smooth_normal(uint32_t position, uint32_t group) {
    const uint32_t number = smooth_groups_.number(position, group);
    if (number == smooth_normals_.size()) smooth_normals_.emplace_back();
    return smooth_normals_[number];
  }

  Vec3 normal_of(const ObjCorner& corner, uint32_t group) {
    if (corner.normal != no_index) return text_.normals[corner.normal];
    return group == 0 ? Vec3{} : normalize_or(smooth_normal(corner.position, group).as<float>(), {});
  }

  Mesh build_mesh(const Part& part) {
    size_t corners = 0;
    std::vector<uint32_t> indices, sizes;
    for (const FaceRun& run : part.runs) {
      corners += run.corners.size();
      sizes.insert(sizes.end(), run.polygon_sizes.begin(), run.polygon_sizes.end());
    }
    indices.reserve(corners);
    bool has_uvs = false, has_normals = false;
    Mesh mesh;
    vertices_.clear();
    for (const FaceRun& run : part.runs) {
      run.for_each_polygon([&](Polygon polygon, size_t number) {
        const Vec3d facing = has_twin(number) ? facing_of(polygon) : Vec3d{};
        for (const ObjCorner& corner : polygon) {
          const uint32_t group = corner.normal == no_index ? run.smoothing : 0;
          const bool is_reversed =
              group != 0 && has_twin(number) && dot(smooth_normal(corner.position, group), facing) < 0;
          indices.push_back(vertices_.number(corner.position, {corner, group, is_reversed}));
          has_uvs = has_uvs || corner.uv != no_index;
          has_normals = has_normals || corner.normal != no_index || run.smoothing != 0;
        }
        if (!twins_.empty()) mesh.has_twin.insert(mesh.has_twin.end(), polygon.size() - 2, twins_[number]);
      });
    }

    std::vector<Vec3d> points(vertices_.size());
    mesh.uvs.resize(has_uvs ? points.size() : 0);
    mesh.normals.resize(has_normals ? points.size() : 0);
    mesh.colors.resize(text_.colors.empty() ? 0 : points.size());
    for (size_t i = 0; i < points.size(); ++i) {
      const auto& [corner, group, is_reversed] = vertices_.key(i);
      points[i] = text_.points[corner.position];
      if (corner.uv != no_index) mesh.uvs[i] = text_.uvs[corner.uv];
      if (has_normals) mesh.normals[i] = is_reversed ? -normal_of(corner, group) : normal_of(corner, group);
      if (!text_.colors.empty()) mesh.colors[i] = text_.colors[corner.position];
    }
    mesh.set_positions(points);
    triangulate(indices, sizes, points, mesh.triangles);
    return mesh;
  }

  Mesh build_cloud(const Part& part) const {
    std::vector<Vec3d> points(part.dots.size());
    Mesh mesh;
    mesh.colors.resize(text_.colors.empty() ? 0 : points.size());
    for (size_t i = 0; i < points.size(); ++i) {
      points[i] = text_.points[part.dots[i]];
      if (!text_.colors.empty()) mesh.colors[i] = text_.colors[part.dots[i]];
    }
    mesh.set_positions(points);
    make_point_cloud(mesh, path_.string(), context_.warnings);
    return mesh;
  }

  Path path_;
  ImportContext& context_;
  ObjText text_;
  std::vector<Part> parts_;
  KeysByPosition<VertexKey> vertices_;
  KeysByPosition<uint32_t> smooth_groups_;
  std::vector<Vec3d> smooth_normals_;
  std::map<std::pair<std::string, std::string>, size_t> part_by_key_;
  std::string_view naming_keyword_;
  MaterialLibrary library_;
  std::set<std::string> library_lines_;
  std::set<Path> libraries_;
  std::vector<uint8_t> twins_;
  size_t part_ = 0, polygons_ = 0;
  uint32_t smoothing_ = 0;
  bool lacks_library_ = false;
  std::string first_unknown_;
};

void import_obj(const Path& path, ImportContext& context) { ObjReader(path, context).read(); }

}  // namespace

Format obj_format() {
  return {
      .kind = FormatKind::Mesh, .extensions = {{".obj"}}, .import = import_obj, .hints = {.may_glow_faintly = true}};
}

}  // namespace sundog
