#include "formats/cameras/transforms_json.h"

#include "formats/context.h"
#include "formats/image/image_file.h"

namespace sundog {
namespace {

/// In the order of a Camera's distortion.
constexpr const char* lens_keys[] = {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4"};
constexpr const char* fisheye_keys[] = {"k1", "k2", "k3", "k4"};

std::span<const char* const> distortion_keys(const Camera& camera) {
  return camera.fisheye_degrees > 0 ? std::span<const char* const>(fisheye_keys) : lens_keys;
}

/// A frame's keys replace the file's.
class FrameReader {
 public:
  FrameReader(const JsonNode& root, const JsonNode& frame, std::pair<int, int> image_size,
              std::pair<int, int> render_size)
      : root_(root), frame_(frame), image_size_(image_size), render_size_(render_size) {}

  Camera read(Warnings& warnings) const {
    Camera camera{.image_name = std::string(frame_["file_path"].text())};
    const JsonNode matrix = frame_.get("transform_matrix");
    const auto [right, up, back, eye] = read_matrix_rows(matrix);
    // Blender's matrices carry the camera object's scale.
    const Transform to_world{normalize(right), -normalize(up), -normalize(back), eye};
    if (!is_invertible(to_world)) matrix.reject("is singular");
    const auto [x, y, z, origin] = inverse(to_world);
    named_at(matrix.place(), [&, m = std::array{x.x, y.x, z.x, origin.x, x.y, y.y, z.y, origin.y, x.z, y.z, z.z,
                                                origin.z}] { set_opencv_pose(camera, m); });
    const JsonNode named = key("camera_model");
    const std::string_view model = named.text(key("is_fisheye").boolean() ? "OPENCV_FISHEYE" : "OPENCV");
    camera.calibrated_width = key("w") ? static_cast<int>(key("w").number(1, max_image_side)) : image_size_.first;
    camera.calibrated_height = key("h") ? static_cast<int>(key("h").number(1, max_image_side)) : image_size_.second;
    camera.is_panorama = model == "EQUIRECTANGULAR";
    if (model == "ORTHOPHOTO")
      camera.orthographic_size =
          (key("orthographic_size") ? key("orthographic_size") : frame_.get("orthographic_size")).number(1e-30, 1e30);
    if (camera.is_panorama || camera.orthographic_size > 0) return camera;
    if (model == "OPENCV_FISHEYE") camera.fisheye_degrees = 360;
    constexpr std::string_view others[] = {"OPENCV",         "FULL_OPENCV", "PINHOLE",
                                           "SIMPLE_PINHOLE", "RADIAL",      "SIMPLE_RADIAL"};
    if (camera.fisheye_degrees == 0 && std::ranges::count(others, model) == 0)
      named.reject("names " + quote(model) + ", which is not supported");
    read_intrinsics(camera);
    for (const char* name : distortion_keys(camera)) camera.distortion.push_back(key(name).number_or(0));
    if (const JsonNode packed = key("distortion_params")) {  // nerfstudio's order
      const std::vector<double> k = packed.numbers(6);
      camera.distortion = camera.fisheye_degrees > 0 ? std::vector{k[0], k[1], k[2], k[3]}
                                                     : std::vector{k[0], k[1], k[4], k[5], k[2], k[3], 0.0, 0.0};
    }
    if (camera.fisheye_degrees == 0 && camera.distortion[5] != 0 && model != "FULL_OPENCV")
      warnings.add(frame_.place(), "k4 is read as OpenCV's, which divides; nerfstudio's multiplies");
    for (const size_t count : {8, 5, 4, 0}) {
      const auto end = camera.distortion.begin() + static_cast<ptrdiff_t>(min(count, camera.distortion.size()));
      if (std::none_of(end, camera.distortion.end(), std::identity()))
        camera.distortion.erase(end, camera.distortion.end());
    }
    return camera;
  }

 private:
  JsonNode key(std::string_view name) const { return frame_[name] ? frame_[name] : root_[name]; }

  /// Without a size, the angles make sense for any image, so that of the render is taken.
  void read_intrinsics(Camera& camera) const {
    const bool has_size = camera.calibrated_width > 0 && camera.calibrated_height > 0;
    if (!has_size && (key("fl_x") || key("cx")))
      frame_.reject(R"(has intrinsics in pixels, but no "w" and "h", nor an image to tell them)");
    if (!has_size) std::tie(camera.calibrated_width, camera.calibrated_height) = render_size_;
    const double width = camera.calibrated_width, height = camera.calibrated_height;
    const auto focal = [&](const char* length, const char* angle, double side) {
      return key(length)  ? key(length).number(1e-3, 1e30)
             : key(angle) ? side / 2 / std::tan(key(angle).number(1e-9, 3.14) / 2)
                          : 0;
    };
    const double fx = focal("fl_x", "camera_angle_x", width), fy = focal("fl_y", "camera_angle_y", height);
    if (fx == 0 && fy == 0) frame_.reject(R"(has neither "fl_x" nor "camera_angle_x")");
    camera.intrinsics = {fx > 0 ? fx : fy, fy > 0 ? fy : fx, key("cx").number_or(width / 2) - 0.5,
                         key("cy").number_or(height / 2) - 0.5};
  }

  const JsonNode &root_, &frame_;
  std::pair<int, int> image_size_, render_size_;
};

/// Zeros if it is not there. NeRF's own lists leave the extension out.
std::pair<int, int> size_of_image(const Path& name) {
  for (const Path& file : {name, Path(name) += ".png"}) {
    if (std::error_code ignored; !is_regular_file(file, ignored)) continue;
    const Bitmap bitmap = read_bitmap(file);
    return {bitmap.width, bitmap.height};
  }
  return {};
}

}  // namespace

JsonOutput matrix_rows(const Transform& transform) {
  JsonOutput rows = JsonOutput::array();
  for (int row = 0; row < 3; ++row) {
    // Adding 0 turns -0 into 0.
    rows.push_back(
        {transform.x[row] + 0.0, transform.y[row] + 0.0, transform.z[row] + 0.0, transform.origin[row] + 0.0});
  }
  rows.push_back({0.0, 0.0, 0.0, 1.0});
  return rows;
}

Transform read_matrix_rows(const JsonNode& rows) {
  if (rows.size() != 3 && rows.size() != 4) rows.reject("must be three or four rows of four numbers");
  const std::vector<double> a = rows.at(0).numbers(4), b = rows.at(1).numbers(4), c = rows.at(2).numbers(4);
  if (rows.size() == 4 && !std::ranges::equal(rows.at(3).numbers(4), std::array{0, 0, 0, 1},
                                              [](double given, int due) { return std::abs(given - due) < 1e-5; }))
    rows.reject("must end with the row 0, 0, 0, 1; the translation is the last column");
  return {{a[0], b[0], c[0]}, {a[1], b[1], c[1]}, {a[2], b[2], c[2]}, {a[3], b[3], c[3]}};
}

JsonOutput conventions_json() {
  return {{"world", "right-handed, +y up"},
          {"transform_matrix", "camera to world, OpenGL: +x right, +y up, looking along -z"},
          {"camera_to_world_opencv", "camera to world, OpenCV: +x right, +y down, looking along +z"},
          {"pixels", "the top left pixel's centre is at (0.5, 0.5)"}};
}

JsonOutput intrinsics_json(const Camera& camera, int width, int height) {
  auto [fx, fy, cx, cy] = intrinsics_of(camera, width, height);
  if (camera.is_panorama) fx = width / 2.0, fy = height;  // nerfstudio's unit is half a turn
  JsonOutput json{{"camera_angle_x", 2 * std::atan(width / 2.0 / fx)},
                  {"camera_angle_y", 2 * std::atan(height / 2.0 / fy)},
                  {"fl_x", fx},
                  {"fl_y", fy},
                  {"cx", cx + 0.5},
                  {"cy", cy + 0.5},
                  {"w", width},
                  {"h", height}};
  json["camera_model"] = camera.is_panorama             ? "EQUIRECTANGULAR"
                         : camera.fisheye_degrees > 0   ? "OPENCV_FISHEYE"
                         : camera.orthographic_size > 0 ? "ORTHOPHOTO"
                         : camera.distortion.size() > 5 ? "FULL_OPENCV"
                                                        : "OPENCV";
  if (camera.orthographic_size > 0) json["orthographic_size"] = camera.orthographic_size;
  for (size_t i = 0; i < camera.distortion.size(); ++i) json[distortion_keys(camera)[i]] = camera.distortion[i];
  return json;
}

JsonOutput pose_json(const Camera& camera, const Transform& to_listed) {
  const auto [right, up, forward] = camera_basis(camera);
  const Transform opencv = to_listed * Transform{right, -up, forward, camera.eye};
  return {{"transform_matrix", matrix_rows({opencv.x, -opencv.y, -opencv.z, opencv.origin})},
          {"camera_to_world_opencv", matrix_rows(opencv)},
          {"world_to_camera_opencv", matrix_rows(inverse(opencv))}};
}

std::vector<Camera> read_transforms_json(const Path& path, std::pair<int, int> render_size, Warnings& warnings) {
  const JsonNode root = JsonNode::parse(path);
  const std::vector<JsonNode> frames = root.get("frames").items();
  std::pair<int, int> image_size;
  if (!frames.empty() && !root["w"] && !frames.front()["w"])
    image_size = size_of_image(path.parent_path() / frames.front()["file_path"].text());
  std::vector<Camera> cameras(frames.size());
  for (size_t i = 0; i < frames.size(); ++i)
    cameras[i] = FrameReader(root, frames[i], image_size, render_size).read(warnings);
  return cameras;
}

}  // namespace sundog
