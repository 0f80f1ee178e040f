// Checkpoints, parts and frames. jobs.sh has what needs signals or a launcher.
#include "app/jobs/film_file.h"

#include "app/jobs/turntable.h"
#include "formats/image/image_file.h"
#include "tests/app/jobs/program_test.h"

namespace sundog {
namespace {

class LongJobs : public ProgramTest {
 protected:
  LongJobs() {
    std::filesystem::create_directory(path("in"));
    write("in/quad.obj", "mtllib quad.mtl\nusemtl m\nv 0 0 0\nv 4 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write("in/quad.mtl", "newmtl m\nKd 1 1 1\nmap_Kd wood.ppm\n");
    write("in/wood.ppm", "P6 1 1 255 abc");
  }

  int render(const std::string& arguments) {
    return shell("\"$S\" render --device cpu --size 12x8 --env 1,1,1 " + arguments);
  }
  bool are_same(const std::string& a, const std::string& b) const { return read_file(path(a)) == read_file(path(b)); }
};

TEST_F(LongJobs, AddsSamplesToAMovedSceneAndRefusesAnEditedOne) {
  for (const std::string noise : {"", " --noise 0.05"}) {
    ASSERT_EQ(render("in/quad.obj --spp 70 -o plain.exr" + noise), 0) << errors;
    ASSERT_EQ(shell("rm -rf c moved; cp -r in moved"), 0);
    ASSERT_EQ(render("in/quad.obj --spp 37 -o a.exr --checkpoint c --resume" + noise), 0) << errors;
    EXPECT_THAT(errors, mentions("starting afresh"));
    ASSERT_EQ(render("moved/quad.obj --spp 70 --seed 0 -o a.exr --checkpoint c --resume" + noise), 0) << errors;
    EXPECT_THAT(errors, mentions(noise.empty() ? "at 37 samples" : "at up to 37 samples"));
    EXPECT_TRUE(are_same("plain.exr", "a.exr"));
  }
  const std::string saved = read_file(path("c"));
  write("moved/wood.ppm", "P6 1 1 255 abd");
  for (const auto& [arguments, words] : {std::pair{"moved/quad.obj --spp 70 --resume", "wood.ppm has other contents"},
                                         {"in/quad.obj --spp 69 --resume", "at least 70"},
                                         {"in/quad.obj --spp 70 --ground", "--ground is not given there"},
                                         {"in/quad.obj --spp 70 --turntable 2 --resume", "a single image"}}) {
    EXPECT_EQ(render(fmt::format("{} --noise 0.05 -o b.exr --checkpoint c", arguments)), 1) << arguments;
    EXPECT_THAT(errors, mentions(words));
    EXPECT_EQ(read_file(path("c")), saved);
  }
}

/// MALLOC_PERTURB_ fills fresh memory, so a digest that reads padding differs between the two runs.
TEST_F(LongJobs, AVolumesCheckpointDoesNotDependOnStrayBytes) {
  for (const std::string name : {"plain.vdb", "types.vdb", "shapes.vdb", "shapes.nvdb"}) {
    write(name, read_file(SUNDOG_VOLUME_FIXTURES "/" + name + ".gz"));
    for (const int run : {1, 2}) {
      EXPECT_EQ(shell(fmt::format("MALLOC_PERTURB_={0} \"$S\" render {1} --device cpu --mode mip --size 4x4 --spp {0} "
                                  "--threads {0} -o {1}.film --resume",
                                  run, name)),
                0)
          << errors;
    }
  }
}

TEST_F(LongJobs, StartingAfreshKeepsTheRunThatCameFurthest) {
  for (const std::string output : {"-o a.film", "-o b.png --checkpoint a.film"}) {
    ASSERT_EQ(shell("rm -f a.film*"), 0);
    for (const int samples : {9, 2, 3}) ASSERT_EQ(render(fmt::format("in/quad.obj --spp {} {}", samples, output)), 0);
    EXPECT_THAT(errors, mentions("came further"));
    EXPECT_EQ(read_film(path("a.film")).samples, 3);
    EXPECT_EQ(read_film(path("a.film.old")).samples, 9);
  }
}

TEST_F(LongJobs, ResumesACheckpointOfAnotherVersion) {
  ASSERT_EQ(render("in/quad.obj --spp 1 -o a.film"), 0) << errors;
  Film film = read_film(path("a.film"));
  EXPECT_THAT(film.finishing.metadata, testing::Contains(testing::Pair("sundog:env", "1,1,1")));
  film.finishing.metadata.front().second = "sundog 0.0.1";
  write_film(path("a.film"), film);
  EXPECT_EQ(render("in/quad.obj --spp 2 -o a.film --resume"), 0);
  EXPECT_THAT(errors, mentions("0.0.1", "Resuming"));
}

TEST_F(LongJobs, ACheckpointOfFramesVouchesOnlyForItsOwnFiles) {
  const std::string job = "in/quad.obj --spp 1 --turntable 2 --checkpoint c --resume -o ";
  ASSERT_EQ(render(job + "a.png"), 0) << errors;
  EXPECT_EQ(render(job + "./a.png"), 0) << errors;
  EXPECT_EQ(render(job + "b.png"), 1);
  EXPECT_THAT(errors, mentions("--output is a.png there and b.png here"));
}

TEST_F(LongJobs, MergeNamesEveryDamagedPart) {
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(render(fmt::format("in/quad.obj --spp 3 --shard {}/3 -o p#.film", i)), 0) << errors;
    std::string bytes = read_file(path(fmt::format("p{}.film", i)));
    bytes.back() ^= 1;
    write(fmt::format("p{}.film", i), bytes);
  }
  EXPECT_EQ(shell("\"$S\" merge p?.film -o a.png"), 1);
  EXPECT_THAT(errors, mentions("p0.film: the film is damaged", "p1.film: the film is damaged"));
}

TEST_F(LongJobs, FindsEveryCutAndEveryChangedByte) {
  ASSERT_EQ(render("in/quad.obj --spp 1 --size 2x2 --aov depth -o a.film"), 0) << errors;
  const std::string whole = read_file(path("a.film"));
  EXPECT_EQ(read_film(path("a.film")).state.end_path, 4);
  for (size_t at = 0; at < whole.size(); at += at < 20 ? 1 : 97) {
    std::string changed = whole;
    changed[at] ^= 4;
    EXPECT_THAT(error_of([&] { read_film(write("b.film", changed)); }), mentions("b.film: ")) << at;
    EXPECT_THAT(error_of([&] { read_film(write("b.film", whole.substr(0, at))); }), mentions("cut short")) << at;
  }
}

TEST_F(LongJobs, MergesMoreRanksThanSamplesWithTheColorBar) {
  const std::string cloud = "builtin:cloud:16 --mode mip --color-bar --size 90x60 --spp 2 ";
  ASSERT_EQ(render(cloud + "-o plain.png"), 0) << errors;
  for (int i = 0; i < 3; ++i) ASSERT_EQ(render(fmt::format("{} --shard {}/3 -o p#.film", cloud, i)), 0) << errors;
  ASSERT_EQ(shell("\"$S\" merge p?.film -o merged.png"), 0) << errors;
  EXPECT_TRUE(are_same("plain.png", "merged.png"));

  EXPECT_EQ(render(cloud + "--shard 1/3 -o p0.film"), 1);
  EXPECT_THAT(errors, mentions("holds part 0/3"));
  std::filesystem::remove(path("p1.film"));
  ASSERT_EQ(render(cloud + "--seed 9 --shard 1/3 -o p1.film"), 0);
  Film cut = read_film(path("p2.film"));
  --cut.state.end_path;
  write_film(path("p2.film"), cut);
  EXPECT_EQ(shell("\"$S\" merge p1.film p0.film p2.film -o merged.png"), 1);
  EXPECT_THAT(errors, mentions("p1.film: it is a part of another render", "--seed is 0 there and 9 here",
                               "part 1/3 is missing", "p2.film: part 2/3 is unfinished"));
}

TEST_F(LongJobs, ShardsOfASequenceShareTheFirstFramesCamera) {
  for (int i = 1; i <= 3; ++i)
    write(fmt::format("m{}.obj", i), fmt::format("v 0 0 0\nv {} 0 0\nv 0 1 0\nf 1 2 3\n", i));
  const std::string frames = "m#.obj --frames 1-3 --spp 2 ";
  ASSERT_EQ(render(frames + "-o plain#.png"), 0) << errors;
  ASSERT_EQ(render(frames + "-o a#.png --shard 1/2"), 0) << errors;
  EXPECT_FALSE(std::filesystem::exists(path("a1.png")));
  ASSERT_EQ(render(frames + "-o a#.png --resume"), 0) << errors;
  EXPECT_THAT(errors, mentions("Skipped 1 finished"));
  for (int i = 1; i <= 3; ++i) EXPECT_TRUE(are_same(fmt::format("plain{}.png", i), fmt::format("a{}.png", i))) << i;
}

TEST_F(LongJobs, ATurntablesQuarterTurnIsTheViewFromTheSide) {
  const std::string scene = "in/quad.obj --spp 4 --target 1,0,0 --size 24x16 ";
  ASSERT_EQ(render(scene + "--eye -4,1,5 --turntable 4 -o t.pfm"), 0) << errors;
  ASSERT_EQ(render(scene + "--eye 6,1,5 -o side.pfm"), 0) << errors;
  const Image side = read_image(path("side.pfm"));
  const auto difference = [&](const std::string& name) {
    const Image frame = read_image(path(name));
    float sum = 0;
    for (size_t i = 0; i < side.pixels.size(); ++i) sum += std::abs(frame.pixels[i].x - side.pixels[i].x);
    return sum;
  };
  EXPECT_LT(difference("t.0001.pfm"), 0.3f);
  EXPECT_GT(difference("t.0000.pfm"), 3);
}

TEST_F(LongJobs, AFramedTurntableSeesAllOfTheModelFromEverySide) {
  const Scene scene = load(path("in/quad.obj"));
  Turntable turntable({}, scene);
  turntable.mount({.is_placed = true, .eye = {2, 1, 1}, .target = {2, 0.5, 0}}, {.width = 64, .height = 64});
  double widest = 0;
  for (int frame = 0; frame < 360; ++frame) {
    const Camera camera = turntable.camera_at(frame / 360.0);
    const auto [right, up, forward] = camera_basis(camera);
    for (const Vec3d& point : outline_points(scene)) {
      const Vec3d way = point - camera.eye;
      widest = max(
          widest, max(std::abs(dot(way, right)), std::abs(dot(way, up))) / dot(way, forward) / std::tan(radians(20.0)));
    }
  }
  EXPECT_NEAR(widest, 0.97, 0.02);
}

}  // namespace
}  // namespace sundog
