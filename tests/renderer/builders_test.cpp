// Every way of making a tree must pass the validator and give the hits of brute force.
#include <gmock/gmock.h>

#include "bvh/leaf_box.h"
#include "bvh/traversal.h"
#include "bvh/validate.h"
#include "core/parallel.h"
#include "core/sampling.h"
#include "renderer/backend.h"
#include "tests/support/device_test.h"
#include "tests/support/geometry.h"

namespace sundog {
namespace {

using testing::HasSubstr;
using testing::Optional;

/// Returns how many rays hit.
int expect_sound(const Bvh& bvh, const BvhInput& input, const std::vector<Ray>& rays) {
  EXPECT_EQ(find_flaw(bvh), std::nullopt);
  HostMemory memory;
  const BvhView view = bvh.view(memory);
  int hits = 0, wrong = 0;
  for (const Ray& ray : rays) {
    const Nearest expected = brute_force(input, ray);
    const Hit hit = traverse<Query::Closest>(view, ray);
    const bool is_right = hit.found() ? hit.t == expected.t && primitive_number(view, hit) == expected.number
                                      : expected.number == no_index;
    wrong += is_right && traverse<Query::Any>(view, ray).found() == hit.found() ? 0 : 1;
    hits += hit.found() ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
  return hits;
}

bool have_same_bytes(const Tree& a, const Tree& b) {
  return bytes_of(std::span(a.nodes)) == bytes_of(std::span(b.nodes)) && a.order == b.order &&
         bytes_of(std::span(a.leaves)) == bytes_of(std::span(b.leaves));
}

/// Long, thin and slanted, among small ones: what spatial splits are for.
Leaves needles_in_soup(int needles, int others, Random& random) {
  Leaves leaves = triangle_soup(others, random);
  for (int i = 0; i < needles; ++i) {
    const Vec3 start = random.in_cube(1);
    leaves.push_back(
        triangle_leaf(start, -start, start + random.in_cube(0.05f), static_cast<uint32_t>(leaves.size()), 0, 0));
  }
  return leaves;
}

BvhInput moved(BvhInput input, const std::function<Vec3(Vec3, uint32_t)>& move) {
  for (Leaf& leaf : input.world) {
    const uint32_t n = leaf.number();
    leaf = triangle_leaf(move(leaf.corner(0), n), move(leaf.corner(1), n), move(leaf.corner(2), n), n, 0, 0);
  }
  return input;
}

/// The CPU's, but it builds as a GPU does.
class ClusteringStore final : public TreeStore {
  bool prefers_clustering() const override { return true; }
};

class TreeBuilders : public DeviceTest {
 protected:
  std::shared_ptr<TreeStore> store() const {
    return device().is_gpu() ? device().backend().make_tree_store() : std::make_shared<ClusteringStore>();
  }
  BuildGoal fast() const {
    return {.make_store = [this] { return store(); }};
  }

  Random random;
};
SUNDOG_ON_EACH_DEVICE(TreeBuilders);

TEST_P(TreeBuilders, ClusterAnyNumberOfTriangles) {
  for (const int count : {1, 2, 3, 8, 9, 16, 17, 31, 32, 33, 65, 129, 1000}) {
    const BvhInput input{triangle_soup(count, random)};
    const Bvh bvh = build_bvh(input, fast());
    EXPECT_EQ(bvh.trees.front().method, TreeMethod::Clustered) << count;
    expect_sound(bvh, input, probing_rays(200, random));
  }
}

TEST_P(TreeBuilders, ClusterSpheresAndInstances) {
  BvhInput input{triangle_soup(50, random), {triangle_soup(20, random), {}}};
  for (uint32_t i = 50; i < 80; ++i) input.world.push_back(sphere_leaf(random.in_cube(1), 0.1f, i, 0, 0));
  for (uint32_t i = 0; i < 30; ++i) {
    const Transform turn = rotation(random.between(0, 360), random.direction().as<double>());
    input.placements.push_back({i % 2, turn * scaling(random.in_cube(0.5f).as<double>()), 1000 * (i + 1)});
  }
  for (const BuildGoal& goal : {fast(), BuildGoal{BvhChoice::Best}})
    EXPECT_GT(expect_sound(build_bvh(input, goal), input, probing_rays(2000, random)), 100);
}

TEST_P(TreeBuilders, GiveTheTreeThatOneCpuThreadGives) {
  const Leaves leaves = triangle_soup(device().is_gpu() ? 300'000 : 6000, random);
  const Leaves later = moved({leaves}, [](Vec3 p, uint32_t) { return p + splat(p.x * p.y); }).world;
  const auto build_and_refit = [&](const std::shared_ptr<TreeStore>& own) {
    const std::optional<StoredTree> built = own->cluster(leaves),
                                    refitted = built ? own->refit(*built, later) : std::nullopt;
    return built && refitted ? std::pair(built->download(), refitted->download()) : std::pair<Tree, Tree>();
  };
  const auto [tree, refitted] = build_and_refit(store());
  ASSERT_EQ(find_flaw(tree, leaves.size()), std::nullopt);
  EXPECT_EQ(find_flaw(refitted, leaves.size()), std::nullopt);

  const auto one_thread = limit_threads(1);
  const auto [serial_tree, serial_refitted] = build_and_refit(std::make_shared<TreeStore>());
  EXPECT_TRUE(have_same_bytes(tree, serial_tree));
  EXPECT_TRUE(have_same_bytes(refitted, serial_refitted));
}

TEST_P(TreeBuilders, LeaveToTheCpuWhatTheCurveCannotSort) {
  BvhInput heap, with_outlier{triangle_soup(500, random)}, growing;
  for (uint32_t i = 0; i < 500; ++i) {
    heap.world.push_back(triangle_leaf({-2, -2, 0}, {2, -2, 0}, {0, 2, 0}, 499 - i, 0, 0));
    const float size = 1e-9f * std::pow(1.09f, static_cast<float>(i));  // shells, which cluster into a chain
    growing.world.push_back(triangle_leaf({-size, -size, -size}, {size, 0, size}, {0, size, 0}, i, 0, 0));
  }
  with_outlier.world.push_back(triangle_leaf({1e11f, 0, 0}, {1e11f, 1e6f, 0}, {1e11f, 0, 1e6f}, 500, 0, 0));
  for (const BvhInput& input : {heap, with_outlier, growing}) {
    const Bvh bvh = build_bvh(input, fast());
    EXPECT_EQ(bvh.trees.front().method, TreeMethod::Binned);
    expect_sound(bvh, input, probing_rays(100, random));
    expect_sound(build_bvh(input, {BvhChoice::Best}), input, probing_rays(100, random));
  }
}

TEST_P(TreeBuilders, RefitOrRebuildAsTheFrameNeeds) {
  const BvhInput first{leaves_of(closed_blob())};
  const Bvh start = build_bvh(first, fast());
  const auto method_for = [&](const BvhInput& next, double tracing_seconds) {
    BuildGoal goal = fast();
    goal.tracing_seconds = tracing_seconds;
    const Bvh bvh = build_bvh(next, goal, &start);
    expect_sound(bvh, next, probing_rays(60, random));
    return bvh.trees.front().method;
  };
  const BvhInput bent = moved(first, [](Vec3 p, uint32_t) { return p + Vec3{0.4f * p.y, 0.3f * p.z, 0.3f * p.x}; });
  const BvhInput burst = moved(first, [](Vec3 p, uint32_t n) { return p + splat(to_unit(hash(n))); });
  EXPECT_EQ(method_for(bent, 0), TreeMethod::Refitted);
  EXPECT_EQ(method_for(bent, 1e6), TreeMethod::Clustered);
  EXPECT_EQ(method_for(burst, 0), TreeMethod::Clustered);
  EXPECT_EQ(method_for({triangle_soup(40, random)}, 0), TreeMethod::Clustered);
}

TEST(BestTree, SplitsNeedlesWithinItsAllowance) {
  Random random;
  const BvhInput input{needles_in_soup(150, 1500, random)};
  const Bvh best = build_bvh(input, {BvhChoice::Best});
  EXPECT_GT(best.trees.front().leaves.count, input.world.size() + 100);
  EXPECT_LT(best.bytes(), 70 * input.world.size());
  EXPECT_LT(tree_cost(best.trees.front().download()).visits,
            0.95 * tree_cost(build_bvh(input).trees.front().download()).visits);
  EXPECT_GT(expect_sound(best, input, probing_rays(600, random)), 200);
}

TEST(BestTree, LetsNoRayThroughTheSeamsOfSplitTriangles) {
  constexpr uint32_t blades = 60;
  Random random;
  const Frame plane = frame_around(normalize(Vec3{1, 0.8f, 0.6f}));
  const auto rim = [&](uint32_t i) {
    const Vec2 point = circle_point(static_cast<float>(i % blades) / blades);
    return plane.to_world({point.x, point.y, 0}) * 300.0f;
  };
  BvhInput input;
  for (uint32_t i = 0; i < blades; ++i) input.world.push_back(triangle_leaf(rim(i), rim(i + 1), rim(0), i, 0, 0));
  for (uint32_t i = blades; i < 1500; ++i) {  // specks behind the fan, which earn it references
    const Vec3 at = random.in_cube(1) - plane.z * 5.0f;
    input.world.push_back(triangle_leaf(at, at + random.in_cube(1e-3f), at + random.in_cube(1e-3f), i, 0, 0));
  }
  std::erase_if(input.world, [](const Leaf& leaf) { return !is_usable(leaf); });
  const Bvh best = build_bvh(input, {BvhChoice::Best});
  ASSERT_GT(best.trees.front().leaves.count, input.world.size() + blades);
  std::vector<Ray> rays(1000);
  for (Ray& ray : rays) {
    const Vec3 end = rim(static_cast<uint32_t>(random.between(5, blades - 5)));
    const Vec3 direction = normalize(random.in_cube(0.5f) - plane.z);
    ray = {.origin = rim(0) + (end - rim(0)) * random.between(0.1f, 0.9f) - direction * 0.01f, .direction = direction};
  }
  EXPECT_EQ(expect_sound(best, input, rays), 1000);
}

TEST(BestTree, IsTheSameOnAnyNumberOfThreads) {
  Random random;
  const Leaves leaves = needles_in_soup(200, 17'000, random);
  const Tree parallel = build_best_tree(leaves);
  const auto one_thread = limit_threads(1);
  EXPECT_TRUE(have_same_bytes(parallel, build_best_tree(leaves)));
}

TEST(BestTree, IsChosenOnlyForAJobThatRepaysIt) {
  Random random;
  const BvhInput input{triangle_soup(300, random)};
  EXPECT_EQ(build_bvh(input, {BvhChoice::Auto, 1e-5}).trees.front().method, TreeMethod::Binned);
  EXPECT_EQ(build_bvh(input, {BvhChoice::Auto, 1}).trees.front().method, TreeMethod::Best);
  EXPECT_EQ(build_bvh(input, {BvhChoice::Fast, 1}).trees.front().method, TreeMethod::Binned);
}

TEST(BestTree, ReplacesOneThatEnoughFramesHaveKept) {
  Random random;
  Scene scene{.materials = {{}}};
  scene.add_shapes({mesh_shape(
      tessellate(15, 10, [&](double u, double v) { return SurfaceSample{{u, v, random.between(0, 0.1f)}}; }), 0)});
  const auto one_thread = limit_threads(1);
  Warnings warnings;
  std::shared_ptr<const FlatScene> flat;
  std::vector<TreeMethod> built;
  for (int frame = 0; frame < 40; ++frame) {
    const auto next = std::make_shared<FlatScene>(scene, warnings, FlatRequest{{BvhChoice::Auto, 1e-3}, flat.get()});
    if (!flat || flat->geometry().surfaces != next->geometry().surfaces)
      built.push_back(next->geometry().surfaces->trees.front().method);
    flat = next;
  }
  EXPECT_EQ(built, (std::vector{TreeMethod::Binned, TreeMethod::Best}));
}

TEST(TreeValidator, NamesEachKindOfDamage) {
  Random random;
  const Leaves leaves = needles_in_soup(60, 300, random);
  const Tree sound = build_best_tree(leaves);
  const auto flaw_after = [&](const std::function<void(Tree&)>& damage) {
    Tree tree = sound;
    damage(tree);
    return find_flaw(tree, leaves.size());
  };
  EXPECT_EQ(flaw_after([](Tree&) {}), std::nullopt);
  EXPECT_THAT(flaw_after([](Tree& t) { t.nodes.pop_back(); }), Optional(HasSubstr("beyond")));
  EXPECT_THAT(flaw_after([](Tree& t) { t.nodes.emplace_back(); }), Optional(HasSubstr("no parent")));
  EXPECT_THAT(flaw_after([](Tree& t) { ++t.nodes[0].first_child; }), Optional(HasSubstr("do not follow")));
  EXPECT_THAT(flaw_after([](Tree& t) { t.nodes[0].leaf_mask = 0xff; }), Optional(HasSubstr("masks")));
  EXPECT_THAT(flaw_after([](Tree& t) { t.leaves.pop_back(); }), Optional(HasSubstr("leaves, and there are")));
  EXPECT_THAT(flaw_after([](Tree& t) { t.nodes.back().origin.x += 0.1f; }), Optional(HasSubstr("not within")));
  EXPECT_THAT(find_flaw(sound, leaves.size() + 1), Optional(HasSubstr("in no leaf")));

  const Bvh instanced = build_bvh({{}, {leaves}, {{0, {}, 0}}});
  instanced.store->instances.at(instanced.instances)[0].to_world.origin.x += 0.01f;
  EXPECT_THAT(find_flaw(instanced), Optional(HasSubstr("not within its box")));
}

}  // namespace
}  // namespace sundog
