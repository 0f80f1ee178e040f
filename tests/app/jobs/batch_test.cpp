// sundog batch. jobs.sh has batches that are killed, and split over ranks.
#include "app/dataset/model_options.h"
#include "app/jobs/dataset.h"
#include "formats/image/image_file.h"
#include "tests/app/jobs/program_test.h"

namespace sundog {
namespace {

class Batches : public ProgramTest {
 protected:
  Batches() {
    for (const char* folder : {"in/a", "in/b", "in/.hidden"}) std::filesystem::create_directories(path(folder));
    write("in/a/m.obj", tetrahedron);
    write("in/b/m.obj", tetrahedron);
  }

  static std::string command(const std::string& arguments) {
    return "\"$S\" batch --device cpu --size 8x8 --spp 1 --views 2 --env 1,1,1 " + arguments;
  }
  int batch(const std::string& arguments) { return shell(command(arguments)); }

  std::vector<std::string> sources(const std::string& list) {
    Warnings ignored;
    std::vector<std::string> found;
    for (const BatchModel& model : list_models(path(list), path("in/out"), ignored)) found.push_back(model.source);
    return found;
  }

  std::vector<JsonOutput> error_lines() const {
    const std::string text = read_file(path("out/errors.jsonl"));
    std::vector<JsonOutput> lines;
    for (std::string_view rest = text; !rest.empty();) lines.push_back(JsonOutput::parse(take_line(rest)));
    return lines;
  }

  /// Far from the origin, and far from unit size.
  static constexpr const char* tetrahedron =
      "v 100 0 0\nv 130 0 0\nv 100 20 0\nv 100 0 25\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
};

Transform transform_of_rows(const JsonOutput& rows) {
  const auto column = [&](int i) { return Vec3d{rows.at(0).at(i), rows.at(1).at(i), rows.at(2).at(i)}; };
  return {column(0), column(1), column(2), column(3)};
}

TEST_F(Batches, DepthFromOneViewLandsWithinHalfAPixelInAnother) {
  ASSERT_EQ(batch("in/a -o out --size 64x48 --views 6 --aov depth,position"), 0) << errors;
  Warnings ignored;
  const Path folder = Path(path("out")) / list_models(path("in/a"), "", ignored).front().name;
  const JsonOutput json = JsonOutput::parse(read_file(folder / "transforms.json"));
  const double fx = json.at("fl_x"), fy = json.at("fl_y"), cx = json.at("cx"), cy = json.at("cy");
  EXPECT_NEAR(32 / std::tan(json.at("camera_angle_x").get<double>() / 2), fx, 1e-9);
  const Transform to_model = inverse(transform_of_rows(json.at("normalization").at("model_to_world")));
  const JsonOutput& frames = json.at("frames");
  for (const auto& [key, sign] : {std::pair{"transform_matrix", -1.0}, {"camera_to_world_opencv", 1.0}}) {
    const auto unproject = [&, key = key, sign = sign](const JsonOutput& frame, int x, int y, double depth) {
      return transform_of_rows(frame.at(key))
          .point(Vec3d{(x + 0.5 - cx) / fx, sign * (y + 0.5 - cy) / fy, sign} * depth);
    };
    const auto project = [&, key = key, sign = sign](const JsonOutput& frame, Vec3d point) {
      const Vec3d seen = inverse(transform_of_rows(frame.at(key))).point(point);
      return Vec3d{cx + fx * seen.x / (sign * seen.z), cy + fy * seen.y / seen.z, 0};
    };
    size_t hits = 0;
    for (size_t view = 0; view < frames.size(); ++view) {
      const JsonOutput &frame = frames[view], &other = frames[(view + 1) % frames.size()];
      const auto pass = [&](const char* name) {
        return read_image(folder / frame.at("passes").at(name).get<std::string>());
      };
      const Image depth = pass("depth"), position = pass("position");
      for (int i = 0; i < 64 * 48; ++i) {
        const int x = i % 64, y = i / 64;
        if (!(depth.at(x, y).x > 0 && depth.at(x, y).x < 100)) continue;
        ++hits;
        EXPECT_TRUE(x > 0 && y > 0 && x < 63 && y < 47);
        const Vec3d point = unproject(frame, x, y, depth.at(x, y).x);
        ASSERT_LT(length(project(other, point) - project(other, position.at(x, y).as<double>())), 0.05) << key;
        // And it lies on the file's own tetrahedron, where one barycentric weight is 0 and none is less.
        const Vec3d weights = (to_model.point(point) - Vec3d{100, 0, 0}) / Vec3d{30, 20, 25};
        ASSERT_NEAR(min(min_component(weights), 1 - weights.x - weights.y - weights.z), 0, 1e-3) << key;
      }
    }
    EXPECT_GT(hits, 1000);
  }
  const Transform round_trip = transform_of_rows(frames[0].at("world_to_camera_opencv")) *
                               transform_of_rows(frames[0].at("camera_to_world_opencv"));
  EXPECT_LT(length(round_trip.point({1, 2, 3}) - Vec3d{1, 2, 3}), 1e-12);
  EXPECT_TRUE(read_bitmap(folder / "000.png").has_alpha);
}

TEST(BatchViews, FollowTheLayoutTheSeedAndTheModel) {
  const BatchOptions unset;
  BatchOptions options = with_batch_defaults(unset);
  const auto eyes = [&](const char* source) {
    std::vector<Vec3d> points;
    for (const Camera& camera : place_views(options, source, 1)) points.push_back(normalize(camera.eye));
    return points;
  };
  const std::vector<Vec3d> sphere = eyes("a");
  for (size_t i = 0; i < sphere.size(); ++i) {
    for (size_t j = 0; j < i; ++j) EXPECT_GT(length(sphere[i] - sphere[j]), 0.45);
  }
  EXPECT_LT(sphere.back().y, -0.8);
  EXPECT_FALSE(sphere == eyes("b"));
  options.request.render.set("seed", "1");
  EXPECT_FALSE(sphere == eyes("a"));
  options.layout = ViewLayout::Hemisphere;
  for (const Vec3d& eye : eyes("a")) EXPECT_GT(eye.y, 0);
  options.layout = ViewLayout::Ring;
  for (const Vec3d& eye : eyes("a")) EXPECT_NEAR(eye.y, std::sin(radians(20.0)), 1e-12);
}

TEST_F(Batches, AFolderGivesItsModelsAndNotTheirCompanions) {
  std::filesystem::create_directory(path("in/out"));
  std::filesystem::create_directory_symlink("..", path("in/a/loop"));
  for (const char* name :
       {"a/m.mtl", "a/._m.obj", ".hidden/x.glb", "out/x.glb", "b/part.ply", "b/scan.ply", "b/notes.json", "Z.GLB"})
    write(fmt::format("in/{}", name), "");
  write("in/room.pbrt", "WorldBegin\nInclude \"b/shapes.pbrt\"\n# Include \"b/scan.ply\"\n");
  write("in/b/shapes.pbrt", "Shape \"plymesh\" \"string filename\" \"b/part.ply\"\n");
  EXPECT_THAT(sources("in"), testing::ElementsAre("Z.GLB", "a/m.obj", "b/m.obj", "b/scan.ply", "room.pbrt"));
}

TEST_F(Batches, AListIsReadHoweverItWasSaved) {
  std::vector<std::string> lists = text_variants("# models\nb/m.obj\n\n\"a\\m.obj\",\n./b/m.obj\n");
  lists.push_back(fmt::format(R"(["b/m.obj", "{}"])", path("in/a/m.obj")));
  for (const std::string& list : lists) {
    write("in/list.txt", list);
    EXPECT_THAT(sources("in/list.txt"), testing::ElementsAre("b/m.obj", "a/m.obj")) << list;
  }
}

TEST_F(Batches, KeepsOneLineForEachModelThatStillFails) {
  write("in/bad \"\xff\n.obj", "# nothing\n");
  write("in/cut.glb", "glTF");
  for (const char* words : {"Rendered 2 of 4", "2 skipped"}) {
    EXPECT_EQ(batch("in -o out"), 1);
    EXPECT_THAT(errors, mentions(words));
    EXPECT_EQ(error_lines().size(), 2);
  }
  EXPECT_EQ(error_lines().front().at("model"), "bad \"\\xff\\x0a.obj");
  EXPECT_EQ(batch("in -o out --spp 2"), 1);
  EXPECT_THAT(errors, mentions("--spp is 1 there and 2 here"));
  write("in/bad \"\xff\n.obj", tetrahedron);
  EXPECT_EQ(shell("rm out/m-*/001.png && " + command("in -o out")), 1);
  EXPECT_THAT(errors, mentions("Rendered 3 of 4"));
  ASSERT_EQ(error_lines().size(), 1);
  EXPECT_EQ(error_lines().front().at("model"), "cut.glb");
}

TEST_F(Batches, NoticesAChangeAnywhereInAModelOrItsCompanions) {
  const auto write_model = [this](char mark) {
    const std::string padding = fmt::format("#{:200000}\n", "");
    write("in/a/m.obj",
          fmt::format("mtllib m.mtl\nusemtl m\n{0}#{1}\n{0}vt 0 0\n{2}f 1/1 2/1 3/1\n", padding, mark, tetrahedron));
  };
  write_model('a');
  write("in/a/m.mtl", "newmtl m\nmap_Kd wood.ppm\n");
  write("in/a/wood.ppm", "P6 1 1 255 abc");
  const auto expect_rendered = [this](int count) {
    EXPECT_EQ(batch("in -o out"), 0);
    EXPECT_THAT(errors, mentions(fmt::format("Rendered {} of 2", count)));
  };
  expect_rendered(2);
  write("in/a/wood.ppm", "P6 1 1 255 abd");
  expect_rendered(1);
  write_model('b');
  expect_rendered(1);
  expect_rendered(0);
  ASSERT_EQ(shell("mv in moved && " + command("moved -o out")), 0);
  EXPECT_THAT(errors, mentions("2 skipped"));
}

TEST_F(Batches, NamesEmptyViewsAndBlamesNoModelForABadOption) {
  write("point.json", R"({"version": 1, "objects": [{"file": "in/a/m.obj", "material": {"type": "boundary"}}]})");
  EXPECT_EQ(batch("point.json -o out"), 0);
  EXPECT_THAT(errors, mentions("2 of its views show nothing"));
  EXPECT_EQ(batch("in -o other --with '{bad'"), 1);
  EXPECT_THAT(errors, mentions("--with"));
  EXPECT_FALSE(std::filesystem::exists(path("other")));
}

TEST_F(Batches, GivesUpOnModelsThatOutlastTheTimeLimit) {
  write("in/cut.glb", "glTF");
  EXPECT_EQ(batch("in -o out --size 256x256 --spp 1000000 --timeout 0.1 --threads 1"), 1);
  EXPECT_EQ(error_lines().size(), 3);
  for (const JsonOutput& line : error_lines()) {
    if (line.at("model") != "cut.glb") {
      EXPECT_THAT(line.at("error").get<std::string>(), mentions("timed out after 0.1 s"));
    }
  }
}

TEST_F(Batches, BlamesOnlyTheModelThatEndsTheWorker) {
  const std::string limit = "ulimit -v 4000000; ";
  if (shell(limit + "\"$S\" --version") != 0) GTEST_SKIP() << "a sanitizer needs all of the address space";
  std::filesystem::resize_file(write("in/a/huge.obj", ""), uintmax_t{5} << 30);
  EXPECT_EQ(shell(limit + command("in -o out --threads 2")), 1);
  EXPECT_THAT(errors, mentions("starting another worker", "Rendered 2 of 3"));
  ASSERT_EQ(error_lines().size(), 1);
  EXPECT_EQ(error_lines().front().at("model"), "a/huge.obj");
}

TEST_F(Batches, AFullDiskStopsItAndBlamesNoModel) {
  EXPECT_EQ(shell("ulimit -f 2; " + command("in -o out -q --format exr --size 64x64")), 1);
  EXPECT_THAT(errors, mentions("the batch stopped", "File too large"));
  EXPECT_EQ(shell("ls -A out"), 0);
  EXPECT_EQ(output, ".lock\nbatch.json\nerrors.jsonl\n");
  EXPECT_TRUE(error_lines().empty());
}

}  // namespace
}  // namespace sundog
