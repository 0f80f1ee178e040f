// A first pass counts each piece's lines and vertices, so that the second can resolve indices and name lines.
#include "formats/obj/obj_text.h"

#include <algorithm>
#include <charconv>

#include "core/parallel.h"
#include "formats/limits.h"
#include "formats/pieces.h"
#include "formats/statements.h"

namespace sundog {
namespace {

constexpr std::string_view ignored_obj_keywords[] = {"mg",    "vp",       "lod",      "usemap",     "maplib",
                                                     "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"};

struct ObjCounts {
  size_t lines = 0, points = 0, uvs = 0, normals = 0, faces = 0;

  ObjCounts operator+(const ObjCounts& other) const {
    return {lines + other.lines, points + other.points, uvs + other.uvs, normals + other.normals, faces + other.faces};
  }
};

ObjCounts count_statements(std::string_view text) {
  ObjCounts counts;
  Statements file("", text);
  while (file.next()) {
    counts.points += file.keyword == "v" ? 1 : 0;
    counts.uvs += file.keyword == "vt" ? 1 : 0;
    counts.normals += file.keyword == "vn" ? 1 : 0;
    counts.faces += file.keyword == "f" ? 1 : 0;
  }
  counts.lines = file.lines_read();
  return counts;
}

/// What the pieces find that is gathered afterwards.
struct ObjFindings {
  std::vector<Rgb> colors;  ///< From the piece's first vertex to its last coloured one.
  std::string first_comma, first_short_face, first_absent_attribute;
};

/// The brightest there is, which decodes to white on either scale.
Rgb absent_color() { return gray(infinity); }

class ObjPieceReader {
 public:
  ObjPieceReader(Statements& file, const ObjCounts& before, bool is_last, ObjText& whole, ObjPiece& piece)
      : file_(file), first_point_(before.points), seen_(before), is_last_(is_last), whole_(whole), piece_(piece) {}

  ObjFindings read() {
    while (file_.next()) read_statement();
    found_.first_comma = file_.first_comma;
    return std::move(found_);
  }

 private:
  void read_statement() {
    const std::string_view keyword = file_.keyword;
    std::array<double, 6> values{};
    const auto triple = [&values](size_t first) { return Vec3d{values[first], values[first + 1], values[first + 2]}; };
    if (keyword == "f" || keyword == "fo") {
      read_face();
    } else if (keyword == "v") {
      if (file_.numbers(values, 3) == 6) {
        found_.colors.resize(seen_.points - first_point_, absent_color());
        found_.colors.push_back(triple(3).as<float>());
      }
      whole_.points[seen_.points++] = triple(0);
    } else if (keyword == "vn") {
      file_.numbers(values, 3);
      whole_.normals[seen_.normals++] = triple(0).as<float>();
    } else if (keyword == "vt") {
      file_.numbers(values, 1);
      whole_.uvs[seen_.uvs++] = {static_cast<float>(values[0]), static_cast<float>(values[1])};
    } else if (keyword == "p") {
      read_corners(piece_.dots);
    } else if (std::ranges::count(ignored_obj_keywords, keyword) == 0) {
      piece_.statements.push_back({std::string(keyword), std::string(file_.arguments), file_.line(),
                                   piece_.corners.size(), piece_.polygon_sizes.size(), piece_.dots.size()});
    }
  }

  /// A negative index counts back from here. A positive one may look ahead, as some exporters write faces first.
  uint32_t index(std::string_view word, size_t seen, size_t total, std::string_view what) const {
    const auto value = parse_integer(word);
    if (!value) fail("{}: {} is not an index", file_.place(), quote(word));
    const int64_t resolved = *value < 0 ? static_cast<int64_t>(seen) + *value : *value - 1;
    if (resolved < 0 || resolved >= static_cast<int64_t>(total)) {
      fail("{}: {} index {} is out of range: there are {}", file_.place(), what, *value,
           *value < 0 ? fmt::format("{} so far", seen) : std::to_string(total));
    }
    return static_cast<uint32_t>(resolved);
  }

  /// Some exporters write 0 for a field that they do not have, and some repeat the vertex's index.
  uint32_t attribute(std::string_view word, size_t seen, size_t total, std::string_view what) {
    if (word.empty() || word == "0") return no_index;
    if (total > 0 || !parse_integer(word)) return index(word, seen, total, what);
    if (found_.first_absent_attribute.empty()) found_.first_absent_attribute = file_.place();
    return no_index;
  }

  uint32_t read_corners(std::vector<ObjCorner>& corners) {
    uint32_t count = 0;
    for (std::string_view word = file_.next_word(); !word.empty(); word = file_.next_word(), ++count) {
      const auto take_field = [&word] {
        const std::string_view field(word.begin(), std::find(word.begin(), word.end(), '/'));
        word.remove_prefix(std::min(field.size() + 1, word.size()));
        return field;
      };
      corners.push_back({index(take_field(), seen_.points, whole_.points.size(), "vertex"),
                         attribute(take_field(), seen_.uvs, whole_.uvs.size(), "texture"),
                         attribute(take_field(), seen_.normals, whole_.normals.size(), "normal")});
    }
    return count;
  }

  void read_face() {
    const uint32_t size = read_corners(piece_.corners);
    if (size >= 3) {
      piece_.polygon_sizes.push_back(size);
      return;
    }
    if (is_last_ && file_.is_at_end()) fail("{}: the file is cut short within a face", file_.place());
    if (found_.first_short_face.empty()) found_.first_short_face = file_.place();
    piece_.corners.resize(piece_.corners.size() - size);
  }

  Statements& file_;
  size_t first_point_;
  ObjCounts seen_;
  bool is_last_;
  ObjText& whole_;
  ObjPiece& piece_;
  ObjFindings found_;
};

/// ZBrush paints vertices in comments, with eight hexadecimal digits for each: a mask, red, green and blue.
std::vector<Rgb> painted_colors(std::string_view text, size_t points, const Path& path, Warnings& warnings) {
  constexpr std::string_view key = "#MRGB";
  constexpr size_t digits = 8;
  std::vector<Rgb> colors;
  for (size_t at = 0; (at = text.find(key, at)) != std::string::npos; at += key.size()) {
    if (at > 0 && !is_blank(text[at - 1])) continue;
    std::string_view rest = text.substr(at + key.size());
    for (std::string_view word = take_word(rest); word.size() >= digits; word.remove_prefix(digits)) {
      uint32_t code = 0;
      const std::string_view hex = word.substr(0, digits);
      if (std::from_chars(hex.begin(), hex.end(), code, 16).ptr != hex.end()) break;
      colors.push_back(Vector3<uint32_t>{code >> 16 & 255, code >> 8 & 255, code & 255}.as<float>() / 255);
    }
  }
  if (colors.empty() || colors.size() == points) return colors;
  warnings.add(path.string(), "ignored the #MRGB colours: there are {} for {} vertices", colors.size(), points);
  return {};
}

void warn_of_findings(const std::vector<ObjFindings>& findings, Warnings& warnings) {
  const auto warn = [&](std::string ObjFindings::* place, std::string_view text) {
    const auto first =
        std::ranges::find_if(findings, [&](const ObjFindings& found) { return !(found.*place).empty(); });
    if (first != findings.end()) warnings.add((*first).*place, "{}", text);
  };
  warn(&ObjFindings::first_comma, decimal_comma_warning);
  warn(&ObjFindings::first_short_face, "ignored faces with fewer than three corners");
  warn(&ObjFindings::first_absent_attribute, "ignored indices of texture coordinates or normals, as the file has none");
}

}  // namespace

ObjText read_obj_text(const Path& path, Warnings& warnings) {
  const std::string text = read_statement_text(path);
  if (text.empty()) fail("{}: the file is empty", path.string());
  const std::vector<std::string_view> texts =
      text_pieces(text, [](std::string_view line) { return !line.empty() && !line.ends_with('\\'); });

  std::vector<ObjCounts> before(texts.size() + 1);
  parallel_for(texts.size(), [&](size_t i) { before[i + 1] = count_statements(texts[i]); });
  for (size_t i = 0; i < texts.size(); ++i) before[i + 1] = before[i + 1] + before[i];
  const ObjCounts total = before.back();
  if (std::max({total.points, total.uvs, total.normals, total.faces}) > max_file_primitives)
    fail("{}: the file has more than {} vertices or faces", path.string(), max_file_primitives);

  ObjText whole{std::vector<Vec3d>(total.points), std::vector<Vec3>(total.normals), std::vector<Vec2>(total.uvs)};
  whole.pieces.resize(texts.size());
  std::vector<ObjFindings> findings(texts.size());
  parallel_with_first_error(texts.size(), [&](size_t i) {
    Statements file(path.string(), texts[i], before[i].lines);
    whole.pieces[i].corners.reserve(3 * (before[i + 1].faces - before[i].faces));
    findings[i] = ObjPieceReader(file, before[i], i + 1 == texts.size(), whole, whole.pieces[i]).read();
  });

  for (size_t i = 0; i < texts.size(); ++i) {
    if (findings[i].colors.empty()) continue;
    whole.colors.resize(total.points, absent_color());
    std::ranges::copy(findings[i].colors, &whole.colors[before[i].points]);
  }
  if (whole.colors.empty()) whole.colors = painted_colors(text, total.points, path, warnings);
  decode_vertex_colors(whole.colors);
  warn_of_findings(findings, warnings);
  return whole;
}

}  // namespace sundog
