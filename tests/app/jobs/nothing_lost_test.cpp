// No command destroys a file that the user needs, or work that is finished.
#include "app/jobs/film_file.h"
#include "formats/image/image_file.h"
#include "tests/app/jobs/program_test.h"

namespace sundog {
namespace {

class NothingLost : public ProgramTest {
 protected:
  NothingLost() {
    write("in/m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write("in/m.mtl", "newmtl a\nmap_Kd t.0000.png\n");
    write_image(path("in/t.0000.png"), DisplayImage(2, 2));
    write_image(path("sky.depth.exr"), Image(4, 2));
    write("v.nhdr", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: v.dat\n");
    write("v.dat", "01234567");
    write("list.txt", "in/m.obj\n");
  }

  static std::string small(const std::string& command) {
    return "\"$S\" " + command + " --device cpu --size 8x8 --spp 2";
  }

  void expect_spared(const std::string& file, const std::string& line, const std::string& cause = "is an input") {
    const std::string before = read_file(path(file));
    EXPECT_EQ(shell(line), 1) << line;
    EXPECT_THAT(errors, mentions(cause)) << line;
    EXPECT_EQ(read_file(path(file)), before) << line;
  }

  /// The library fails on the kinds of device that are named.
  static std::string with_denoiser(const std::string& failing, const std::string& line) {
    return fmt::format("SUNDOG_OIDN='{}' FAILING_DEVICES={} {}", SUNDOG_FAKE_DENOISER, failing, line);
  }
};

TEST_F(NothingLost, NoOutputReplacesAnInput) {
  const std::string texture = "in/t.0000.png";
  ASSERT_EQ(shell("ln -s in linked && ln in/t.0000.png hard.png && \"$S\" convert v.nhdr v.vdb"), 0) << errors;
  for (const char* name : {"in/t.0000.png", "linked/../in/t.0000.png", "hard.png", "in/t.png --turntable 2"})
    expect_spared(texture, small(fmt::format("render in/m.obj -o {}", name)));
  expect_spared("sky.depth.exr", small("render in/m.obj --env sky.depth.exr -o sky.depth.exr"));
  expect_spared("sky.depth.exr", small("render in/m.obj --env sky.depth.exr -o sky.png --aov depth"));
  expect_spared("in/m.obj", small("render in/m.obj --stats in/m.obj"));
  expect_spared("in/m.mtl", small("render in/m.obj --checkpoint in/m.mtl"));
  expect_spared("v.dat", small("render v.nhdr --stats v.dat"));
  expect_spared("v.vdb", "\"$S\" convert v.vdb ./v.vdb");
  expect_spared(texture, "\"$S\" soak in/m.obj --device cpu --frames 1 --contact-sheet " + texture);
  for (const char* file : {"list.txt", "in/m.obj", "in/m.mtl"})
    expect_spared(file, small(fmt::format("batch list.txt -o out --stats {}", file)));
  for (int run = 0; run < 2; ++run) EXPECT_EQ(shell(small("batch list.txt -o out --stats s.json")), 0) << errors;
}

TEST_F(NothingLost, NorAFileThatAModelNamesAndSundogHasNoUseFor) {
  write("in/m.mtl", "newmtl a\nmap_Ka -s 2 2 t.0000.png\n");
  write("in/m.gltf", R"({"asset":{"version":"2.0"},"images":[{"uri":"t.0000.png"}]})");
  for (const char* model : {"in/m.obj", "in/m.gltf"})
    expect_spared("in/t.0000.png", small(fmt::format("render {} -o in/t.0000.png", model)));
}

TEST_F(NothingLost, ABatchKeepsOtherFilesOfItsOwnNames) {
  for (const std::string name : {"batch.json", "errors.jsonl"}) {
    write("mine/" + name, R"({"version": 1, "settings": {"rate": 3}})");
    expect_spared("mine/" + name, small("batch in -o mine"), name);
    std::filesystem::remove(path("mine/" + name));
  }
  write("mine/.download.partial/a", "kept");
  ASSERT_EQ(shell(small("batch in -o mine")), 0) << errors;
  EXPECT_EQ(read_file(path("mine/.download.partial/a")), "kept");
  ASSERT_EQ(shell("(cd mine/m-* && mv 000.png own.png) && " + small("batch in -o mine")), 0) << errors;
  EXPECT_EQ(shell("cd mine/m-* && cmp 000.png own.png"), 0);
}

TEST_F(NothingLost, AnotherRendersSamplesStay) {
  ASSERT_EQ(shell(small("render in/m.obj -o a.film") + " && " + small("render in/m.obj --seed 1 -o b.film")), 0)
      << errors;
  expect_spared("a.film", small("render in/m.obj --seed 1 -o a.film"), "--seed is 0 there and 1 here");
  expect_spared("a.film", "\"$S\" merge b.film -o a.film", "another render");
  expect_spared("a.film", "\"$S\" merge a.film -o a.film");
  expect_spared("a.film", small("render in/m.obj --stats a.film"), "samples");

  std::filesystem::rename(path("b.film"), path("a.film.old"));
  const std::string other = read_file(path("a.film.old")), first = read_file(path("a.film"));
  ASSERT_EQ(shell(small("render in/m.obj -o a.film")), 0) << errors;
  EXPECT_EQ(read_file(path("a.film.old")), other);
  EXPECT_EQ(read_file(path("a.film.old.2")), first);
}

TEST_F(NothingLost, CheckpointsFromBeforeFlatScansAndShuttersGoOn) {
  const auto render_as_released = [this](const std::string& input) {
    const std::string film = path("a.film");
    const char* const words[] = {"sundog", "render", input.c_str(), "--device", "cpu", "--size",
                                 "8x8",    "--spp",  "1",           "-q",       "-o",  film.c_str()};
    auto options = std::get<RenderOptions>(parse_command_line(std::size(words), words));
    options.request.load.lays_scans_flat = false;
    options.request.load.scene_version = 1;
    std::filesystem::remove(film);
    ASSERT_EQ(run_render(options), ExitStatus::Done);
    Film stored = read_film(film);
    stored.identity.erase("--sensitivity");
    stored.state.sensitivity = 1;
    write_film(film, stored);
  };
  const std::string scan = write("a_1024x512x1_uint8.raw", std::string(1 << 18, 'a').append(1 << 18, '\0'));
  const std::string sky =
      write("a.pbrt", R"(Camera "perspective" "float shutterclose" 0.5 WorldBegin LightSource "infinite")");
  for (const std::string& input : {scan, sky}) {
    render_as_released(input);
    ASSERT_EQ(shell(small(fmt::format("render '{}' --checkpoint a.film --resume -o a.pfm", input))), 0) << errors;
    EXPECT_THAT(errors, mentions("Resuming"));
  }
  EXPECT_TRUE(is_near(read_image(path("a.pfm")).at(0, 0), gray(0.5f), 0.01));
}

TEST_F(NothingLost, StandardErrorMayBeClosedOrFull) {
  write("in/m.mtl", "newmtl a\nmap_Kd missing.png\n");
  ASSERT_EQ(shell(small("render in/m.obj -o plain.png")), 0);
  for (const std::string redirection : {" 2>&-", " 2>/dev/full", " <&- >&- 2>&-", " 2>&1 | true"}) {
    ASSERT_EQ(shell("rm -rf a.png out; " + small("render in/m.obj -o a.png") + redirection), 0) << redirection;
    EXPECT_EQ(read_file(path("a.png")), read_file(path("plain.png"))) << redirection;
    EXPECT_EQ(shell(small("batch in -o out") + redirection + " && ls out/m-*/transforms.json"), 0) << redirection;
  }
}

TEST_F(NothingLost, ACheckpointWithoutGuidingIsResumedWithoutItAndSetAsideByAFreshRender) {
  const std::string render = "\"$S\" render builtin:cornell --device cpu --size 8x8 ",
                    saved = render + "--checkpoint c.film ";
  ASSERT_EQ(shell(render + "--spp 8 --guiding off -o off.pfm && " + render + "--spp 8 -o auto.pfm"), 0);
  ASSERT_NE(read_file(path("off.pfm")), read_file(path("auto.pfm")));
  ASSERT_EQ(shell(saved + "--spp 4 --guiding off -o a.pfm && " + saved + "--spp 8 --resume -o a.pfm"), 0) << errors;
  EXPECT_EQ(read_file(path("a.pfm")), read_file(path("off.pfm")));
  EXPECT_EQ(shell(saved + "--spp 9 --resume --guiding on -o a.pfm"), 1);
  EXPECT_THAT(errors, mentions("--guiding is off there and on here"));
  ASSERT_EQ(shell(saved + "--spp 8 -o a.pfm && test -s c.film.old"), 0) << errors;
  EXPECT_EQ(read_file(path("a.pfm")), read_file(path("auto.pfm")));
}

TEST_F(NothingLost, AFailedDenoiserLeavesTheNoisyImage) {
  ASSERT_EQ(shell(small("render in/m.obj -o plain.pfm")), 0);
  EXPECT_EQ(shell(with_denoiser("cpu", small("render in/m.obj --denoise -o a.pfm --stats s.json"))), 1);
  EXPECT_THAT(errors, mentions("a.pfm: written without denoising", "out of luck"));
  EXPECT_EQ(read_file(path("a.pfm")), read_file(path("plain.pfm")));
  EXPECT_EQ(shell("test -s s.json"), 0);

  EXPECT_EQ(shell(with_denoiser("cpu", small("render in/m.obj --denoise --turntable 2 -o t.png"))), 1);
  EXPECT_EQ(shell("test -s t.0000.png && test -s t.0001.png"), 0);

  const std::string batch = small("batch in -o out --views 1 --denoise");
  EXPECT_EQ(shell(with_denoiser("cpu", batch)), 1);
  EXPECT_EQ(shell("test -s out/m-*/000.png && grep '\"stage\":\"denoise\"' out/errors.jsonl"), 0);
  EXPECT_EQ(shell(with_denoiser("none", batch)), 0) << errors;
  EXPECT_THAT(errors, mentions("Rendered 1 of 1"));
  EXPECT_EQ(read_file(path("out/errors.jsonl")), "");
}

TEST_F(NothingLost, ABatchLoadsNoDenoiserInTheProcessThatForks) {
  ASSERT_EQ(shell(with_denoiser("none", small("batch in -o out --views 1 --denoise"))), 0) << errors;
  EXPECT_THAT(errors,
              testing::AllOf(mentions("loaded into sundog-worker"), testing::Not(mentions("loaded into sundog\n"))));
}

TEST_F(NothingLost, ARerunNoticesAChangedDataFile) {
  const std::string batch = small("batch v.nhdr -o out --views 1");
  ASSERT_EQ(shell(batch + " && " + batch), 0) << errors;
  EXPECT_THAT(errors, mentions("1 skipped"));
  write("v.dat", "76543210");
  ASSERT_EQ(shell(batch), 0) << errors;
  EXPECT_THAT(errors, mentions("Rendered 1 of 1"));
}

}  // namespace
}  // namespace sundog
