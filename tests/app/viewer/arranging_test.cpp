// Adding, moving and removing parts in the viewer.
#include "app/viewer/arranging.h"

#include "app/viewer/navigation.h"
#include "assets/presets.h"
#include "scene/arrangement.h"
#include "tests/app/viewer/viewing.h"

namespace sundog {
namespace {

class Arranging : public Viewing {
 protected:
  /// With a triangle for each name, side by side.
  std::string write_row(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names)
      text += fmt::format("o {1}\nv {0} 0 0\nv {0}.9 0 0\nv {0} 1 0.2\nf -3 -2 -1\n", name.size(), name);
    return write("row.obj", text);
  }
};

void make_some_edit(ViewerState& session, Random& random) {
  const std::vector<Part>& parts = session.assembly().parts.all();
  const Part& part = parts[random.below(static_cast<int>(parts.size()))];
  SceneEdits& edits = session.document.edits;
  session.selection = part.name;
  Placement placement = placement_of_selection(session);
  placement.offset += random.in_cube(0.3f).as<double>();
  placement.degrees += random.in_cube(90).as<double>();
  placement.scale = placement.scale * (splat(1.0) + random.in_cube(0.3f).as<double>());
  switch (random.below(12)) {
    case 0:
    case 1: return add_part(session, static_cast<Addition::Kind>(random.below(7)));
    case 2: return duplicate_selection(session);
    case 3: return delete_selection(session);
    case 4: return toggle_isolation(session);
    case 5: return send_selection_to_pivot(session);
    case 6: return show_all_parts(edits);
    case 7: edits.parts[part.name].is_hidden = true; return;
    case 8: edits.parts[part.name].emission = Glow{{1, random.unit(), 0}, 2}; return;
    case 9: edits.parts[part.name].material.color = Rgb{random.unit(), 0, 1}; return;
    default: edits.parts[part.name].placement = placement;
  }
}

TEST_F(Arranging, AnyEditsAreSavedAsShownAndCanBeUndone) {
  const std::string lamps = write("lamps.json", R"({"version": 1, "lights": [
      {"type": "spot", "position": [0, 1.5, 1], "direction": [0, -1, -1]}, {"type": "distant", "direction": [0, 0, -1]}]})");
  const std::vector<std::string> inputs{write_row({"a", "bb"}), write_cloud("cloud.nvdb", 8), lamps, "builtin:cornell"};
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    Random random(seed);
    ViewerState& session = start({.inputs = inputs});
    session.document.settings.wants_ground = seed == 2;
    const std::vector<Rgb> first = pixels();
    session.document.settings.exposure = 1;  // the history's first step
    for (int step = 0; step < 20; ++step) {
      converge();
      make_some_edit(session, random);
      if (step % 5 == 4) expect_same_headless();
    }
    const std::vector<Rgb> last = pixels();
    EXPECT_FALSE(last == first);
    while (session.document.settings.exposure == 1 && session.can_undo()) session.undo();
    EXPECT_TRUE(pixels() == first) << seed;
    while (session.can_redo()) session.redo();
    EXPECT_TRUE(pixels() == last) << seed;
    EXPECT_EQ(session.error, "");
    start({.inputs = {path("saved.json")}});
    EXPECT_TRUE(expect_same_headless() == last) << seed;
  }
}

TEST_F(Arranging, EditsKeepTheirTargetsWhenAnInputChanges) {
  ViewerState& session = start({.inputs = {write_row({"cup", "plate"})}});
  session.document.edits.parts["row/plate"] = {.placement = Placement{.offset = {0, 7, 0}}};
  session.document.edits.parts["row/cup"].is_hidden = true;
  expect_same_headless();

  write_row({"a", "plate", "cup"});
  const Boxd bounds = summarize(load(path("saved.json"))).bounds;
  EXPECT_TRUE(is_near(bounds.low, {1, 0, 0}, 1e-6) && is_near(bounds.high, {5.9, 8, 0.2}, 1e-6));
  EXPECT_THAT(warnings(), testing::IsEmpty());
  write_row({"a", "cup"});
  load(path("saved.json"));
  EXPECT_THAT(warnings(), testing::ElementsAre(mentions("saved.json", "row/plate", "does not have")));
}

TEST_F(Arranging, TheNumbersOfAnOlderSceneBecomeNames) {
  const std::string old = write("old.json", R"({"version": 1, "objects": [{"file": "builtin:cornell"}],
      "edits": {"materials": [{"index": 1, "color": [0, 0, 1]}]}, "camera": {"eye": [0, 1, 4], "target": [0, 1, 0]},
      "render": {"size": [20, 14], "spp": 3, "max_depth": 3}})");
  const std::vector<Rgb> before = headless(old);
  start({.inputs = {old}});
  EXPECT_TRUE(expect_same_headless("old.json") == before);
  EXPECT_THAT(read_file(old), testing::AllOf(mentions("builtin:cornell/lamp"), testing::Not(mentions("index"))));
}

TEST_F(Arranging, ALookIsSavedAndItsGroundStaysWhileThingsMove) {
  SceneRequest request{.inputs = {write_row({"cup"})}};
  request.render = {{"ground", "true"}, {"light", "30,40,2"}, {"background", "0.2,0.3,0.4"}};
  ViewerState& session = start(request);
  const std::vector<Rgb> standing = expect_same_headless();
  session.document.edits.parts["row"].placement = Placement{.offset = {0, 0.3, 0}};
  session.document.edits.parts.at("studio light").emission = Glow{{1, 0, 0}, 9};
  EXPECT_FALSE(expect_same_headless() == standing);
  EXPECT_EQ(load(path("saved.json")).settings.ground_level, 0);
  const std::string raised =
      R"({"version": 1, "objects": [{"file": "saved.json", "scale": 3, "translate": [0, 2, 0]}]})";
  EXPECT_EQ(load(write("raised.json", raised)).settings.ground_level, 2);
}

TEST_F(Arranging, WhatCameWithWithIsSavedToo) {
  const std::string keys =
      fmt::format(R"({{"objects": [{{"shape": "sphere", "radius": 0.4, "name": "ball"}}, {{"file": "{}"}}],
      "lights": [{{"type": "point", "position": [0, 1, 1]}}]}})",
                  std::filesystem::relative(write_row({""})).string());
  ViewerState& session = start({.inputs = {"builtin:cornell"}, .load = {.with = keys}});
  session.document.edits.parts["ball"].placement = Placement{.offset = {0, 1, 0}};
  expect_same_headless();
}

TEST_F(Arranging, AFileDoesNotTakeThePlaceOfAShapeOfItsName) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  add_part(session, Addition::Kind::Box);
  converge();
  duplicate_selection(session);
  add_files(session, {write("box.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")});
  expect_same_headless();
  EXPECT_THAT(session.document.edits.parts, testing::ElementsAre(testing::Key("box 2"), testing::Key("box copy")));
  EXPECT_EQ(summarize(load(path("saved.json"))).triangles, summarize(load("builtin:cornell")).triangles + 25);
}

TEST_F(Arranging, ACopyKeepsWhatIsDeletedFromItsOriginal) {
  ViewerState& session = start({.inputs = {write_row({"a", "bb"})}});
  for (const auto& [part, change] :
       {std::pair{"row/a", &duplicate_selection}, {"row", &duplicate_selection}, {"row/a copy", &delete_selection}}) {
    session.selection = part;
    change(session);
    expect_same_headless();
  }
  EXPECT_EQ(summarize(load(path("saved.json"))).triangles, 5);
}

TEST_F(Arranging, AnInputThatASceneFileCannotNameIsReported) {
  ViewerState& session = start({.inputs = {write("caf\xe9.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")}});
  session.save_scene(path("saved.json"));
  EXPECT_THAT(session.error, mentions("caf\\xe9.obj", "UTF-8"));
}

TEST_F(Arranging, AnAddedFileIsSelectedAndIsOneStep) {
  ViewerState& session = start({.inputs = {"builtin:cornell"}});
  const std::vector<Rgb> before = pixels();
  session.add({write_cloud("smoke.nvdb", 8)});
  EXPECT_FALSE(expect_same_headless() == before);
  EXPECT_EQ(session.selection, "smoke");
  session.undo();
  EXPECT_TRUE(pixels() == before);
  EXPECT_FALSE(session.can_undo());
}

}  // namespace
}  // namespace sundog
