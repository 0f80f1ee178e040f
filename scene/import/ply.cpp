#include "scene/import/ply.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "scene/import/context.h"
#include "scene/import/ply_stream.h"

namespace sundog {
namespace {

/// Where a property's value goes in a row. Properties that are not used all go to the last place.
enum Field : uint8_t { X, Y, Z, NormalX, NormalY, NormalZ, U, V, Red, Green, Blue, Indices, Texcoords, Unused };

constexpr Named<Field> field_names[] = {{"x", X},
                                        {"y", Y},
                                        {"z", Z},
                                        {"nx", NormalX},
                                        {"ny", NormalY},
                                        {"nz", NormalZ},
                                        {"normal_x", NormalX},
                                        {"normal_y", NormalY},
                                        {"normal_z", NormalZ},
                                        {"u", U},
                                        {"v", V},
                                        {"s", U},
                                        {"t", V},
                                        {"texture_u", U},
                                        {"texture_v", V},
                                        {"texture_s", U},
                                        {"texture_t", V},
                                        {"red", Red},
                                        {"green", Green},
                                        {"blue", Blue},
                                        {"r", Red},
                                        {"g", Green},
                                        {"b", Blue},
                                        {"diffuse_red", Red},
                                        {"diffuse_green", Green},
                                        {"diffuse_blue", Blue},
                                        {"vertex_indices", Indices},
                                        {"vertex_index", Indices},
                                        {"texcoord", Texcoords}};

/// Reads the rows of one element.
class Rows {
 public:
  Rows(PlyStream& stream, const PlyElement& element) : stream_(stream), element_(element) {
    for (const PlyProperty& property : element.properties) {
      const Field field = find_named(field_names, property.name).value_or(Unused);
      fields_.push_back(property.is_list == (field >= Indices) ? field : Unused);
      if (field == Red)
        color_scale_ = property.type >= PlyType::Float ? 1 : property.type == PlyType::Uint16 ? 65535 : 255;
    }
  }

  bool has(Field field) const { return std::ranges::count(fields_, field) > 0; }

  void next() {
    for (size_t i = 0; i < fields_.size(); ++i) {
      const PlyProperty& property = element_.properties[i];
      if (property.is_list) {
        stream_.read_list(property, lists_[fields_[i] - Indices]);
      } else {
        values_[fields_[i]] = stream_.read(property.type);
      }
    }
  }

  Vec3d triple(Field first) const { return {values_[first], values_[first + 1], values_[first + 2]}; }
  Vec2 uv() const { return {static_cast<float>(values_[U]), static_cast<float>(values_[V])}; }
  Rgb color() const { return (triple(Red) / color_scale_).as<float>(); }
  const std::vector<double>& list(Field field) const { return lists_[field - Indices]; }

 private:
  PlyStream& stream_;
  const PlyElement& element_;
  std::vector<Field> fields_;
  std::array<double, Unused + 1> values_{};
  std::array<std::vector<double>, 3> lists_;
  double color_scale_ = 1;
};

class PlyReader {
 public:
  PlyReader(std::string_view bytes, const Path& path, Warnings& warnings)
      : stream_(bytes, path.string(), warnings), warnings_(warnings) {
    for (const PlyElement& element : stream_.elements()) {
      if (element.name == "vertex") vertex_count_ = element.count;
    }
    if (vertex_count_ >= no_index) stream_.reject("too many vertices");
  }

  PlyFile read() {
    for (const PlyElement& element : stream_.elements()) {
      Rows rows(stream_, element);
      if (element.name == "vertex") {
        read_vertices(rows, element.count);
      } else if (element.name == "face" || element.name == "tristrips") {
        read_faces(rows, element);
      } else {
        for (uint64_t i = 0; i < element.count; ++i) rows.next();
      }
    }
    // Colours or texture coordinates that belong to faces need vertices that do.
    if (!corner_uvs_.empty() || (!corner_colors_.empty() && !has_varied_colors())) split_corners();
    stream_.warn_of_leftovers(warnings_);
    decode_vertex_colors(mesh_.colors);
    mesh_.set_positions(points_);
    triangulate(corners_, polygon_sizes_, points_, mesh_.triangles);
    return {std::move(mesh_), stream_.texture()};
  }

 private:
  void read_vertices(Rows& rows, uint64_t count) {
    if (!points_.empty()) stream_.reject("there are two vertex elements");
    if (count > 0 && !(rows.has(X) && rows.has(Y) && rows.has(Z))) stream_.reject("the vertices lack x, y or z");
    const bool has_normals = rows.has(NormalX), has_uvs = rows.has(U), has_colors = rows.has(Red);
    points_.reserve(count);
    for (uint64_t i = 0; i < count; ++i) {
      rows.next();
      points_.push_back(rows.triple(X));
      if (has_normals) mesh_.normals.push_back(rows.triple(NormalX).as<float>());
      if (has_uvs) mesh_.uvs.push_back(rows.uv());
      if (has_colors) mesh_.colors.push_back(rows.color());
    }
  }

  uint32_t checked_index(double index, uint64_t face) const {
    if (!(index >= 0 && index < static_cast<double>(vertex_count_)) || index != std::floor(index)) {
      stream_.reject(
          fmt::format("face {} uses vertex {}, which is out of range: there are {}", face, index, vertex_count_));
    }
    return static_cast<uint32_t>(index);
  }

  void read_faces(Rows& rows, const PlyElement& element) {
    if (element.count > 0 && !rows.has(Indices)) stream_.reject("the faces have no vertex_indices");
    const bool is_strip = element.name == "tristrips", has_uvs = rows.has(Texcoords), has_colors = rows.has(Red);
    for (uint64_t face = 0; face < element.count; ++face) {
      rows.next();
      const std::vector<double>&indices = rows.list(Indices), &uvs = rows.list(Texcoords);
      if (is_strip) {
        add_strips(indices, face);
        continue;
      }
      for (const double index : indices) corners_.push_back(checked_index(index, face));
      polygon_sizes_.push_back(static_cast<uint32_t>(indices.size()));
      if (has_colors) corner_colors_.resize(corners_.size(), rows.color());
      if (!has_uvs) continue;
      corner_uvs_.resize(corners_.size() - indices.size());
      for (size_t i = 0; i < indices.size() && 2 * i + 1 < uvs.size(); ++i) {
        corner_uvs_.push_back({static_cast<float>(uvs[2 * i]), static_cast<float>(uvs[2 * i + 1])});
      }
    }
  }

  /// An index of -1 starts a new strip.
  void add_strips(const std::vector<double>& indices, uint64_t face) {
    for (size_t i = 0, length = 0; i < indices.size(); ++i) {
      length = indices[i] == -1 ? 0 : length + 1;
      if (length < 3) continue;
      const double a = indices[i - 2 + (length + 1) % 2], b = indices[i - 2 + length % 2], c = indices[i];
      if (a == b || b == c || c == a) continue;  // joins strips
      for (const double index : {a, b, c}) corners_.push_back(checked_index(index, face));
      polygon_sizes_.push_back(3);
    }
  }

  bool has_varied_colors() const {
    return std::ranges::any_of(mesh_.colors, [this](Rgb color) { return !(color == mesh_.colors.front()); });
  }

  void split_corners() {
    const bool keeps_colors = corner_colors_.empty() || has_varied_colors();
    const auto spread = [this](auto& values) {
      std::remove_reference_t<decltype(values)> per_corner;
      for (size_t i = 0; i < corners_.size() && !values.empty(); ++i) per_corner.push_back(values[corners_[i]]);
      values = std::move(per_corner);
    };
    spread(points_);
    spread(mesh_.normals);
    spread(mesh_.uvs);
    spread(mesh_.colors);
    if (!corner_uvs_.empty()) (mesh_.uvs = std::move(corner_uvs_)).resize(corners_.size());
    if (!keeps_colors) (mesh_.colors = std::move(corner_colors_)).resize(corners_.size(), gray(1));
    for (size_t i = 0; i < corners_.size(); ++i) corners_[i] = static_cast<uint32_t>(i);
  }

  PlyStream stream_;
  Warnings& warnings_;
  uint64_t vertex_count_ = 0;
  Mesh mesh_;
  std::vector<Vec3d> points_;
  std::vector<uint32_t> corners_, polygon_sizes_;
  std::vector<Vec2> corner_uvs_;
  std::vector<Rgb> corner_colors_;
};

}  // namespace

PlyFile read_ply(const Path& path, Warnings& warnings) {
  const std::string bytes = read_text_file(path);
  PlyFile file = PlyReader(bytes, path, warnings).read();
  if (file.mesh.triangles.empty()) warnings.add(path.string(), "the file has no faces, and points are not rendered");
  return file;
}

void import_ply(const Path& path, ImportContext& context) {
  auto [mesh, texture] = read_ply(path, context.warnings);
  Material material = default_material(!mesh.colors.empty());
  if (!texture.empty() && !mesh.uvs.empty()) {
    if (const auto image = context.find_image(path.parent_path(), texture, srgb_encoding, path.string())) {
      material.color = {gray(1), append(context.scene.textures, {*image})};
      mesh.colors.clear();  // MeshLab writes its default grey beside a texture
    }
  }
  Shape shape = mesh_shape(std::move(mesh), append(context.scene.materials, material));
  shape.source = path.string();
  context.scene.add_shapes({shape});
}

}  // namespace sundog
