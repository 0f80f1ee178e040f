#if SUNDOG_EMBREE >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "bvh/traversal.h"
#include "scene/flat/flat_scene.h"
#include "tests/support/files.h"
#include "tests/support/geometry.h"

namespace sundog {
namespace {

class Embree {
 public:
  explicit Embree(const std::vector<Leaf>& leaves) {
    RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    auto* corners = static_cast<Vec3*>(
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3), 3 * leaves.size()));
    auto* indices = static_cast<uint32_t*>(
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(Triangle), leaves.size()));
    for (uint32_t i = 0; i < 3 * leaves.size(); ++i) {
      corners[i] = leaves[i / 3].corner(static_cast<int>(i % 3));
      indices[i] = i;
    }
    rtcCommitGeometry(mesh);
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
    rtcAttachGeometry(scene_.get(), mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene_.get());
  }

  /// The ray's t_max on a miss.
  float distance(const Ray& ray) const {
    const auto& [o, t_min, d, t_max] = ray;
    RTCRayHit query{.ray = {o.x, o.y, o.z, t_min, d.x, d.y, d.z, 0, t_max, ~0U},
                    .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
#if SUNDOG_EMBREE >= 4
    rtcIntersect1(scene_.get(), &query);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene_.get(), &context, &query);
#endif
    return query.ray.tfar;
  }

 private:
  std::shared_ptr<RTCDeviceTy> device_{rtcNewDevice("threads=1"), rtcReleaseDevice};
  std::shared_ptr<RTCSceneTy> scene_{rtcNewScene(device_.get()), rtcReleaseScene};
};

/// Two float tracers may differ on a ray within rounding of an edge: one ray in 10,000 is allowed that.
void expect_agreement(const Bvh& bvh, Vec3 center, float scale) {
  HostMemory memory;
  const BvhView view = bvh.view(memory);
  const std::vector<Leaf> leaves = bvh.trees.front().download().leaves;
  const Embree embree(leaves);
  Random random;
  int hits = 0, differences = 0;
  for (int i = 0; i < 100'000; ++i) {
    const Ray ray{.origin = center + random.in_cube(scale), .direction = random.direction()};
    const float ours = traverse<Query::Closest>(view, ray).t, theirs = embree.distance(ray);
    hits += theirs < infinity ? 1 : 0;
    differences += ours == theirs || std::abs(ours - theirs) < 1e-4f * min(ours, theirs) + 1e-6f * scale ? 0 : 1;
  }
  EXPECT_GT(hits, 30'000);
  EXPECT_LE(differences, 10);
}

TEST(Embree, AgreesOnRandomTriangles) {
  Random random;
  expect_agreement(build_bvh({triangle_soup(20'000, random)}), {}, 1);
}

using EmbreeOnRealScenes = SharedDataTest;

TEST_F(EmbreeOnRealScenes, AgreesInTheClassroom) {
  Warnings found;
  expect_agreement(*FlatGeometry(load(data("scenes/classroom/scene-v4.pbrt")), {}, nullptr, found).surfaces,
                   {0, 1.5f, 2}, 1.4f);
}

}  // namespace
}  // namespace sundog
