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
  const uint32_t object = centre.medium != no_index     ? scene.medium_labels[centre.medium]
                          : centre.instance == no_index ? scene.shape_instances[centre.shape]
                                                        : scene.surfaces.instances[centre.instance].label;
  // Fogs are numbered after the materials.
  const size_t material =
      centre.material != no_index ? centre.material : scene.materials.materials.size + centre.medium;
  store_pass(view, Pass::ObjectId, pixel, splat(static_cast<float>(1 + object)));
  store_pass(view, Pass::MaterialId, pixel, splat(static_cast<float>(1 + material)));
}

SUNDOG_HD void render_pass_pixel(const RenderView& view, uint32_t pixel) {
  const Sighting seen = pass_pixel(view, pixel);
  if (view.pass_group == PassGroup::Centre) return store_centre(view, pixel, seen.centre);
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
