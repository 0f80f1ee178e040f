// Geomview's Object File Format. assimp drops its colours and large faces, and stumbles over comments.
#include "core/color.h"
#include "core/text.h"
#include "formats/stage/helper/description.h"
#include "formats/stage/moment.h"

namespace sundog::stage {
namespace {

class OffReader {
 public:
  explicit OffReader(const Path& path) : path_(path), text_(read_text_file(path)), rest_(text_) {}

  Description read(Parent& parent) {
    next_line();
    const size_t name = line_.find("OFF");
    const std::string_view kind = line_.substr(0, name);
    if (name == std::string_view::npos || kind.find_first_not_of("STCN") != std::string_view::npos)
      reject("not an OFF file in three dimensions");
    if (line_.find("BINARY") != std::string_view::npos) reject("binary OFF is not read; MeshLab saves it as text");
    line_ = trimmed(line_.substr(name + 3));  // ModelNet has the counts right after it
    if (line_.empty()) next_line();
    const std::vector<double> counts = numbers(2);
    const size_t vertices = whole(counts[0], text_.size()), faces = whole(counts[1], text_.size()),
                 color_at = kind.find('N') != std::string_view::npos ? 6 : 3;
    const bool has_colors = kind.find('C') != std::string_view::npos;

    std::vector<Vec3> points, normals, colors, face_colors;
    const auto triple = [](const double* first) { return Vec3d{first[0], first[1], first[2]}.as<float>(); };
    while (points.size() < vertices) {
      next_line();
      const std::vector<double> values = numbers(color_at + (has_colors ? 3 : 0));
      points.push_back(triple(values.data()));
      if (color_at > 3) normals.push_back(triple(&values[3]));
      if (has_colors) colors.push_back(triple(&values[color_at]));
    }
    std::vector<int> sizes, corners;
    while (sizes.size() < faces) {
      next_line();
      const size_t size = whole(numbers(1)[0], line_.size());
      const std::vector<double> values = numbers(size + 1);
      for (size_t i = 1; i <= size; ++i) corners.push_back(static_cast<int>(whole(values[i], vertices)));
      sizes.push_back(static_cast<int>(size));
      if (values.size() >= size + 4) face_colors.push_back(triple(&values[size + 1]));
    }
    if (has_comma_) parent.warn("{}", decimal_comma_warning);
    if (!face_colors.empty() && face_colors.size() < faces)
      parent.warn("ignored the colours that only some faces have");

    Description description;
    nlohmann::json mesh{{"points", description.attach<Vec3>(points)},
                        {"sizes", description.attach<int>(sizes)},
                        {"corners", description.attach<int>(corners)}};
    if (!normals.empty()) mesh["normals"] = description.attribute<Vec3>(normals);
    if (has_colors) mesh["colors"] = description.attribute<Rgb>(linear(colors));
    if (faces > 0 && face_colors.size() == faces)
      mesh["colors"] = description.attribute<Rgb>(linear(face_colors), "uniform");
    description.json["meshes"]["0"] = mesh;
    description.json["groups"][0]["shapes"][0] = {{"name", "mesh"}, {"mesh", "0"}, {"matrix", numbers_of({})}};
    return description;
  }

 private:
  [[noreturn]] void reject(std::string_view cause) const { fail("{}:{}: {}", path_.string(), number_, cause); }

  void next_line() {
    for (line_ = {}; line_.empty(); ++number_) {
      if (rest_.empty()) reject("the file is cut short");
      line_ = take_line(rest_);
      line_ = trimmed(line_.substr(0, line_.find('#')));
    }
  }

  std::vector<double> numbers(size_t least) {
    std::vector<double> values;
    for (std::string_view rest = line_, word = take_word(rest); !word.empty(); word = take_word(rest)) {
      const std::optional<double> value = parse_exported_number(word, has_comma_);
      if (!value) reject(quote(word) + " is not a number");
      values.push_back(*value);
    }
    if (values.size() < least) reject(fmt::format("expected {} numbers, and found {}", least, values.size()));
    return values;
  }

  size_t whole(double value, size_t end) const {
    if (!(value >= 0 && value < static_cast<double>(end) && value == std::floor(value)))
      reject(fmt::format("{:g} is no count or index that fits the file", value));
    return static_cast<size_t>(value);
  }

  /// From sRGB, which runs up to 1 or to 255.
  static std::vector<Rgb> linear(std::vector<Rgb> codes) {
    const bool are_bytes = std::ranges::any_of(codes, [](Rgb code) { return max_component(code) > 1; });
    for (Rgb& code : codes) code = srgb_to_linear(saturate(code / (are_bytes ? 255.0f : 1.0f)));
    return codes;
  }

  Path path_;
  std::string text_;
  std::string_view rest_, line_;
  size_t number_ = 0;
  bool has_comma_ = false;
};

void serve_off(Pipe& pipe) {
  Parent parent(pipe);
  const Path path = pipe.receive_text();
  pipe.receive_text();  // it has no variants, axes or time
  pipe.receive<bool>();
  pipe.receive<Moment>();
  OffReader(path).read(parent).send(pipe);
}

const HelperJob off_job("the OFF reader", serve_off);

}  // namespace
}  // namespace sundog::stage
