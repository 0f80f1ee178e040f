#include "tests/support/files.h"

namespace sundog {
namespace {

using VolumeFiles = SharedDataTest;
using testing::ElementsAre;

TEST_F(VolumeFiles, HaveTheVoxelCountsThatTheirHeadersState) {
  const std::pair<std::string, uint64_t> files[] = {
      {"wdas_cloud_sixteenth.vdb", 415642}, {"dragon_with_xform.vdb", 156161}, {"openvdb_smoke.vdb", 1049275},
      {"arnold_torus.vdb", 2450},           {"gaffer_sphere.vdb", 465},        {"teapot_cloud.nvdb", 1963736},
      {"warp_test_grid.nvdb", 9261}};
  for (const auto& [name, voxels] : files) {
    const Scene scene = load(data("volumes/" + name));
    EXPECT_EQ(scene.grids.at(0).active_voxels, voxels) << name;
    EXPECT_LE(scene.media.at(0).grid->nonzero_voxels(), voxels) << name;
    EXPECT_GT(scene.media.at(0).grid->typical_column(), 0) << name;
  }
}

TEST_F(VolumeFiles, GiveTheSameCloudInBothFormats) {
  const Scene a = load(data("volumes/wdas_cloud_sixteenth.vdb")), b = load(data("volumes/wdas_cloud_sixteenth.nvdb"));
  HostMemory memory;
  const GridView first = a.media[0].grid->view(memory), second = b.media[0].grid->view(memory);
  EXPECT_TRUE(std::ranges::equal(std::span(first.values.data, first.values.size),
                                 std::span(second.values.data, second.values.size)));
  EXPECT_TRUE(is_near(summarize(a).bounds.low, summarize(b).bounds.low, 1e-9));
  // The header's box has 126 x 86 x 154 voxels of 10/3 units, the outermost of which are active but zero.
  EXPECT_TRUE(is_near(summarize(a).bounds.size() * 0.3, {126, 86, 154}, 2.001));
}

TEST_F(VolumeFiles, SayWhichGridTheyUse) {
  load(data("volumes/usd_densityAndHeat.vdb"));
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_EQ(load(data("volumes/usd_densityAndHeat.vdb"), {.grid = "heat"}).media[0].grid->nonzero_voxels(), 5224U);
  EXPECT_TRUE(load(data("volumes/embergen_fire/embergen_fire_a_70.vdb")).media.at(0).fire.burns());
  EXPECT_TRUE(load(data("volumes/warp_torus.nvdb")).media.at(0).is_surface);
  EXPECT_TRUE(summarize(load(data("volumes/usd_blender_empty_grids.vdb"))).bounds.empty());
  EXPECT_EQ(load(data("volumes/oiio_sphereCd.vdb")).media.at(0).tint.channels.size(), 3U);
  EXPECT_THAT(warnings(), ElementsAre(mentions("oiio_sphereCd.vdb", "\"Cd\" (vec3s)")));
  EXPECT_THAT(load_error(data("volumes/openvdb_sphere_points.vdb")), mentions("\"points\""));
  EXPECT_THAT(error_of([&] { load(data("volumes/oiio_sphere.vdb"), {.grid = "fog"}); }),
              mentions("\"fog\"", "\"density\""));
}

TEST_F(VolumeFiles, AcceptTheNewNanoVdbSignature) {
  std::string bytes = read_file(data("volumes/warp_test_grid.nvdb"));
  bytes[7] = '2';
  EXPECT_EQ(load(write("new.nvdb", bytes)).grids.at(0).active_voxels, 9261U);
}

/// This byte makes OpenVDB overrun a buffer. Whether it then crashes depends on the heap; the caller must not.
TEST_F(VolumeFiles, ThatCorruptOpenVdbsHeapDoNoHarm) {
  std::string bytes = read_file(data("volumes/usd_densityAndHeat.vdb"));
  bytes[8944] = 0;
  EXPECT_THAT(load_error(write("damaged.vdb", bytes)), testing::AnyOf("", mentions("damaged.vdb")));
  EXPECT_EQ(load(data("volumes/usd_densityAndHeat.vdb")).grids.at(0).active_voxels, 6124U);
}

TEST_F(VolumeFiles, ThatAreCutShortAreRefused) {
  for (const std::string name : {"arnold_torus.vdb", "warp_torus.nvdb"}) {
    const std::string whole = read_file(data("volumes/" + name));
    for (size_t size = 0; size < whole.size(); size += 1 + size / 3) {
      ASSERT_THAT(load_error(write(name, whole.substr(0, size))), mentions(name)) << size;
    }
  }
}

}  // namespace
}  // namespace sundog
