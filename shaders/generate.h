// The first stage: camera rays.
#pragma once

#include "shaders/exposure.h"

namespace sundog {

/// Pixels are visited in bands of four rows, column by column, so that 32 neighbours form an 8x4 tile at any size.
/// Returns the row-major index of the pixel at place `order`.
SUNDOG_HD uint32_t pixel_in_order(uint32_t order, uint32_t width, uint32_t height) {
  const uint32_t top = order / (4 * width) * 4, rows = min(height - top, 4U), within = order - top * width;
  return (top + within % rows) * width + within / rows;
}

SUNDOG_HD uint32_t pixel_in_order(const RenderView& view, uint32_t order) {
  const uint32_t first = view.images == 1 ? 0 : order - order % view.image_pixels();
  return first + pixel_in_order(order - first, view.width, view.height);
}

/// In pixels from its image's top left corner.
SUNDOG_HD Vec2 pixel_centre(const RenderView& view, uint32_t pixel) {
  const uint32_t own = view.lone_pixel(pixel), row = own / view.width, column = own % view.width;
  return {static_cast<float>(column) + 0.5f, static_cast<float>(row) + 0.5f};
}

/// Paths are numbered through all pixels that still take samples, once for each sample.
SUNDOG_HD uint32_t pixel_of_path(const RenderView& view, uint64_t number) {
  const auto index = static_cast<uint32_t>(number % view.running_pixels());
  return pixel_in_order(view, view.noise.places.empty() ? index : view.noise.places[index]);
}

struct CameraSample {
  Ray ray;
  float weight;  ///< Of the pixel filter.
};

SUNDOG_HD CameraSample sample_camera(const RenderView& view, const CameraView& camera, Vec2 centre, uint32_t pixel,
                                     uint32_t sample) {
  Vec2 u[2];
  draw_pairs(view, pixel, {sample, 0, 0}, Purpose::Camera, u);
  const Vec2 x = view.filter.x.sample(u[0].x), y = view.filter.y.sample(u[0].y);
  return {camera.generate_ray(centre + Vec2{x.x, y.x}, u[1]), x.y * y.y};
}

SUNDOG_HD CameraSample sample_camera(const RenderView& view, const CameraView& camera, uint32_t pixel,
                                     uint32_t sample) {
  return sample_camera(view, camera, pixel_centre(view, pixel), pixel, sample);
}

/// Each group of paths goes through a pixel of its own.
SUNDOG_HD PathState generate_training_path(const RenderView& view, uint32_t number) {
  const uint32_t group = number / TrainingView::group_size, seed = pixel_seed(view, 0, {}, Purpose::Collision);
  const Vec2 place = sobol_point(group / TrainingView::block_groups, seed) + sobol_point(group, hash(seed)) * 0.03f;
  const Vec2 u{fraction(place.x), fraction(place.y)};
  const Vec2 centre{floorf(u.x * static_cast<float>(view.width)) + 0.5f,
                    floorf(u.y * static_cast<float>(view.height)) + 0.5f};
  const uint32_t sample = number % TrainingView::sequence_size;
  const CameraView camera = view.camera_at(0, draw_exposure(view, number, sample).y);
  const Ray ray = sample_camera(view, camera, centre, number, sample).ray;
  return {{ray.origin, from_camera},
          {ray.direction, ray.t_max},
          {Spectrum::flat(ray.t_max > 0 ? 1 : 0), number},
          {{sample, 0, static_cast<uint16_t>(camera.medium)}, 0, 1},
          {{{camera.interior}}}};
}

SUNDOG_HD PathState generate_path(const RenderView& view, uint32_t pixel, uint32_t sample) {
  const CameraView camera = view.camera_at(pixel, draw_exposure(view, pixel, sample).y);
  const PathKey key{sample, 0, static_cast<uint16_t>(camera.medium)};
  const auto [ray, weight] = sample_camera(view, camera, pixel, sample);
  const float carried = ray.t_max > 0 ? weight : copysignf(0, weight);
  return {{ray.origin, from_camera},
          {ray.direction, ray.t_max},
          {Spectrum::flat(carried), pixel},
          {key, 0, 1},
          {{{camera.interior}}}};
}

SUNDOG_HD uint32_t sample_of_path(const RenderView& view, uint64_t number) {
  return static_cast<uint32_t>(number / view.running_pixels());
}

SUNDOG_HD PathState generate_path(const RenderView& view, uint64_t number) {
  return generate_path(view, pixel_of_path(view, number), sample_of_path(view, number));
}

}  // namespace sundog
