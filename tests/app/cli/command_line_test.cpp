// The built program, run as a user runs it.
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/box.h"
#include "core/ray.h"
#include "formats/image/image_file.h"
#include "tests/app/jobs/program_test.h"

namespace sundog {
namespace {

class CommandLine : public ProgramTest {
 protected:
  int render(const std::string& arguments) {
    return shell("\"$S\" render --device cpu --size 24x16 --spp 2 " + arguments);
  }
};

TEST_F(CommandLine, PrintsHelpAndVersion) {
  EXPECT_EQ(shell("\"$S\" --version && \"$S\" --help && \"$S\" render --help"), 0);
  EXPECT_THAT(output, mentions("sundog 0.", "bench", "--max-depth"));
}

TEST_F(CommandLine, NeedsNoDisplayButToView) {
  EXPECT_EQ(shell("\"$S\" view builtin:cornell"), 1);
  EXPECT_THAT(errors, mentions("no display", "sundog render"));
  EXPECT_EQ(shell("ldd \"$S\""), 0);
  EXPECT_THAT(output, testing::Not(testing::ContainsRegex("libGL|libOpenGL|libglfw|libX11")));
}

TEST_F(CommandLine, SoakRefusesWhatItCannotDo) {
  write("other.json", R"({"version": 1})");
  write("newer.json", R"({"sundog_replay": 3})");
  for (const auto& [arguments, status, words] : {std::tuple{"--replay other.json", 1, "other.json: not a replay"},
                                                 {"--replay newer.json", 1, "newer than version 2"},
                                                 {"--replay other.json --frames 3", 2, "--frames"},
                                                 {"--report missing/report.json", 1, "missing"},
                                                 {"--window", 1, "without --window"},
                                                 {"builtin:hostile:kind", 1, "identical"}}) {
    EXPECT_EQ(shell(fmt::format("\"$S\" soak --device cpu {}", arguments)), status) << arguments;
    EXPECT_THAT(errors, mentions(words));
  }
}

TEST_F(CommandLine, RendersEachBuiltinToSomeFormat) {
  for (const auto& [scene, file] :
       {std::pair{"showcase", "a.png"}, {"spheres", "a.exr"}, {"cornell", "a.jpg"}, {"cloud", "a.hdr"}}) {
    ASSERT_EQ(render(fmt::format("builtin:{} -o {} --stats stats.json", scene, file)), 0) << errors;
    EXPECT_EQ(output, "");
    EXPECT_GT(luminance(read_image(path(file)).at(12, 8)), 0.002f) << scene;
    const auto stats = nlohmann::json::parse(read_file(path("stats.json")));
    EXPECT_EQ(stats.at("nonfinite_samples"), 0);
    for (const char* key : {"load_s", "build_s", "render_s", "msamples_s", "mrays_s", "device_bytes"})
      EXPECT_GT(stats.at(key), 0) << key;
  }
}

TEST_F(CommandLine, RendersAVolumeInEveryMode) {
  ASSERT_EQ(shell("\"$S\" convert builtin:cloud:16 cloud.vdb"), 0) << errors;
  for (const auto& [name, mode] : render_modes) {
    ASSERT_EQ(render(fmt::format("cloud.vdb --mode {} -o a.pfm", name)), 0) << errors;
    const Image image = read_image(path("a.pfm"));
    EXPECT_GT(luminance(image.at(12, 9)), 1.5f * luminance(image.at(0, 15))) << name;
  }
  for (const char* flags : {"--mode fast", "--step 0", "--clip 0,0,0,1,0,1", "--transfer 2:0,1:1", "--range 1,1",
                            "--frames 3-1", "--slice w"})
    EXPECT_EQ(render(std::string("cloud.vdb ") + flags), 2) << flags;
}

TEST_F(CommandLine, AScansExtinctionIsTheScaleTimesItsValues) {
  write("block.raw", std::string(size_t{4} * 4 * 10, '\x14'));
  const std::string scan = "block.raw --raw-size 4x4x10 --raw-type uint8 --raw-spacing 1,1,0.5 -o a.pfm --spp 64 ";
  ASSERT_EQ(render(scan + "--density-scale 0.01 --mode opacity --eye 1,1,50 --target 1,1,0 --ortho 1"), 0) << errors;
  EXPECT_NEAR(read_image(path("a.pfm")).at(12, 8).x, 1 - std::exp(-0.01 * 20 * 5), 1e-3);
  ASSERT_EQ(render(scan + "--mode slice --slice x --flat --range 0,80 --filter box"), 0) << errors;
  const Image slice = read_image(path("a.pfm"));  // 5 units by 4, so 20 pixels by 16
  for (int x = 0; x < 24; ++x) EXPECT_NEAR(slice.at(x, x % 16).x, x >= 2 && x < 22 ? 0.25 : 0, 1e-5) << x;
}

TEST_F(CommandLine, SaysWhyAVolumeDoesNotShow) {
  for (const auto& [flags, words] : {std::pair{"--mode slice --slice z=900", "the slice misses"},
                                     {"--mode iso --isovalue 7", "nothing is inside"},
                                     {"--clip 5,5,5,6,6,6", "keeps nothing"},
                                     {"--mode mip --transfer core", "--transfer changes nothing"}}) {
    EXPECT_EQ(render(fmt::format("builtin:cloud:8 {} -o a.pfm", flags)), 0);
    EXPECT_THAT(errors, mentions(words));
  }
}

TEST_F(CommandLine, DrawsAColorBarAtTheRightEdge) {
  const std::string line = "builtin:cloud:8 --mode mip --colormap hot --size 200x120 --spp 1 ";
  ASSERT_EQ(render(line + "-o plain.png") + render(line + "--color-bar -o bar.png"), 0) << errors;
  const Image plain = read_image(path("plain.png")), bar = read_image(path("bar.png"));
  EXPECT_EQ(plain.at(100, 60), bar.at(100, 60));
  bool has_red = false;
  for (int x = 150; x < 200; ++x)
    has_red |= is_near(bar.at(x, 71), {1, 0, 0}, 0.06) && !(plain.at(x, 71) == bar.at(x, 71));
  EXPECT_TRUE(has_red);
}

TEST_F(CommandLine, RendersTheGoodFramesOfABrokenSequence) {
  ASSERT_EQ(shell("\"$S\" convert builtin:cloud:12 c_8.vdb && cp c_8.vdb c_11.vdb && head -c 500 c_8.vdb > c_9.vdb"),
            0);
  EXPECT_EQ(render("c_%d.vdb --frames 8-11 --mode opacity -o out_##.pfm --stats stats.json"), 1);
  EXPECT_THAT(errors, mentions("frame 9: c_9.vdb", "frame 10: c_10.vdb", "2 of 4 frames failed"));
  EXPECT_EQ(read_file(path("out_08.pfm")), read_file(path("out_11.pfm")));
  EXPECT_FALSE(std::filesystem::exists(path("out_09.pfm")));
  EXPECT_EQ(nlohmann::json::parse(read_file(path("stats.json"))).at("frames"), 2);
  EXPECT_EQ(render("c_8.vdb --frames 1-2"), 1);
  EXPECT_THAT(errors, mentions("####"));
}

TEST_F(CommandLine, FramesAndLightsABareMesh) {
  write("far.obj", "v 900 0 0\nv 901 0 0\nv 900 1 0\nv 901 1 0\nf 1 2 4 3\n");
  const auto image = [this](const std::string& flags) {
    EXPECT_EQ(render("far.obj --spp 32 --filter box -o a.pfm " + flags), 0) << errors;
    return read_image(path("a.pfm"));
  };
  const Image silhouette = image("--env 0,0,2 --max-depth 0");
  EXPECT_EQ(silhouette.at(12, 8), gray(0));
  for (int x = 0; x < 24; ++x) EXPECT_EQ(silhouette.at(x, 0).z + silhouette.at(0, x % 16).z, 4);
  EXPECT_EQ(image("--env 0,0,2 --eye -5,0,0 --target -9,0,0").at(12, 8), (Rgb{0, 0, 2}));
  EXPECT_GT(image("").at(12, 8).x, 0.2f);
}

TEST_F(CommandLine, GivesTheSameBytesForAnyThreadCount) {
  ASSERT_EQ(render("builtin:spheres --size 100x60 --threads 1 -o a.pfm"), 0);
  ASSERT_EQ(render("builtin:spheres --size 100x60 --threads 7 -o b.pfm"), 0);
  EXPECT_TRUE(read_file(path("a.pfm")) == read_file(path("b.pfm")));
}

TEST_F(CommandLine, InfoKeepsUsersTextAsText) {
  write("a.obj", "usemtl \"\\\xff\nv 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n");
  ASSERT_EQ(shell("\"$S\" info a.obj a.obj --json"), 0);
  const auto facts = nlohmann::json::parse(output);
  EXPECT_EQ(facts.at("triangles"), 2);
  EXPECT_EQ(facts.at("bounds"), nlohmann::json::parse("[[0, 0, 0], [1, 2, 3]]"));
  EXPECT_THAT(facts.at("warnings").at(0).get<std::string>(), mentions("a.obj:1", "\"\\"));
}

TEST_F(CommandLine, BadFlagsExitWithTwo) {
  for (const char* flags : {"--size 0x5", "--size 23171x23171", "--size 12", "--spp 0", "--spp -1", "--eye 1,2",
                            "--up 0,0,0", "--fov 180", "--time nan", "--device gpu", "--tone-map x", "--mode x",
                            "--env 1,2", "-o a.tiff", "--wat", "--stats sundog.png"}) {
    EXPECT_EQ(render(fmt::format("builtin:cornell {}", flags)), 2) << flags;
    EXPECT_THAT(errors, mentions(std::string(flags).substr(0, std::string(flags).find(' '))));
  }
  EXPECT_EQ(shell("\"$S\" render"), 2);
  EXPECT_EQ(shell("\"$S\" rendr a.obj"), 2);
}

TEST_F(CommandLine, FailuresExitWithOneBeforeRendering) {
  for (const auto& [arguments, cause] : {std::pair{"gone.obj", "gone.obj"},
                                         {"builtin:teapot", "showcase"},
                                         {"out.txt", "unknown file type"},
                                         {"builtin:cornell --env gone.hdr", "gone.hdr"},
                                         {"builtin:cornell -o no/a.png", "no folder"},
                                         {"builtin:cornell --device cuda:999", "GPU"}}) {
    EXPECT_EQ(render(fmt::format("--spp 16000000 {}", arguments)), 1) << arguments;
    EXPECT_THAT(errors, mentions(cause));
  }
}

TEST_F(CommandLine, AFailedWriteLeavesTheOldImageWhole) {
  write("images/a.png", "the old image");
  EXPECT_EQ(shell("ulimit -f 1; \"$S\" render builtin:cornell --device cpu --size 64x64 --spp 1 -o images/a.png"), 1);
  EXPECT_THAT(errors, mentions("a.png", "too large"));
  EXPECT_EQ(read_file(path("images/a.png")), "the old image");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("images")), {}), 1);
}

TEST_F(CommandLine, CtrlCWritesTheImageSoFar) {
  // The first progress line shows that rendering has begun. The signal comes twice, as it does from timeout.
  EXPECT_EQ(shell("\"$S\" render builtin:cornell --device cpu --size 16x16 --spp 16000000 -o a.pfm 2>log & "
                  "until grep -qs left log || ! kill -0 $!; do sleep 0.1; done; kill -INT $!; kill -INT $!; wait $!"),
            130);
  EXPECT_GT(luminance(read_image(path("a.pfm")).at(8, 8)), 0.02f);
}

TEST_F(CommandLine, BenchDumpsWhatItTraces) {
  ASSERT_EQ(shell("\"$S\" bench rays builtin:cornell --device cpu --size 40x40 --dump rays"), 0) << errors;
  const auto result = nlohmann::json::parse(output);
  EXPECT_GT(result.at("bounce2").at("closest_mrays_s"), 0);
  EXPECT_EQ(read_file(path("rays/triangles.bin")).size(), 36 * 9 * sizeof(float));
  EXPECT_EQ(read_file(path("rays/camera.bin")).size(), 1600 * sizeof(Ray));
  EXPECT_EQ(read_file(path("rays/bounce2.bin")).size(), result.at("bounce2").at("rays").get<size_t>() * sizeof(Ray));
}

TEST_F(CommandLine, BenchAimsShadowRaysAtTheLamp) {
  ASSERT_EQ(shell("\"$S\" bench rays builtin:cornell --device cpu --size 40x40 --dump rays"), 0) << errors;
  const auto figures = nlohmann::json::parse(output).at("shadow");
  const std::string dumped = read_file(path("rays/shadow.bin")), answers = read_file(path("rays/shadow_blocked.bin"));
  ASSERT_GT(answers.size(), 400U);
  ASSERT_EQ(dumped.size(), answers.size() * sizeof(Ray));
  EXPECT_EQ(figures.at("rays"), answers.size());
  // The two boxes shade some of the room. A ray that met its own surface or the lamp would be blocked too.
  const auto blocked = static_cast<size_t>(std::ranges::count(answers, 1));
  EXPECT_EQ(figures.at("blocked"), blocked);
  EXPECT_GT(blocked, answers.size() / 50);
  EXPECT_LT(blocked, answers.size() / 3);

  Box ends;
  for (size_t i = 0; i < answers.size(); ++i) {
    Ray ray;
    std::memcpy(static_cast<void*>(&ray), &dumped[i * sizeof(Ray)], sizeof(Ray));
    ends.grow(ray.at(ray.t_max));
  }
  EXPECT_LT(ends.size().y, 1e-3f);
  EXPECT_THAT((std::array{ends.size().x, ends.size().z}),
              testing::Each(testing::AllOf(testing::Gt(0.2f), testing::Lt(0.8f))));
}

}  // namespace
}  // namespace sundog
