#include "scene/flat/flat_solids.h"

#include <algorithm>
#include <set>

#include "scene/motion.h"

namespace sundog {
namespace {

/// A solid with a wider gap is taken for a sheet, such as a window, which a path would never leave again.
constexpr double max_container_gap = 0.02, max_unnoticed_gap = 1e-3;

bool absorbs(const Material& material) {
  return material.kind == MaterialKind::Principled && !is_black(material.principled.absorption);
}

/// Also within mixes, whose parts come before them.
std::vector<bool> find_subsurface(std::span<const Material> materials) {
  std::vector<bool> found;
  for (const Material& own : materials)
    found.push_back(own.kind == MaterialKind::Mix ? found[own.mix.first] || found[own.mix.second]
                                                  : own.has_subsurface());
  return found;
}

/// For each material, the first that is the same within.
std::vector<uint32_t> find_solids(std::span<const Material> materials) {
  std::map<std::tuple<float, std::array<float, 4>, int, uint32_t>, uint32_t> firsts;
  std::vector<uint32_t> solids(materials.size(), no_index);
  for (uint32_t i = 0; i < min<size_t>(materials.size(), 0xffff); ++i) {
    const Material& own = materials[i];
    if (!own.is_solid() || !own.nests || (own.ior() < 1 && !absorbs(own))) continue;
    const Principled layers = own.kind == MaterialKind::Principled ? own.principled : Principled{};
    const auto [red, green, blue] = layers.absorption;
    solids[i] =
        firsts.try_emplace({own.ior(), {red, green, blue, layers.dispersion}, own.priority, own.eta_spectrum}, i)
            .first->second;
  }
  return solids;
}

/// Whether any two of different materials do. Where there are very many near each other, it takes that to be so.
bool any_overlap(std::vector<std::pair<Boxd, uint32_t>> boxes) {
  std::ranges::sort(boxes, {}, [](const auto& entry) { return entry.first.low.x; });
  size_t tests_left = 1 << 22;
  for (auto one = boxes.begin(); one != boxes.end(); ++one) {
    const Boxd near{one->first.low - one->first.size() * 1e-4, one->first.high + one->first.size() * 1e-4};
    for (auto other = one + 1; other != boxes.end() && other->first.low.x <= near.high.x; ++other) {
      const bool meets = min_component(min(near.high, other->first.high) - max(near.low, other->first.low)) >= 0;
      if (--tests_left == 0 || (meets && one->second != other->second)) return true;
    }
  }
  return false;
}

}  // namespace

Closure::Closure(const Mesh& mesh) {
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3d a = mesh.position(triangle.x), b = mesh.position(triangle.y), c = mesh.position(triangle.z);
    if (!is_finite(a + b + c)) continue;
    const Vec3d normal = cross(b - a, c - a) / 2.0, center = (a + b + c) / 3.0;
    area += length(normal);
    facing += normal;
    moments = {madd(normal, center.x, moments.x), madd(normal, center.y, moments.y), madd(normal, center.z, moments.z)};
    for (const Vec3d& corner : {a, b, c}) bounds.grow(corner);
  }
}

Closure& Closure::operator+=(const Closure& more) {
  area += more.area;
  facing += more.facing;
  moments = {moments.x + more.moments.x, moments.y + more.moments.y, moments.z + more.moments.z};
  bounds.grow(more.bounds);
  return *this;
}

double Closure::gap() const {
  if (!(area > 0)) return 0;
  const Vec3d center = bounds.center(), x = moments.x - facing * center.x, y = moments.y - facing * center.y,
              z = moments.z - facing * center.z;
  const double volume = (x.x + y.y + z.z) / 3;
  const double uneven =
      length(x - Vec3d{volume, 0, 0}) + length(y - Vec3d{0, volume, 0}) + length(z - Vec3d{0, 0, volume});
  return (length(facing) + uneven / length(bounds.size())) / area;
}

const Closure& FlatSolids::closure_of(const std::shared_ptr<const Mesh>& mesh, const FlatSolids* earlier) {
  const auto [found, is_new] = closures_.try_emplace(mesh);
  if (is_new && mesh)
    found->second =
        earlier != nullptr && earlier->closures_.contains(mesh) ? earlier->closures_.at(mesh) : Closure(*mesh);
  return found->second;
}

FlatSolids::FlatSolids(const Scene& scene, std::span<const ShapeOrigin> origins, std::span<const Material> materials,
                       std::span<ShapeRecord> shapes, const FlatSolids* earlier, Warnings& warnings) {
  const std::vector<bool> walks = find_subsurface(materials);
  const std::vector<uint32_t> solids = find_solids(materials);
  const auto may_contain = [&](uint32_t index) { return solids[index] != no_index; };
  // An object's shapes of one solid, or all that have subsurface scattering, may close one another.
  const auto key_of = [&](uint32_t object, uint32_t material) {
    return std::pair(object, walks[material] ? no_index : solids[material]);
  };
  std::map<std::pair<uint32_t, uint32_t>, Closure> wholes;
  for (uint32_t object = 0; object < scene.objects.size(); ++object) {
    for (const Shape& shape : scene.objects[object].shapes) {
      if (const uint32_t material = shape.appearance.material; walks[material] || may_contain(material))
        wholes[key_of(object, material)] += closure_of(shape.mesh, earlier);
    }
  }

  std::set<uint32_t> containers;
  for (size_t i = 0; i < shapes.size(); ++i) {
    ShapeRecord& shape = shapes[i];
    const uint32_t index = shape.appearance.material;
    const Material& material = materials[index];
    const bool is_mesh = i < origins.size();
    const double gap =
        is_mesh && (walks[index] || may_contain(index))
            ? min(wholes[key_of(origins[i].object, index)].gap(), closure_of(origins[i].in(scene).mesh, earlier).gap())
            : 0;
    shape.solid = solids[index];
    shape.is_container = may_contain(index) && (gap < max_container_gap || material.priority != 0);
    if (shape.is_container) containers.insert(index);
    has_containers_ |= may_contain(index) && absorbs(material);
    has_subsurface_ |= shape.has_subsurface = walks[index] && is_mesh;
    if (walks[index] && !is_mesh)
      warnings.add("an isosurface", "its subsurface scattering is rendered as diffuse reflection");
    if (shape.has_subsurface && gap > max_unnoticed_gap)
      warnings.add(origins[i].in(scene).source.empty() ? "the scene" : origins[i].in(scene).source,
                   "a mesh with subsurface scattering is open, so its medium goes on beyond the opening");
    has_panes_ |= shape.is_pane =
        material.is_pane() && is_mesh && shape.appearance.media.inside == shape.appearance.media.outside;
    has_thin_panes_ |= shape.is_pane && material.is_thin_glass();
    has_holdouts_ |= shape.is_holdout = is_mesh && origins[i].in(scene).visibility.is_holdout;
  }
  if (!has_containers_ && containers.size() < 2) return;
  std::vector<std::pair<Boxd, uint32_t>> boxes;
  for (const Instance& instance : scene.instances) {
    for (const Shape& shape : scene.objects[instance.object].shapes) {
      if (!containers.contains(shape.appearance.material)) continue;
      const Boxd box =
          shape.mesh ? closure_of(shape.mesh, earlier).bounds : Boxd{splat(-shape.radius), splat(shape.radius)};
      boxes.emplace_back(transformed(box, instance.to_world * shape.to_object), shape.appearance.material);
    }
  }
  // A clear solid by itself always has air around it.
  has_containers_ = has_containers_ || (scene.settings.shutter.is_used() && has_motion(scene)) || any_overlap(boxes);
  for (size_t i = 0; has_containers_ && i < boxes.size(); ++i) container_bounds_.push_back(boxes[i].first);
}

void FlatSolids::add_to(SceneView& view) const {
  view.has_containers = has_containers_;
  view.has_subsurface = has_subsurface_;
  view.has_panes = has_panes_;
  view.has_thin_panes = has_thin_panes_;
  view.has_holdouts = has_holdouts_;
}

bool FlatSolids::may_contain(Vec3d point) const {
  return std::ranges::any_of(container_bounds_, [point](const Boxd& box) {
    return min_component(min(point - box.low, box.high - point)) >= 0;
  });
}

}  // namespace sundog
