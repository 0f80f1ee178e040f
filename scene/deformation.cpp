#include "scene/deformation.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace sundog {
namespace {

using VertexNumbers = std::vector<uint32_t>;

/// Whether the triangles are the same under these numbers for their vertices. A polygon that bends may be cut in
/// another way, so it is enough that each corner is among those of the triangles nearby in the list.
bool have_same_faces(const Mesh& a, const VertexNumbers& in_a, const Mesh& b, const VertexNumbers& in_b) {
  constexpr size_t reach = 32;
  if (a.triangles.size() != b.triangles.size()) return false;
  for (size_t i = 0; i < a.triangles.size(); ++i) {
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t vertex = in_a[a.triangles[i][corner]];
      const auto has_it = [&](const Triangle& other) {
        return in_b[other.x] == vertex || in_b[other.y] == vertex || in_b[other.z] == vertex;
      };
      const size_t first = i - min(i, reach);
      if (!has_it(b.triangles[i]) &&
          std::ranges::none_of(std::span(b.triangles).subspan(first, min(2 * reach, b.triangles.size() - first)),
                               has_it))
        return false;
    }
  }
  return true;
}

/// Vertices in one place get one number.
VertexNumbers number_places(const Mesh& mesh) {
  std::map<std::array<uint32_t, 3>, uint32_t> places;
  VertexNumbers numbers;
  for (const Vec3& at : mesh.positions)
    numbers.push_back(
        places.try_emplace({float_bits(at.x), float_bits(at.y), float_bits(at.z)}, static_cast<uint32_t>(places.size()))
            .first->second);
  return numbers;
}

/// Each vertex's counterpart, or nothing. Importers split a point where its normals differ, which the pose may change.
std::optional<VertexNumbers> match_vertices(const Mesh& own, const Mesh& later) {
  VertexNumbers matches(own.positions.size());
  std::iota(matches.begin(), matches.end(), 0);
  if (own.positions.size() == later.positions.size() && have_same_faces(own, matches, later, matches)) return matches;
  const VertexNumbers ours = number_places(own), theirs = number_places(later);
  if (own.triangles.empty() || later.triangles.empty() || std::ranges::max(ours) != std::ranges::max(theirs) ||
      !have_same_faces(own, ours, later, theirs))
    return std::nullopt;
  std::multimap<uint32_t, uint32_t> at_place;
  for (uint32_t i = 0; i < theirs.size(); ++i) at_place.emplace(theirs[i], i);
  for (uint32_t i = 0; i < ours.size(); ++i) {
    const auto [first, end] = at_place.equal_range(ours[i]);
    matches[i] =
        std::ranges::max_element(first, end, {}, [&](const auto& entry) {
          return own.normals.empty() || later.normals.empty() ? 0 : dot(own.normals[i], later.normals[entry.second]);
        })->second;
  }
  return matches;
}

/// This shape's mesh with the positions and normals of the other's. Null if they do not match.
std::shared_ptr<const Mesh> posed_as(const Shape& shape, const Shape& other) {
  const Mesh &own = *shape.mesh, &later = *other.mesh;
  if (shape.to_object == other.to_object &&
      (&own == &later || (own.origin == later.origin && own.positions.size() == later.positions.size() &&
                          own.normals.size() == later.normals.size() && own.triangles == later.triangles)))
    return other.mesh;
  const std::optional<VertexNumbers> matches = match_vertices(own, later);
  if (!matches) return nullptr;
  const Transform change = translation(-own.origin) * inverse(shape.to_object) * other.to_object,
                  undo = inverse(change);
  const auto mesh = std::make_shared<Mesh>(own);
  for (uint32_t i = 0; i < own.positions.size(); ++i) {
    mesh->positions[i] = change.point(later.position((*matches)[i])).as<float>();
    if (!own.normals.empty() && !later.normals.empty())
      mesh->normals[i] = undo.transposed(later.normals[(*matches)[i]].as<double>()).as<float>();
  }
  return mesh;
}

}  // namespace

std::shared_ptr<const Deformation> deformation_of(const Shape& shape, std::span<const double> frames,
                                                  std::span<const Shape* const> others, Warnings& warnings) {
  Deformation deformation;
  bool changes = false;
  for (size_t i = 0; i < frames.size() && shape.mesh; ++i) {
    const std::shared_ptr<const Mesh> mesh =
        others[i] != nullptr && others[i]->mesh ? posed_as(shape, *others[i]) : nullptr;
    if (!mesh) {
      warnings.add(shape.source, "a mesh's topology changes around this frame, so its deformation is not blurred");
      return nullptr;
    }
    deformation.keys.push_back({frames[i], mesh});
    changes |= mesh != shape.mesh && mesh->positions != shape.mesh->positions;
  }
  return changes ? std::make_shared<Deformation>(std::move(deformation)) : nullptr;
}

std::shared_ptr<const Mesh> mesh_after(const Deformation& deformation, double frames) {
  const auto& keys = deformation.keys;
  const auto after = std::ranges::upper_bound(keys.begin() + 1, keys.end() - 1, frames, {}, &Deformation::Key::frames);
  const auto share = static_cast<float>((frames - after[-1].frames) / (after->frames - after[-1].frames));
  if (share == 0 || share == 1) return share == 0 ? after[-1].mesh : after->mesh;
  const auto mesh = std::make_shared<Mesh>(*after[-1].mesh);
  for (const auto list : {&Mesh::positions, &Mesh::normals})
    std::ranges::transform(*mesh.*list, *after->mesh.*list, (*mesh.*list).begin(),
                           [share](Vec3 a, Vec3 b) { return mix(a, b, share); });
  return mesh;
}

}  // namespace sundog
