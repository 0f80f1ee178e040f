// From what a pixel sees to the values of its passes.
#pragma once

#include "shaders/passes.h"

namespace sundog {

SUNDOG_HD void store_pass(const RenderView& view, Pass pass, uint32_t pixel, Vec3 value) {
  const Span<float> plane = view.passes[pass];
  if (plane.empty()) return;
  const int channels = channel_count(pass);
  for (int channel = 0; channel < channels; ++channel) plane[size_t{pixel} * channels + channel] = value[channel];
}

/// Its ID, less 1.
SUNDOG_HD uint32_t object_of(const SceneView& scene, const CentreHit& hit) {
  return hit.medium != no_index     ? scene.medium_labels[hit.medium]
         : hit.instance == no_index ? scene.shape_instances[hit.shape]
                                    : scene.surfaces.instances[hit.instance].label;
}

/// Where that point is a frame later. The tree is that of the step to there.
SUNDOG_HD Vec3 next_position(const SceneView& scene, const Ray& ray, const CentreHit& centre) {
  const BvhView& bvh = scene.surfaces;
  const Vec3 now = ray.at(centre.distance);
  if (centre.medium != no_index)
    return now + scene.media[centre.medium].flow.velocity(now, 0x80100400);  // the nearest node
  if (centre.instance == no_index || !bvh.instances[centre.instance].moves) return now;
  const auto [leaf, weights, point] = local_hit(bvh, ray, {centre.distance, centre.leaf, centre.instance});
  const Leaf next = bvh.leaf_at(leaf, centre.instance, 1);
  const auto shift = [&, &own = leaf](int corner) { return next.corner(corner) - own.corner(corner); };
  return bvh.instances[centre.instance + 1].to_world.point(
      point + (leaf.flags() & LeafFlag::sphere ? shift(0) : combine(shift(0), shift(1), shift(2), weights)));
}

/// The background moves too, as the camera turns.
SUNDOG_HD void store_motion(const RenderView& view, uint32_t pixel, const CentreHit& centre) {
  const Ray ray = normalized(centre_ray(view, pixel));
  const CameraView camera = view.camera_of(pixel);
  const float weight = centre.distance < infinity ? 1 : 0;
  if (ray.t_max == 0 || (weight == 0 && camera.optics == Optics::Orthographic)) return;
  Vec2 step = view.next_cameras[pixel / view.image_pixels()].project(
                  weight > 0 ? next_position(view.scene, ray, centre) : ray.direction, weight) -
              camera.project(weight > 0 ? ray.at(centre.distance) : ray.direction, weight);
  if (const float turn = 2 * pi / fabsf(camera.pixel_step.x); camera.optics == Optics::Panorama)
    step.x -= turn * rintf(step.x / turn);
  if (is_finite(step.x + step.y)) store_pass(view, Pass::Motion, pixel, {step.x, step.y, 0});
}

/// In double, and from a ray that both processors round alike, so that depths reproject exactly.
SUNDOG_HD void store_centre(const RenderView& view, uint32_t pixel, const CentreHit& centre) {
  if (centre.distance == infinity) return;  // the planes start as zeros
  const SceneView& scene = view.scene;
  const CameraView camera = view.camera_of(pixel);
  const Ray ray = centre_ray(view, pixel);
  const Vec3d direction = (ray.direction * exact_inverse_sqrt(dot(ray.direction, ray.direction))).as<double>();
  const double slant = camera.is_spherical() ? 1 : dot(direction, camera.axes.z.as<double>());
  const double depth = camera.start_depth + centre.distance * slant;
  store_pass(view, Pass::Depth, pixel, splat(static_cast<float>(depth)));
  store_pass(view, Pass::Distance, pixel, splat(static_cast<float>(depth / slant)));
  store_pass(view, Pass::Position, pixel,
             (view.origin + ray.origin.as<double>() + direction * double{centre.distance}).as<float>());
  const uint32_t object = object_of(scene, centre);
  // Fogs are numbered after the materials.
  const size_t material =
      centre.material != no_index ? centre.material : scene.materials.materials.size + centre.medium;
  store_pass(view, Pass::ObjectId, pixel, splat(static_cast<float>(1 + object)));
  store_pass(view, Pass::MaterialId, pixel, splat(static_cast<float>(1 + material)));
}

SUNDOG_HD void render_pass_pixel(RenderView& view, uint32_t pixel) {
  if (view.pass_group == PassGroup::Motion && view.scene.surfaces.moves()) view.scene.surfaces.set_time(0);
  const Sighting seen = pass_pixel(view, pixel);
  if (view.pass_group == PassGroup::Centre) return store_centre(view, pixel, seen.centre);
  if (view.pass_group == PassGroup::Motion) return store_motion(view, pixel, seen.centre);
  if (view.pass_group == PassGroup::Guides) {
    view.passes.guide_albedo[pixel] = seen.albedo;
    view.passes.guide_normal[pixel] = seen.normal;
    return;
  }
  store_pass(view, Pass::Albedo, pixel, seen.albedo);
  store_pass(view, Pass::Normal, pixel, seen.normal);
  const auto [right, up, forward] = view.camera_of(pixel).axes;
  const Vec3 normal = seen.normal;
  // -dot() in full: only GCC folds that minus into the sum, which would give each processor's zeros another sign.
  const float rest = bits_float(float_bits(madd(normal.y, forward.y, normal.z * forward.z)) ^ 0x80000000U);
  store_pass(view, Pass::CameraNormal, pixel, {dot(normal, right), dot(normal, up), madd(-normal.x, forward.x, rest)});
}

}  // namespace sundog
