#include "formats/ply/ply.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "formats/context.h"
#include "formats/pieces.h"
#include "formats/ply/ply_stream.h"
#include "formats/ply/point_cloud.h"
#include "formats/registry.h"
#include "scene/twin_faces.h"

namespace sundog {
namespace {

/// A splat becomes an opaque sphere, or nothing.
constexpr double least_splat_opacity = 0.1;

/// Where a property's value goes in a row. Properties that are not used all go to the last place.
enum Field : uint8_t {
  X,
  Y,
  Z,
  NormalX,
  NormalY,
  NormalZ,
  U,
  V,
  Red,
  Green,
  Blue,
  SplatRed,
  SplatGreen,
  SplatBlue,
  SplatOpacity,
  TextureNumber,
  Indices,
  Texcoords,
  Unused
};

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
                                        {"f_dc_0", SplatRed},
                                        {"f_dc_1", SplatGreen},
                                        {"f_dc_2", SplatBlue},
                                        {"opacity", SplatOpacity},
                                        {"texnumber", TextureNumber},
                                        {"vertex_indices", Indices},
                                        {"vertex_index", Indices},
                                        {"texcoord", Texcoords}};

/// Reads the rows of one element.
class Rows {
 public:
  explicit Rows(const PlyElement& element) : element_(element) {
    for (const PlyProperty& property : element.properties) {
      const Field field = find_named(field_names, property.name).value_or(Unused);
      fields_.push_back(property.is_list == (field >= Indices) ? field : Unused);
      if (field == Red)
        color_scale_ = property.type >= PlyType::Float ? 1 : property.type == PlyType::Uint16 ? 65535 : 255;
    }
  }

  bool has(Field field) const { return std::ranges::count(fields_, field) > 0; }

  void next(PlyStream& stream) {
    for (size_t i = 0; i < fields_.size(); ++i) {
      const PlyProperty& property = element_.properties[i];
      if (property.is_list) {
        stream.read_list(property, lists_[fields_[i] - Indices]);
      } else {
        values_[fields_[i]] = stream.read(property.type);
      }
    }
  }

  double value(Field field) const { return values_[field]; }
  Vec3d triple(Field first) const { return {values_[first], values_[first + 1], values_[first + 2]}; }
  Vec2 uv() const { return {static_cast<float>(values_[U]), static_cast<float>(values_[V])}; }
  bool has_wide_colors() const { return color_scale_ > 255; }
  Rgb color() const { return (triple(Red) / color_scale_).as<float>(); }
  /// Gaussian splats store the factor of the constant spherical harmonic, around grey.
  Rgb splat_color() const { return saturate(gray(0.5f) + triple(SplatRed).as<float>() * std::sqrt(inverse_pi / 4)); }
  double splat_opacity() const { return 1 / (1 + std::exp(-values_[SplatOpacity])); }
  const std::vector<double>& list(Field field) const { return lists_[field - Indices]; }

 private:
  const PlyElement& element_;
  std::vector<Field> fields_;
  std::array<double, Unused + 1> values_{};
  std::array<std::vector<double>, 3> lists_;
  double color_scale_ = 1;
};

/// Polygons, one after another. What they may carry besides is empty or complete.
struct PlyFaces {
  std::vector<uint32_t> corners, sizes;
  std::vector<Vec2> uvs;           ///< One a corner.
  std::vector<Rgb> colors;         ///< One a polygon.
  std::vector<uint32_t> textures;  ///< One a polygon.

  void take(PlyFaces& more) {
    const auto join = [](auto& from, auto& to, size_t before, size_t after, auto absent) {
      if (from.empty() && to.empty()) return;
      to.resize(before, absent);
      move_to_end(from, to);
      to.resize(after, absent);
    };
    join(more.uvs, uvs, corners.size(), corners.size() + more.corners.size(), Vec2{});
    join(more.colors, colors, sizes.size(), sizes.size() + more.sizes.size(), gray(1));
    join(more.textures, textures, sizes.size(), sizes.size() + more.sizes.size(), 0U);
    move_to_end(more.corners, corners);
    move_to_end(more.sizes, sizes);
  }
};

class PlyReader {
 public:
  PlyReader(std::string bytes, std::string name, bool finds_twins, Warnings& warnings)
      : finds_twins_(finds_twins),
        bytes_(std::move(bytes)),
        name_(std::move(name)),
        header_(read_ply_header(bytes_, bytes_.size(), name_)),
        stream_(bytes_, header_, name_),
        warnings_(warnings) {
    for (const PlyElement& element : header_.elements) {
      if (element.name == "vertex") vertex_count_ = element.count;
      if (std::ranges::count(element.properties, "packed_position", &PlyProperty::name) > 0)
        fail("{}: this is a compressed Gaussian splat file, which sundog cannot read; save it as a plain PLY", name_);
    }
  }

  PlyFile read() {
    for (const PlyElement& element : header_.elements) {
      if (element.name == "vertex") {
        read_vertices(element);
      } else if (element.name == "face" || element.name == "tristrips") {
        read_faces(element);
      } else {
        Rows rows(element);
        for (uint64_t i = 0; i < element.count; ++i) rows.next(stream_);
      }
    }
    stream_.add_warnings(warnings_);
    std::string().swap(bytes_);
    if (faces_.corners.size() >= no_index) fail("{}: the faces have too many corners", name_);

    if (faces_.corners.empty() && !is_faint_.empty()) drop_faint_splats();
    // MeshLab writes its default colour on whichever of vertices and faces has none.
    if (std::ranges::any_of(mesh_.colors, [this](Rgb color) { return !(color == mesh_.colors.front()); }))
      faces_.colors.clear();
    std::vector<Rgb>& colors = faces_.colors.empty() ? mesh_.colors : faces_.colors;
    if (faces_.colors.empty() ? has_wide_vertex_colors_ : has_wide_face_colors_) widen_byte_colors(colors);
    decode_vertex_colors(colors);
    if (faces_.uvs.empty() && mesh_.uvs.empty()) faces_.textures.clear();
    if (!faces_.uvs.empty() || !faces_.colors.empty()) split_corners();
    mesh_.set_positions(points_);
    triangulate(faces_.corners, faces_.sizes, points_, mesh_.triangles);
    if (finds_twins_) mesh_.has_twin = twin_triangles(faces_.corners, faces_.sizes, points_);
    PlyFile file{std::move(mesh_), header_.textures.empty() ? "" : header_.textures.front(), header_.textures};
    for (size_t i = 0; i < faces_.textures.size(); ++i)
      file.triangle_textures.insert(file.triangle_textures.end(), faces_.sizes[i] - 2, faces_.textures[i]);
    file.polygon_sizes = std::move(faces_.sizes);
    return file;
  }

 private:
  void drop_faint_splats() {
    const auto drop = [this](auto& values) {
      size_t kept = 0;
      for (size_t i = 0; i < values.size(); ++i) {
        if (is_faint_[i] == 0) values[kept++] = values[i];
      }
      values.resize(kept);
    };
    drop(points_);
    drop(mesh_.normals);
    drop(mesh_.uvs);
    drop(mesh_.colors);
    if (const size_t count = is_faint_.size() - points_.size(); count > 0)
      warnings_.add(name_, "left out {} splats whose opacity is below {}", count, least_splat_opacity);
  }

  /// Some scanners store bytes in 16-bit properties.
  void widen_byte_colors(std::vector<Rgb>& colors) {
    float brightest = 0;
    for (const Rgb color : colors) brightest = max(brightest, max_component(color));
    if (brightest == 0 || brightest > 255.5f / 65535) return;
    warnings_.add(name_, "no 16-bit colour is above 255, so that is taken as white");
    for (Rgb& color : colors) color *= 257.0f;
  }

  void read_vertices(const PlyElement& element) {
    const Rows layout(element);
    has_wide_vertex_colors_ = layout.has_wide_colors();
    if (!points_.empty()) stream_.reject("there are two vertex elements");
    if (!(layout.has(X) && layout.has(Y) && layout.has(Z))) stream_.reject("the vertices lack x, y or z");
    const bool is_splat = layout.has(SplatRed) && !layout.has(Red);
    if (is_splat) warnings_.add(name_, "Gaussian splats are rendered as spheres of one size");
    points_.resize(element.count);
    mesh_.normals.resize(layout.has(NormalX) ? element.count : 0);
    mesh_.uvs.resize(layout.has(U) ? element.count : 0);
    mesh_.colors.resize(layout.has(Red) || is_splat ? element.count : 0);
    is_faint_.resize(layout.has(SplatRed) && layout.has(SplatOpacity) ? element.count : 0);
    stream_.read_blocks(element, [&](PlyStream& stream, size_t /*block*/, uint64_t first, uint64_t end) {
      Rows rows = layout;
      for (uint64_t i = first; i < end; ++i) {
        rows.next(stream);
        points_[i] = rows.triple(X);
        if (!mesh_.normals.empty()) mesh_.normals[i] = rows.triple(NormalX).as<float>();
        if (!mesh_.uvs.empty()) mesh_.uvs[i] = rows.uv();
        if (!mesh_.colors.empty()) mesh_.colors[i] = is_splat ? rows.splat_color() : rows.color();
        if (!is_faint_.empty()) is_faint_[i] = rows.splat_opacity() < least_splat_opacity;
      }
    });
  }

  void read_faces(const PlyElement& element) {
    const Rows layout(element);
    if (!layout.has(Indices)) stream_.reject("the faces have no vertex_indices");
    has_wide_face_colors_ = layout.has_wide_colors();
    const bool is_strip = element.name == "tristrips", has_uvs = layout.has(Texcoords) && !is_strip;
    const bool has_colors = layout.has(Red), has_textures = layout.has(TextureNumber) && header_.textures.size() > 1;
    std::vector<PlyFaces> blocks(PlyStream::blocks_of(element));
    stream_.read_blocks(element, [&](PlyStream& stream, size_t block, uint64_t first, uint64_t end) {
      Rows rows = layout;
      PlyFaces faces;
      for (uint64_t face = first; face < end; ++face) {
        rows.next(stream);
        const std::vector<double>& indices = rows.list(Indices);
        const size_t first_corner = faces.corners.size();
        is_strip ? add_strips(indices, face, stream, faces) : add_polygon(indices, face, stream, faces);
        if (has_uvs) add_uvs(rows.list(Texcoords), first_corner, faces);
        if (has_colors) faces.colors.resize(faces.sizes.size(), rows.color());
        if (has_textures) faces.textures.resize(faces.sizes.size(), texture_number(rows.value(TextureNumber)));
      }
      blocks[block] = std::move(faces);
    });
    size_t corners = 0;
    for (const PlyFaces& block : blocks) corners += block.corners.size();
    if (faces_.corners.empty()) faces_.corners.reserve(corners);
    for (PlyFaces& block : blocks) faces_.take(block);
  }

  /// One past the last for a face without a texture, which MeshLab numbers -1.
  uint32_t texture_number(double number) const {
    const auto count = static_cast<double>(header_.textures.size());
    return static_cast<uint32_t>(number >= 0 && number < count ? number : count);
  }

  void add_polygon(std::span<const double> indices, uint64_t face, const PlyStream& stream, PlyFaces& faces) const {
    for (const double index : indices) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count_)) || index != std::floor(index)) {
        stream.reject(
            fmt::format("face {} uses vertex {}, which is out of range: there are {}", face, index, vertex_count_));
      }
      if (indices.size() >= 3) faces.corners.push_back(static_cast<uint32_t>(index));
    }
    if (indices.size() >= 3) faces.sizes.push_back(static_cast<uint32_t>(indices.size()));
  }

  /// An index of -1 starts a new strip, whether or not its type has a sign.
  void add_strips(std::span<const double> indices, uint64_t face, const PlyStream& stream, PlyFaces& faces) const {
    for (size_t i = 0, length = 0; i < indices.size(); ++i) {
      length = indices[i] == -1 || indices[i] == no_index ? 0 : length + 1;
      if (length < 3) continue;
      const double a = indices[i - 2 + (length + 1) % 2], b = indices[i - 2 + length % 2], c = indices[i];
      if (a != b && b != c && c != a) add_polygon(std::array{a, b, c}, face, stream, faces);  // the others join strips
    }
  }

  static void add_uvs(std::span<const double> uvs, size_t first_corner, PlyFaces& faces) {
    faces.uvs.resize(faces.corners.size());
    for (size_t i = 0; first_corner + i < faces.uvs.size() && 2 * i + 1 < uvs.size(); ++i)
      faces.uvs[first_corner + i] = {static_cast<float>(uvs[2 * i]), static_cast<float>(uvs[2 * i + 1])};
  }

  /// What belongs to faces needs vertices that do.
  void split_corners() {
    const auto spread = [this](auto& values) {
      std::remove_reference_t<decltype(values)> per_corner(values.empty() ? 0 : faces_.corners.size());
      for (size_t i = 0; i < per_corner.size(); ++i) per_corner[i] = values[faces_.corners[i]];
      values = std::move(per_corner);
    };
    if (!faces_.colors.empty()) mesh_.colors.clear();
    spread(points_);
    spread(mesh_.normals);
    spread(mesh_.uvs);
    spread(mesh_.colors);
    if (!faces_.uvs.empty()) mesh_.uvs = std::move(faces_.uvs);
    for (size_t i = 0; i < faces_.colors.size(); ++i)
      mesh_.colors.insert(mesh_.colors.end(), faces_.sizes[i], faces_.colors[i]);
    for (size_t i = 0; i < faces_.corners.size(); ++i) faces_.corners[i] = static_cast<uint32_t>(i);
  }

  bool finds_twins_, has_wide_vertex_colors_ = false, has_wide_face_colors_ = false;
  std::string bytes_, name_;
  PlyHeader header_;
  PlyStream stream_;
  Warnings& warnings_;
  uint64_t vertex_count_ = 0;
  Mesh mesh_;
  std::vector<Vec3d> points_;
  std::vector<uint8_t> is_faint_;
  PlyFaces faces_;
};

/// Refuses a wrong header without reading the rest, however large that is.
void check_ply_start(const Path& path) {
  InputFile file(path);
  std::string start(1 << 16, '\0');
  if (file.read(start) == start.size() && start.starts_with("ply") && start.find("\nend_header") != std::string::npos)
    read_ply_header(start, file.size_limit(), path.string());
}

/// One mesh for each texture, and a last for the triangles that have none.
std::vector<Mesh> split_by_texture(PlyFile& file) {
  std::vector<Mesh> meshes(file.textures.size() + 1, Mesh{.origin = file.mesh.origin});
  if (file.triangle_textures.empty()) {
    (file.mesh.uvs.empty() ? meshes.back() : meshes.front()) = std::move(file.mesh);
    return meshes;
  }
  const Mesh& whole = file.mesh;
  for (size_t i = 0; i < whole.triangles.size(); ++i) {
    Mesh& mesh = meshes[file.triangle_textures[i]];
    mesh.triangles.push_back(splat(static_cast<uint32_t>(mesh.positions.size())) + Triangle{0, 1, 2});
    if (!whole.has_twin.empty()) mesh.has_twin.push_back(whole.has_twin[i]);
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t vertex = whole.triangles[i][corner];
      mesh.positions.push_back(whole.positions[vertex]);
      mesh.uvs.push_back(whole.uvs[vertex]);
      if (!whole.normals.empty()) mesh.normals.push_back(whole.normals[vertex]);
      if (!whole.colors.empty()) mesh.colors.push_back(whole.colors[vertex]);
    }
  }
  return meshes;
}

}  // namespace

PlyFile read_ply(const Path& path, Warnings& warnings, bool finds_twins) {
  check_ply_start(path);
  return PlyReader(read_text_file(path), path.string(), finds_twins, warnings).read();
}

namespace {

void import_ply(const Path& path, ImportContext& context) {
  const std::string name = path.string();
  PlyFile file = read_ply(path, context.warnings, true);
  if (file.mesh.positions.empty()) context.warnings.add(name, "the file has no vertices to show");
  if (file.mesh.triangles.empty()) make_point_cloud(file.mesh, name, context.warnings);
  if (file.textures.size() > 1 && file.triangle_textures.empty() && !file.mesh.uvs.empty())
    context.warnings.add(name, "only the first texture is used, as the faces have no texnumber");

  std::vector<Mesh> meshes = split_by_texture(file);
  std::vector<WantedImage> wanted;
  for (size_t i = 0; i < file.textures.size(); ++i) {
    if (meshes[i].primitives() > 0) wanted.push_back({file.textures[i], srgb_encoding, name});
  }
  const std::vector<std::optional<uint32_t>> images = context.find_images(path.parent_path(), wanted);
  std::vector<Shape> shapes;
  for (Mesh& mesh : meshes) {
    if (mesh.primitives() == 0) continue;
    Material material = default_material(!mesh.colors.empty());
    if (const auto image = shapes.size() < images.size() ? images[shapes.size()] : std::nullopt) {
      material.color = {gray(1), append(context.scene.textures, {*image})};
      mesh.colors.clear();  // MeshLab writes its default grey beside a texture
    }
    shapes.push_back(mesh_shape(std::move(mesh), append(context.scene.materials, material)));
    shapes.back().source = name;
  }
  context.scene.add_shapes(std::move(shapes));
}

}  // namespace

Format ply_format() { return {.kind = FormatKind::Mesh, .extensions = {{".ply"}}, .import = import_ply}; }

}  // namespace sundog
