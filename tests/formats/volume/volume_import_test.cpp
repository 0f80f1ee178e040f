// Roles, automatic looks, the scene file's keys for volumes, and sequences.
#include "assets/builtin.h"
#include "tests/support/files.h"
#include "tests/volume/test_grid.h"

namespace sundog {
namespace {

using testing::ElementsAre;

class VolumeImport : public FileTest {
 protected:
  /// A tile of 8^3 voxels with this value, whose name says what it is.
  static VoxelGrid tile_grid(const std::string& name, const std::vector<float>& values, Vec3i corner = {}) {
    VoxelGrid grid{.info = {name, "float", 512, values.size() == 1, false, values.size() == 3}};
    for (const float value : values) grid.channels.emplace_back().add_tile(corner, 8, value);
    return grid;
  }

  std::string write_grids(const std::string& name, const std::vector<VoxelGrid>& grids) {
    Warnings ignored;
    write_volume(path(name), grids, std::nullopt, ignored);
    return path(name);
  }

  std::string write_pyro() {
    return write_grids("pyro.nvdb",
                       {tile_grid("vel", {3, 0, 4}), tile_grid("Cd", {0.1f, 0.2f, 0.3f}), tile_grid("heat", {6}),
                        tile_grid("temperature", {7}), tile_grid("density", {8}), tile_grid("fuel", {9})});
  }

  Scene load_object(const std::string& keys) {
    return load(write("scene.json", R"({"version": 1, "objects": [{)" + keys + "}]}"));
  }

  static float top(const std::shared_ptr<const SparseGrid>& grid) { return grid ? grid->range().high : -1; }
};

TEST_F(VolumeImport, FindsRolesByTheirUsualNames) {
  const Medium medium = load(write_pyro()).media.at(0);
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_THAT((std::array{top(medium.grid), top(medium.fire.temperature.grid), top(medium.fire.flame.grid),
                          top(medium.tint.channels.at(2))}),
              ElementsAre(8, 7, 6, 0.3f));
  EXPECT_TRUE(medium.fire.burns());
}

TEST_F(VolumeImport, ShowsALiquidAndNotItsObstacle) {
  for (const char* liquid : {"phi", "particles_level"}) {
    const std::string file = write_grids("a.nvdb", {tile_grid("phi_obstacle", {1}), tile_grid(liquid, {2})});
    EXPECT_EQ(top(load(file).media.at(0).grid), 2) << liquid;
  }
}

TEST_F(VolumeImport, GivesAnyGridAnyRole) {
  const Medium medium =
      load(write_pyro(), {.grid = "vel", .temperature_grid = "fuel", .flame_grid = "none", .color_grid = "density"})
          .media.at(0);
  EXPECT_THAT((std::array{top(medium.grid), top(medium.fire.temperature.grid), top(medium.fire.flame.grid),
                          top(medium.tint.channels.at(0))}),
              ElementsAre(5, 9, -1, 8));
  EXPECT_FALSE(load(write_pyro(), {.grid = "heat"}).media.at(0).fire.burns());
  EXPECT_THAT(error_of([&] { load(write_pyro(), {.flame_grid = "blaze"}); }),
              mentions("pyro.nvdb", "\"blaze\"", "flame", "\"fuel\""));
}

TEST_F(VolumeImport, RendersAllPiecesOfADensityUnlessOneIsPicked) {
  const std::string file =
      write_grids("pieces.nvdb", {tile_grid("density", {1}), tile_grid("density", {2}, {64, 0, 0})});
  EXPECT_EQ(load(file).media.size(), 2U);
  const Scene second = load(file, {.grid = "density[1]"});
  ASSERT_EQ(second.media.size(), 1U);
  EXPECT_EQ(top(second.media[0].grid), 2);
}

TEST_F(VolumeImport, TakesHotTemperaturesAsKelvin) {
  const Fire fire = load(write_grids("hot.nvdb", {tile_grid("temperature", {1800})})).media.at(0).fire;
  EXPECT_EQ(fire.kelvin.high, 1800);
  EXPECT_EQ(fire.temperature.range.low, fire.kelvin.low);
}

TEST_F(VolumeImport, KeepsNegativeValuesOnlyWhenAskedAboutThem) {
  const std::string file = write_grids("signed.nvdb", {tile_grid("pressure", {-2})});
  EXPECT_EQ(load(file).media.at(0).grid->range().low, 0);
  EXPECT_THAT(warnings(), testing::Contains(mentions("512 negative", "pressure")));
  EXPECT_EQ(load(file, {.style = {.range = ValueRange{-2, 2}}}).media.at(0).grid->range().low, -2);
}

TEST_F(VolumeImport, GivesAScanATransferFunctionUnlessItsDensityIsStated) {
  const std::string file = write("two_2x1x1_int8.raw", "\xf0\x40");
  EXPECT_FALSE(load(file).media.at(0).transfer.empty());
  const Medium plain = load(file, {.density_scale = 0.5f}).media.at(0);
  EXPECT_EQ(plain.properties.extinction, gray(0.5f));
  EXPECT_EQ(plain.density_transfer().at(-16).opacity, 0);
  EXPECT_FLOAT_EQ(plain.density_transfer().at(40).opacity, 40);
  EXPECT_TRUE(is_near(plain.grid_bounds().size(), {2, 1, 1}, 1e-9));
}

TEST_F(VolumeImport, ShowsTheSubjectOfEachKindOfScan) {
  struct Case {
    const char* kind;
    float corners, around, subject, core;  ///< From the outside in. Only the last two are to show.
    float one_voxel = subject;
  };
  for (const Case& scan : {Case{"CT", -1000, -1000, 40, 900},
                           {"padded CT", -32768, -1000, 40, 900},
                           {"signed", 0, 0, -1500, 1500},
                           {"negative", 0, 0, -3, -5},
                           {"labels", 0, 0, 1, 41},
                           {"hot voxel", 0, 0, 0.7f, 1, 500}}) {
    std::vector<float> values;
    for (int i = 0; i < 24 * 24 * 24; ++i) {
      const float radius = length(Vec3i{i % 24, i / 24 % 24, i / 576}.as<float>() - splat(11.5f));
      const float value = radius > 14 ? scan.corners : radius > 8 ? scan.around : radius > 5 ? scan.subject : scan.core;
      const bool is_noisy = radius <= 14 && std::string_view(scan.kind) != "labels";
      values.push_back(i == 6900 + 6 ? scan.one_voxel : value * (is_noisy ? mix(0.97f, 1.03f, to_unit(hash(i))) : 1));
    }
    const Scene scene =
        load(write("scan_24x24x24_float32.raw", bytes_of<float>(values)), {.style = {.is_labels = false}});
    const TransferFunction function = scene.media.at(0).density_transfer();
    EXPECT_EQ(function.at(scan.corners).opacity + function.at(scan.around).opacity, 0) << scan.kind;
    EXPECT_GT(min(function.at(scan.subject).opacity, function.at(scan.core).opacity), 0.01) << scan.kind;
    Boxd framed;
    for (const Vec3d& point : outline_points(scene)) framed.grow(point);
    EXPECT_GT(min_component(framed.size()), 15) << scan.kind;
  }
}

TEST_F(VolumeImport, FramesAllThatARampShows) {
  const std::string file = write_grids("two.nvdb", {[] {
                                         VoxelGrid grid = tile_grid("density", {1});
                                         grid.channels[0].add_tile({64, 0, 0}, 8, 0.2f);
                                         return grid;
                                       }()});
  Boxd framed;
  for (const Vec3d& point : outline_points(load(file, {.style = {.transfer = preset_transfer(TransferPreset::Ramp)}})))
    framed.grow(point);
  EXPECT_GT(framed.size().x, 70);
}

TEST_F(VolumeImport, KeepsASequencesFireThatItsLargestFrameLacks) {
  write_grids("late_1.nvdb", {tile_grid("flame", {2})});
  write_grids("late_2.nvdb", {tile_grid("density", {1}), tile_grid("vel", {1, 2, 3})});
  EXPECT_TRUE(load(path("late_#.nvdb"), {.frame = 1}).media.at(0).fire.burns());
  EXPECT_EQ(top(load(path("late_#.nvdb"), {.frame = 2}).media.at(0).grid), 1);
}

TEST_F(VolumeImport, ReadsTheSceneFilesKeys) {
  write_pyro();
  const Scene scene =
      load_object(R"("file": "pyro.nvdb", "scale": 2, "grid": "fuel", "color_grid": "none", "isovalue": 3,
      "transfer": [{"value": 1, "opacity": 0}, {"value": 5, "opacity": 2, "color": [1, 0, 0]}], "range": [0, 10],
      "clip": [[0, 0, 0], [4, 5, 6]], "interpolation": "tricubic", "medium": {"extinction": 3},
      "fire": {"kelvin": [900, 3000], "flame_range": [1, 2], "intensity": 5, "gain": 2})");
  EXPECT_THAT(warnings(), ElementsAre());
  const Medium& medium = scene.media.at(0);
  EXPECT_EQ(medium.density_transfer().at(3).opacity, 1);
  EXPECT_EQ(medium.density_transfer().at(3).color, (Rgb{1, 0.5f, 0.5f}));
  EXPECT_TRUE(is_near((medium.to_world * medium.clip.value_or(Transform{})).point({1, 1, 1}), {8, 10, 12}, 1e-9));
  EXPECT_THAT(
      (std::array{top(medium.grid), medium.surface_level(), medium.properties.extinction.x, medium.fire.intensity,
                  medium.fire.kelvin.high, medium.fire.flame.range.high, medium.value_range().high}),
      ElementsAre(9, 3, 3, 10, 3000, 2, 10));
  EXPECT_TRUE(medium.surface.is_tricubic && medium.tint.channels.empty());

  for (const auto& [keys, problem] :
       {std::pair{R"("transfer": [{"value": 2, "opacity": 0}, {"value": 1, "opacity": 0}])", "lower value"},
        {R"("transfer": "rainbow")", "ct-bone"},
        {R"("clip": [[0, 0, 0], [1, 0, 1]])", "every axis"},
        {R"("range": [1, 1])", "different"}}) {
    EXPECT_THAT(error_of([&, keys = keys] { load_object(std::string(R"("file": "pyro.nvdb", )") + keys); }),
                mentions("scene.json:1", problem));
  }
}

TEST_F(VolumeImport, MakesALevelSetASurfaceOrFog) {
  VoxelGrid ball{.info = {"surface", "float", 0, true, true}, .channels = {sphere_distances({}, 6)}, .background = 3};
  write_grids("ball.nvdb", {ball});
  const auto forms = [&](const std::string& keys) {
    const Medium medium = load_object(R"("file": "ball.nvdb")" + keys).media.back();
    return std::pair(medium.is_surface, medium.is_fog);
  };
  EXPECT_EQ(forms(""), std::pair(true, false));
  EXPECT_EQ(forms(R"(, "medium": {"extinction": 2})"), std::pair(false, true));
  EXPECT_EQ(forms(R"(, "material": {"type": "dielectric", "medium": {"extinction": 2}})"), std::pair(true, true));
}

TEST_F(VolumeImport, HoldsASequencesLookAndFramingStill) {
  write_grids("puff_0.nvdb", {tile_grid("density", {0})});
  write_grids("puff_9.nvdb", {tile_grid("density", {1}), tile_grid("flame", {2})});
  write_grids("puff_10.nvdb", {tile_grid("density", {5}, {80, 0, 0}), tile_grid("flame", {3})});
  write("puff_11.nvdb", "broken");
  const auto frame = [&](int number) { return load(path("puff_####.nvdb"), {.frame = number}); };
  const Scene empty = frame(0), early = frame(9), late = frame(10);
  EXPECT_THAT((std::array{top(empty.media.at(0).grid), top(early.media.at(0).grid), top(late.media.at(0).grid)}),
              ElementsAre(0, 1, 5));
  for (const Scene* scene : {&empty, &early}) {
    EXPECT_EQ(scene->media[0].properties.extinction, late.media[0].properties.extinction);
    EXPECT_EQ(scene->media[0].fire.intensity, late.media[0].fire.intensity);
    EXPECT_EQ(scene->media[0].value_range().high, 5);
    EXPECT_EQ(outline_points(*scene), outline_points(late));
  }
  EXPECT_THAT(error_of([&] { frame(11); }), mentions("puff_11.nvdb"));
  EXPECT_THAT(error_of([&] { frame(12); }), mentions("puff_0012.nvdb"));
  EXPECT_THAT(load_error(path("other_%d.nvdb")), mentions("other_%d.nvdb", "no file matches"));
}

TEST(FramePatterns, PlaceTheNumber) {
  const auto name = [](const char* pattern, int frame) {
    const auto parsed = FramePattern::parse(pattern);
    return parsed ? parsed->path_of(frame).string() : "none";
  };
  EXPECT_EQ(name("a#/smoke.####.vdb", 12), "a#/smoke.0012.vdb");
  EXPECT_EQ(name("##.vdb", 1234), "1234.vdb");
  EXPECT_EQ(name("fire_%d.vdb", -3), "fire_-3.vdb");
  EXPECT_EQ(name("50%_%03d.vdb", 7), "50%_007.vdb");
  EXPECT_EQ(name("a#/3d_50%.vdb", 7), "none");
}

TEST(BuiltinCloud, HasAboutTheVoxelsThatAreAskedFor) {
  EXPECT_NEAR(static_cast<double>(builtin_volume("cloud:0.1M").info.active_voxels), 1e5, 1e4);
  EXPECT_THAT(error_of([] { builtin_volume("cloud:201000M"); }), mentions("200M"));
}

}  // namespace
}  // namespace sundog
