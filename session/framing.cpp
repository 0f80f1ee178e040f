#include "session/framing.h"

#include <algorithm>

#include "scene/patient_axes.h"
#include "scene/surroundings.h"
#include "session/output/color_bar.h"
#include "session/setup.h"

namespace sundog {
namespace {

/// A longer lens than the usual one, as product photographs have.
constexpr double model_fov_degrees = 30, product_margin = 0.05;

double room_for_color_bar(const SceneRequest& request, const Scene& scene) {
  const RenderSettings& settings = scene.settings;
  const bool wants_room = settings.has_color_bar && !scene.media.empty() && request.load.scene_version > 1 &&
                          !request.camera.names_any({"intrinsics", "fisheye", "panorama"});
  const std::optional<ColorBar> bar = wants_room ? color_bar_for(scene.media, settings) : std::nullopt;
  return bar ? min(static_cast<double>(color_bar_width(*bar, settings.width, settings.height)) / settings.width, 0.5)
             : 0;
}

/// Faces the plane from just before it, so that nothing comes between, and fits the volumes' cross-section.
Camera flat_slice_camera(const SceneRequest& request, const Scene& scene, Camera camera) {
  auto [point, normal] = place_slice(scene.settings.slice, scene.media, camera);
  const std::optional<Transform> patient = request.up() ? std::nullopt : patient_axes(scene.media);
  for (const Medium& medium : scene.media) {  // a stack's slices are seen as the pictures that they are
    if (medium.scan && medium.scan->is_image_stack && dot(normal, normalize(medium.to_world.z)) > 0.999)
      normal = -normal;
  }
  if (patient) {
    const Transform seen = slice_axes(*patient, normal, scene.settings.slice.convention);
    camera.up = seen.y;
    normal = seen.z;
  } else if (length(cross(normalize(camera.up), normal)) <
             1e-3) {  // seen from above, the subject's front is at the top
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
  const double spare = room_for_color_bar(request, scene);
  const Camera::Window window = default_window((1 - spare) * scene.settings.width / scene.settings.height);
  const double size = max(section.size().x / window.right, section.size().y / window.top);
  const std::optional<Vec3d> aim = request.camera.get(&Camera::target);
  const Vec3d target =
      aim ? *aim - normal * dot(*aim - point, normal) : axes.point({section.center().x, section.center().y, 0});
  return {.is_placed = true,
          .eye = target + normal * (1e-3 * size),
          .target = target,
          .up = axes.y,
          .orthographic_size = request.camera.get(&Camera::orthographic_size).value_or(size),
          .spare_width = spare};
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
  const double start = animation_start(scene.models), duration = animation_seconds(scene.models);
  if (duration == 0 || !request.load.frame || request.load.model.seconds) return subject_of(scene);
  if (!request.load.sequences) request.load.sequences = std::make_shared<Sequences>();
  request.render = request.render.only({"mode", "look"});
  FramedSubject whole;
  for (int step = 0; step <= steps; ++step) {
    request.load.model.seconds = start + (duration - start) * step / steps;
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

/// `view` with the camera's azimuth and elevation, where it has them. Just short of a pole, the azimuth still counts.
Vec3d turned_view(const Camera& camera, Vec3d view) {
  constexpr double degrees = 180 / std::numbers::pi, steepest = 89.9999;
  const double elevation = camera.elevation_degrees.value_or(std::atan2(view.y, std::hypot(view.x, view.z)) * degrees);
  return direction_at_degrees(camera.azimuth_degrees.value_or(std::atan2(view.x, view.z) * degrees),
                              clamp(elevation, -steepest, steepest));
}

/// Also gives a camera that has no use for a field of view the nearest one, for framing and for the viewer.
void choose_projection(const Overrides<Camera>& given, const RenderSettings& settings, Camera& camera) {
  if (given.names_any({"fov", "ortho", "intrinsics", "fisheye", "panorama"})) camera.make_perspective();
  given.only({"fov", "ortho", "intrinsics", "intrinsics-size", "distortion", "fisheye", "panorama"}).apply(camera);
  check_projection(camera);
  if (camera.fisheye_degrees > 0) camera.fov_degrees = min(camera.fisheye_degrees, 90.0);
  if (!camera.intrinsics) return;
  if (camera.calibrated_width == 0) {
    camera.calibrated_width = settings.width;
    camera.calibrated_height = settings.height;
  }
  const auto [left, right, bottom, top] = camera.window_for(settings.width, settings.height);
  camera.fov_degrees =
      clamp(std::atan(min(right - left, top - bottom) / 2) * 360 / std::numbers::pi, min_fov_degrees, max_fov_degrees);
}

}  // namespace

void check_camera_flags(const Overrides<Camera>& given) {
  const auto refuse = [&](std::string_view name, std::initializer_list<std::string_view> others) {
    for (const std::string_view other : others) {
      if (given.names_any({name}) && given.names_any({other})) fail("{}: it does not go with {}", name, other);
    }
  };
  refuse("world-to-camera", {"eye", "target", "azimuth", "elevation", "margin"});
  refuse("eye", {"azimuth", "elevation", "margin"});
  refuse("fov", {"intrinsics", "fisheye", "panorama"});
}

SurfaceTotals total_surfaces(const Scene& scene) {
  const size_t samples = max(size_t{16}, (size_t{1} << 16) / (1 + scene.instances.size()));
  SurfaceTotals totals;
  for (const Instance& instance : scene.instances) {
    for (const Shape& shape : scene.objects[instance.object].shapes) {
      if (!shape.mesh || shape.appearance.is_invisible()) continue;
      const Mesh& mesh = *shape.mesh;
      const Transform transform = instance.to_world * shape.to_object;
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
  return request.up() || scene.camera ? std::nullopt : scene.orientation;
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
  return {rotation_to(up).point({bounds.center().x, bounds.low.y, bounds.center().z}), up,
          max_component(bounds.size())};
}

void add_shadow_outline(std::vector<Vec3d>& outline, Vec3d up, const RenderSettings& settings) {
  if (!settings.wants_ground || settings.shadow_reach == 0 || is_flat(settings.mode) || outline.empty()) return;
  constexpr int directions = 24;
  const Transform axes = rotation_to(up);
  Boxd box;
  for (const Vec3d& point : outline) box.grow(axes.transposed(point));
  // Its last quarter is too faint to show.
  const double reach = 0.75 * settings.shadow_reach * max_component(box.size());
  const size_t subject_points = outline.size();
  for (int i = 0; i < directions; ++i) {
    const Vec3d way = axes.vector(direction_at_degrees(360.0 * i / directions, 0));
    const Vec3d outermost =
        std::ranges::max(std::span(outline).first(subject_points), {}, [way](Vec3d point) { return dot(point, way); });
    outline.push_back(outermost + way * reach + axes.y * (box.low.y - dot(outermost, axes.y)));
  }
}

Camera choose_camera(const SceneRequest& request, const Scene& scene) {
  const Overrides<Camera>& given = request.camera;
  check_camera_flags(given);
  Camera camera = scene.camera.value_or(Camera{});
  const std::optional<Orientation> pose = subject_pose(request, scene);
  if (pose) camera.up = pose->up;
  const bool is_product = scene.settings.look == Look::Product;
  const bool shows_models = (!scene.camera && !scene.models.empty()) || (is_product && !camera.is_placed);
  if (shows_models && !scene.camera && !given.has(&Camera::eye)) camera.fov_degrees = model_fov_degrees;
  camera.up = request.up().value_or(camera.up);
  choose_projection(given, scene.settings, camera);
  given.only({"azimuth", "elevation", "margin"}).apply(camera);
  std::optional<Vec3d> aim = given.get(&Camera::target);
  if (aim) camera.focus_distance = 0;
  const bool is_turned = camera.azimuth_degrees || camera.elevation_degrees;
  const Transform axes =
      pose ? view_axes(pose->up, pose->front) : rotation_to(camera.is_placed ? ground_up(request, scene) : camera.up);
  if (camera.is_placed && is_turned) {
    const Vec3d back = axes.transposed(camera.eye - aim.value_or(camera.target));
    camera.eye = aim.value_or(camera.target) + axes.vector(turned_view(camera, back)) * length(back);
    camera.up = axes.y;
  }
  // A model's own camera has no target that is worth circling.
  if (!camera.is_placed || camera.margin || (is_turned && scene.hints.is_fov_vertical)) {
    FramedSubject subject = subject_in_motion(request, scene);
    if (!camera.is_placed) {
      if (!aim && !(camera.target == Vec3d{})) aim = camera.target;
      constexpr Vec3d three_quarter_view{0.55, 0.4, 1};
      Vec3d view = shows_models ? model_view(subject, axes) : three_quarter_view;
      if (is_product && view.y >= 0) view.y = max(view.y, 0.25);  // so that the shadow shows
      camera.eye = camera.target + axes.vector(is_turned ? turned_view(camera, view) : view);
    }
    add_shadow_outline(subject.outline, ground_up(request, scene), scene.settings);
    if (!given.names_any({"eye", "world-to-camera"})) camera.spare_width = room_for_color_bar(request, scene);
    const double aspect = (1 - camera.spare_width) * scene.settings.width / scene.settings.height;
    if (camera.margin || is_product) {
      frame_points_tightly(camera, subject.outline, aspect, camera.margin.value_or(product_margin));
    } else {
      frame_points(camera, subject.outline, aspect);
    }
    if (aim) camera.eye += *aim - camera.target;
  }
  camera.target = aim.value_or(camera.target);
  given
      .only({"eye", "target", "up", "lens-radius", "focus", "left-handed", "world-to-camera", "eye-velocity",
             "target-velocity"})
      .apply(camera);
  if (scene.camera && !(camera.eye == scene.camera->eye)) camera.motion = nullptr;
  camera.azimuth_degrees = camera.elevation_degrees = camera.margin = std::nullopt;
  const bool is_flat_slice = scene.settings.mode == RenderMode::Slice && scene.settings.slice.is_flat;
  return is_flat_slice ? flat_slice_camera(request, scene, camera) : camera;
}

}  // namespace sundog
