// Where --ground puts its floor.
#include "session/setup.h"
#include "tests/support/numbers.h"

namespace sundog {
namespace {

TEST(GroundStaging, TouchesTheModelAlongAnyUpAndKeepsTheFraming) {
  for (const Vec3d up : {Vec3d{0, 1, 0}, Vec3d{0, 0, -2}, Vec3d{1, 2, 3}}) {
    const Vec3d center{5, -7, 1e4};
    Scene scene;
    scene.add_shapes({sphere_shape(center, 2, append(scene.materials, {})), sphere_shape(center, 9, 0)});
    scene.objects[0].shapes[1].appearance.alpha.value = 0;
    Scene bare = scene;
    SceneRequest request{.inputs = {"ball"}, .camera = {{"up", print_triple(up)}}};
    Warnings warnings;
    const Camera camera = stage_scene(request, bare, warnings).camera;
    request.render.set("ground", "true");
    EXPECT_EQ(stage_scene(request, scene, warnings).camera.eye, camera.eye);
    EXPECT_FALSE(bare.settings.ground);
    const Ground ground = scene.settings.ground.value_or(Ground{});
    EXPECT_TRUE(is_near(ground.point, center - normalize(up) * 2.0, 1e-6));
    EXPECT_EQ(ground.up, up);
  }
}

}  // namespace
}  // namespace sundog
