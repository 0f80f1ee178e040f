#include "bvh/traversal.h"

#include "bvh/wide_tree.h"
#include "core/parallel.h"
#include "tests/support/geometry.h"

namespace sundog {
namespace {

/// Returns how many rays hit.
int expect_brute_force_answers(const BvhInput& input, const std::vector<Ray>& rays) {
  HostMemory memory;
  const Bvh bvh = build_bvh(input);
  const BvhView view = bvh.view(memory);
  int hits = 0, wrong = 0;
  for (const Ray& ray : rays) {
    const Nearest expected = brute_force(input, ray);
    const Hit hit = view.is_plain ? traverse<Query::Closest, true>(view, ray) : traverse<Query::Closest>(view, ray);
    const bool is_right = hit.found() ? hit.t == expected.t && primitive_number(view, hit) == expected.number
                                      : expected.number == no_index;
    if ((!is_right || traverse<Query::Any>(view, ray).found() != hit.found()) && ++wrong < 4) {
      ADD_FAILURE() << ray.origin << " along " << ray.direction << ": " << hit.t << " for " << expected.t;
    }
    hits += hit.found() ? 1 : 0;
  }
  return hits;
}

TEST(Traversal, MatchesBruteForceAtAnySize) {
  Random random;
  for (const int count : {0, 1, 2, 3, 8, 9, 17, 100})
    expect_brute_force_answers({triangle_soup(count, random)}, probing_rays(3000, random));
  EXPECT_GT(expect_brute_force_answers({triangle_soup(5000, random)}, probing_rays(4000, random)), 1500);
}

TEST(Traversal, MatchesBruteForceWithSpheresAndInstances) {
  Random random;
  BvhInput input{triangle_soup(50, random), {triangle_soup(200, random), {}, {sphere_leaf({}, 1, 0, 0, 0)}}};
  for (uint32_t i = 50; i < 80; ++i)
    input.world.push_back(sphere_leaf(random.in_cube(1), random.between(0.01f, 0.2f), i, 0, 0));
  for (uint32_t i = 0; i < 30; ++i) {
    const Transform transform = translation(random.in_cube(1).as<double>()) *
                                rotation(random.between(0, 360), random.direction().as<double>()) *
                                scaling(random.in_cube(0.5f).as<double>());
    input.placements.push_back({i % 3, transform, 1000 * (i + 1)});
  }
  EXPECT_GT(expect_brute_force_answers(input, probing_rays(6000, random)), 1000);
}

TEST(Traversal, HitsRaysThatLieInBoxFaces) {
  BvhInput input{leaves_of(box_mesh(splat(2.0)))};
  std::vector<Ray> rays;
  for (int i = 0; i < 27 * 6 * 2; ++i) {
    Vec3 direction = splat(i % 2 == 0 ? 0.0f : -0.0f);
    direction.set(i / 2 % 3, i / 6 % 2 == 0 ? 1 : -1);
    const Vec3 through = Vec3i{i / 12 % 3, i / 36 % 3, i / 108}.as<float>() - splat(1.0f);
    rays.push_back({.origin = through - direction * 5.0f, .direction = direction});
  }
  EXPECT_EQ(expect_brute_force_answers(input, rays), 27 * 6 * 2);
}

TEST(Traversal, NothingLeaksFromAClosedMesh) {
  for (const auto& [scale, offset] : {std::pair{1.0f, 0.0f}, {1e-4f, 0}, {1e4f, 0}, {1, 1000}}) {
    Mesh mesh = closed_blob();
    for (Vec3& position : mesh.positions) position = position * scale + splat(offset);
    HostMemory memory;
    const Bvh bvh = build_bvh({leaves_of(mesh)});
    const BvhView view = bvh.view(memory);
    Random random;
    int leaks = 0;
    for (int trial = 0; trial < 8; ++trial) {
      const Vec3 origin = random.in_cube(trial == 0 ? 0 : 0.2f * scale) + splat(offset);
      for (const Leaf& leaf : std::span(view.leaves.data, view.leaves.size)) {
        for (int corner = 0; corner < 3; ++corner) {
          for (const Vec3 target :
               {leaf.corner(corner), (leaf.corner(corner) + leaf.corner((corner + 1) % 3)) * 0.5f}) {
            leaks += traverse<Query::Any, true>(view, {.origin = origin, .direction = target - origin}).found() ? 0 : 1;
          }
        }
      }
    }
    EXPECT_EQ(leaks, 0) << "scale " << scale << ", offset " << offset;
  }
}

TEST(Traversal, UnusableRaysMeetNothing) {
  HostMemory memory;
  const Bvh bvh = build_bvh({leaves_of(closed_blob())});
  for (const Ray& ray :
       {Ray{.direction = {}}, Ray{.direction = {NAN, 1, 0}}, Ray{.origin = {infinity, 0, 0}, .direction = {-1, 0, 0}},
        Ray{.direction = {1, 0, 0}, .t_max = NAN}}) {
    EXPECT_FALSE(traverse<Query::Closest>(bvh.view(memory), ray).found());
  }
}

TEST(Triangles, AreMissedWhereTheirTestOverflows) {
  const Leaf leaf = triangle_leaf({1e11f, 0, 0}, {0, 1e11f, 0}, {0, 0, 1e11f}, 0, 0, 0);
  TriangleHit hit{};
  EXPECT_FALSE(intersect_triangle(shear_ray({4e32f, 5e32f, 7e32f}, {-4e20f, -1e20f, -4e20f}), leaf, hit));
}

TEST(Builder, DropsAndCountsUnusablePrimitives) {
  const Bvh bvh = build_bvh(
      {{triangle_leaf({}, {}, {}, 0, 0, 0), triangle_leaf({}, {1, 1, 1}, {2, 2, 2}, 1, 0, 0),
        triangle_leaf({}, {1, 0, 0}, {0, NAN, 0}, 2, 0, 0), triangle_leaf({}, {1, 0, 0}, {0, 1e20f, 0}, 3, 0, 0),
        sphere_leaf({}, 0, 4, 0, 0), triangle_leaf({}, {1, 0, 0}, {0, 1, 0}, 5, 0, 0)}});
  EXPECT_EQ(bvh.dropped, 5U);
  const std::vector<Leaf> leaves = bvh.trees.front().download().leaves;
  ASSERT_EQ(leaves.size(), 1U);
  EXPECT_EQ(leaves[0].number(), 5U);
}

TEST(Builder, GivesTheLowestNumberOfTenThousandIdenticalTriangles) {
  Random random;
  BvhInput input;
  for (uint32_t i = 0; i < 10'000; ++i)
    input.world.push_back(triangle_leaf({-2, -2, 0}, {2, -2, 0}, {0, 2, 0}, (i + 777) % 10'000, 0, 0));
  EXPECT_GT(expect_brute_force_answers(input, probing_rays(60, random)), 5);
}

TEST(Builder, KeepsTheDepthWithinTheStack) {
  BvhInput input;
  std::vector<Box> boxes;
  std::vector<Ray> rays;
  for (uint32_t i = 0; i < 1200; ++i) {
    const float x = 1e-10f * std::pow(1.04f, static_cast<float>(i));
    input.world.push_back(triangle_leaf({x, -x, -x}, {x, x, -x}, {x, 0, x}, i, 0, 0));
    boxes.push_back({{x, -x, -x}, {x, x, x}});
    rays.push_back({.origin = {x * 0.99f, 0, 0}, .direction = {i % 2 == 0 ? 1.0f : -1.0f, 0, 0}});
  }
  EXPECT_EQ(expect_brute_force_answers(input, rays), 1200);
  const auto depth_of = [](const WideTree& tree) {
    std::vector<int> depths(tree.nodes.size(), 1);  // children come after their parents
    for (size_t i = 0; i < depths.size(); ++i)
      std::fill_n(depths.begin() + tree.nodes[i].first_child, std::popcount(tree.nodes[i].node_mask), depths[i] + 1);
    return std::ranges::max(depths);
  };
  ASSERT_GT(depth_of(build_wide_tree(boxes)), 11);
  const WideTree limited = build_wide_tree(boxes, 11);
  EXPECT_LE(depth_of(limited), 11);
  EXPECT_EQ(limited.order.size(), boxes.size());
}

TEST(Builder, GivesTheSameTreeOnAnyNumberOfThreads) {
  Random random;
  const BvhInput input{triangle_soup(70'000, random)};
  const Tree parallel = build_bvh(input).trees.front().download();
  const auto one_thread = limit_threads(1);
  const Tree serial = build_bvh(input).trees.front().download();
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(serial.nodes)), std::as_bytes(std::span(parallel.nodes))));
  EXPECT_TRUE(std::ranges::equal(serial.leaves, parallel.leaves, {}, &Leaf::number, &Leaf::number));
}

}  // namespace
}  // namespace sundog
