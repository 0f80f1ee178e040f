// Edits of parts, against the same scenes written out in full.
#include "scene/part_tree.h"
#include "session/render_session.h"
#include "session/setup.h"
#include "tests/support/files.h"

namespace sundog {
namespace {

class PartEdits : public FileTest {
 protected:
  std::string write_scene(const std::string& keys) {
    return write("scene.json", R"({"version": 1, "camera": {"eye": [0, 2, 6], "target": [0, 0.5, 0]},
        "render": {"size": [16, 12], "spp": 4, "max_depth": 2}, "environment": {"color": 0.2}, )" +
                                   keys + "}");
  }

  std::vector<Rgb> render(const std::string& keys) {
    Warnings notes;
    const Shot shot = prepare_shot({.inputs = {write_scene(keys)}}, notes);
    EXPECT_THAT(notes.list(), testing::IsEmpty());
    RenderSession session(Device({DeviceRequest::Kind::Cpu}));
    session.commit(shot.scene);
    return session.render({&shot.camera, 1}, shot.settings).read_film().image.pixels;
  }

  void expect_same(const std::string& edited, const std::string& written) {
    const std::vector<Rgb> first = render(edited), second = render(written);
    for (size_t i = 0; i < first.size(); ++i) ASSERT_TRUE(is_near(first[i], second[i], 1e-3)) << edited;
  }

  const std::string floor_quad = R"({"shape": "quad", "scale": 9})", crate = R"({"shape": "box", "name": "crate"})";
  const std::string both = fmt::format(R"("objects": [{}, {}], )", floor_quad, crate);
};

TEST_F(PartEdits, MoveAPartAboutItsPivot) {
  expect_same(both + R"("edits": {"parts": [{"name": "crate", "pivot": [0, -0.5, 0], "scale": [1, 3, 2],
                                              "rotate": [0, 30, 0], "translate": [1, 0.6, 0]}]})",
              fmt::format(R"("objects": [{}, {{"shape": "box", "scale": [1, 3, 2], "rotate": [0, 30, 0],
                                               "translate": [1, 1.6, 0]}}])",
                          floor_quad));
}

TEST_F(PartEdits, HideIsolateAndCopy) {
  for (const char* key : {"hidden", "deleted"})
    expect_same(both + fmt::format(R"("edits": {{"parts": [{{"name": "crate", "{}": true}}]}})", key),
                fmt::format(R"("objects": [{}])", floor_quad));
  expect_same(both + R"("edits": {"isolate": "crate"})", fmt::format(R"("objects": [{}])", crate));
  expect_same(both + R"("edits": {"added": [{"name": "twin", "type": "copy", "of": "crate"}],
                                   "parts": [{"name": "twin", "translate": [2, 0, 0]}]})",
              fmt::format(R"("objects": [{}, {}, {{"shape": "box", "translate": [2, 0, 0]}}])", floor_quad, crate));
}

TEST_F(PartEdits, AddAndAimLights) {
  expect_same(both + R"("edits": {"added": [{"name": "key", "type": "spot"}], "parts": [{"name": "key",
      "translate": [1, 3, 0], "rotate": [-90, 0, 0], "outer_angle": 40, "inner_angle": 10,
      "emission": {"color": [1, 0.5, 0], "intensity": 20}}]})",
              both + R"("lights": [{"type": "spot", "position": [1, 3, 0], "direction": [0, -1, 0], "outer_angle": 40,
                                     "inner_angle": 10, "color": [1, 0.5, 0], "intensity": 20}])");
}

TEST_F(PartEdits, TheEmissionOfAGroupIsThatOfItsLights) {
  const std::string room = R"("objects": [{"file": "builtin:cornell", "name": "room"}], "edits": {"parts": [{"name": )";
  expect_same(room + R"("room", "emission": {"intensity": 7}}]})",
              room + R"("room/lamp", "emission": {"intensity": 7}}]})");
}

TEST_F(PartEdits, AGridGoesWithItsBoundary) {
  const auto cloud = [](double x) {
    return fmt::format(R"(AttributeBegin Translate {0} 0 0 Material "interface"
        MakeNamedMedium "at {0}" "string type" "uniformgrid" "float density" 3 "point3 p0" [-1 -1 -1]
        MediumInterface "at {0}" "" Shape "sphere" AttributeEnd
        )",
                       x);
  };
  write("one.pbrt", "WorldBegin " + cloud(0));
  write("two.pbrt", "WorldBegin " + cloud(-1.5) + cloud(1.5));
  const std::string one = R"("objects": [{"file": "one.pbrt", "ids": "part"}])";
  expect_same(one + R"(, "edits": {"isolate": "one/volume"})", one);
  expect_same(one + R"(, "edits": {"added": [{"name": "one/twin", "type": "copy", "of": "one/volume"}], "parts": [
      {"name": "one/volume", "translate": [-1.5, 0, 0]}, {"name": "one/twin", "translate": [1.5, 0, 0]}]})",
              R"("objects": [{"file": "two.pbrt", "ids": "part"}])");
}

TEST_F(PartEdits, PartsAreNamedAfterWhatTheFilesCallThem) {
  write("set.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\no cup/lid\nf 1 2 3\no plate\nf 1 3 2\n");
  write("room.pbrt",
        R"(WorldBegin MakeNamedMaterial "oak" "string type" "diffuse" Shape "disk" NamedMaterial "oak" Shape "disk")");
  const Scene scene = load(write_scene(R"("objects": [{"file": "set.obj", "ids": "part"}, {"file": "set.obj"},
                                                      {"file": "room.pbrt", "ids": "part", "part": "hall"}],
                                          "lights": [{"type": "point", "name": "bulb", "position": [0, 1, 0]},
                                                     {"type": "distant", "direction": [0, -1, 0]}])"));
  const PartTree parts(scene, {});
  for (const char* name :
       {"scene/set/cup|lid", "scene/set/plate", "scene/set #2", "scene/hall/oak", "scene/bulb", "scene/distant light"})
    EXPECT_NE(parts.find(name), nullptr) << name;
}

TEST_F(PartEdits, BadOnesNameTheirCause) {
  for (const auto& [edits, cause] : {std::pair{R"("parts": [{"name": "crate", "scale": [1, 0, 1]}])", "flattens"},
                                     {R"("parts": [{"name": "crate"}, {"name": "crate"}])", "second time"},
                                     {R"("added": [{"name": "a/b", "type": "box"}])", "slash"},
                                     {R"("added": [{"name": "a", "type": "cone"}])", "sphere"},
                                     {R"("materials": [{"name": "crate", "index": 0}])", "index"}})
    EXPECT_THAT(load_error(write_scene(both + "\"edits\": {" + edits + "}")), mentions("scene.json", cause));
  for (const char* edits : {R"("parts": [{"name": "ghost", "hidden": true}])", R"("isolate": "ghost")",
                            R"("added": [{"name": "a", "type": "copy", "of": "ghost"}])", R"("camera": "ghost")",
                            R"("materials": [{"name": "ghost", "color": 1}])", R"("volumes": [{"name": "ghost"}])"}) {
    load(write_scene(both + "\"edits\": {" + edits + "}"));
    EXPECT_THAT(warnings(), testing::ElementsAre(mentions("scene.json", "ghost"))) << edits;
  }
}

}  // namespace
}  // namespace sundog
