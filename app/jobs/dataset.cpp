#include "app/jobs/dataset.h"

#include "app/dataset/exports.h"
#include "app/dataset/varied_light.h"
#include "app/jobs/identity.h"
#include "app/jobs/turntable.h"
#include "core/read_log.h"
#include "formats/cameras/transforms_json.h"
#include "scene/placement.h"
#include "scene/surroundings.h"
#include "session/framing.h"
#include "session/output/files.h"
#include "session/output/metadata.h"

namespace sundog {
namespace {

constexpr int transforms_version = 1;

/// Exact for a scene of triangles alone, if there are not too many; otherwise that of the box's corners.
double bounding_radius(const Scene& scene, const SceneSummary& summary) {
  constexpr uint64_t max_measured_triangles = 50'000'000;
  const Vec3d center = summary.bounds.center();
  const double corner = length(summary.bounds.size()) / 2;
  if (summary.spheres > 0 || !scene.media.empty() || summary.triangles > max_measured_triangles) return corner;
  double radius = 0;
  for (const Instance& instance : scene.instances) {
    for (const Shape& shape : scene.objects[instance.object].shapes) {
      if (shape.is_lamp) continue;
      const Transform transform = instance.to_world * shape.to_object;
      for (uint32_t i = 0; shape.mesh && i < shape.mesh->positions.size(); ++i) {
        if (const double reach = length(transform.point(shape.mesh->position(i)) - center); reach > radius)
          radius = reach;
      }
    }
  }
  return min(radius, corner);
}

JsonOutput describe_view(const BatchOptions& options, const RenderSettings& settings, size_t number,
                         const DatasetView& view) {
  const Path file = view_file(options, number);
  JsonOutput frame{{"file_path", file.string()}};
  if (!view.camera.image_name.empty()) frame["source_image"] = source_text(view.camera.image_name);
  frame.update(pose_json(view.camera));
  for (const PassImage& pass : settings.written_passes())
    frame["passes"][pass.name()] = pass_file(file, pass, settings, options.has_pass_files).string();
  if (settings.has_pass(Pass::ObjectId)) frame["objects"] = object_table_file(file).string();
  if (const JsonOutput drawn = variation_json(view.variation, options); !drawn.empty()) frame["variation"] = drawn;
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
  const RenderSettings& settings = staged.shot.settings;
  const auto triple = [](Vec3d v) { return JsonOutput{v.x, v.y, v.z}; };
  const auto lens_of = [](const DatasetView& view) { return intrinsics_json(view.camera, view.width, view.height); };
  const JsonOutput first_lens = lens_of(staged.views.front());
  const bool has_one_lens =
      std::ranges::all_of(staged.views, [&](const DatasetView& view) { return lens_of(view) == first_lens; });
  JsonOutput json{{"conventions", conventions_json()}};
  if (has_one_lens) json.update(first_lens);
  json["aabb"] = {triple(normalization.bounds.low), triple(normalization.bounds.high)};
  json["normalization"] = {{"scale", normalization.scale}, {"model_to_world", matrix_rows(normalization.transform)}};
  json["look"] = name_of(looks, settings.look);
  json["tone_map"] = name_of(tone_maps, settings.display_curve());
  if (settings.depth_format == DepthFormat::Png) json["depth_unit_scale_factor"] = 1.0 / settings.depth_scale;
  for (const DatasetView& view : staged.views) {
    json["frames"].push_back(describe_view(options, settings, &view - staged.views.data(), view));
    if (!has_one_lens) json["frames"].back().update(lens_of(view));
  }
  return json;
}

}  // namespace

std::optional<Shape> take_sky_dome(Scene& scene) {
  const auto place = scene.models.empty() ? std::nullopt : find_sky_dome(scene, 0);
  if (!place) return std::nullopt;
  std::vector<Shape>& shapes = scene.objects[place->object].shapes;
  Shape dome = std::move(shapes[place->shape]);
  shapes.erase(shapes.begin() + place->shape);
  return dome;
}

Normalization normalize_model(const SceneRequest& request, Scene& scene, const std::string& place, Warnings& warnings,
                              bool keeps_coordinates) {
  // The importer has warned of one that it made invisible.
  if (const std::optional<Shape> dome = take_sky_dome(scene); dome && dome->appearance.alpha.value > 0)
    warnings.add(place, "left out a sky dome, which would fill every view");
  const Mark everything{Scene{}};
  const std::optional<Orientation> pose = subject_pose(request, scene);
  const Vec3d up = scene_up_axis(request, scene);
  const Transform upright =
      keeps_coordinates ? Transform{} : inverse(pose ? view_axes(up, pose->front) : rotation_to(up));
  if (!keeps_coordinates && (pose || !(up == Vec3d{0, 1, 0}))) {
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
  if (keeps_coordinates) return {{}, 1, summary.bounds, bounding_radius(scene, summary)};
  const Transform fit = scaling(splat(scale)) * translation(-summary.bounds.center());
  const double radius = bounding_radius(scene, summary) * scale;
  move_content(scene, everything, fit);
  const Vec3d half = summary.bounds.size() * (scale / 2);
  return {fit * upright, scale, {-half, half}, radius};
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
  const Normalization normalization = normalize_model(own.request, scene, model.input, warnings, own.keeps_coordinates);
  RenderSettings asked;
  apply_settings(own.request.render, asked);
  const Vec3d center = normalization.bounds.center();
  const double shadow = asked.wants_ground ? asked.shadow_reach * max_component(normalization.bounds.size()) : 0;
  // The shadow lies on the floor, around the model's outline from above.
  const double radius =
      shadow > 0 ? std::hypot(min(normalization.radius, length(normalization.bounds.size() * Vec3d{0.5, 0, 0.5})) +
                                  0.75 * shadow,
                              normalization.bounds.size().y / 2)
                 : 0;
  const std::vector<Camera> cameras = place_views(own, model.source, max(radius, normalization.radius), center);
  StagedModel staged{.bounds = normalization.bounds, .views = plan_views(own, model.source, cameras, warnings)};
  const double seconds = stopwatch.seconds();
  Continuity from_front{.camera = Camera{.is_placed = true,
                                         .eye = center + Vec3d{0, 0, max(length(cameras.front().eye - center), 1e-6)},
                                         .target = center,
                                         .fov_degrees = own.fov_degrees}};
  scene.settings.kept_passes = Exports::kept_passes(own);
  staged.shot = prepare_loaded_shot(own.request, scene, warnings, &from_front);
  staged.shot.load_seconds += seconds;
  if (staged.views.front().variation.changes_light()) staged.scene = std::move(scene);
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
