#include "session/framing.h"

#include <algorithm>

#include "scene/surroundings.h"
#include "session/setup.h"

namespace sundog {
namespace {

/// A longer lens than the usual one, as product photographs have.
constexpr double model_fov_degrees = 30;

/// Faces the plane from just before it, so that nothing comes between, and fits the volumes' cross-section.
Camera flat_slice_camera(const SceneRequest& request, const Scene& scene, Camera camera) {
  const auto [point, normal] = place_slice(scene.settings.slice, scene.media, camera);
  if (length(cross(normalize(camera.up), normal)) < 1e-3) {  // seen from above, the subject's front is at the top
    const std::optional<Orientation> pose = subject_pose(request, scene);
    camera.up = pose ? pose->front : rotation_to(camera.up).vector({0, 0, -1});
  }
  const Vec3d right = normalize(cross(camera.up, normal));
  const Transform axes{right, cross(normal, right), normal, point};
  Boxd section;
  for (const Medium& medium : scene.media) {
    if (medium.grid) section.grow(transformed(medium.framing_bounds(), inverse(axes)));
  }
  if (section.empty()) section = {splat(-1.0), splat(1.0)};
  const Camera::Window window = default_window(static_cast<double>(scene.settings.width) / scene.settings.height);
  const double size = max(section.size().x / window.right, section.size().y / window.top);
  const std::optional<Vec3d> aim = request.camera.get(&Camera::target);
  const Vec3d target =
      aim ? *aim - normal * dot(*aim - point, normal) : axes.point({section.center().x, section.center().y, 0});
  return {.is_placed = true,
          .eye = target + normal * (1e-3 * size),
          .target = target,
          .up = axes.y,
          .orthographic_size = request.camera.get(&Camera::orthographic_size).value_or(size)};
}

struct FramedSubject {
  std::vector<Vec3d> outline;
  Vec3d facing{};  ///< The mean normal: of length 1 for a single-sided sheet, and 0 for a solid.
};

FramedSubject subject_of(const Scene& scene) {
  if (scene.models.empty()) return {outline_points(scene)};
  const auto measure = [](const Scene& shown) {
    const SurfaceTotals totals = total_surfaces(shown);
    return FramedSubject{outline_points(shown), totals.area > 0 ? totals.facing / totals.area : Vec3d{}};
  };
  const std::optional<ShapePlace> dome = find_sky_dome(scene, 0);
  if (!dome) return measure(scene);
  Scene within = scene;
  within.objects[dome->object].shapes[dome->shape].appearance = {.alpha = constant(0.0f)};
  return measure(within);
}

/// So that one camera holds every frame, whichever of them are rendered.
FramedSubject subject_in_motion(SceneRequest request, const Scene& scene) {
  constexpr int steps = 16;
  constexpr size_t points_per_pose = 100'000;
  const double duration = animation_seconds(scene.models);
  if (duration == 0 || !request.load.frame || request.load.model.seconds) return subject_of(scene);
  if (!request.load.sequences) request.load.sequences = std::make_shared<Sequences>();
  FramedSubject whole;
  for (int step = 0; step <= steps; ++step) {
    request.load.model.seconds = duration * step / steps;
    Warnings repeated;
    const auto [pose, facing] = subject_of(load_inputs(request, repeated));
    whole.facing += facing / (steps + 1.0);
    for (size_t i = 0; i < pose.size(); i += 1 + pose.size() / points_per_pose) whole.outline.push_back(pose[i]);
  }
  return whole;
}

/// A three-quarter view that leans towards the model's broadest side, so that a card is seen from the front and a floor
/// plan from above. A single-sided sheet is seen from the side that shows.
Vec3d model_view(const FramedSubject& subject, const Transform& axes) {
  Boxd box;
  for (const Vec3d& point : subject.outline) box.grow(axes.transposed(point));
  const Vec3d size = box.empty() ? Vec3d{} : box.size();
  const Vec3d way = Vec3d{0.6, 0.4, 1} * Vec3d{size.y * size.z, size.x * size.z, size.x * size.y};
  if (!(max_component(way) > 0)) return {0, 0, 1};
  const Vec3d view = normalize(Vec3d{way.x, way.y, max(way.z, 0.8 * max(way.x, way.y))});
  const Vec3d facing = axes.transposed(subject.facing);
  if (length(facing) < 0.5 || dot(facing, view) > 0.1) return view;
  const auto sign = [](double part) { return part < -0.1 ? -1.0 : 1.0; };
  return view * Vec3d{sign(facing.x), sign(facing.y), sign(facing.z)};
}

}  // namespace

SurfaceTotals total_surfaces(const Scene& scene) {
  const size_t samples = max(size_t{16}, (size_t{1} << 16) / (1 + scene.instances.size()));
  SurfaceTotals totals;
  for (const auto& [object, to_world, is_dynamic, label] : scene.instances) {
    for (const Shape& shape : scene.objects[object].shapes) {
      if (!shape.mesh || shape.appearance.is_invisible()) continue;
      const Mesh& mesh = *shape.mesh;
      const Transform transform = to_world * shape.to_object;
      const Textured<Rgb>& radiance = shape.appearance.emission.radiance;
      const double brightness = max_component(radiance.value);
      const bool is_lamp = brightness > (radiance.texture == no_index ? 0.25 : 1);
      const size_t stride = 1 + mesh.triangles.size() / samples;
      const double weight = std::copysign(0.5 * static_cast<double>(stride), transform.determinant());
      for (size_t i = 0; i < mesh.triangles.size(); i += stride) {
        const auto side = [&](int corner) {
          return transform.vector(mesh.position(mesh.triangles[i][corner]) - mesh.position(mesh.triangles[i].x));
        };
        const Vec3d normal = cross(side(1), side(2)) * weight;
        if (!is_finite(normal)) continue;
        totals.area += length(normal);
        if (shape.is_one_sided) totals.facing += normal;
        if (is_lamp) totals.power += brightness * length(normal);
      }
    }
  }
  return totals;
}

std::optional<Orientation> subject_pose(const SceneRequest& request, const Scene& scene) {
  return request.up() || scene.camera || !scene.instances.empty() ? std::nullopt : scene.orientation;
}

Ground ground_under(const Scene& scene, Vec3d up) {
  const Transform upright = inverse(rotation_to(up));
  Scene solids{.objects = scene.objects, .instances = scene.instances};
  if (const auto dome = scene.models.empty() ? std::nullopt : find_sky_dome(scene, 0))
    solids.objects[dome->object].shapes[dome->shape].appearance.alpha = constant(0.0f);
  const auto is_unseen = [](const Shape& shape) {
    const Appearance& look = shape.appearance;
    return look.is_invisible() && look.fill == no_index && look.media.inside == look.media.outside;
  };
  for (Object& object : solids.objects) std::erase_if(object.shapes, is_unseen);
  for (Instance& instance : solids.instances) instance.to_world = upright * instance.to_world;
  Boxd bounds = summarize(solids).bounds;
  for (const Medium& medium : scene.media) {
    if (!medium.is_free || medium.framing_bounds().empty()) continue;
    Boxd box = transformed(medium.framing_bounds(), upright);
    box.low.y = clamp(transformed(medium.kept_bounds(), upright).low.y, box.low.y, box.high.y);
    bounds.grow(box);
  }
  if (bounds.empty()) return {.up = up};
  return {rotation_to(up).point({bounds.center().x, bounds.low.y, bounds.center().z}), up};
}

Camera choose_camera(const SceneRequest& request, const Scene& scene) {
  const Overrides<Camera>& given = request.camera;
  Camera camera = scene.camera.value_or(Camera{});
  const std::optional<Orientation> pose = subject_pose(request, scene);
  if (pose) camera.up = pose->up;
  const bool shows_models = !scene.camera && !scene.models.empty();
  if (shows_models && !given.has(&Camera::eye)) camera.fov_degrees = model_fov_degrees;
  camera.up = request.up().value_or(camera.up);
  if (given.has(&Camera::fov_degrees)) {
    camera.fov_degrees = given.values().fov_degrees;
    camera.orthographic_size = 0;
  }
  if (given.has(&Camera::fov_degrees) || given.has(&Camera::orthographic_size)) camera.window.reset();
  std::optional<Vec3d> aim = given.get(&Camera::target);
  if (aim) camera.focus_distance = 0;
  if (!camera.is_placed) {
    if (!aim && !(camera.target == Vec3d{})) aim = camera.target;
    const Transform axes = pose ? view_axes(pose->up, pose->front) : rotation_to(camera.up);
    const FramedSubject subject = subject_in_motion(request, scene);
    constexpr Vec3d three_quarter_view{0.55, 0.4, 1};
    camera.eye = camera.target + axes.vector(shows_models ? model_view(subject, axes) : three_quarter_view);
    frame_points(camera, subject.outline, static_cast<double>(scene.settings.width) / scene.settings.height);
    if (aim) camera.eye += *aim - camera.target;
  }
  camera.target = aim.value_or(camera.target);
  given.apply(camera);
  const bool is_flat_slice = scene.settings.mode == RenderMode::Slice && scene.settings.slice.is_flat;
  return is_flat_slice ? flat_slice_camera(request, scene, camera) : camera;
}

}  // namespace sundog
