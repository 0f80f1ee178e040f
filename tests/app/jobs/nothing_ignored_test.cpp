// Whatever is asked for has an effect or a message, and a downloaded model reaches no further than it should.
#include "formats/image/image_file.h"
#include "formats/json_output.h"
#include "tests/app/jobs/program_test.h"

namespace sundog {
namespace {

class NothingIgnored : public ProgramTest {
 protected:
  NothingIgnored() { write("in/good.obj", triangle); }

  int run(const std::string& command) { return shell("\"$S\" " + command + " --device cpu --size 8x8 --spp 1"); }
  JsonOutput transforms(const std::string& stem) {
    EXPECT_EQ(shell(fmt::format("cat out/{}-*/transforms.json", stem)), 0);
    return JsonOutput::parse(output);
  }

  static constexpr const char* triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
};

TEST_F(NothingIgnored, ABatchListsWhatItCannotReadAndRecordsWarnings) {
  write("in/chair.abc", "");
  write("in/notes.txt", "");
  write("in/sub/warned.obj", std::string("mtllib lost.mtl\n") + triangle);
  ASSERT_EQ(run("batch \"$PWD/in\" -o out --views 1 --stats s.json"), 0) << errors;
  EXPECT_THAT(errors, mentions("chair.abc", "1 model file that", "Rendered 2 of 2"));
  EXPECT_EQ(JsonOutput::parse(read_file(path("s.json"))).at("unreadable_files").dump(), R"(["chair.abc"])");
  EXPECT_EQ(transforms("good").at("warnings").dump(), "[]");
  EXPECT_THAT(transforms("warned").at("warnings").at(0), testing::StartsWith("sub/warned.obj:1: the material library"));

  EXPECT_EQ(run("batch in -o out --views 1 --strict"), 1);
  EXPECT_THAT(errors, mentions("1 skipped", "2 failed"));
  EXPECT_THAT(read_file(path("out/errors.jsonl")), mentions("chair.abc", "lost.mtl"));
}

TEST_F(NothingIgnored, ABatchSaysThatItPlacesItsOwnCameras) {
  ASSERT_EQ(run(R"(batch in -o out --views 1 --with '{"camera":{"fov":20}}')"), 0) << errors;
  EXPECT_THAT(errors, mentions("--with: the camera is ignored"));
}

TEST_F(NothingIgnored, ABrokenJsonListIsAnError) {
  for (const std::string& text :
       {std::string(R"(["in/good.obj",])"), std::string(100'000, '[') + std::string(100'000, ']')}) {
    write("list.json", text);
    EXPECT_EQ(run("batch list.json -o out"), 1);
    EXPECT_THAT(errors, testing::StartsWith("sundog: error: list.json"));
  }
}

TEST_F(NothingIgnored, AnEnvironmentFromAFlagIsTurnedAndDimmed) {
  Image sky(8, 4);
  for (int x = 0; x < 8; ++x) sky.at(x, 1) = sky.at(x, 2) = gray(static_cast<float>(1 + x));
  write_image(path("sky.exr"), sky);
  const auto picture = [&](const std::string& flags) {
    EXPECT_EQ(run("render in/good.obj -q -o a.pfm " + flags), 0) << errors;
    return read_image(path("a.pfm")).at(7, 0).x;
  };
  const float expected = picture(R"(--with '{"environment":{"file":"sky.exr","intensity":0.5,"rotate":[0,90,0]}}')");
  EXPECT_GT(std::abs(expected - picture("--env sky.exr") / 2), 0.2);
  EXPECT_NEAR(picture(R"(--env sky.exr --with '{"environment":{"intensity":0.5,"rotate":[0,90,0]}}')"), expected, 1e-4);
  EXPECT_NEAR(picture(R"(--env sky.exr --with '{"edits":{"environment":{"intensity":0.5,"turn":90}}}')"), expected,
              1e-4);
  write("turned.json", R"({"version":1,"environment":{"intensity":0.5,"rotate":[0,90,0]}})");
  write("own.json", R"({"version":1,"environment":{"file":"sky.exr"}})");
  EXPECT_NEAR(picture("turned.json --env sky.exr"), expected, 1e-4);
  EXPECT_NEAR(picture("own.json turned.json"), expected, 1e-4);
  EXPECT_EQ(errors, "");
  picture(R"(--env 1,1,1 --with '{"environment":{"file":"sky.exr"}}')");
  EXPECT_THAT(errors, mentions("replaced by that of --env"));
}

TEST_F(NothingIgnored, DegenerateTrianglesAreAFactAndNoWarning) {
  write("a.obj", std::string(triangle) + "v 2 0 0\nf 1 2 4\nf 1 1 2\n");
  ASSERT_EQ(shell("\"$S\" info a.obj --json"), 0);
  EXPECT_EQ(JsonOutput::parse(output).at("degenerate_triangles"), 2);
  EXPECT_EQ(JsonOutput::parse(output).at("warnings").dump(), "[]");
}

TEST_F(NothingIgnored, FilesOutsideAreRefusedOrRecordedAndNeverEchoed) {
  write("private/notes", "SECRET words\n");
  write_image(path("private/t.png"), DisplayImage(1, 1));
  write("in/a.mtl", "newmtl a\nmap_Kd ../private/t.png\n");
  std::filesystem::create_symlink("../private/notes", path("in/link.mtl"));
  const std::pair<std::string, std::string> models[] = {
      {"texture.obj", std::string("mtllib a.mtl\nusemtl a\n") + triangle},
      {"link.obj", std::string("mtllib link.mtl\n") + triangle},
      {"include.pbrt", "WorldBegin Include \"../private/notes\""},
      {"data.nhdr", "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 2\nencoding: ascii\ndata file: ../private/notes\n"}};
  for (const auto& [name, text] : models) {
    write("in/" + name, text);
    EXPECT_EQ(run("render --confine in in/" + name), 1) << name;
    EXPECT_THAT(errors, mentions("outside --confine")) << name;
  }
  EXPECT_EQ(run("render --confine in in/good.obj"), 0) << errors;

  EXPECT_EQ(run("batch in -o out --views 1"), 1);
  EXPECT_THAT(errors, testing::Not(mentions("SECRET")));
  EXPECT_EQ(shell("grep -r SECRET out"), 1) << output;
  EXPECT_THAT(transforms("texture").at("warnings").dump(), mentions("t.png", "outside the batch's folder"));
  EXPECT_EQ(run("batch in -o out --views 1 --confine in"), 1);
  EXPECT_THAT(errors, mentions("1 skipped", "4 failed"));
  EXPECT_EQ(shell("\"$S\" convert in/data.nhdr a.vdb --confine in"), 1);
  EXPECT_THAT(errors, mentions("outside --confine"));
}

TEST_F(NothingIgnored, NoControlCharacterReachesTheTerminal) {
  const std::string escape = "\x1b[2J\xc2\x9b\a";
  write("in/" + escape + ".obj", "mtllib " + escape + "\nusemtl " + escape + "\n" + triangle);
  write("in/a.pbrt", "WorldBegin Include \"" + escape + "\"");
  for (const char* command : {"batch in -o out --views 1", "render in/a.pbrt", "render in/?[[]*.obj",
                              "render --env in/?[[]*.obj in/good.obj"}) {
    run(command);
    EXPECT_THAT(errors, mentions("\\x1b[2J")) << command;
    EXPECT_EQ(errors.find_first_of("\x1b\x9b\a"), std::string::npos) << command;
  }
}

}  // namespace
}  // namespace sundog
