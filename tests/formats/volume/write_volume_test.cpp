#define NANOVDB_USE_ZIP
#include <nanovdb/util/IO.h>

#include "tests/formats/volume/volume_file_test.h"

namespace sundog {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class WrittenVolumes : public VolumeFileTest {
 protected:
  std::string save(const std::string& name, const std::vector<VoxelGrid>& grids,
                   const std::optional<Orientation>& orientation = {}) {
    Warnings found;
    write_volume(path(name), grids, orientation, found);
    warned = found.list();
    return path(name);
  }
};

void expect_same_grid(const VoxelGrid& actual, const VoxelGrid& expected) {
  SCOPED_TRACE(expected.info.name);
  EXPECT_EQ(actual.info.name, expected.info.name);
  EXPECT_EQ(actual.info.active_voxels, expected.info.active_voxels);
  EXPECT_EQ(actual.info.is_level_set, expected.info.is_level_set);
  EXPECT_EQ(actual.background, expected.background);
  EXPECT_TRUE(places(actual, {1, 20, 300}, expected.index_to_world.point({1, 20, 300})));
  ASSERT_EQ(actual.channels.size(), expected.channels.size());
  for (size_t i = 0; i < actual.channels.size(); ++i) {
    const VoxelSet& truth = expected.channels[i];
    EXPECT_EQ(actual.channels[i].total(), truth.total());
    EXPECT_EQ(
        worst_error(actual.channels[i], {-26, -1, -1}, {17, 17, 25}, [&](Vec3i at) { return truth.voxel_at(at); }), 0);
  }
  if (actual.storage && expected.storage) {
    EXPECT_EQ(actual.storage->grid_class, expected.storage->grid_class);
    EXPECT_EQ(actual.storage->tiles.size(), expected.storage->tiles.size());
  }
}

TEST_F(WrittenVolumes, ComeBackAsTheyWere) {
  for (const char* source : {"shapes.vdb", "types.vdb"}) {
    const std::vector<VoxelGrid> grids = read(fixture(source)).chosen;
    for (const char* name : {"out.vdb", "out.nvdb"}) {
      const std::vector<VoxelGrid> copies = read(save(name, grids)).chosen;
      ASSERT_EQ(copies.size(), grids.size());
      for (size_t i = 0; i < grids.size(); ++i) expect_same_grid(copies[i], grids[i]);
    }
  }
  save("out.vdb", {read_grid(path("types.vdb"), "double"), read_grid(path("types.vdb"), "half")});
  EXPECT_THAT(warned, ElementsAre(mentions("out.vdb", "\"double\"", "32-bit")));
}

TEST_F(WrittenVolumes, FromGeneratorsAreActiveWhereTheyHoldSomething) {
  VoxelSet::Block block{};
  block[9] = 2;
  VoxelGrid vectors{.info = {.name = "same", .active_voxels = 1 + 64 * 64 * 64 + 512},
                    .channels = std::vector<VoxelSet>(3)};
  vectors.channels[0].add_block({-8, 0, 0}, block);
  vectors.channels[1].add_tile({100032, 0, -64}, 64, 1);
  vectors.channels[2].add_tile({100032, 0, -64}, 8, 5);
  vectors.channels[2].add_tile({0, 0, 0}, 8, 3);

  block.fill(-3);
  block[9] = 0;
  VoxelGrid level_set{
      .info = {.name = "same", .active_voxels = 1, .is_level_set = true}, .channels = {VoxelSet(3)}, .background = 3};
  level_set.channels[0].add_block({0, 0, 0}, block);
  level_set.channels[0].add_tile({512, 0, 0}, 512, -3);

  const std::vector<VoxelGrid> grids{vectors, level_set, {.channels = {VoxelSet()}}};
  for (const char* name : {"out.vdb", "out.nvdb"}) {
    const std::vector<VoxelGrid> copies = read(save(name, grids)).chosen;
    ASSERT_EQ(copies.size(), grids.size());
    for (size_t i = 0; i < grids.size(); ++i) expect_same_grid(copies[i], grids[i]);
  }
}

TEST_F(WrittenVolumes, KeepAScanWithItsZerosAndItsPose) {
  std::string bytes(size_t{17} * 9 * 10, '\0');
  bytes[200] = -7;
  const VoxelGrid scan = read_grid(write("17x9x10_int8.raw", bytes), "", {.spacing = {1, 2, 3}});
  const Orientation orientation{{0, 0, -1}, {1, 0, 0}};
  const std::string file = save("scan.vdb", {scan}, orientation);
  EXPECT_THAT(warned, IsEmpty());
  const VolumeContents copy = read(file);
  expect_same_grid(copy.chosen.at(0), scan);
  EXPECT_TRUE(copy.chosen[0].dense_size == scan.dense_size);
  EXPECT_EQ(orientation_numbers(copy.orientation), orientation_numbers(orientation));

  VoxelGrid edited = copy.chosen[0];
  if (edited.storage) edited.storage->leaves.pop_back();
  EXPECT_EQ(read_grid(save("edited.vdb", {edited})).dense_size.x, 0);

  save("scan.nvdb", {scan}, orientation);
  EXPECT_THAT(warned, ElementsAre(mentions("up"), mentions("scan;")));
  expect_same_grid(read_grid(path("scan.nvdb")), scan);
}

/// The library's own conversion of the same grids is the truth.
TEST_F(WrittenVolumes, AreWhatNanoVdbItselfWouldWrite) {
  const std::string ours = save("out.nvdb", read(fixture("shapes.vdb")).chosen), theirs = fixture("shapes.nvdb");
  const auto listed = nanovdb::io::readGridMetaData(ours);
  size_t index = 0;
  for (const std::string name : {"float", "turned", "tiles"}) {
    SCOPED_TRACE(name);
    const auto our_handle = nanovdb::io::readGrid(ours, name), their_handle = nanovdb::io::readGrid(theirs, name);
    ASSERT_NE(our_handle.grid<float>(), nullptr);
    const nanovdb::FloatGrid &actual = *our_handle.grid<float>(), &expected = *their_handle.grid<float>();
    EXPECT_EQ(actual.gridName(), name);
    EXPECT_EQ(actual.gridSize(), expected.gridSize());
    EXPECT_EQ(actual.data()->mFlags, expected.data()->mFlags);
    EXPECT_EQ(actual.gridClass(), expected.gridClass());
    EXPECT_EQ(actual.activeVoxelCount(), expected.activeVoxelCount());
    EXPECT_TRUE(actual.indexBBox() == expected.indexBBox());
    EXPECT_TRUE(listed.at(index++).indexBBox == expected.indexBBox());
    for (int end = 0; end < 2; ++end) EXPECT_LT((actual.worldBBox()[end] - expected.worldBBox()[end]).length(), 1e-9);
    EXPECT_LT((actual.voxelSize() - expected.voxelSize()).length(), 1e-9);
    const nanovdb::Vec3f point(1, 20, 300);
    EXPECT_LT((actual.worldToIndexF(point) - expected.worldToIndexF(point)).length(), 1e-4);
    for (uint32_t level = 0; level < 3; ++level) {
      EXPECT_EQ(actual.tree().nodeCount(level), expected.tree().nodeCount(level));
      EXPECT_EQ(actual.tree().activeTileCount(level + 1), expected.tree().activeTileCount(level + 1));
    }

    const auto our_voxels = actual.getAccessor(), their_voxels = expected.getAccessor();
    int differences = 0;
    for_each_voxel({-26, -1, -1}, {17, 17, 25}, [&](Vec3i at) {
      const nanovdb::Coord voxel(at.x, at.y, at.z);
      const bool is_active = expected.tree().isActive(voxel);
      differences += actual.tree().isActive(voxel) != is_active ||
                     our_voxels.getValue(voxel) != (is_active ? their_voxels.getValue(voxel) : 0);
    });
    EXPECT_EQ(differences, 0);
    // The nodes that hold these are a leaf, a lower node and the root.
    for (const nanovdb::Coord voxel : {nanovdb::Coord(-4, 2, 1), {-20, 8, 16}, {0, 0, 9999}}) {
      const auto node = our_voxels.getNodeInfo(voxel), truth = their_voxels.getNodeInfo(voxel);
      EXPECT_EQ(node.mLevel, truth.mLevel);
      EXPECT_EQ(node.mMinimum, truth.mMinimum);
      EXPECT_EQ(node.mMaximum, truth.mMaximum);
      EXPECT_NEAR(node.mAverage, truth.mAverage, 1e-5);
      EXPECT_NEAR(node.mStdDevi, truth.mStdDevi, 1e-5);
      EXPECT_TRUE(node.mBBoxMin == truth.mBBoxMin && node.mBBoxMax == truth.mBBoxMax);
    }
  }
}

TEST_F(WrittenVolumes, ThatFailLeaveTheOldFile) {
  const std::vector<VoxelGrid> grids{{.channels = {VoxelSet()}, .index_to_world = scaling(splat(1e-9))}};
  write("old/a.vdb", "old");
  EXPECT_THAT(error_of([&] { save("old/a.vdb", grids); }), mentions("a.vdb", "too small"));
  EXPECT_EQ(read_file(path("old/a.vdb")), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("old")), {}), 1);
  EXPECT_THAT(error_of([&] { save("a.nii", grids); }), mentions("a.nii", ".vdb, .nvdb or .nrrd"));
  EXPECT_THAT(error_of([&] { save("a.nrrd", grids); }), mentions("a.nrrd", "only a scan"));
  for (const char* name : {"full.vdb", "full.nvdb"}) {
    std::filesystem::create_symlink("/dev/full", path(name));
    EXPECT_THAT(error_of([&] { save(name, {{.channels = {VoxelSet()}}}); }), mentions(name, "No space"));
  }
}

}  // namespace
}  // namespace sundog
