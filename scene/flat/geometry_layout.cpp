#include "scene/flat/geometry_layout.h"

#include <algorithm>

namespace sundog {
namespace {

class LayoutMaker {
 public:
  LayoutMaker(const Scene& scene, Warnings& warnings) : scene_(scene), warnings_(warnings) {}

  GeometryLayout make() {
    std::vector<std::vector<ShapeGroup::Copy>> still(scene_.objects.size()), moving(scene_.objects.size());
    for (uint32_t index = 0; index < scene_.instances.size(); ++index) {
      const Instance& instance = scene_.instances[index];
      const std::vector<Shape>& shapes = scene_.objects[instance.object].shapes;
      if (shapes.empty() || !is_placeable(shapes.front(), instance.to_world)) continue;
      const bool is_blurred =
          scene_.settings.needs_motion() && (instance.motion || std::ranges::any_of(shapes, [](const Shape& shape) {
                                               return shape.deformation != nullptr;
                                             }));
      const bool moves = (instance.is_dynamic || is_blurred) && can_move(instance);
      if (is_blurred && !moves)
        warnings_.add(shapes.front().source,
                      "an object that holds a medium, or has a squashed sphere among its shapes, is not blurred");
      (moves ? moving : still)[instance.object].push_back({instance.to_world,
                                                           instance.label != no_index ? instance.label : index,
                                                           is_blurred && moves ? instance.motion : nullptr});
    }
    for (uint32_t object = 0; object < still.size(); ++object) {
      add_object(object, std::move(still[object]), false);
      add_object(object, std::move(moving[object]), true);
    }
    return std::move(layout_);
  }

 private:
  bool is_boundary(const Shape& shape) const {
    return scene_.materials[shape.appearance.material].kind == MaterialKind::Boundary;
  }

  /// A ray must find its way out of a solid, and where two solids touch, their faces look like twins.
  bool needs_both_sides(const Appearance& look) const {
    const Material& material = scene_.materials[look.material];
    return material.is_solid() || material.has_subsurface() || material.kind == MaterialKind::Boundary ||
           look.fill != no_index || (look.emits() && look.emission.is_two_sided);
  }

  bool is_placeable(const Shape& shape, const Transform& transform) {
    if (is_invertible(transform)) return true;
    warnings_.add(shape.source, "skipped geometry whose transform is singular");
    return false;
  }

  /// Boundaries and fills have trees of their own, and a sphere that is a light must stay round.
  bool can_move(const Instance& instance) const {
    return std::ranges::none_of(scene_.objects[instance.object].shapes, [&](const Shape& shape) {
      const bool is_round = !shape.mesh || shape.mesh->is_point_cloud();
      return is_boundary(shape) || shape.appearance.fill != no_index ||
             (!shape.mesh && !is_similarity(shape.to_object)) ||
             (is_round && shape.appearance.emits() && !is_similarity(instance.to_world));
    });
  }

  void add(ShapeGroup& group, ShapeOrigin origin, const Transform& transform, bool may_cut_away) const {
    const Shape& shape = origin.in(scene_);
    const Appearance& look = shape.appearance;
    group.origins.push_back(origin);
    group.forms.push_back(
        {.mesh = shape.mesh,
         .radius = shape.radius,
         .transform = transform,
         .fill = look.fill,
         .is_filtered = look.is_cut_out() || look.clarity.value > 0 || (shape.mesh && !shape.mesh->alphas.empty()),
         .is_flipped = shape.is_flipped,
         .is_one_sided = shape.is_one_sided,
         .may_cut_away = may_cut_away,
         .uses_vertex_colors = shape.uses_vertex_colors,
         .emits = look.emits(),
         .is_boundary = is_boundary(shape),
         .culls_twins = shape.mesh && !shape.mesh->has_twin.empty() && !needs_both_sides(look),
         .is_lamp = shape.is_lamp,
         .visibility = {shape.visibility.is_seen, shape.visibility.casts_shadow},
         .is_decal = look.is_blended || look.is_cut_out()});
  }

  void add_object(uint32_t object, std::vector<ShapeGroup::Copy> copies, bool moves) {
    if (copies.empty()) return;
    ShapeGroup shared{.copies = std::move(copies)};
    const std::vector<Shape>& shapes = scene_.objects[object].shapes;
    for (uint32_t index = 0; index < shapes.size(); ++index) {
      const Shape& shape = shapes[index];
      if ((shape.mesh && shape.mesh->primitives() == 0) || !is_placeable(shape, shape.to_object)) continue;
      const bool can_share = !shape.appearance.emits() && (shape.mesh || is_similarity(shape.to_object));
      if (moves || (shared.copies.size() > 1 && can_share)) {
        add(shared, {object, index}, shape.to_object, moves);
        if (moves && scene_.settings.needs_motion()) shared.forms.back().deformation = shape.deformation;
      } else {
        for (const auto& [transform, instance, motion] : shared.copies)
          add_to_world({object, index, instance}, transform * shape.to_object);
      }
    }
    if (!shared.forms.empty()) (moves ? layout_.moving : layout_.still).push_back(std::move(shared));
  }

  void add_to_world(ShapeOrigin origin, const Transform& transform) {
    const Shape& shape = origin.in(scene_);
    if (shape.mesh || is_similarity(transform)) {
      add(layout_.still.front(), origin, transform, true);
    } else if (!shape.appearance.emits()) {  // an ellipsoid is an instance of a sphere
      add(layout_.still.emplace_back(ShapeGroup{.copies = {{transform, origin.instance}}}), origin, {}, false);
    } else {
      warnings_.add(shape.source, "an emissive sphere under unequal scale is rendered as triangles");
      add(layout_.still.front(), origin, transform, false);
    }
  }

  const Scene& scene_;
  Warnings& warnings_;
  GeometryLayout layout_{.still = {{}}};
};

Locus locate_form(const ShapeForm& form) {
  if (!form.mesh) return Locus{{}, form.radius}.placed(form.transform);
  const Mesh& mesh = *form.mesh;
  Boxd box;
  const size_t count = mesh.primitives();
  for (size_t i = 0; i < count; i += 1 + count / 16) {
    const Triangle corners = mesh.is_point_cloud() ? splat(static_cast<uint32_t>(i)) : mesh.triangles[i];
    for (int corner = 0; corner < 3; ++corner) box.grow(form.transform.point(mesh.position(corners[corner])));
  }
  return {box.center(), length(box.size())};
}

}  // namespace

GeometryLayout lay_out_geometry(const Scene& scene, Warnings& warnings) { return LayoutMaker(scene, warnings).make(); }

std::vector<Locus> locate(std::span<const ShapeForm> forms) {
  std::vector<Locus> loci(forms.size());
  std::ranges::transform(forms, loci.begin(), locate_form);
  return loci;
}

Vec3d choose_origin(std::vector<Locus> loci) {
  std::erase_if(loci, [](const Locus& locus) { return !is_finite(locus.point) || !is_finite(locus.size); });
  if (loci.empty()) return {};
  const auto median = [&loci](const auto& measure) {
    const auto middle = loci.begin() + static_cast<std::ptrdiff_t>((loci.size() - 1) / 2);
    std::ranges::nth_element(loci, middle, {}, measure);
    return measure(*middle);
  };
  Vec3d center{};
  for (int axis = 0; axis < 3; ++axis)
    center.set(axis, median([axis](const Locus& locus) { return locus.point[axis]; }));
  const double extent = median([center](const Locus& locus) { return length(locus.point - center) + locus.size; });
  return length(center) > 8 * extent ? center.as<float>().as<double>() : Vec3d{};
}

void move_origin(std::span<ShapeForm> forms, Vec3d origin) {
  for (ShapeForm& form : forms) form.transform = translation(-origin) * form.transform;
}

}  // namespace sundog
