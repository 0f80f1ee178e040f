// STL, text and binary. Facets are flat, and their winding decides which side is out.
#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "core/text.h"
#include "formats/context.h"
#include "formats/limits.h"
#include "formats/pieces.h"
#include "formats/registry.h"
#include "scene/twin_faces.h"

namespace sundog {
namespace {

constexpr size_t stl_title_bytes = 80, stl_header_bytes = 84, stl_facet_bytes = 50;

template <class T>
T stored_at(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof(T));
  return value;
}

/// Many binary files start with "solid" too, but their size fits their count, or they have bytes that text has not.
bool is_binary_stl(std::string_view start, uint64_t file_bytes) {
  if (start.size() < stl_header_bytes) return false;
  if (file_bytes == stl_header_bytes + stl_facet_bytes * stored_at<uint32_t>(start, stl_title_bytes)) return true;
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return false;
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' && !is_blank(c); };
  const bool is_padded_text = lowercase(start).find("endsolid") < std::min(start.find('\0'), stl_header_bytes);
  return !is_padded_text && std::ranges::any_of(start.substr(stl_title_bytes), is_control);
}

void require_stl_facets(uint64_t count, uint64_t file_bytes, const std::string& name) {
  if (count > (file_bytes - stl_header_bytes) / stl_facet_bytes) {
    fail("{}: the file is cut short, or is not STL: {} bytes cannot hold {} triangles", name, file_bytes, count);
  }
  if (count > max_file_primitives) fail("{}: the file has more than {} triangles", name, max_file_primitives);
}

/// A facet's last two bytes may hold five bits a channel. VisCAM and SolidView set the top bit if they do, and put blue
/// lowest. Magics clears it, puts red lowest, and gives the other facets' colour in the title. MeshLab has
/// Magics's order and a grey title of its own, but sets the bit.
std::vector<Rgb> stl_colors(std::string_view bytes, size_t count) {
  constexpr std::string_view key = "COLOR=";
  const size_t key_at = bytes.substr(0, stl_title_bytes - 3).find(key);
  const bool is_magics = key_at != std::string_view::npos;
  const bool is_meshlab = is_magics && bytes.substr(key_at).starts_with("COLOR=\x7f\x7f\x7f MATERIAL=");
  const auto code = [&](size_t i) {
    return stored_at<uint16_t>(bytes, stl_header_bytes + (i + 1) * stl_facet_bytes - 2);
  };
  uint16_t all_bits = 0;
  for (size_t i = 0; i < count; ++i) all_bits |= code(i);
  if (!is_magics && all_bits >> 15 == 0) return {};

  const Rgb common = is_magics
                         ? srgb_to_linear(stored_at<Vector3<uint8_t>>(bytes, key_at + key.size()).as<float>() / 255)
                         : default_material(false).color.value;
  std::array<float, 32> levels{};
  for (size_t i = 0; i < levels.size(); ++i) levels[i] = srgb_to_linear(static_cast<float>(i) / 31);
  std::vector<Rgb> colors(3 * count, common);
  // Writers that know only the title's colour leave zeros, which do not mean black.
  for (size_t i = 0; i < count && all_bits != 0; ++i) {
    const uint16_t bits = code(i);
    const float low = levels[bits & 31], middle = levels[bits >> 5 & 31], high = levels[bits >> 10 & 31];
    if (is_meshlab || (bits >> 15 == 0) == is_magics)
      std::fill_n(&colors[3 * i], 3, is_magics ? Rgb{low, middle, high} : Rgb{high, middle, low});
  }
  return colors;
}

Mesh read_binary_stl(std::string_view bytes, const std::string& name, Warnings& warnings) {
  if (bytes.size() < stl_header_bytes) fail("{}: the file is cut short", name);
  const size_t body = bytes.size() - stl_header_bytes;
  size_t count = stored_at<uint32_t>(bytes, stl_title_bytes);
  if (count == 0 && body > 0 && body % stl_facet_bytes == 0) {
    count = body / stl_facet_bytes;  // a writer that streams cannot go back to the header
    warnings.add(name, "the header counts no triangles; reading the {} that the file holds", count);
  }
  require_stl_facets(count, bytes.size(), name);
  if (const std::string_view rest = bytes.substr(stl_header_bytes + count * stl_facet_bytes);
      trimmed(rest).find_first_not_of('\0') != std::string_view::npos)
    warnings.add(name, "ignored {} bytes beyond what the header declares", rest.size());

  Mesh mesh{.positions = std::vector<Vec3>(3 * count), .colors = stl_colors(bytes, count)};
  mesh.triangles.resize(count);
  const auto read_facet = [&](size_t i) {
    std::memcpy(&mesh.positions[3 * i], &bytes[stl_header_bytes + i * stl_facet_bytes + sizeof(Vec3)],
                3 * sizeof(Vec3));
    mesh.triangles[i] = splat(static_cast<uint32_t>(3 * i)) + Triangle{0, 1, 2};
  };
  parallel_for(count, read_facet, 1 << 16);
  return mesh;
}

/// Reads whole facets, from any number of solids.
class StlPiece {
 public:
  StlPiece(std::string_view whole, std::string_view piece, std::string_view name)
      : whole_(whole), rest_(piece), name_(name) {}

  void read() {
    for (std::string_view word = take_word(rest_); !word.empty(); word = take_word(rest_)) {
      is_closed = equals_ignoring_case(word, "endsolid") || (equals_ignoring_case(word, "end") && skip("solid"));
      if (is_closed || equals_ignoring_case(word, "solid")) {
        skip_name();
      } else if (equals_ignoring_case(word, "facet")) {
        read_facet();
      } else if (equals_ignoring_case(word, "color")) {
        if (first_color == nullptr) first_color = word.begin();
        take_line(rest_);
      } else {
        reject(word, R"("facet", "solid" or "endsolid")");
      }
    }
  }

  std::string place(const char* at) const { return fmt::format("{}:{}", name_, count_lines({whole_.begin(), at}) + 1); }

  std::vector<Vec3d> points;
  std::vector<uint32_t> sizes;
  const char *first_comma = nullptr, *first_color = nullptr;
  bool is_closed = false;

 private:
  [[noreturn]] void reject(std::string_view word, std::string_view expected) const {
    if (word.empty()) fail("{}: the file is cut short: expected {}", place(word.begin()), expected);
    fail("{}: expected {}, not {}", place(word.begin()), expected, quote(word));
  }

  bool skip(std::string_view keyword) {
    std::string_view ahead = rest_;
    if (!equals_ignoring_case(take_word(ahead), keyword)) return false;
    rest_ = ahead;
    return true;
  }

  void expect(std::string_view keyword) {
    if (!skip(keyword)) reject(take_word(rest_), quote(keyword));
  }

  /// A name runs to the end of the line, unless the file is all on one.
  void skip_name() {
    for (std::string_view ahead = rest_;; rest_ = ahead) {
      const std::string_view word = take_word(ahead);
      if (word.empty() || count_lines({rest_.begin(), word.begin()}) > 0) return;
      if (std::string_view after = ahead;
          equals_ignoring_case(word, "facet") && equals_ignoring_case(take_word(after), "normal"))
        return;
    }
  }

  double number() {
    const std::string_view word = take_word(rest_);
    bool has_comma = false;
    const auto value = parse_exported_number(word, has_comma);
    if (!value) reject(word, "a number");
    if (has_comma && first_comma == nullptr) first_comma = word.begin();
    return *value;
  }

  void read_facet() {
    if (skip("normal")) {
      for (int axis = 0; axis < 3; ++axis) take_word(rest_);
    }
    expect("outer");
    expect("loop");
    uint32_t size = 0;
    for (; skip("vertex"); ++size) points.push_back({number(), number(), number()});
    if (size < 3) expect("vertex");
    sizes.push_back(size);
    expect("endloop");
    expect("endfacet");
  }

  std::string_view whole_, rest_, name_;
};

Mesh read_text_stl(const Path& path, Warnings& warnings) {
  const std::string name = path.string();
  std::string text = read_text_file(path);
  text.resize(trimmed(text).empty() ? 0 : text.find_last_not_of(std::string_view("\0 \t\r\n\x1a", 6)) + 1);
  if (text.empty()) fail("{}: the file is empty", name);
  if (!equals_ignoring_case(trimmed(text).substr(0, 5), "solid"))
    fail("{}: the file is cut short, or is not STL: it is not binary, and does not start with \"solid\"", name);

  const std::vector<std::string_view> texts =
      text_pieces(text, [](std::string_view line) { return equals_ignoring_case(line, "endfacet"); });
  std::vector<StlPiece> pieces;
  pieces.reserve(texts.size());
  for (const std::string_view piece : texts) pieces.emplace_back(text, piece, name);
  parallel_with_first_error(pieces.size(), [&](size_t i) { pieces[i].read(); });

  const auto warn = [&](const char* StlPiece::* at, std::string_view message) {
    const auto first = std::ranges::find_if(pieces, [&](const StlPiece& piece) { return piece.*at != nullptr; });
    if (first != pieces.end()) warnings.add(first->place((*first).*at), "{}", message);
  };
  warn(&StlPiece::first_comma, decimal_comma_warning);
  warn(&StlPiece::first_color, "ignored the colour of a solid");
  size_t count = 0;
  for (const StlPiece& piece : pieces) count += piece.points.size();
  if (!pieces.back().is_closed && count == 0) fail("{}: the file is cut short: it has no facets and no endsolid", name);
  if (!pieces.back().is_closed) warnings.add(name, "there is no endsolid; the file may be cut short");
  if (count > 3 * max_file_primitives) fail("{}: the file has more than {} triangles", name, max_file_primitives);
  std::string().swap(text);

  std::vector<Vec3d> points;
  std::vector<uint32_t> corners(count), sizes;
  points.reserve(count);
  for (StlPiece& piece : pieces) {
    move_to_end(piece.points, points);
    move_to_end(piece.sizes, sizes);
  }
  for (uint32_t i = 0; i < count; ++i) corners[i] = i;
  Mesh mesh;
  mesh.set_positions(points);
  triangulate(corners, sizes, points, mesh.triangles);
  return mesh;
}

Mesh read_stl(const Path& path, Warnings& warnings) {
  InputFile file(path);
  std::string start(stl_header_bytes + stl_facet_bytes, '\0');
  start.resize(file.read(start));
  if (!is_binary_stl(start, file.size_limit())) return read_text_stl(path, warnings);
  require_stl_facets(stored_at<uint32_t>(start, stl_title_bytes), file.size_limit(), path.string());
  return read_binary_stl(read_file(path), path.string(), warnings);
}

void import_stl(const Path& path, ImportContext& context) {
  Mesh mesh = read_stl(path, context.warnings);
  if (mesh.triangles.empty()) context.warnings.add(path.string(), "the file has no triangles");
  mark_twins(std::array{&mesh});
  const uint32_t material = append(context.scene.materials, default_material(!mesh.colors.empty()));
  Shape shape = mesh_shape(std::move(mesh), material);
  shape.source = path.string();
  context.scene.add_shapes({shape});
}

}  // namespace

Format stl_format() { return {.kind = FormatKind::Mesh, .extensions = {{".stl"}}, .import = import_stl}; }

}  // namespace sundog
