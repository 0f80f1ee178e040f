// OpenCV's lens models, from the image back to the ray. Points are in focal lengths, with y down.
#pragma once

#include "core/vector.h"

namespace sundog {

struct Distortion {
  /// In OpenCV's order: Brown-Conrady with a rational radial part and thin prisms. A fisheye's four are the first four.
  float k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4;

  static constexpr int max_steps = 24;
  static constexpr float tolerance = 2e-6f;

  SUNDOG_HD Vec2 apply(Vec2 p) const {
    const float r2 = p.x * p.x + p.y * p.y;
    const float gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    return p * (gain + 2 * (p1 * p.y + p2 * p.x)) + Vec2{p2 + s1 + s2 * r2, p1 + s3 + s4 * r2} * r2;
  }

  SUNDOG_HD float fisheye_radius(float angle) const {
    const float a2 = angle * angle;
    return angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (p1 + a2 * p2))));
  }

  /// By Newton's method. False where no ray lands, beyond the fold of a strong barrel distortion.
  SUNDOG_HD bool undo(Vec2 seen, Vec2& p) const {
    p = seen;
    SUNDOG_NO_UNROLL
    for (int step = 0; step < max_steps; ++step) {
      const float r2 = p.x * p.x + p.y * p.y, below = 1 + r2 * (k4 + r2 * (k5 + r2 * k6));
      const float gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / below;
      const float rise = (k1 + r2 * (2 * k2 + r2 * 3 * k3) - gain * (k4 + r2 * (2 * k5 + r2 * 3 * k6))) / below;
      const float common = gain + 2 * (p1 * p.y + p2 * p.x);
      const Vec2 miss = p * common + Vec2{p2 + s1 + s2 * r2, p1 + s3 + s4 * r2} * r2 - seen;
      // The Jacobian is common * I + p (2 p2, 2 p1)^T + radial p^T.
      const Vec2 radial = (p * rise + Vec2{p2 + s1 + 2 * s2 * r2, p1 + s3 + 2 * s4 * r2}) * 2;
      const Vec2 by_x = p * (2 * p2) + radial * p.x + Vec2{common, 0},
                 by_y = p * (2 * p1) + radial * p.y + Vec2{0, common};
      const float determinant = by_x.x * by_y.y - by_y.x * by_x.y;
      if (!(determinant > 0 && gain > 0)) {
        p = p * 0.8f;
        continue;
      }
      p = p - Vec2{by_y.y * miss.x - by_y.x * miss.y, by_x.x * miss.y - by_x.y * miss.x} * (1 / determinant);
      if (fabsf(miss.x) + fabsf(miss.y) < tolerance * (1 + r2)) return true;
    }
    return false;
  }

  /// The angle from the axis of the ray that lands `radius` from the centre, or infinity. Kannala and Brandt 2006.
  SUNDOG_HD float fisheye_angle(float radius) const {
    float angle = radius;
    SUNDOG_NO_UNROLL
    for (int step = 0; step < max_steps; ++step) {
      const float a2 = angle * angle, miss = fisheye_radius(angle) - radius;
      const float rise = 1 + a2 * (3 * k1 + a2 * (5 * k2 + a2 * (7 * p1 + a2 * 9 * p2)));
      angle = rise > 0 ? max(angle - miss / rise, 0.0f) : 0.8f * angle;
      if (rise > 0 && fabsf(miss) < tolerance * (1 + a2)) return angle;
    }
    return infinity;
  }
};

}  // namespace sundog
