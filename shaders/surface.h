// The geometry at a point on a surface, and rays that leave it.
#pragma once

#include "bvh/traversal.h"
#include "scene/flat/scene_view.h"

namespace sundog {

struct Surface {
  Vec3 position{};
  Vec3 normal{};         ///< Geometric, pointing outside.
  Vec3 smooth_normal{};  ///< Interpolated, on the same side.
  Vec3 du{}, dv{};       ///< The position's derivatives along the texture coordinates.
  Vec2 uv{};
  Rgb color{1, 1, 1};
  float clearance = 0;  ///< How far along the normal rounding may have put the position, or a later test of it.
  uint32_t shape = 0, number = 0;
  bool is_sphere = false;
  bool is_hollow = false;  ///< A sphere whose outside is its interior.
  Vec2 second_uv{};
  Vec3 tangent{}, bitangent{};  ///< The mesh's own, or zero.
  float alpha = 1;
  Vec2 bulge{};  ///< How far the surface that the smooth normals describe stands out from the front, and from the back.
};

/// The normals of a triangle that deforms, in place of its vertices' own.
struct MovedNormals {
  bool are_given = false;
  Vec3 a{}, b{}, c{};
};

SUNDOG_HD bool is_on_mesh(const SceneView& scene, const Hit& hit) { return hit.leaf < scene.surfaces.leaves.size; }

SUNDOG_HD uint32_t shape_of(const SceneView& scene, const Hit& hit) {
  return scene.surfaces.leaves[hit.leaf].owner() + scene.surfaces.owner_offset(hit.instance);
}

/// Position and geometric normal alone. The error bound follows van Antwerpen 2023, "Solving Self-Intersection
/// Artifacts in DirectX Raytracing": one term for the position's size, and one for the triangle's.
SUNDOG_HD Surface triangle_geometry(const Leaf& leaf, Vec3 weights) {
  const Vec3 first = leaf.corner(0), edge1 = leaf.corner(1) - first, edge2 = leaf.corner(2) - first;
  const Vec3 winding = normalize_or(cross(edge1, edge2), {0, 0, 1});
  Surface surface{.position = first + madd(edge1, weights.y, edge2 * weights.z),
                  .normal = leaf.flags() & LeafFlag::flipped ? -winding : winding,
                  .du = edge1,
                  .dv = edge2,
                  .shape = leaf.owner(),
                  .number = leaf.number()};
  surface.clearance = rounding_error * dot(abs(winding), madd(max(abs(edge1), abs(edge2)), 12.0f, abs(first) * 4.0f));
  return surface;
}

SUNDOG_HD Surface sphere_geometry(const Leaf& leaf, Vec3 point) {
  const Vec3 radial = normalize_or(point - leaf.center(), {0, 0, 1});
  const bool is_hollow = (leaf.flags() & LeafFlag::flipped) != 0;
  return {.position = madd(radial, leaf.radius(), leaf.center()),
          .normal = is_hollow ? -radial : radial,
          .clearance = rounding_error * (4 * dot(abs(radial), abs(leaf.center())) + 16 * leaf.radius()),
          .shape = leaf.owner(),
          .number = leaf.number(),
          .is_sphere = true,
          .is_hollow = is_hollow};
}

/// Hanika 2021, "Hacking the Shadow Terminator". The surface's derivatives are still its edges.
SUNDOG_HD Vec2 bulge_of(const Surface& surface, Vec3 weights, Vec3 a, Vec3 b, Vec3 c) {
  // Normals that lean further round off a corner, and describe no surface.
  if (min_component(abs(Vec3{dot(a, surface.normal), dot(b, surface.normal), dot(c, surface.normal)})) < 0.7f)
    return {};
  const Vec3 place = madd(surface.du, weights.y, surface.dv * weights.z);
  const auto height = [&](Vec3 corner, Vec3 normal) {
    return dot(corner - place, normal) * dot(normal, surface.normal);
  };
  const Vec3 heights{height({}, a), height(surface.du, b), height(surface.dv, c)};
  return {dot(max(heights, splat(0.0f)), weights), dot(max(-heights, splat(0.0f)), weights)};
}

SUNDOG_HD void add_triangle_attributes(const SceneView& scene, Vec3 weights, const MovedNormals& moved,
                                       Surface& surface) {
  const ShapeRecord& shape = scene.shapes[surface.shape];
  Vec2 uvs[3] = {default_uv(0), default_uv(1), default_uv(2)};
  surface.smooth_normal = surface.normal;
  if (shape.has_normals || shape.has_uvs || shape.has_colors) {
    const Vector3<uint32_t> corners = scene.triangles[surface.number];
    const Vertex a = load_constant(scene.vertices[corners.x]), b = load_constant(scene.vertices[corners.y]);
    const Vertex c = load_constant(scene.vertices[corners.z]);
    if (shape.has_uvs) {
      uvs[0] = a.uv;
      uvs[1] = b.uv;
      uvs[2] = c.uv;
    }
    if (shape.has_colors)
      surface.color = combine(unpack_color(a.color), unpack_color(b.color), unpack_color(c.color), weights);
    if (shape.has_normals) {
      const MovedNormals normals = moved.are_given ? moved
                                                   : MovedNormals{true, unpack_normal(a.normal),
                                                                  unpack_normal(b.normal), unpack_normal(c.normal)};
      const Vec3 blend = combine(normals.a, normals.b, normals.c, weights);
      if (scene.lifts_terminator) surface.bulge = bulge_of(surface, weights, normals.a, normals.b, normals.c);
      surface.smooth_normal = normalize_or(dot(blend, surface.normal) < 0 ? -blend : blend, surface.normal);
    }
  }
  const Vec2 step1 = uvs[1] - uvs[0], step2 = uvs[2] - uvs[0];
  surface.uv = uvs[0] + step1 * weights.y + step2 * weights.z;
  const float determinant = step1.x * step2.y - step1.y * step2.x;
  if (fabsf(determinant) > 1e-18f) {  // otherwise the edges stay as the derivatives
    const Vec3 edge1 = surface.du * (1 / determinant), edge2 = surface.dv * (1 / determinant);
    surface.du = madd(edge1, step2.y, edge2 * -step1.y);
    surface.dv = madd(edge2, step1.x, edge1 * -step2.x);
  }
}

SUNDOG_HD void add_triangle_extras(const SceneView& scene, Vec3 weights, Surface& surface) {
  const ShapeRecord& shape = scene.shapes[surface.shape];
  if (!shape.has_extras) return;
  const Vector3<uint32_t> corners = scene.triangles[surface.number] + splat(shape.extra_offset);
  const VertexExtra a = load_constant(scene.extras[corners.x]), b = load_constant(scene.extras[corners.y]);
  const VertexExtra c = load_constant(scene.extras[corners.z]);
  if (shape.has_second_uvs)
    surface.second_uv = a.second_uv + (b.second_uv - a.second_uv) * weights.y + (c.second_uv - a.second_uv) * weights.z;
  const Vec3 alphas = abs(Vec3{a.alpha, b.alpha, c.alpha});
  surface.alpha = alphas.x + (alphas.y - alphas.x) * weights.y + (alphas.z - alphas.x) * weights.z;
  surface.tangent = combine(unpack_normal(a.tangent), unpack_normal(b.tangent), unpack_normal(c.tangent), weights);
  surface.bitangent = cross(surface.smooth_normal, surface.tangent) * copysignf(1, a.alpha);
}

/// pbrt's parametrisation: u goes round the pole, and v from the bottom to the top.
SUNDOG_HD void add_sphere_attributes(const SceneView& scene, float radius, Surface& surface) {
  const Frame& axes = scene.shapes[surface.shape].sphere_axes;
  if (scene.shapes[surface.shape].has_colors)  // a point of a cloud
    surface.color = unpack_color(scene.vertices[scene.triangles[surface.number].x].color);
  const Vec3 p = axes.to_local(surface.is_hollow ? -surface.normal : surface.normal);
  const float ring = max(sqrtf(madd(p.x, p.x, p.y * p.y)), 1e-12f), turns = atan2f(p.y, p.x) * (inverse_pi / 2);
  surface.smooth_normal = surface.normal;
  surface.uv = {turns < 0 ? turns + 1 : turns, 1 - atan2f(ring, p.z) * inverse_pi};
  surface.du = axes.to_world({-p.y, p.x, 0}) * (2 * pi * radius);
  surface.dv = axes.to_world({-p.z * p.x / ring, -p.z * p.y / ring, ring}) * (pi * radius);
}

/// Attributes adds the smooth normal, texture coordinates and colour; Extras what a VertexExtra holds.
enum class Detail : uint8_t { Geometry, Attributes, Extras };

/// `weights` locate the point on a triangle and `point` on a sphere, in the leaf's own space.
template <Detail Wanted = Detail::Extras>
SUNDOG_HD Surface surface_on_leaf(const SceneView& scene, const Leaf& leaf, Vec3 weights, Vec3 point,
                                  uint32_t owner_offset = 0, const MovedNormals& moved = {}) {
  const bool is_sphere = (leaf.flags() & LeafFlag::sphere) != 0;
  Surface surface = is_sphere ? sphere_geometry(leaf, point) : triangle_geometry(leaf, weights);
  surface.shape += owner_offset;
  if (Wanted == Detail::Geometry) return surface;
  if (is_sphere) {
    add_sphere_attributes(scene, leaf.radius(), surface);
  } else {
    add_triangle_attributes(scene, weights, moved, surface);
  }
  surface.second_uv = surface.uv;
  if (Wanted == Detail::Extras && !is_sphere) add_triangle_extras(scene, weights, surface);
  return surface;
}

SUNDOG_HD void move_to_world(const TreeInstance& instance, Surface& surface) {
  const Vec3 local = surface.position, stretched = instance.to_object.transposed(surface.normal);
  const Vec3 normal = normalize_or(stretched, surface.normal);  // its squared length may overflow
  const float stretch = 1 / dot(normal, stretched);
  surface.position = instance.to_world.point(local);
  // Rounding on the way out of the instance, and again when the next ray enters it.
  const float returning = dot(abs(surface.normal), instance.to_object.magnitude(surface.position));
  surface.normal = normal;
  surface.clearance = (surface.clearance + 4 * rounding_error * returning) * stretch +
                      4 * rounding_error * dot(abs(surface.normal), instance.to_world.magnitude(local));
  surface.smooth_normal = normalize_or(instance.to_object.transposed(surface.smooth_normal), surface.normal);
  surface.bulge = surface.bulge * stretch;
  surface.du = instance.to_world.vector(surface.du);
  surface.dv = instance.to_world.vector(surface.dv);
  surface.tangent = instance.to_world.vector(surface.tangent);
  surface.bitangent = instance.to_world.vector(surface.bitangent);
  surface.number += instance.number_offset;
}

/// A hit in the space of its leaf.
struct LocalHit {
  Leaf leaf;
  Vec3 weights, point;
};

/// Repeats the winning test for its barycentrics, which costs less than carrying them through the traversal.
SUNDOG_HD LocalHit local_hit(const BvhView& bvh, Ray ray, const Hit& hit) {
  if (hit.instance != no_index) {
    const Affine to_object = bvh.instance_at(hit.instance, bvh.blend).to_object;
    ray = {.origin = to_object.point(ray.origin), .direction = to_object.vector(ray.direction)};
  }
  const Leaf leaf = bvh.leaf_at(load_constant(bvh.leaves[hit.leaf]), hit.instance, bvh.blend);
  TriangleHit triangle{};
  if (!(leaf.flags() & LeafFlag::sphere))
    intersect_triangle(shear_ray(ray.origin, ray.direction), bvh, bvh.leaves[hit.leaf], hit.instance, bvh.blend,
                       triangle);
  return {leaf, triangle.weights, ray.at(hit.t)};
}

SUNDOG_HD MovedNormals moved_normals(const BvhView& bvh, const Leaf& leaf, uint32_t instance) {
  if (!bvh.moves() || !(leaf.flags() & LeafFlag::swept)) return {};
  const auto at = [&](int corner) {
    return mix(unpack_normal(bvh.swept_corners(leaf, instance, false).rows[corner].tag),
               unpack_normal(bvh.swept_corners(leaf, instance, true).rows[corner].tag), bvh.blend);
  };
  return {true, at(0), at(1), at(2)};
}

template <Detail Wanted = Detail::Extras>
SUNDOG_HD Surface surface_at(const SceneView& scene, const BvhView& bvh, const Ray& ray, const Hit& hit) {
  const auto [leaf, weights, point] = local_hit(bvh, ray, hit);
  Surface surface = surface_on_leaf<Wanted>(scene, leaf, weights, point, bvh.owner_offset(hit.instance),
                                            moved_normals(bvh, leaf, hit.instance));
  if (hit.instance != no_index) move_to_world(bvh.instance_at(hit.instance, bvh.blend), surface);
  return surface;
}

/// The start of a ray: a point clear of its surface, and the primitive that it cannot meet again.
struct alignas(16) RayStart {
  Vec3 origin;
  uint32_t source;
};

SUNDOG_HD RayStart leave(const Surface& surface, Vec3 direction) {
  const bool goes_outside = dot(direction, surface.normal) > 0;
  const bool can_return = surface.is_sphere && goes_outside == surface.is_hollow;
  return {madd(surface.normal, goes_outside ? surface.clearance : -surface.clearance, surface.position),
          can_return ? no_index : surface.number};
}

/// Lets rays through cut-outs. The choice is a hash of ray and primitive, so the order of the tests does not matter.
struct AlphaFilter {
  const SceneView* scene;
  const uint32_t* pixel = nullptr;  ///< The ray's, which is needed only if the scene has several eyes.
  bool is_sharp = false;            ///< Leaves nothing to chance: a surface is there if it covers at least half.

  SUNDOG_HD bool is_seen_from_behind(const Leaf& leaf, const Candidate& hit) const {
    Eye eye = scene->eyes.of_pixel(pixel);
    if (hit.instance != no_index) {
      const Affine& to_object = scene->surfaces.instances[hit.instance].to_object;
      eye.place = madd(to_object.origin, eye.weight, to_object.vector(eye.place));
    }
    return dot(triangle_geometry(leaf, hit.weights).normal, madd(leaf.corner(0), -eye.weight, eye.place)) < 0;
  }

  SUNDOG_HD bool operator()(const Leaf& leaf, const Ray& ray, const Candidate& hit) const {
    const uint32_t owner_offset = scene->surfaces.owner_offset(hit.instance);
    const ShapeRecord& shape = scene->shapes[leaf.owner() + owner_offset];
    const Appearance& look = shape.appearance;
    if (leaf.flags() & LeafFlag::cutaway) {
      if (is_seen_from_behind(leaf, hit)) return false;
      if (!look.is_cut_out() && !shape.has_extras && look.clarity.value == 0) return true;
    }
    const Surface surface = surface_on_leaf(*scene, leaf, hit.weights, hit.point, owner_offset);
    const Textures textures = scene->materials.textures.exact();  // a texture unit would make the traversal spill
    float alpha = look.coverage(textures, surface.uv, surface.second_uv, surface.alpha);
    if (hit.is_for_delta_light) alpha *= 1 - value_at(look.clarity, textures, surface.uv, surface.second_uv);
    if (is_sharp) return alpha >= 0.5f;
    return to_unit(hash(hash(hash(hit.number, ray.origin), ray.direction), hit.point)) < alpha;
  }
};

}  // namespace sundog
