// The viewer without its window.
#include "app/viewer/viewer_state.h"

#include <utility>

#include "app/jobs/turntable.h"
#include "app/viewer/navigation.h"
#include "formats/image/image_file.h"
#include "tests/app/viewer/viewing.h"

namespace sundog {
namespace {

TEST(Navigation, OrbitsOverThePolesWithoutAJump) {
  for (const bool is_left_handed : {false, true}) {
    Camera camera{.eye = {0, 0, 5}, .is_left_handed = is_left_handed};
    for (int step = 0; step < 256; ++step) {
      const CameraBasis before = camera_basis(camera);
      orbit(camera, {0, 1, 0}, {0, 1.0f / 128});
      ASSERT_TRUE(is_near(camera_basis(camera).right, before.right, 1e-9)) << step;
      ASSERT_NEAR(length(camera.eye), 5, 1e-9);
      if (step == 63) {
        EXPECT_TRUE(is_near(camera.eye, {0, 5, 0}, 1e-9));
      }
    }
    EXPECT_TRUE(is_near(camera.eye, {0, 0, 5}, 1e-9));
  }
}

TEST(Navigation, TheSceneFollowsTheHand) {
  Random random;
  for (int i = 0; i < 200; ++i) {
    const Camera start{.eye = random.direction().as<double>() * 9,
                       .up = {0, i % 2 == 0 ? 1.0 : -1.0, 0},
                       .orthographic_size = i % 3 == 0 ? 4.0 : 0,
                       .is_left_handed = i % 5 == 0};
    Camera panned = start, orbited = start;
    pan(panned, {0.1f, 0.2f});
    const Vec2 pivot = project(panned, start.target).value_or(Vec2{});
    ASSERT_NEAR(pivot.x, 0.2, 1e-5);
    ASSERT_NEAR(pivot.y, -0.4, 1e-5);
    orbit(orbited, {0, 1, 0}, {0.01f, 0.01f});
    const Vec2 near_side = project(orbited, start.eye * 0.1).value_or(Vec2{});
    ASSERT_TRUE(near_side.x > 0 && near_side.y < 0) << i;
  }
}

TEST_F(Viewing, ASavedSceneKeepsTheWorldsUpHoweverTheCameraIsTilted) {
  ViewerState& session = start({.inputs = {write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")}});
  for (const float drag : {0.3f, 0.5f}) {  // the second goes over the pole
    orbit(session.document.camera, {0, 1, 0}, {0.2f, drag});
    ASSERT_TRUE(session.save_scene(path("saved.json"))) << session.error;
    const Scene saved = load(path("saved.json"));
    EXPECT_EQ(ground_up({}, saved), (Vec3d{0, 1, 0}));
    EXPECT_EQ(scene_up_axis({}, saved), (Vec3d{0, 1, 0}));
  }
}

TEST_F(Viewing, AnImageIsNotSavedOverTheEnvironment) {
  write_image(path("sky.exr"), Image(4, 2));
  ViewerState& session = start({.inputs = {"builtin:cornell"}, .environment = Path(path("sky.exr"))});
  session.save_image(path("sky.exr"));
  converge();
  EXPECT_THAT(session.error, mentions("sky.exr", "is an input"));
  EXPECT_EQ(read_image(path("sky.exr")).width, 4);
}

TEST_F(Viewing, OnlyWhatChangesASampleStartsAgain) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  const RenderedFrame first = session.frame();
  session.document.settings.exposure = 2;
  session.document.settings.tone_map = ToneMap::Aces;
  converge();
  EXPECT_EQ(session.frame().serial, first.serial);
  session.document.settings.samples = 5;
  converge();
  EXPECT_EQ(session.frame().request, first.request);
  session.document.camera.lens_radius = 0.1;
  converge();
  EXPECT_GT(session.frame().request, first.request);
}

TEST_F(Viewing, ADragIsOneStepOfTheHistory) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  orbit(session.document.camera, {0, 1, 0}, {0.02f, 0});
  const std::vector<Rgb> before = pixels();
  EXPECT_FALSE(session.has_unsaved_edits() || session.can_undo());
  for (const float red : {0.5f, 0.3f, 0.1f}) {
    session.document.edits.materials[0].color = Rgb{red, 1, 1};
    session.update(20, 14, true);
  }
  const std::vector<Rgb> after = pixels();
  EXPECT_NE(after, before);
  EXPECT_TRUE(session.has_unsaved_edits());
  session.undo();
  EXPECT_EQ(pixels(), before);
  EXPECT_FALSE(session.has_unsaved_edits() || session.can_undo());
  session.redo();
  EXPECT_EQ(pixels(), after);
}

TEST_F(Viewing, PicksWhatIsUnderThePointer) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  const Pick wall = session.pick_at({4, 7}).value_or(Pick{});
  EXPECT_NEAR(wall.point.x, -1, 1e-5);
  EXPECT_EQ(wall.part, "builtin:cornell/red wall");
  EXPECT_FALSE(session.pick_at({0, 7}));
  session.selection = wall.part;
  EXPECT_TRUE(is_near(session.selection_box().size(), {0, 2, 2}, 1e-6));
}

TEST_F(Viewing, ASavedSceneRendersTheSameAndCanBeSavedAgain) {
  std::filesystem::create_directories(path("in put/out"));
  const std::string floor = write("in put/flo\"or.obj", "v -2 0 2\nv 2 0 2\nv 0 0 -2\nf 1 2 3\n");
  ViewerState& session = start({.inputs = {write_cloud("in put/cloud.nvdb", 10), floor},
                                .load = {.density_scale = 3, .style = {.anisotropy = -0.2f}}});
  const std::string saved = "in put/out/saved.json";
  expect_same_headless(saved);
  EXPECT_THAT(read_file(path(saved)), mentions("\"../cloud.nvdb\""));

  Document& document = session.document;
  orbit(document.camera, {0, 1, 0}, {0.3f, 0.45f});
  document.load.flame_grid = "fuel";
  document.edits.materials[0] = {MaterialKind::Conductor, Rgb{0.9f, 0.1f, 1.0f / 3}, 0.2f};
  document.edits.volumes[0] = {{.transfer = preset_transfer(TransferPreset::Shells).over({0, 0.7f}),
                                .clip = Boxd{splat(-1.0), {0.1, 1, 1}},
                                .fire_gain = 3},
                               7.7f};
  document.edits.environment = {.source = LightSource::Studio, .intensity = 0.7f, .turn_degrees = 33};
  for (const auto& [name, mode] : render_modes) {
    document.settings.mode = mode;
    expect_same_headless(saved);
  }

  document.settings.mode = RenderMode::PathTrace;
  document.edits.materials[0] = {
      .kind = MaterialKind::Principled,
      .roughness = 0.3f,
      .numbers = {{"clearcoat", 0.7f}, {"anisotropy_rotation", 2 * pi}, {"transmission", 0.4f}},
      .sheen_color = gray(0.3f),
      .is_solid = true};
  expect_same_headless(saved);

  ViewerState& again = start({.inputs = {path(saved)}});
  again.document.settings.mode = RenderMode::Iso;
  VolumeEdit& cloud = again.document.edits.volumes.at("cloud/volume");
  cloud.surface.color = Rgb{0, 1, 0};
  expect_same_headless(saved);
  EXPECT_EQ(cloud.density_scale, 7.7f);
}

TEST_F(Viewing, NeverSavesOverAnInput) {
  const std::string text = R"({"version": 1, "objects": [{"shape": "box"}]})";
  ViewerState& session = start({.inputs = {write("mine.json", text)}});
  EXPECT_FALSE(session.save_scene(path("mine.json")));
  EXPECT_EQ(read_file(path("mine.json")), text);
}

TEST_F(Viewing, AFailedLoadLeavesTheSceneAsItWas) {
  ViewerState& session = start({.inputs = {write_cloud("cloud.nvdb", 8)}});
  const std::vector<Rgb> before = pixels();
  session.open({write("broken.obj", "f 1 2 3\n")});
  EXPECT_EQ(pixels(), before);
  EXPECT_THAT(session.error, mentions("broken.obj"));
  session.document.load.grid = "absent";
  EXPECT_EQ(pixels(), before);
  EXPECT_THAT(session.error, mentions("absent"));
  EXPECT_EQ(session.document.load.grid, "");
}

TEST_F(Viewing, ACancelledLoadLeavesTheSceneAsItWas) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  const std::vector<Rgb> before = pixels();
  for (const auto load : {&ViewerState::open, &ViewerState::add}) {
    (session.*load)({"builtin:cloud:16"});
    session.update(20, 14, false);
    ASSERT_TRUE(session.is_loading());
    session.cancel_load();
    while (session.has_loader()) session.update(20, 14, false);
    EXPECT_EQ(pixels(), before);
    EXPECT_THAT(session.document.inputs, testing::ElementsAre("builtin:cornell"));
    EXPECT_FALSE(session.has_unsaved_edits() || session.can_undo() || !session.error.empty());
  }
}

TEST_F(Viewing, FollowsAnAnimatedCameraUntilItIsMoved) {
  // The camera rises by 1 in half a second.
  write("a.bin", bytes_of<float>(std::vector<float>{0, 0, 3, 0, 1, 3, 0, 0.5, 0, 0, 0, 0, 1, 0, -1, 0, 0}));
  const std::string model = write("a.gltf", R"({"asset": {"version": "2.0"},
      "nodes": [{"mesh": 0}, {"camera": 0, "name": "crane", "translation": [0, 0, 3]}],
      "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
      "buffers": [{"uri": "a.bin", "byteLength": 68}], "bufferViews": [{"buffer": 0, "byteLength": 68}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2},
                    {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "byteOffset": 24},
                    {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "byteOffset": 32}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 2}}]}],
      "animations": [{"samplers": [{"input": 1, "output": 0}],
                      "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]}]})");
  ViewerState& session = start({.inputs = {model}, .load = {.model = {.frames_per_second = 10}}});
  EXPECT_EQ(session.document.followed_camera, "crane");
  session.go_to_frame(3);
  expect_same_headless();
  EXPECT_NEAR(session.document.camera.eye.y, 0.6, 1e-6);
  Warnings warnings;
  EXPECT_NEAR(prepare_shot({.inputs = {path("saved.json")}, .load = {.frame = 4}}, warnings).camera.eye.y, 0.8, 1e-6);
  fly(session.document.camera, {1, 0, 0});
  session.go_to_frame(5);
  expect_same_headless();
  EXPECT_TRUE(is_near(session.document.camera.eye, {1, 0.6, 3}, 1e-6));
}

TEST(MotionScale, SettlesWithinItsBudgetAndThenHoldsStill) {
  Random random;
  MotionScale chooser(0.01, 1);
  std::set<double> late_scales;
  for (int frame = 0; frame < 300; ++frame) {
    const double scale = chooser.choose(1e6, frame == 0 ? 1 : 0.002), pixels = 1e6 * scale * scale;
    chooser.note(2e-8 * pixels * (frame % 50 == 49 ? 2 : random.between(0.95f, 1.05f)), pixels);
    if (frame > 10) late_scales.insert(scale);
  }
  EXPECT_THAT(late_scales, testing::ElementsAre(0.625));  // of 0.632
}

TEST_F(Viewing, AnEditThatCannotBeRenderedIsTakenBack) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  const std::vector<Rgb> before = pixels();
  session.document.edits.environment = {.source = LightSource::File, .file = write("bad.hdr", "junk")};
  EXPECT_EQ(pixels(), before);
  EXPECT_THAT(session.error, mentions("bad.hdr"));
  EXPECT_FALSE(session.has_unsaved_edits() || session.can_undo());
}

TEST_F(Viewing, SavesAnImageAtItsFullSize) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  session.save_image(path("a.pfm"));
  session.update(400, 300, false);
  for (const Stopwatch stopwatch; !std::filesystem::exists(path("a.pfm")) && stopwatch.seconds() < 60;)
    session.update(400, 300, false);
  EXPECT_EQ(read_image(path("a.pfm")).width, 400);
}

TEST_F(Viewing, PlaysAnAnimationAndSavesItsMoment) {
  // A glowing triangle that rises by 1 in half a second.
  write("a.bin", bytes_of<float>(std::vector<float>{0, 0, 0, 0, 1, 0, -1, 0, 0, 0, 0.5}));
  const std::string model = write("a.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
      "buffers": [{"uri": "a.bin", "byteLength": 44}], "bufferViews": [{"buffer": 0, "byteLength": 44}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
                    {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "byteOffset": 36}],
      "materials": [{"emissiveFactor": [1, 0, 0]}, {"emissiveFactor": [0, 0, 1]}],
      "extensions": {"KHR_materials_variants": {"variants": [{"name": "blue"}]}},
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0,
                  "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}}]}],
      "animations": [{"samplers": [{"input": 1, "output": 0}],
                      "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
  ViewerState& session = start({.inputs = {model}, .load = {.model = {.seconds = 0.13, .frames_per_second = 10}}});
  EXPECT_THAT(session.frames(), testing::ElementsAre(0, 1, 2, 3, 4, 5));
  std::vector<Rgb> before;
  const auto expect_new_and_saved = [&] {
    const std::vector<Rgb> seen = expect_same_headless();
    EXPECT_NE(seen, std::exchange(before, seen));
  };
  expect_new_and_saved();
  session.is_playing = true;
  for (const Stopwatch stopwatch; !session.document.load.frame && stopwatch.seconds() < 60;)
    session.update(20, 14, false);
  session.is_playing = false;
  EXPECT_FALSE(session.document.load.model.seconds || session.has_unsaved_edits());
  session.go_to_frame(3);
  expect_new_and_saved();
  EXPECT_NEAR(session.scene()->scene.instances.at(0).to_world.origin.y, 0.6, 1e-9);
  session.choose_content(session.document.load.model.variant, "blue");
  expect_new_and_saved();
}

TEST_F(Viewing, PlaysASequenceInALoop) {
  write("c_9.nvdb", "broken");
  for (const int frame : {5, 6, 8, 11}) write_cloud(fmt::format("c_{}.nvdb", frame), frame);
  ViewerState& session = start({.inputs = {path("c_#.nvdb")}});
  session.is_playing = true;
  session.frames_per_second = 1000;
  std::vector<int64_t> seen{session.document.load.frame.value_or(0)};
  for (const Stopwatch stopwatch; seen.size() < 5 && stopwatch.seconds() < 60; session.update(20, 14, false)) {
    if (const auto frame = session.scene()->document.load.frame; frame && frame != seen.back()) seen.push_back(*frame);
  }
  EXPECT_THAT(seen, testing::ElementsAre(8, 11, 5, 6, 8));
  EXPECT_THAT(session.frames(), testing::ElementsAre(5, 6, 8, 11));
  EXPECT_FALSE(session.has_unsaved_edits());
}

}  // namespace
}  // namespace sundog
