#include "formats/cameras/colmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/image.h"
#include "core/text.h"

namespace sundog {
namespace {

struct LensModel {
  std::string_view name;
  int focal_lengths, coefficients;  ///< The coefficients are the first so many of a Camera's; -1 if they are not.
  bool is_fisheye;
};

/// In the order of their numbers.
constexpr LensModel lens_models[] = {
    {"SIMPLE_PINHOLE", 1, 0, false}, {"PINHOLE", 2, 0, false}, {"SIMPLE_RADIAL", 1, 1, false},
    {"RADIAL", 1, 2, false},         {"OPENCV", 2, 4, false},  {"OPENCV_FISHEYE", 2, 4, true},
    {"FULL_OPENCV", 2, 8, false},    {"FOV", 2, -1, false},    {"SIMPLE_RADIAL_FISHEYE", 1, 1, true},
    {"RADIAL_FISHEYE", 1, 2, true}};

/// The fields of a text or a binary file, which come in the same order in both.
class Fields {
 public:
  explicit Fields(Path path)
      : path_(std::move(path)),
        is_text_(path_.extension() == ".txt"),
        bytes_(is_text_ ? read_text_file(path_) : read_file(path_)),
        rest_(bytes_) {
    if (!is_text_) records_ = binary<uint64_t>();
  }

  bool next_record() {
    if (!is_text_) return records_-- > 0;
    for (line_ = {}; (line_.empty() || line_.starts_with('#')) && !rest_.empty(); ++line_number_)
      line_ = trimmed(take_line(rest_));
    return !line_.empty() && !line_.starts_with('#');
  }

  /// `Stored` is its type in a binary file.
  template <class Stored>
  double number(double low = -1e30, double high = 1e30) {
    const std::optional<double> value =
        is_text_ ? parse_number(take_word(line_)) : static_cast<double>(binary<Stored>());
    if (!value || !(*value >= low && *value <= high))
      reject(fmt::format("expected a number from {:g} to {:g}", low, high));
    return *value;
  }

  const LensModel& lens_model() {
    const std::string_view name = is_text_ ? take_word(line_) : "";
    const size_t index =
        is_text_ ? std::ranges::find(lens_models, name, &LensModel::name) - lens_models : binary<uint32_t>();
    if (index >= std::size(lens_models) || lens_models[index].coefficients < 0)
      reject(fmt::format("the camera model {} is not supported", is_text_ ? quote(name) : std::to_string(index)));
    return lens_models[index];
  }

  /// Also passes the image's points, which in a text file are a line that may be empty or left out.
  std::string image_name() {
    if (!is_text_) {
      const std::string name(take(rest_.find('\0')));
      take(1);
      take(24 * min<uint64_t>(binary<uint64_t>(), rest_.size()));
      return name;
    }
    std::string_view after = rest_, points = take_line(after);
    size_t words = 0;
    while (!take_word(points).empty()) ++words;
    if (words % 3 == 0) {  // an image's own line has ten
      rest_ = after;
      ++line_number_;
    }
    return std::string(trimmed(line_));
  }

  [[noreturn]] void reject(std::string_view problem) const {
    fail("{}{}: {}", path_.string(), is_text_ ? fmt::format(":{}", line_number_) : "", problem);
  }

 private:
  std::string_view take(size_t count) {
    if (count > rest_.size()) reject("the file is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  template <class T>
  T binary() {
    T value;
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  Path path_;
  bool is_text_;
  std::string bytes_;
  std::string_view rest_, line_;
  uint64_t records_ = 0, line_number_ = 0;
};

std::map<double, Camera> read_lenses(const Path& path) {
  std::map<double, Camera> lenses;
  for (Fields fields(path); fields.next_record();) {
    Camera& camera = lenses[fields.number<uint32_t>()];
    const LensModel& model = fields.lens_model();
    camera.calibrated_width = static_cast<int>(fields.number<uint64_t>(1, max_image_side));
    camera.calibrated_height = static_cast<int>(fields.number<uint64_t>(1, max_image_side));
    const double fx = fields.number<double>(1e-3), fy = model.focal_lengths == 2 ? fields.number<double>(1e-3) : fx;
    camera.intrinsics = {fx, fy, fields.number<double>() - 0.5, fields.number<double>() - 0.5};
    camera.distortion.assign(model.coefficients == 0 ? 0 : max(model.coefficients, 4), 0);
    for (int i = 0; i < model.coefficients; ++i) camera.distortion[i] = fields.number<double>();
    camera.fisheye_degrees = model.is_fisheye ? 360 : 0;
  }
  return lenses;
}

std::vector<Camera> read_images(const Path& path, const std::map<double, Camera>& lenses) {
  std::multimap<std::string, Camera> by_name;
  for (Fields fields(path); fields.next_record();) {
    fields.number<uint32_t>();
    std::array<double, 7> pose{};
    for (double& value : pose) value = fields.number<double>();
    const auto lens = lenses.find(fields.number<uint32_t>());
    if (lens == lenses.end()) fields.reject("an image names a camera that is not listed");
    const auto [w, x, y, z, tx, ty, tz] = pose;
    const double s = 2 / (w * w + x * x + y * y + z * z);
    if (!std::isfinite(s)) fields.reject("an image's rotation is zero");
    Camera camera = lens->second;
    set_opencv_pose(camera, std::array{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), tx,
                                       s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), ty,
                                       s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), tz});
    by_name.emplace(fields.image_name(), camera);
  }
  std::vector<Camera> cameras;
  cameras.reserve(by_name.size());
  for (const auto& [name, camera] : by_name) cameras.emplace_back(camera).image_name = name;
  return cameras;
}

/// w, x, y and z, from the rows of a rotation. Each candidate is the quaternion times one of its own parts.
std::array<double, 4> quaternion_of(Vec3d a, Vec3d b, Vec3d c) {
  const std::array<double, 4> candidates[] = {{1 + a.x + b.y + c.z, c.y - b.z, a.z - c.x, b.x - a.y},
                                              {c.y - b.z, 1 + a.x - b.y - c.z, a.y + b.x, a.z + c.x},
                                              {a.z - c.x, a.y + b.x, 1 - a.x + b.y - c.z, b.z + c.y},
                                              {b.x - a.y, a.z + c.x, b.z + c.y, 1 - a.x - b.y + c.z}};
  const int best = std::ranges::max({0, 1, 2, 3}, {}, [&](int i) { return candidates[i][i]; });
  std::array<double, 4> quaternion = candidates[best];
  for (double& part : quaternion) part /= 2 * std::sqrt(candidates[best][best]);
  return quaternion;
}

std::string lens_text(const ColmapImage& image) {
  std::vector<double> distortion = image.camera.distortion;
  const bool is_fisheye = image.camera.fisheye_degrees > 0;
  const LensModel& model = lens_models[is_fisheye ? 5 : distortion.empty() ? 1 : distortion.size() == 4 ? 4 : 6];
  distortion.resize(model.coefficients);
  const auto [fx, fy, cx, cy] = intrinsics_of(image.camera, image.width, image.height);
  distortion.insert(distortion.begin(), {fx, fy, cx + 0.5, cy + 0.5});
  return fmt::format("{} {} {} {}", model.name, image.width, image.height, fmt::join(distortion, " "));
}

}  // namespace

std::vector<Camera> read_colmap(const Path& folder, const Path& given) {
  const std::string first = given.extension() == ".txt" ? ".txt" : ".bin";
  for (const Path& model : {folder, folder / "sparse", folder / "sparse/0", folder / "0"}) {
    for (const std::string& extension : {first, std::string(".txt")}) {
      if (std::error_code ignored; exists(model / ("cameras" + extension), ignored))
        return read_images(model / ("images" + extension), read_lenses(model / ("cameras" + extension)));
    }
  }
  fail("{}: expected a transforms.json, or a COLMAP model with cameras.bin or cameras.txt", given.string());
}

bool suits_colmap(const Camera& camera) {
  return !camera.is_panorama && camera.orthographic_size == 0 && camera.distortion.size() <= 8;
}

void write_colmap(const Path& folder, std::span<const ColmapImage> images) {
  std::string lenses = "# CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]\n";
  std::string poses = "# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n# POINTS2D[] as (X, Y, POINT3D_ID)\n";
  std::string points = "# POINT3D_ID, X, Y, Z, R, G, B, ERROR, TRACK[] as (IMAGE_ID, POINT2D_IDX)\n";
  std::map<std::string, size_t> lens_ids;
  size_t image_id = 0, point_id = 0;
  for (const ColmapImage& image : images) {
    const auto [lens, is_new] = lens_ids.try_emplace(lens_text(image), lens_ids.size() + 1);
    if (is_new) lenses += fmt::format("{} {}\n", lens->second, lens->first);
    const auto [right, up, forward] = camera_basis(image.camera);
    const Vec3d eye = image.camera.eye;
    poses += fmt::format("{} {} {} {} {} {} {}\n", ++image_id, fmt::join(quaternion_of(right, -up, forward), " "),
                         -dot(right, eye), dot(up, eye), -dot(forward, eye), lens->second, image.name);
    for (size_t i = 0; i < image.points.size(); ++i) {
      const auto& [position, color, pixel] = image.points[i];
      poses += fmt::format("{}{} {} {}", i == 0 ? "" : " ", pixel.x, pixel.y, ++point_id);
      points += fmt::format("{} {} {} {} {} {} {} 0 {} {}\n", point_id, position.x, position.y, position.z, color.x,
                            color.y, color.z, image_id, i);
    }
    poses += '\n';
  }
  write_file(folder / "cameras.txt", lenses);
  write_file(folder / "images.txt", poses);
  write_file(folder / "points3D.txt", points);
}

}  // namespace sundog
