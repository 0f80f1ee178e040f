// Keyframes, skins and morph targets against closed forms.
#include "app/options.h"
#include "session/setup.h"
#include "tests/formats/gltf/gltf_test.h"

namespace sundog {
namespace {

class GltfMotion : public Gltf {
 protected:
  /// Accessor 3 holds the times.
  GltfMotion() {
    add_square();
    add_floats("SCALAR", {1, 3});
  }

  static std::string animation(const std::string& target, int output, const std::string& interpolation = "LINEAR",
                               int node = 0) {
    return fmt::format(
        "{{'channels':[{{'sampler':0,'target':{{'node':{},'path':'{}'}}}}],'samplers':[{{'input':3,'output':{},'"
        "interpolation':'{}'}}]}}",
        node, target, output, interpolation);
  }

  std::string moving(const std::string& animations) const {
    return glb(
        "'nodes':[{'mesh':0,'translation':[0,0,-7]},{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},'"
        "mode':5}]}],'animations':[" +
        animations + "]");
  }

  Transform place_at(const std::string& file, double seconds) {
    return load(file, {.model = {.seconds = seconds}}).instances.at(0).to_world;
  }
};

TEST_F(GltfMotion, InterpolatesAndHoldsTheEnds) {
  add_floats("VEC3", {2, 1, 1, 6, 1, 1});
  add_floats("VEC3", {9, 9, 9, 1, 0, 0, 3, 0, 0, 27, 0, 0, 27, 0, 0, 9, 9, 9});  // t^3, and its slopes
  for (const double t : {-1.0, 1.0, 1.5, 2.9, 3.0, 50.0}) {
    const double held = clamp(t, 1.0, 3.0);
    EXPECT_NEAR(place_at(moving(animation("translation", 4)), t).origin.x, 2 * held, 1e-12);
    EXPECT_EQ(place_at(moving(animation("scale", 4, "STEP")), t).x.x, t < 3 ? 2 : 6);
    EXPECT_NEAR(place_at(moving(animation("translation", 5, "CUBICSPLINE")), t).origin.x, held * held * held, 1e-12);
  }
  const std::string file = moving(animation("translation", 4));
  EXPECT_TRUE(is_near(load(file).instances[0].to_world.origin, {0, 0, -7}, 0));
  EXPECT_EQ(load(file, {.frame = 48}).instances[0].to_world.origin.x, 4);
  EXPECT_EQ(load(file, {.frame = 25, .model = {.frames_per_second = 10}}).instances[0].to_world.origin.x, 5);
}

TEST_F(GltfMotion, TurnsSteadilyTheShorterWay) {
  add_floats("VEC4", {0, 0, 0, 1, 0, 0, -std::sqrt(0.75f), -0.5f});  // 120 degrees about z, negated
  for (const double degrees : {0.0, 15.0, 100.0}) {
    EXPECT_TRUE(
        is_near(place_at(moving(animation("rotation", 4)), 1 + degrees / 60).x, rotation(degrees, {0, 0, 1}).x, 1e-6));
  }
}

TEST_F(GltfMotion, PlaysTogetherOnlyWhatDoesNotCompete) {
  add_floats("VEC3", {0, 0, 0, 2, 0, 0});
  add_floats("VEC3", {0, 0, 0, 0, 2, 0});
  const std::string file = moving(animation("translation", 4) + "," + animation("translation", 5) + "," +
                                  animation("translation", 5, "LINEAR", 1));
  const Scene all = load(file, {.model = {.seconds = 2}}),
              second = load(file, {.model = {.animation = "1", .seconds = 2}});
  EXPECT_TRUE(is_near(all.instances[0].to_world.origin, {1, 0, 0}, 0));
  EXPECT_TRUE(is_near(all.instances[1].to_world.origin, {0, 1, 0}, 0));
  EXPECT_TRUE(is_near(second.instances[0].to_world.origin, {0, 1, 0}, 0));
  EXPECT_TRUE(is_near(second.instances[1].to_world.origin, {0, 0, 0}, 0));
}

TEST_F(GltfMotion, MorphsAndThenSkins) {
  add_floats("VEC3", {0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 2});
  add_floats("SCALAR", {0, 1});
  add_accessor(packed<uint8_t>({0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0}), "VEC4", 5121, 4);
  add_floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0.75f, 0.25f, 0, 0, 1, 0, 0, 0});
  add_floats("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1});
  // The second joint takes (x, y, z) to (10 + z, y, 1 - x). The mesh's own node does not count.
  const std::string file =
      glb("'nodes':[{'mesh':0,'skin':0,'translation':[99,0,0]},{},{'translation':[10,0,0],'rotation':[0,1,0,1]}],"
          "'skins':[{'joints':[1,2],'inverseBindMatrices':8}],'meshes':[{'weights':[1.5],'primitives':[{'mode':5,'"
          "targets':[{'POSITION':4}],"
          "'attributes':{'POSITION':0,'NORMAL':2,'JOINTS_0':6,'WEIGHTS_0':7}}]}],'animations':[" +
          animation("weights", 5) + "]");
  EXPECT_TRUE(is_near(first_mesh(load(file)).position(0), {-1, -1, 3}, 1e-6));
  const Scene scene = load(file, {.model = {.seconds = 2}});
  const Mesh& mesh = first_mesh(scene);
  EXPECT_TRUE(is_near(scene.instances[0].to_world.point(mesh.position(1)), {11, -1, 0}, 1e-6));
  EXPECT_TRUE(is_near(mesh.position(2), Vec3d{-1, 1, 1} * 0.75 + Vec3d{11, 1, 2} * 0.25, 1e-6));
  EXPECT_TRUE(is_near(mesh.normals[1], {1, 0, 0}, 1e-6));
}

TEST_F(GltfMotion, FramesShareOneReadingOfTheFile) {
  add_floats("VEC3", {0, 0, 0, 2, 0, 0});
  const std::string file = moving(animation("translation", 4));
  const auto sequences = std::make_shared<Sequences>();
  const Scene first = load(file, {.frame = 0, .sequences = sequences});
  write("model.glb", "gone");
  const Scene last = load(file, {.frame = 72, .sequences = sequences});
  EXPECT_EQ(&first_mesh(first), &first_mesh(last));
  EXPECT_EQ(last.instances[0].to_world.origin.x, 2);
}

TEST_F(GltfMotion, OneCameraHoldsTheWholeMotion) {
  add_floats("VEC3", {0, 0, 0, 40, 0, 0});
  SceneRequest request{.inputs = {moving(animation("translation", 4))}, .load = {.frame = 0}};
  Warnings ignored;
  const Camera camera = prepare_shot(request, ignored).camera;
  EXPECT_NEAR(camera.target.x, 20, 1e-6);
  request.load.frame = 60;
  EXPECT_TRUE(is_near(prepare_shot(request, ignored).camera.eye, camera.eye, 0));

  RenderOptions job;
  job.is_quiet = true;
  job.request = {
      .inputs = request.inputs, .render = {{"size", "128x16"}, {"spp", "1"}}, .device = {DeviceRequest::Kind::Cpu}};
  job.frames = {47, 48};
  job.output = path("f#.pfm");
  ASSERT_EQ(run_render(job), ExitStatus::Done);
  EXPECT_NE(read_file(path("f47.pfm")), read_file(path("f48.pfm")));
}

TEST_F(GltfMotion, ASequenceBesideStillFilesEqualsItsFramesRenderedApart) {
  add_floats("VEC3", {0, 0, 0, 24, 0, 0});
  write("tint.pfm", "PF\n1 1\n-1\n" + packed({0.9f, 0.5f, 0.1f}));
  write("wall.mtl", "newmtl tinted\nmap_Kd tint.pfm\n");
  const std::string wall = write("wall.obj",
                                 "mtllib wall.mtl\nusemtl tinted\nv -9 -9 -2\nv 9 -9 -2\nv 0 9 -2\nvt 0 0\n"
                                 "f 1/1 2/1 3/1\n");
  const std::string room = write("room.pbrt", R"(LookAt 0 0 9  0 0 0  0 1 0  Camera "perspective"  WorldBegin
    LightSource "point" "point3 from" [0 3 5] "rgb I" [40 40 40]
    Texture "tint" "spectrum" "imagemap" "string filename" "tint.pfm"
    Material "diffuse" "texture reflectance" "tint"  Translate -2 0 0  Shape "sphere")");
  const std::string model = moving(animation("translation", 4, "LINEAR", 1));
  write("scene.json", R"({"version": 1, "objects": [{"file": "room.pbrt"}, {"file": "model.glb", "scale": 0.5},
    {"file": "wall.obj"}, {"file": "wall.obj", "translate": [3, 0, 0.5], "scale": 0.2}]})");
  for (const std::vector<std::string>& inputs :
       {std::vector{room, model, wall}, std::vector{model, wall, room}, std::vector{path("scene.json")}}) {
    RenderOptions job;
    job.is_quiet = true;
    job.request = {.inputs = inputs, .render = {{"size", "32x16"}, {"spp", "2"}}, .device = {DeviceRequest::Kind::Cpu}};
    const auto render = [&](int64_t first, int64_t last, const std::string& pattern) {
      job.frames = {first, last};
      job.output = path(pattern);
      return run_render(job);
    };
    ASSERT_EQ(render(25, 27, "together#.pfm"), ExitStatus::Done);
    for (const int frame : {26, 27}) {
      ASSERT_EQ(render(frame, frame, "apart#.pfm"), ExitStatus::Done);
      EXPECT_EQ(read_file(path(fmt::format("together{}.pfm", frame))),
                read_file(path(fmt::format("apart{}.pfm", frame))));
    }
    EXPECT_NE(read_file(path("together26.pfm")), read_file(path("together27.pfm")));
  }
}

}  // namespace
}  // namespace sundog
