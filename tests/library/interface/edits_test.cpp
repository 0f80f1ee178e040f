// What is rendered depends on the world alone, and not on the edits that led to it.
#include <gmock/gmock.h>
#include <malloc.h>

#include <algorithm>
#include <numeric>

#include <set>

#include "tests/library/interface/world_test.h"

namespace sundog {
namespace {

class WorldEdits : public WorldTest {
 protected:
  /// Makes any kind of edit to a world, which it keeps to a bounded size.
  class Editor {
   public:
    explicit Editor(World& world) : world_(world) {}
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() {
      for (const InstanceId instance : instances_) world_.remove(instance);
      for (const LightId light : lights_) world_.remove(light);
      for (const MaterialId material : materials_) world_.remove(material);
      for (const auto& [mesh, cells] : meshes_) world_.remove(mesh);
    }

    void edit() {
      if (meshes_.size() < 4) {
        const int cells = meshes_.size() % 2 == 0 ? 2 : 17;  // on either side of what is refitted
        MeshArrays arrays = sheet(cells, 0.1);
        arrays.is_smooth = meshes_.size() >= 2;
        meshes_.emplace_back(world_.add_mesh(arrays), cells);
        materials_.push_back(world_.add_material(any_material()));
        return;
      }
      const auto [mesh, cells] = any(meshes_);
      switch (instances_.empty() ? 0 : random_.below(10)) {
        case 0: return add_instance(mesh);
        case 1: return world_.remove(take(instances_));
        case 2: return world_.set_positions(mesh, sheet_positions(cells, std::exp(random_.between(-5, 1))));
        case 3: return world_.set_material(any(materials_), any_material());
        case 4: return world_.set_material(any(materials_), {{"color", random_.between(0, 1)}});
        case 5: return edit_lights();
        case 6: return world_.set_environment({{"color", {0.3, 0.4, random_.between(0, 1)}}});
        case 7: return edit_look(any(instances_));
        default: return world_.set_pose(any(instances_), any_pose());
      }
    }

   private:
    template <class T>
    T any(const std::vector<T>& list) {
      return list[random_.below(static_cast<int>(list.size()))];
    }

    template <class T>
    T take(std::vector<T>& list) {
      const T taken = any(list);
      std::erase(list, taken);
      return taken;
    }

    Pose any_pose() {
      const Vec3d place = random_.in_cube(1.5f).as<double>();
      const double size = random_.between(0.2f, 1);
      Pose pose = placed(place.x, place.y, place.z, size, random_.between(0, 7));
      if (random_.below(4) == 0) pose[5] *= -2;
      return pose;
    }

    Properties any_material() {
      switch (random_.below(6)) {
        case 0: return {{"type", "conductor"}, {"roughness", random_.between(0, 1)}};
        case 1: return {{"type", "principled"}, {"color", noise_image(random_)}, {"metallic", 0.5}};
        case 2: return {{"type", "diffuse"}, {"emission", {2, 1, random_.between(0, 3)}}};
        case 3: return {{"type", "diffuse"}, {"emission", noise_image(random_)}, {"two_sided_emission", true}};
        case 4: return {{"type", "diffuse"}, {"alpha", 0.5}};
        default: return {{"type", "dielectric"}};
      }
    }

    void add_instance(MeshId mesh) {
      if (instances_.size() >= 8) return;
      const Pose pose = any_pose();
      instances_.push_back(random_.below(6) > 0 ? world_.add_instance(mesh, any(materials_), pose)
                                                : world_.add_volume(noise_image(random_),
                                                                    {{"spacing", 0.2}, {"extinction", 0.01}}, pose));
    }

    void edit_look(InstanceId instance) {
      if (world_.material_count(instance) == 0)
        return world_.edit_medium(instance, {{"albedo", random_.between(0, 1)}});
      world_.set_material(instance, random_.below(4) == 0 ? MaterialId{} : any(materials_));
    }

    void edit_lights() {
      const Vec3d place = random_.in_cube(3).as<double>();
      const Property position{"position", {place.x, place.y, place.z}};
      if (lights_.empty() || (lights_.size() < 3 && random_.below(3) == 0))
        return lights_.push_back(world_.add_light({{"type", "point"}, position}));
      random_.below(3) == 0 ? world_.remove(take(lights_)) : world_.set_light(any(lights_), {position});
    }

    World& world_;
    Random random_;
    std::vector<std::pair<MeshId, int>> meshes_;
    std::vector<MaterialId> materials_;
    std::vector<InstanceId> instances_;
    std::vector<LightId> lights_;
  };

  static std::vector<float> everything(Session& session) {
    const Frames frames = session.render({front}, small({{"aov", "depth,normal,object-id,material-id"}}));
    std::vector<float> all = to_floats(frames.rgb());
    for (const char* pass : {"depth", "normal", "object-id", "material-id"})
      std::ranges::copy(to_floats(frames.pass(pass)), std::back_inserter(all));
    return all;
  }

  static constexpr Viewpoint pinpoint{.eye = {0, 0, 6}, .fov_degrees = 0.1};

  static float in_the_middle(Session& session, const std::string& pass) {
    return to_floats(session.render({pinpoint}, {{"size", "1x1"}, {"spp", 1}, {"aov", pass}}).pass(pass)).at(0);
  }

  static double mean_of(const std::vector<float>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  }
};
SUNDOG_ON_EACH_DEVICE(WorldEdits);

TEST_P(WorldEdits, AThousandGiveTheBitsOfAFreshSessionAndTakeNoMoreMemory) {
  World world;
  world.add_instance(world.add_mesh(sheet(12, 0.2)), {}, placed(0, 0, -2, 4));
  Session session = open(world);
  // The second thousand are the same edits again, and so may use what the first needed.
  const auto bytes_after_edits = [&] {
    {
      Editor editor(world);
      for (int edit = 1; edit <= 1000; ++edit) {
        editor.edit();
        session.commit();
        if (edit % 25 != 0) continue;
        Session fresh = open(world);
        EXPECT_TRUE(everything(session) == everything(fresh)) << "after edit " << edit;
      }
    }
    session.commit();
    return std::pair(session.device_bytes(), mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const auto [device_before, heap_before] = bytes_after_edits();
  const auto [device_after, heap_after] = bytes_after_edits();
  EXPECT_LE(device_after, device_before);
  EXPECT_LT(heap_after, heap_before + 64'000) << "which is 64 bytes an edit";
}

TEST_P(WorldEdits, PosesAndVerticesShowAtTheRightDepthUnderStableIds) {
  World world;
  const MeshId mesh = world.add_mesh(sheet(20));
  const InstanceId first = world.add_instance(world.add_mesh(sheet()), {}, placed(0, 0, -5)),
                   card = world.add_instance(mesh);
  Session session = open(world);
  const auto id = static_cast<float>(world.object_ids(card).at(0));
  EXPECT_FLOAT_EQ(in_the_middle(session, "depth"), 6);
  world.set_pose(card, placed(0.1, 0.2, 2));
  EXPECT_FLOAT_EQ(in_the_middle(session, "depth"), 6) << "nothing shows before a commit";
  session.commit();
  EXPECT_FLOAT_EQ(in_the_middle(session, "depth"), 4);
  std::vector<float> lifted = to_floats(sheet_positions(20));
  for (size_t i = 2; i < lifted.size(); i += 3) lifted[i] = 0.5f;
  world.set_positions(mesh, array_of(lifted, {-1, 3}));
  world.remove(first);
  session.commit();
  EXPECT_FLOAT_EQ(in_the_middle(session, "depth"), 3.5f);
  EXPECT_EQ(in_the_middle(session, "object-id"), id);
  world.remove(card);
  session.commit();
  EXPECT_EQ(in_the_middle(session, "object-id"), 0);
}

TEST_P(WorldEdits, AVolumeKeepsItsIdAndNoIdIsGivenTwice) {
  World world;
  const InstanceId fog = world.add_volume(array_of(std::vector<int16_t>(64, 300), {4, 4, 4}), {}, placed(-2, -2, -2));
  const MeshId mesh = world.add_mesh(sheet());
  const InstanceId gone = world.add_instance(mesh);
  std::set<uint32_t> ids{world.object_ids(fog).at(0), world.object_ids(gone).at(0)};
  world.remove(gone);
  Session session = open(world);
  for (int added = 0; added < 2; ++added) {
    EXPECT_EQ(in_the_middle(session, "object-id"), world.object_ids(fog).at(0));
    EXPECT_TRUE(ids.insert(world.object_ids(world.add_instance(mesh, {}, placed(9, 0, 0))).at(0)).second);
    session.commit();
  }
}

TEST_P(WorldEdits, WhatIsLeftOutOrIdleIsAWarning) {
  World world;
  world.add_file("builtin:spheres");
  EXPECT_THAT(world.warnings(), testing::ElementsAre(testing::HasSubstr("its environment light is left out")));
  world.clear_warnings();
  open(world).render({front}, small({{"step", 2}}));
  EXPECT_THAT(world.warnings(), testing::ElementsAre(testing::HasSubstr("--step changes nothing")));
}

/// Under a small lamp of area A and radiance L, a floor of albedo r at a distance d has the radiance r L A / (pi d^2).
TEST_P(WorldEdits, AMovingLampLightsAsTheInverseSquareLawSays) {
  World world;
  world.add_instance(world.add_mesh(sheet()), world.add_material({{"color", 0.5}}));
  const InstanceId lamp =
      world.add_instance(world.add_mesh(sheet(3)), world.add_material({{"color", 0}, {"emission", 1000}}));
  Session session = open(world);
  for (const auto& [distance, size] : {std::pair{2.0, 0.02}, {3.0, 0.05}}) {
    world.set_pose(lamp, placed(0, 0, distance, size, std::numbers::pi));
    session.commit();
    const Frames frames =
        session.render({{.eye = {0, 0, 1}, .orthographic_size = 0.01}}, {{"size", "4x4"}, {"spp", 64}});
    EXPECT_NEAR(mean_of(to_floats(frames.rgb())) / (0.5 * 1000 * 4 * size * size / (pi * distance * distance)), 1,
                0.005);
  }
}

TEST_P(WorldEdits, AFileKeepsItsLookAfterOtherPartsAndWhileItMoves) {
  Random random;
  World alone = World::load({"builtin:showcase"}), mixed;
  const Properties settings{{"size", "24x16"}, {"spp", 4}, {"max-depth", 5}, {"clamp", 24}, {"aov", "albedo"}};
  const MaterialId other = mixed.add_material({{"color", noise_image(random)}, {"medium.extinction", 1}});
  mixed.add_volume(noise_image(random), {}, placed(0, -500, 0));
  mixed.add_file("builtin:showcase", placed(0, -900, 0));
  const InstanceId file = mixed.add_file("builtin:showcase", placed(0, 50, 0));
  mixed.add_instance(mixed.add_mesh(sheet()), other, placed(0, -700, 0));
  Session session = open(mixed);
  mixed.set_pose(file, identity_pose);
  session.commit();
  const std::vector<float> expected = to_floats(open(alone).render({alone.viewpoint()}, settings).pass("albedo"));
  std::vector<float> errors = to_floats(session.render({alone.viewpoint()}, settings).pass("albedo"));
  std::ranges::transform(errors, expected, errors.begin(), [](float a, float b) { return std::abs(a - b); });
  EXPECT_GT(mean_of(expected), 0.2);
  EXPECT_LT(mean_of(errors), 0.01);
}

/// Beer and Lambert's law, through a slab whose voxels are 0.25 thick.
TEST_P(WorldEdits, AVolumeFromAnArrayAbsorbsAsItsValuesSay) {
  World world;
  world.set_environment({{"color", 1}});
  const InstanceId slab = world.add_volume(array_of(std::vector(size_t{3} * 9 * 10, 2.0), {3, 9, 10}),
                                           {{"spacing", 0.25}, {"extinction", 0.5}, {"albedo", 0}}, placed(-1, -1, 0));
  Session session = open(world);
  const auto passed = [&] {
    return mean_of(to_floats(
        session.render({{.eye = {0, 0, 5}, .orthographic_size = 1}}, {{"size", "16x16"}, {"spp", 256}}).rgb()));
  };
  EXPECT_NEAR(passed(), std::exp(-0.75), 0.01);
  world.edit_medium(slab, {{"extinction", 1}});
  session.commit();
  EXPECT_NEAR(passed(), std::exp(-1.5), 0.01);
}

TEST_P(WorldEdits, AMaterialKeepsWhatAnEditDoesNotName) {
  World world;
  const MaterialId material = world.add_material({{"color", array_of<float>({0.25f}, {1, 1})}, {"emission", 3}});
  const InstanceId card = world.add_instance(world.add_mesh(sheet()), material);
  world.set_material(material, {{"color.scale", 2}});
  Session session = open(world);
  EXPECT_FLOAT_EQ(to_floats(session.render({pinpoint}, {{"size", "1x1"}, {"spp", 1}, {"max-depth", 0}}).rgb()).at(0),
                  3);
  world.set_material(material, {{"emission", 0}});
  session.commit();
  EXPECT_NEAR(in_the_middle(session, "albedo"), 0.5, 0.01);
  world.set_material(card, MaterialId{});
  world.edit_material(card, 0, {{"type", "diffuse"}, {"color", 0.125}});
  session.commit();
  EXPECT_NEAR(in_the_middle(session, "albedo"), 0.125, 0.01);
}

}  // namespace
}  // namespace sundog
