#include "app/jobs/dataset.h"

#include <fstream>

#include "app/framing.h"
#include "app/jobs/identity.h"
#include "app/jobs/turntable.h"
#include "app/output/files.h"
#include "core/random.h"
#include "scene/gltf/surroundings.h"
#include "scene/import/placement.h"

namespace sundog {
namespace {

constexpr int transforms_version = 1;
constexpr double default_view_fov = 40, default_ring_elevation = 20;
/// The sine of the steepest view, and of a hemisphere's flattest: clear of the poles and of the floor.
constexpr double steepest_view = 0.985, flattest_view = 0.05;

/// Exact for a scene of triangles alone, if there are not too many; otherwise that of the box's corners.
double bounding_radius(const Scene& scene, const SceneSummary& summary) {
  constexpr uint64_t max_measured_triangles = 50'000'000;
  const Vec3d center = summary.bounds.center();
  const double corner = length(summary.bounds.size()) / 2;
  if (summary.spheres > 0 || !scene.media.empty() || summary.triangles > max_measured_triangles) return corner;
  double radius = 0;
  for (const auto& [object, to_world] : scene.instances) {
    for (const Shape& shape : scene.objects[object].shapes) {
      const Transform transform = to_world * shape.to_object;
      for (uint32_t i = 0; shape.mesh && i < shape.mesh->positions.size(); ++i) {
        if (const double reach = length(transform.point(shape.mesh->position(i)) - center); reach > radius)
          radius = reach;
      }
    }
  }
  return min(radius, corner);
}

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

JsonOutput describe_view(const Options& options, size_t view, const Camera& camera) {
  const auto [right, up, forward] = camera_basis(camera);
  const Transform opencv{right, -up, forward, camera.eye};
  const Path file = view_file(options, view);
  JsonOutput frame{{"file_path", file.string()},
                   {"transform_matrix", matrix_rows({right, up, -forward, camera.eye})},
                   {"camera_to_world_opencv", matrix_rows(opencv)},
                   {"world_to_camera_opencv", matrix_rows(inverse(opencv))}};
  const bool has_layers = output_files(file, options.passes, options.has_pass_files).size() == 1;
  for (const Pass pass : options.passes)
    frame["passes"][std::string(name_of(pass_names, pass))] = (has_layers ? file : pass_file(file, pass)).string();
  return frame;
}

std::string describe_views(const Options& options, const BatchModel& model, const Normalization& normalization,
                           const StagedModel& staged) {
  const double width = staged.shot.settings.width, height = staged.shot.settings.height;
  const double focal = min(width, height) / 2 / std::tan(radians(staged.views.front().fov_degrees) / 2);
  const auto triple = [](Vec3d v) { return JsonOutput{v.x, v.y, v.z}; };
  JsonOutput json{
      {"version", transforms_version},
      {"source", model.source},
      {"source_mark", source_mark(model.input)},
      {"conventions",
       {{"world", "right-handed, +y up"},
        {"transform_matrix", "camera to world, OpenGL: +x right, +y up, looking along -z"},
        {"camera_to_world_opencv", "camera to world, OpenCV: +x right, +y down, looking along +z"},
        {"pixels", "the top left pixel's centre is at (0.5, 0.5)"}}},
      {"camera_angle_x", 2 * std::atan(width / 2 / focal)},
      {"camera_angle_y", 2 * std::atan(height / 2 / focal)},
      {"fl_x", focal},
      {"fl_y", focal},
      {"cx", width / 2},
      {"cy", height / 2},
      {"w", staged.shot.settings.width},
      {"h", staged.shot.settings.height},
      {"aabb", {triple(normalization.bounds.low), triple(normalization.bounds.high)}},
      {"normalization", {{"scale", normalization.scale}, {"model_to_world", matrix_rows(normalization.transform)}}}};
  for (size_t view = 0; view < staged.views.size(); ++view)
    json["frames"].push_back(describe_view(options, view, staged.views[view]));
  return json_text(json);
}

}  // namespace

Options with_batch_defaults(Options options) {
  BatchOptions& batch = options.batch;
  options.size = options.size.value_or(std::pair(512, 512));
  options.samples = options.samples.value_or(128);
  options.seed = options.seed.value_or(0);
  options.fov_degrees = options.fov_degrees.value_or(default_view_fov);
  options.is_transparent = !batch.is_opaque && batch.extension != ".jpg";
  batch.layout = batch.layout.value_or(options.has_ground ? ViewLayout::Hemisphere : ViewLayout::Sphere);
  return options;
}

Scene without_sky_dome(Scene scene) {
  if (const auto dome = scene.models.empty() ? std::nullopt : gltf::find_sky_dome(scene, 0)) {
    std::vector<Shape>& shapes = scene.objects[dome->object].shapes;
    shapes.erase(shapes.begin() + dome->shape);
  }
  return scene;
}

Normalization normalize_model(const Options& options, Scene& scene, const std::string& place) {
  const Mark everything{Scene{}};
  const std::optional<Pose> pose = subject_pose(options, scene);
  const Vec3d up = scene_up_axis(options, scene);
  const Transform upright = inverse(pose ? view_axes(up, pose->front) : rotation_to(up));
  if (pose || !(up == Vec3d{0, 1, 0})) {
    move_content(scene, everything, upright);
    if (scene.environment) scene.environment->transform(upright);
  }
  scene.camera.reset();
  scene.cameras.clear();
  scene.pose.reset();
  scene.up = {0, 1, 0};

  const Scene subject = without_sky_dome(scene);
  const SceneSummary summary = summarize(subject);
  const double scale = 1 / max_component(summary.bounds.size());
  if (summary.bounds.empty() || !(scale > 0 && scale < 1e30)) fail("{}: there is nothing in it to show", place);
  const Transform fit = scaling(splat(scale)) * translation(-summary.bounds.center());
  move_content(scene, everything, fit);
  const Vec3d half = summary.bounds.size() * (scale / 2);
  return {fit * upright, scale, {-half, half}, bounding_radius(subject, summary) * scale};
}

std::vector<Camera> place_views(const Options& options, std::string_view source, double radius) {
  const BatchOptions& batch = options.batch;
  uint32_t key = 0;
  for (const char c : source) key = hash(key, static_cast<unsigned char>(c));
  const RandomBits random = PhiloxStream(options.seed.value_or(0), key, 0, 0).next();

  // Room for the pixel filter, and a little air.
  const auto [width, height] = options.size.value_or(std::pair(512, 512));
  const double fov = options.fov_degrees.value_or(default_view_fov), share = max(0.97 - 4.0 / min(width, height), 0.5);
  const double distance = radius / std::sin(std::atan(std::tan(radians(fov) / 2) * share));

  // Off the ring, a Fibonacci lattice that the seed shifts: each view has a band of equal area, and alone is uniform.
  const bool is_ring = batch.layout == ViewLayout::Ring;
  const double lowest = batch.layout == ViewLayout::Hemisphere ? flattest_view : -steepest_view;
  std::vector<Camera> views(batch.views);
  for (uint32_t i = 0; i < batch.views; ++i) {
    const double turn = to_unit(random.a) + (is_ring ? static_cast<double>(i) / batch.views : i / std::numbers::phi);
    const double y = is_ring
                         ? std::sin(radians(batch.elevation_degrees.value_or(default_ring_elevation)))
                         : std::lerp(steepest_view, lowest, (i + static_cast<double>(to_unit(random.b))) / batch.views);
    const double across = std::sqrt(1 - y * y), azimuth = radians(360 * turn);
    views[i] = {.is_placed = true,
                .eye = Vec3d{across * std::sin(azimuth), y, across * std::cos(azimuth)} * distance,
                .fov_degrees = fov};
  }
  return views;
}

StagedModel stage_model(const Options& options, const BatchModel& model, Warnings& warnings) {
  const Stopwatch stopwatch;
  Options own = options;
  own.inputs = {model.input};
  own.load.model.camera = "none";  // or a camera in a closed room would be given a lamp
  Scene scene = load_inputs(own, warnings);
  own.load.model.camera.clear();
  const Normalization normalization = normalize_model(own, scene, model.input);
  StagedModel staged{.views = place_views(own, model.source, normalization.radius)};
  Camera front = staged.views.front();
  front.eye = {0, 0, length(front.eye)};
  const double seconds = stopwatch.seconds();
  staged.shot = prepare_loaded_shot(own, std::move(scene), warnings, front);
  staged.shot.load_seconds += seconds;
  staged.transforms = describe_views(own, model, normalization, staged);
  return staged;
}

Path view_file(const Options& options, size_t view) {
  const size_t digits = max(std::to_string(options.batch.views - 1).size(), size_t{3});
  return fmt::format("{:0{}}{}", view, digits, options.batch.extension);
}

std::string source_mark(const std::string& input) {
  constexpr uintmax_t end_bytes = 1 << 16;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(input, error);
  if (error) return {};
  const auto count = static_cast<std::streamsize>(min(size, end_bytes));
  std::string ends(static_cast<size_t>(2 * count), '\0');
  std::ifstream file(input, std::ios::binary);
  file.read(ends.data(), count).seekg(-count, std::ios::end).read(ends.data() + count, count);
  return file ? digest(ends + std::to_string(size)) : "";
}

}  // namespace sundog
