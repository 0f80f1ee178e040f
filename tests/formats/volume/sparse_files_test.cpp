#include <future>
#include <numbers>

#include "core/parallel.h"
#include "formats/volume/volume_grids.h"
#include "tests/formats/volume/volume_file_test.h"

namespace sundog {
namespace {

using SparseFiles = VolumeFileTest;
using PublishedVolumes = VolumeReading<SharedDataTest>;
using testing::ElementsAre;
using testing::IsEmpty;

/// The fixtures' ramp, where it is active.
std::optional<float> fixture_ramp(Vec3i at) {
  const auto is_within = [&](Vec3i low, Vec3i high) { return min(max(at, low), high) == at; };
  if (is_within({-11, 2, 1}, {-3, 5, 3})) return static_cast<float>(at.x + 3 * at.y + 16 * at.z - 30);
  if (is_within({-24, 8, 16}, {-17, 15, 23})) return 5.0f;
  return std::nullopt;
}

void expect_ramp(const VoxelGrid& grid, float tolerance = 0) {
  const std::string& name = grid.info.name;
  SCOPED_TRACE(name);
  EXPECT_EQ(grid.info.active_voxels, 620U);
  EXPECT_TRUE(places(grid, {-11, 2, 1}, {-5.5, 1, 0.5}));
  ASSERT_EQ(grid.channels.size(), name.starts_with("vec") ? 3U : 1U);
  for (size_t channel = 0; channel < grid.channels.size(); ++channel) {
    const auto expected = [&](Vec3i at) {
      const std::optional<float> value = fixture_ramp(at);
      if (!value) return 0.0f;
      if (name == "mask" || name == "bool") return name == "mask" || *value > 0 ? 1.0f : 0.0f;
      return *value * std::array{1.0f, 2.0f, -1.0f}[channel];
    };
    EXPECT_LE(worst_error(grid.channels[channel], {-26, -1, -1}, {1, 17, 25}, expected), tolerance);
  }
}

std::string with_replaced(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

TEST_F(SparseFiles, GiveTheirValuesInEveryTypeAndCodec) {
  const std::pair<std::string, size_t> files[] = {
      {"types.vdb", 10}, {"zip.vdb", 2},    {"plain.vdb", 2},     {"streamed.vdb", 2}, {"version225.vdb", 2},
      {"types.nvdb", 9}, {"blosc.nvdb", 2}, {"segments.nvdb", 2}, {"buffers.nvdb", 2}, {"half.nvdb", 1}};
  for (const auto& [name, count] : files) {
    SCOPED_TRACE(name);
    const VolumeContents contents = read(fixture(name));
    EXPECT_EQ(contents.chosen.size(), count);
    for (const VoxelGrid& grid : contents.chosen) expect_ramp(grid);
    EXPECT_THAT(warned, IsEmpty());
    EXPECT_FALSE(contents.orientation);
  }
}

TEST_F(SparseFiles, ThatAreQuantisedAreWithinHalfAStep) {
  constexpr float widest_leaf = 56.5f;  // from -16 to the inactive 40, and some rounding
  const std::pair<std::string, float> grids[] = {
      {"fp4", widest_leaf / 30}, {"fp8", widest_leaf / 510}, {"fp16", widest_leaf / 131070}, {"fpn", 0.1f}};
  for (const auto& [name, tolerance] : grids) expect_ramp(read_grid(fixture("quantised.nvdb"), name), tolerance);
}

TEST_F(SparseFiles, MayHaveTheNewNanoVdbSignatures) {
  for (const auto& [name, mark] : {std::pair{"segments.nvdb", '2'}, {"buffers.nvdb", '1'}}) {
    std::string bytes = read_file(fixture(name));
    // A container's signature ends in 2, and a grid's in 1, within a container too.
    for (size_t at = 0; (at = bytes.find("NanoVDB0", at)) != std::string::npos;) bytes[at + 7] = at == 0 ? mark : '1';
    if (mark == '2') bytes[bytes.rfind("NanoVDB1", bytes.rfind("NanoVDB1") - 1) + 7] = mark;
    const VolumeContents contents = read(write("new.nvdb", bytes));
    ASSERT_EQ(contents.chosen.size(), 2U);
    for (const VoxelGrid& grid : contents.chosen) expect_ramp(grid);
  }
}

TEST_F(SparseFiles, GiveGridsInTheOrderOfTheChoice) {
  for (const std::string name : {"shapes.vdb", "shapes.nvdb"}) {
    Warnings found;
    const VolumeContents contents =
        read_volume(fixture(name), [](const auto&) { return std::vector<size_t>{2, 0}; }, {}, found);
    EXPECT_EQ(contents.grids.at(4).active_voxels, 4U);
    ASSERT_EQ(contents.chosen.size(), 2U);
    EXPECT_EQ(contents.chosen[0].info.name, "tiles");
    expect_ramp(contents.chosen[1]);
    const auto refuse = [](const auto&) -> std::vector<size_t> { fail("none will do"); };
    EXPECT_EQ(error_of([&] { read_volume(path(name), refuse, {}, found); }), "none will do");
  }
}

TEST_F(SparseFiles, KeepTheWholeTransformOfAnInstance) {
  for (const std::string name : {"shapes.vdb", "shapes.nvdb"}) {
    const VoxelGrid grid = read_grid(fixture(name), "turned");
    constexpr double half_root = std::numbers::sqrt2 / 2;
    EXPECT_EQ(value_at(grid, {-4, 2, 3}), 20) << name;
    EXPECT_TRUE(places(grid, {-4, 2, 3}, {1 - 6 * half_root, 2 - 2 * half_root, 33})) << name;
  }
}

TEST_F(SparseFiles, MayHoldOnlyTiles) {
  for (const std::string name : {"shapes.vdb", "shapes.nvdb"}) {
    const VoxelGrid grid = read_grid(fixture(name), "tiles");
    EXPECT_EQ(grid.info.active_voxels, (uint64_t{1} << 36) + (1 << 21) + 2 * 512);
    EXPECT_EQ(grid.channels[0].block_count(), 0U);
    EXPECT_EQ(grid.channels[0].total(), 3 * 0x1p36 + 2 * 0x1p21 + 512);
    EXPECT_THAT((std::array{value_at(grid, {7, 7, 7}), value_at(grid, {8, 7, 7}), value_at(grid, {255, 127, 127}),
                            value_at(grid, {-4096, 4095, 0})}),
                ElementsAre(1, 0, 2, 3));
  }
}

std::vector<float> along_x(const VoxelGrid& grid, int count) {
  std::vector<float> values(count);
  for (int x = 0; x < count; ++x) values[x] = value_at(grid, {x, 0, 0});
  return values;
}

TEST_F(SparseFiles, HaveValuesThatAreNotFiniteRepairedAndCounted) {
  for (const std::string name : {"shapes.vdb", "shapes.nvdb"}) {
    const VoxelGrid grid = read_grid(fixture(name), "broken");
    EXPECT_THAT(along_x(grid, 7), ElementsAre(0, 0, 0, 0, -2, 4, 0));
    EXPECT_EQ(grid.background, 7);
    EXPECT_THAT(warned, ElementsAre(mentions(name, "4 NaN or infinite", "\"broken\"")));

    Warnings found;
    EXPECT_EQ(load_plain_density(path(name), "broken", found).grid->nonzero_voxels(), 1U);
    EXPECT_THAT(found.list(),
                ElementsAre(mentions("4 NaN or infinite"), mentions("background of 7"), mentions("1 negative")));
  }
}

TEST_F(SparseFiles, KeepTheInsideOfALevelSet) {
  for (const std::string name : {"shapes.vdb", "shapes.nvdb"}) {
    const VoxelGrid grid = read_grid(fixture(name), "distance");
    EXPECT_TRUE(grid.info.is_level_set);
    EXPECT_THAT(along_x(grid, 9), ElementsAre(1, 0, -1, -3, 3, 3, 3, 3, -3));
    EXPECT_EQ(value_at(grid, {-9999, 0, 0}), 3);
    EXPECT_THAT(warned, ElementsAre(mentions("1 NaN", "the background")));

    Warnings found;
    EXPECT_EQ(load_plain_density(path(name), "distance", found).grid->nonzero_voxels(), 3U + 512U);
  }
}

TEST_F(SparseFiles, GivePlainDensityOnlyFromAScalarGrid) {
  const std::string file = fixture("types.vdb");
  Warnings found;
  load_plain_density(file, "", found);
  EXPECT_THAT(found.list(), testing::Contains(mentions("using the first grid \"float\" as density")));
  for (const char* name : {"vec3s", "none"})
    EXPECT_THAT(error_of([&] { load_plain_density(file, name, found); }), mentions("no grid of numbers", name));
}

TEST_F(SparseFiles, AreRefusedOnlyForTheGridThatCannotBeRead) {
  expect_ramp(read_grid(fixture("frustum.vdb"), "float"));
  EXPECT_THAT(refusal(path("frustum.vdb"), "frustum"), mentions("frustum.vdb", "\"frustum\" has a frustum transform"));

  const std::string odd = write("odd.vdb", with_replaced(read_file(fixture("zip.vdb")), "Tree_float", "Tree_quats"));
  expect_ramp(read_grid(odd, "double"));
  EXPECT_THAT(refusal(odd, "float"), mentions("odd.vdb", "Tree_quats"));
}

TEST_F(SparseFiles, OfAnotherKindOrVersionAreRefusedByName) {
  std::string bytes = read_file(fixture("zip.vdb"));
  EXPECT_THAT(refusal(write("a.nvdb", bytes)), mentions("a.nvdb", "not a NanoVDB file"));
  EXPECT_THAT(refusal(write("a.vdb", read_file(fixture("blosc.nvdb")))), mentions("a.vdb", "not an OpenVDB file"));
  bytes[8] = static_cast<char>(226);
  EXPECT_THAT(refusal(write("b.vdb", bytes)), mentions("b.vdb", "version 226"));
}

TEST_F(SparseFiles, ThatAreCutShortAreRefusedEvenForTheFirstGrid) {
  for (const std::string name : {"zip.vdb", "streamed.vdb", "version225.vdb", "blosc.nvdb", "buffers.nvdb"}) {
    const std::string whole = read_file(fixture(name));
    for (const size_t size : {size_t{0}, size_t{70}, whole.size() / 3, whole.size() - 1})
      EXPECT_THAT(refusal(write(name, whole.substr(0, size)), "float"), mentions(name, "cut short")) << size;
  }
}

TEST_F(SparseFiles, LoadWhileOtherThreadsWork) {
  const std::string file = fixture("zip.vdb");
  auto loading = std::async(std::launch::async, [&] {
    for (int i = 0; i < 4; ++i) expect_ramp(read_grid(file));
  });
  while (loading.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    parallel_for(64, [](size_t) { std::this_thread::yield(); });
  loading.get();
}

TEST_F(PublishedVolumes, HaveTheirPublishedActiveVoxels) {
  const std::pair<std::string, std::vector<uint64_t>> files[] = {
      {"wdas_cloud_sixteenth.vdb", {415642}},
      {"wdas_cloud_sixteenth.nvdb", {415642}},
      {"dragon_with_xform.vdb", {156161}},
      {"openvdb_smoke.vdb", {1049275}},
      {"openvdb_sphere_ls.vdb", {270638}},
      {"openvdb_cube_ls.vdb", {1452218}},
      {"openvdb_sphere_points.vdb", {1178}},
      {"embergen_fire/embergen_fire_a_70.vdb", {402056, 156083}},
      {"embergen_fire/embergen_fire_a_0.vdb", {0, 0}},
      {"usd_densityAndHeat.vdb", {6124, 5224}},
      {"usd_blender_empty_grids.vdb", {0, 0, 0, 0}},
      {"usd_smoke_000002.vdb", {71983}},
      {"arnold_grids.vdb", {491, 2222, 803}},
      {"arnold_torus.vdb", {2450}},
      {"oiio_sphere.vdb", {9047}},
      {"oiio_sphereCd.vdb", {9047}},
      {"gaffer_sphere.vdb", {465}},
      {"teapot_cloud.nvdb", {1963736}},
      {"warp_test_grid.nvdb", {9261}},
      {"warp_torus.nvdb", {3001}},
      {"warp_test_vec_grid.nvdb", {9261}},
      {"dense/ball/BallBinary30x30x30.nrrd", {27000}},
      {"dense/ball/BallBinary30x30x30.nhdr", {27000}},
      {"dense/ball/BallBinary30x30x30_gz.nrrd", {27000}},
      {"dense/ball/BallBinary30x30x30_byteskip_minus_one.nhdr", {27000}},
      {"dense/headsq/quarter.nhdr", {380928}},
      {"dense/ironProt_68x68x68_uint8.raw", {314432}},
      {"dense/brain1_image.nrrd", {1638400}}};
  for (const auto& [name, published] : files) {
    const VolumeContents contents = read(data("volumes/" + name));
    std::vector<uint64_t> counts(contents.grids.size());
    std::ranges::transform(contents.grids, counts.begin(), &GridInfo::active_voxels);
    EXPECT_EQ(counts, published) << name;
    EXPECT_EQ(contents.chosen.size(), name == "openvdb_sphere_points.vdb" ? 0 : published.size()) << name;
    EXPECT_THAT(warned, IsEmpty());
  }
}

TEST_F(PublishedVolumes, StandAsTheirWritersMeant) {
  const auto orientation = [&](const std::string& name) {
    return orientation_numbers(read(data("volumes/" + name), "no grid").orientation);
  };
  for (const char* name :
       {"usd_blender_empty_grids.vdb", "embergen_fire/embergen_fire_a_0.vdb", "dense/brain1_image.nrrd"})
    EXPECT_THAT(orientation(name), ElementsAre(0, 0, 1, 0, -1, 0)) << name;
  EXPECT_THAT(orientation("dense/headsq/quarter.nhdr"), ElementsAre(0, 0, -1, 0, -1, 0));
  EXPECT_THAT(orientation("openvdb_smoke.vdb"), IsEmpty());
}

TEST_F(PublishedVolumes, PlaceALevelSetAtItsRadius) {
  const VoxelGrid sphere = read_grid(data("volumes/openvdb_sphere_ls.vdb"));
  const auto distance = [&](Vec3i at) {
    return clamp(static_cast<float>(length(sphere.index_to_world.point(at.as<double>()))) - 3, -0.15f, 0.15f);
  };
  EXPECT_LT(worst_error(sphere.channels[0], {-70, -70, 3}, {70, 70, 4}, distance), 1e-3);
}

}  // namespace
}  // namespace sundog
