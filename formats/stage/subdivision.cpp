// Subdivision surfaces, through OpenSubdiv.
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <algorithm>

#include "formats/stage/polygons.h"

namespace sundog::stage {
namespace {

namespace far = OpenSubdiv::Far;
namespace sdc = OpenSubdiv::Sdc;

/// OpenSubdiv counts a face's corners and a point's faces in 16 bits, and its work grows with their square.
constexpr int max_valence = 4096;

// NOLINTBEGIN(readability-identifier-naming): OpenSubdiv's
struct Weighted {
  void Clear() { value = {}; }
  void AddWithWeight(const Weighted& other, float weight) { value += other.value * weight; }

  Vec3 value;
};
// NOLINTEND(readability-identifier-naming)

/// Refines level by level with step(level, from, to), and then with step(0, from, to) moves them to the limit.
template <class Count, class Step>
std::vector<Vec3> refined_values(const std::vector<Vec3>& values, int levels, Count count, Step step) {
  std::vector<Weighted> now(values.size());
  std::ranges::transform(values, now.begin(), [](Vec3 value) { return Weighted{value}; });
  for (int level = 1; level <= levels + 1; ++level) {
    std::vector<Weighted> next(count(std::min(level, levels)));
    step(level > levels ? 0 : level, now, next);
    now = std::move(next);
  }
  std::vector<Vec3> result(now.size());
  std::ranges::transform(now, result.begin(), &Weighted::value);
  return result;
}

sdc::Options options_of(const Polygons& cage) {
  using enum sdc::Options::FVarLinearInterpolation;
  constexpr Named<sdc::Options::FVarLinearInterpolation> rules[] = {{"none", FVAR_LINEAR_NONE},
                                                                    {"cornersOnly", FVAR_LINEAR_CORNERS_ONLY},
                                                                    {"cornersPlus2", FVAR_LINEAR_CORNERS_PLUS2},
                                                                    {"boundaries", FVAR_LINEAR_BOUNDARIES},
                                                                    {"all", FVAR_LINEAR_ALL}};
  sdc::Options options;
  options.SetVtxBoundaryInterpolation(cage.boundary == "none"       ? sdc::Options::VTX_BOUNDARY_NONE
                                      : cage.boundary == "edgeOnly" ? sdc::Options::VTX_BOUNDARY_EDGE_ONLY
                                                                    : sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
  options.SetFVarLinearInterpolation(find_named(rules, cage.attribute_boundary).value_or(FVAR_LINEAR_CORNERS_PLUS1));
  return options;
}

std::unique_ptr<far::TopologyRefiner> make_refiner(const Polygons& cage) {
  std::vector<int> edges, corners;
  std::vector<float> edge_weights, corner_weights;
  for (const auto& [from, to, sharpness] : cage.creases) {
    from == to ? corners.push_back(from) : void(edges.insert(edges.end(), {from, to}));
    (from == to ? corner_weights : edge_weights).push_back(sharpness);
  }
  std::vector<far::TopologyDescriptor::FVarChannel> channels;
  for (const auto& [values, indices] : cage.attributes) {
    if (indices.empty()) continue;
    channels.emplace_back().numValues = static_cast<int>(values.size());
    channels.back().valueIndices = indices.data();
  }
  far::TopologyDescriptor mesh;
  mesh.numVertices = static_cast<int>(cage.points.size());
  mesh.numFaces = static_cast<int>(cage.sizes.size());
  mesh.numVertsPerFace = cage.sizes.data();
  mesh.vertIndicesPerFace = cage.corners.data();
  mesh.numCreases = static_cast<int>(edge_weights.size());
  mesh.creaseVertexIndexPairs = edges.data();
  mesh.creaseWeights = edge_weights.data();
  mesh.numCorners = static_cast<int>(corners.size());
  mesh.cornerVertexIndices = corners.data();
  mesh.cornerWeights = corner_weights.data();
  mesh.numFVarChannels = static_cast<int>(channels.size());
  mesh.fvarChannels = channels.data();
  const bool is_loop = cage.scheme == "loop" && std::ranges::count(cage.sizes, 3) == std::ssize(cage.sizes);
  using Factory = far::TopologyRefinerFactory<far::TopologyDescriptor>;
  return std::unique_ptr<far::TopologyRefiner>(
      Factory::Create(mesh, Factory::Options(is_loop ? sdc::SCHEME_LOOP : sdc::SCHEME_CATMARK, options_of(cage))));
}

}  // namespace

Polygons subdivided(Polygons cage, int levels, const std::string& place) {
  if (!cage.is_subdivided() || cage.corners.empty()) return cage;
  cage.attributes[Polygons::Normals] = {};
  cage.smooth_degrees = 40;  // so that creases stay sharp
  if (levels == 0) return cage;
  // It prints what it objects to, and a command's output must stay its own.
  [[maybe_unused]] static const bool is_quiet =
      (far::SetErrorCallback([](far::ErrorType, const char*) {}), far::SetWarningCallback([](const char*) {}), true);
  std::vector<int> valences(cage.points.size());
  for (const int point : cage.corners) ++valences[point];
  const bool is_possible =
      std::ranges::min(cage.sizes) >= 3 && max(std::ranges::max(cage.sizes), std::ranges::max(valences)) <= max_valence;
  const std::unique_ptr<far::TopologyRefiner> refiner = is_possible ? make_refiner(cage) : nullptr;
  if (!refiner)
    fail(
        "{}: it cannot be subdivided, since a face has fewer than 3 corners or a face or a point over {}; use "
        "--subdivide 0",
        place, max_valence);
  far::TopologyRefiner::UniformOptions uniform(levels);
  uniform.fullTopologyInLastLevel = true;
  refiner->RefineUniform(uniform);

  const far::PrimvarRefiner values(*refiner);
  const far::TopologyLevel& last = refiner->GetLevel(levels);
  Polygons fine{.material_count = cage.material_count,
                .is_left_handed = cage.is_left_handed,
                .smooth_degrees = cage.smooth_degrees};
  fine.points = refined_values(
      cage.points, levels, [&](int level) { return refiner->GetLevel(level).GetNumVertices(); },
      [&](int level, const auto& from, auto& to) {
        level > 0 ? values.Interpolate(level, from, to) : values.Limit(from, to);
      });
  for (int face = 0; face < last.GetNumFaces(); ++face) {
    const far::ConstIndexArray points = last.GetFaceVertices(face);
    fine.sizes.push_back(points.size());
    fine.corners.insert(fine.corners.end(), points.begin(), points.end());
    int parent = face;
    for (int level = levels; level > 0; --level) parent = refiner->GetLevel(level).GetFaceParentFace(parent);
    fine.materials.push_back(last.IsFaceHole(face) ? -1 : cage.materials[parent]);
  }
  for (int slot = 0, channel = 0; slot < Polygons::Slots; ++slot) {
    if (cage.attributes[slot].indices.empty()) continue;
    auto& [own_values, indices] = fine.attributes[slot];
    own_values = refined_values(
        cage.attributes[slot].values, levels,
        [&](int level) { return refiner->GetLevel(level).GetNumFVarValues(channel); },
        [&](int level, const auto& from, auto& to) {
          level > 0 ? values.InterpolateFaceVarying(level, from, to, channel)
                    : values.LimitFaceVarying(from, to, channel);
        });
    for (int face = 0; face < last.GetNumFaces(); ++face)
      std::ranges::copy(last.GetFaceFVarValues(face, channel), std::back_inserter(indices));
    ++channel;
  }
  return fine;
}

}  // namespace sundog::stage
