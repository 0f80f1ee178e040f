// How the guide changes the directions in which one vertex scatters. Mueller, Gross and Novak 2017, "Practical Path
// Guiding for Efficient Light-Transport Simulation", with a grid of bins in place of their quadtree.
#pragma once

#include "shaders/scatter_point.h"

namespace sundog {

/// Of a matte vertex's directions, so many follow the guide.
constexpr float max_guided_share = 0.8f;

class Steering {
 public:
  template <class Point>
  SUNDOG_HD Steering(const GuideView& guide, const Point& point)
      : outline(point.outline()),
        root(point.guide_root(outline.breadth)),
        index(guide.octant_at(static_cast<uint32_t>(root), point.position()) / 8),
        cell(load_constant(guide.cells[index])),
        share(cell.scattered > 0 ? max_guided_share * outline.breadth : 0) {}

  SUNDOG_HD float guide_pdf(const GuideView& guide, Vec2 on_map) const {
    return share > 0 ? guide.directions.density(index, on_map) * uniform_sphere_pdf : 0;
  }

  SUNDOG_HD bool is_in_medium() const { return root >= GuideRoot::DirectedMedium; }

  /// How much more often than by the BSDF alone a direction is taken. `bsdf_pdf` is 0 for a specular one. In a medium
  /// that depends on a depth which light paths do not know, so both kinds of path take it to be 1.
  SUNDOG_HD float preference(const GuideView& guide, Vec3 direction, float bsdf_pdf) const {
    if (is_in_medium()) return 1;
    return mix(1, bsdf_pdf > 0 ? guide_pdf(guide, direction_to_map(MapLayout::EqualArea, direction)) / bsdf_pdf : 0,
               share);
  }

  /// What an error weighs in a pixel that shows this vertex.
  SUNDOG_HD float error_weight(const GuideView& guide, float throughput) const {
    const float brightness = cell.mean > 0 ? throughput * outline.albedo * cell.mean : guide.level;
    return inverse_sqrt(square(brightness / guide.level) + square(GuideView::darkness)) / guide.level;
  }

  const BsdfOutline outline;
  const GuideRoot root;
  const uint32_t index;
  const GuideCell cell;
  const float share;  ///< Of the directions, which follow the guide and not the BSDF.
};

}  // namespace sundog
