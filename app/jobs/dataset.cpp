#include "app/jobs/dataset.h"

#include "app/jobs/identity.h"
#include "app/jobs/turntable.h"
#include "core/random.h"
#include "core/read_log.h"
#include "scene/placement.h"
#include "scene/surroundings.h"
#include "session/framing.h"
#include "session/output/files.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

constexpr int transforms_version = 1;
constexpr double default_ring_elevation = 20;
/// The sine of the steepest view, and of a hemisphere's flattest: clear of the poles and of the floor.
constexpr double steepest_view = 0.985, flattest_view = 0.05;

/// Exact for a scene of triangles alone, if there are not too many; otherwise that of the box's corners.
double bounding_radius(const Scene& scene, const SceneSummary& summary) {
  constexpr uint64_t max_measured_triangles = 50'000'000;
  const Vec3d center = summary.bounds.center();
  const double corner = length(summary.bounds.size()) / 2;
  if (summary.spheres > 0 || !scene.media.empty() || summary.triangles > max_measured_triangles) return corner;
  double radius = 0;
  for (const auto& [object, to_world, is_dynamic, label] : scene.instances) {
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

JsonOutput describe_view(const BatchOptions& options, std::span<const Pass> passes, size_t view, const Camera& camera) {
  const auto [right, up, forward] = camera_basis(camera);
  const Transform opencv{right, -up, forward, camera.eye};
  const Path file = view_file(options, view);
  JsonOutput frame{{"file_path", file.string()},
                   {"transform_matrix", matrix_rows({right, up, -forward, camera.eye})},
                   {"camera_to_world_opencv", matrix_rows(opencv)},
                   {"world_to_camera_opencv", matrix_rows(inverse(opencv))}};
  const bool has_layers = output_files(file, passes, options.has_pass_files).size() == 1;
  for (const Pass pass : passes)
    frame["passes"][std::string(name_of(pass_names, pass))] = (has_layers ? file : pass_file(file, pass)).string();
  return frame;
}

/// The files that were read for a model besides its own, named from its folder.
std::vector<std::string> companions_of(const std::string& input, std::span<const Path> files) {
  const Path own = std::filesystem::absolute(input);
  std::vector<std::string> names;
  for (const Path& file : files) {
    const std::string name = file.lexically_normal().lexically_relative(own.parent_path().lexically_normal());
    if (name != own.filename() && name == as_utf8(name)) names.push_back(name);
  }
  return names;
}

JsonOutput describe_source(const BatchModel& model, std::span<const Path> files, bool is_gpu) {
  const std::vector<std::string> companions = companions_of(model.input, files);
  return {{"version", transforms_version}, {"source", source_text(model.source)},
          {"companions", companions},      {"source_mark", source_mark(model.input, companions)},
          {"software", software_name()},   {"processor", is_gpu ? "gpu" : "cpu"}};
}

JsonOutput describe_views(const BatchOptions& options, const Normalization& normalization, const StagedModel& staged) {
  const double width = staged.shot.settings.width, height = staged.shot.settings.height;
  const double focal = min(width, height) / 2 / std::tan(radians(staged.views.front().fov_degrees) / 2);
  const auto triple = [](Vec3d v) { return JsonOutput{v.x, v.y, v.z}; };
  JsonOutput json{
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
    json["frames"].push_back(describe_view(options, staged.shot.settings.passes, view, staged.views[view]));
  return json;
}

}  // namespace

BatchOptions with_batch_defaults(BatchOptions options) {
  Overrides<RenderSettings>& render = options.request.render;
  if (!options.request.size()) render.set("size", "512x512");
  if (!render.has(&RenderSettings::samples)) render.set("spp", "128");
  if (!render.has(&RenderSettings::seed)) render.set("seed", "0");
  render.set("transparent", fmt::format("{}", !options.is_opaque && options.extension != ".jpg"));
  options.request.camera.set("fov", fmt::format("{}", options.fov_degrees));
  options.request.images = options.views;
  options.layout = options.layout.value_or(render.values().wants_ground ? ViewLayout::Hemisphere : ViewLayout::Sphere);
  return options;
}

std::optional<Shape> take_sky_dome(Scene& scene) {
  const auto place = scene.models.empty() ? std::nullopt : find_sky_dome(scene, 0);
  if (!place) return std::nullopt;
  std::vector<Shape>& shapes = scene.objects[place->object].shapes;
  Shape dome = std::move(shapes[place->shape]);
  shapes.erase(shapes.begin() + place->shape);
  return dome;
}

Normalization normalize_model(const SceneRequest& request, Scene& scene, const std::string& place, Warnings& warnings) {
  // The importer has warned of one that it made invisible.
  if (const std::optional<Shape> dome = take_sky_dome(scene); dome && dome->appearance.alpha.value > 0)
    warnings.add(place, "left out a sky dome, which would fill every view");
  const Mark everything{Scene{}};
  const std::optional<Orientation> pose = subject_pose(request, scene);
  const Vec3d up = scene_up_axis(request, scene);
  const Transform upright = inverse(pose ? view_axes(up, pose->front) : rotation_to(up));
  if (pose || !(up == Vec3d{0, 1, 0})) {
    move_content(scene, everything, upright);
    if (scene.environment) scene.environment->transform(upright);
  }
  scene.camera.reset();
  scene.cameras.clear();
  scene.orientation.reset();
  scene.up = {0, 1, 0};

  const SceneSummary summary = summarize(scene);
  const double scale = 1 / max_component(summary.bounds.size());
  if (summary.bounds.empty() || !(scale > 0 && scale < 1e30)) fail("{}: there is nothing in it to show", place);
  const Transform fit = scaling(splat(scale)) * translation(-summary.bounds.center());
  const double radius = bounding_radius(scene, summary) * scale;
  move_content(scene, everything, fit);
  const Vec3d half = summary.bounds.size() * (scale / 2);
  return {fit * upright, scale, {-half, half}, radius};
}

std::vector<Camera> place_views(const BatchOptions& options, std::string_view source, double radius) {
  const RenderSettings& settings = options.request.render.values();
  uint32_t key = 0;
  for (const char c : source) key = hash(key, static_cast<unsigned char>(c));
  const RandomBits random = PhiloxStream(settings.seed, key, 0, 0).next();

  // Room for the pixel filter, and a little air.
  const double fov = options.fov_degrees, share = max(0.97 - 4.0 / min(settings.width, settings.height), 0.5);
  const double distance = radius / std::sin(std::atan(std::tan(radians(fov) / 2) * share));

  // Off the ring, a Fibonacci lattice that the seed shifts: each view has a band of equal area, and alone is uniform.
  const bool is_ring = options.layout == ViewLayout::Ring;
  const double lowest = options.layout == ViewLayout::Hemisphere ? flattest_view : -steepest_view;
  std::vector<Camera> views(options.views);
  for (uint32_t i = 0; i < options.views; ++i) {
    const double turn = to_unit(random.a) + (is_ring ? static_cast<double>(i) / options.views : i / std::numbers::phi);
    const double y =
        is_ring ? std::sin(radians(options.elevation_degrees.value_or(default_ring_elevation)))
                : std::lerp(steepest_view, lowest, (i + static_cast<double>(to_unit(random.b))) / options.views);
    const double across = std::sqrt(1 - y * y), azimuth = radians(360 * turn);
    views[i] = {.is_placed = true,
                .eye = Vec3d{across * std::sin(azimuth), y, across * std::cos(azimuth)} * distance,
                .fov_degrees = fov};
  }
  return views;
}

StagedModel stage_model(const BatchOptions& options, const BatchModel& model, bool is_gpu, Warnings& warnings) {
  const Stopwatch stopwatch;
  BatchOptions own = options;
  own.request.inputs = {model.input};
  own.request.load.model.camera = "none";  // or a camera in a closed room would be given a lamp
  const ReadLog log;
  Scene scene = load_inputs(own.request, warnings);
  JsonOutput transforms = describe_source(model, log.files(Reader::Library), is_gpu);
  own.request.load.model.camera.clear();
  const Normalization normalization = normalize_model(own.request, scene, model.input, warnings);
  StagedModel staged{.views = place_views(own, model.source, normalization.radius)};
  Camera front = staged.views.front();
  front.eye = {0, 0, length(front.eye)};
  const double seconds = stopwatch.seconds();
  Continuity from_front{.camera = front};
  staged.shot = prepare_loaded_shot(own.request, scene, warnings, &from_front);
  staged.shot.load_seconds += seconds;
  transforms.update(describe_views(own, normalization, staged));
  staged.transforms = std::move(transforms);
  return staged;
}

std::vector<std::string> recorded_warnings(const Warnings& warnings, const Path& batch_folder) {
  const std::string prefix = " " + printable((batch_folder / "").native());
  std::vector<std::string> messages = warnings.list();
  for (std::string& message : messages) {
    message.insert(0, " ");
    for (size_t at = 0; (at = message.find(prefix, at)) != std::string::npos; ++at)
      message.erase(at + 1, prefix.size() - 1);
    message.erase(0, 1);
  }
  std::ranges::sort(messages);
  return messages;
}

Path view_file(const BatchOptions& options, size_t view) {
  const size_t digits = max(std::to_string(options.views - 1).size(), size_t{3});
  return fmt::format("{:0{}}{}", view, digits, options.extension);
}

std::string source_mark(const std::string& input, std::span<const std::string> companions) {
  const auto digest_if_readable = [](const Path& file) -> std::string {
    try {
      require_readable(file);
      return file_digest(file);
    } catch (const Error&) {
      return {};
    }
  };
  std::string digests = digest_if_readable(input);
  if (digests.empty()) return {};
  for (const std::string& name : companions)
    digests.append(" ").append(digest_if_readable(Path(input).parent_path() / name));
  return digest(digests);
}

std::string source_text(const std::string& source) { return source == as_utf8(source) ? source : printable(source); }

}  // namespace sundog
