// What happens within and behind surfaces: nested glass, panes, subsurface scattering, and spectra.
#include <numeric>

#include "tests/support/device_test.h"

namespace sundog {
namespace {

class Solids : public DeviceTest {
 protected:
  static Scene under_white_sky(double fov_degrees, uint32_t samples) {
    Scene scene = stage({0, 0, 4}, fov_degrees, samples);
    scene.environment = {.scale = gray(1)};
    return scene;
  }

  static Material wax(Rgb color, Rgb radius, float specular = 0) {
    Material material = principled_material(constant(color), constant(0.0f), constant(0.3f));
    material.principled.specular.value = specular;
    material.principled.subsurface.value = 1;
    material.principled.subsurface_radius = radius;
    return material;
  }

  static Material tinted(Rgb absorption, int priority) {
    Material material = principled_material(constant(gray(1)), constant(0.0f), constant(0.0f));
    material.principled.transmission.value = material.principled.ior = 1;
    material.principled.is_solid = true;
    material.principled.absorption = absorption;
    material.priority = static_cast<int8_t>(priority);
    return material;
  }

  static Shape slab(Scene& scene, const Material& material, double far, double near) {
    return mesh_shape(box_mesh({100, 100, near - far}), append(scene.materials, material),
                      translation({0, 0, (near + far) / 2}));
  }
};
SUNDOG_ON_EACH_DEVICE(Solids);

TEST_P(Solids, TheHighestPriorityFillsAnOverlap) {
  for (const int priority : {-1, 1}) {
    Scene scene = under_white_sky(0.1, 1);
    scene.add_shapes({slab(scene, tinted({1, 0, 0}, priority), 0, 1), slab(scene, tinted({0, 1, 0}, 0), -1, 0.25)});
    EXPECT_TRUE(is_near(mean(render(scene)), exp(priority > 0 ? Rgb{-1, -1, 0} : Rgb{-0.75f, -1.25f, 0}), 1e-3));
  }
}

TEST_P(Solids, OnlyTheInsideAbsorbsOfASolidOfTwoMaterialsOrOfASheet) {
  for (const bool is_closed : {true, false}) {
    Scene scene = under_white_sky(0.1, 1);
    Material front = tinted({0, 1, 2}, 0), wall = front;
    wall.principled.is_unlit = true;
    wall.principled.transmission.value = 0;
    Shape lid = mesh_shape(quad_mesh({-50, -50, 1}, {100, 0, 0}, {0, 100, 0}), append(scene.materials, front));
    Shape base = mesh_shape(quad_mesh({-50, -50, 0.5}, {0, 100, 0}, {100, 0, 0}), append(scene.materials, front));
    scene.add_shapes(is_closed ? std::vector{lid, base} : std::vector{lid});
    scene.add_shapes({slab(scene, wall, -5, -4)});
    EXPECT_TRUE(is_near(mean(render(scene)), is_closed ? exp(Rgb{0, -0.5f, -1}) : gray(1), 1e-3));
  }
}

TEST_P(Solids, RubyGlassStaysRedAmongSpectra) {
  Scene scene = under_white_sky(0.1, 64);
  scene.settings.is_spectral = true;
  scene.add_shapes({slab(scene, tinted({0.1f, 4, 4}, 0), 0, 1)});
  EXPECT_TRUE(is_near(mean(render(scene)), exp(Rgb{-0.1f, -4, -4}), 0.01));
}

TEST_P(Solids, TheNormalsOfASmoothedCubeLiftNoRayThroughAWall) {
  Scene scene = stage({0, 0, 1.15}, 100, 16);
  scene.environment = {.scale = gray(1)};
  Mesh cube = box_mesh(splat(2.0));
  cube.normals.clear();
  for (const Vec3& corner : cube.positions) cube.normals.push_back(normalize(corner));
  const uint32_t white = append(scene.materials, diffuse_material(constant(gray(0.8f))));
  scene.add_shapes({mesh_shape(cube, white), mesh_shape(box_mesh(splat(2.4)), white)});
  EXPECT_TRUE(is_black(mean(render(scene))));
}

TEST_P(Solids, AnInnerSurfaceReflectsByTheRatioOfTheIndices) {
  Scene scene = under_white_sky(0.1, 512);
  scene.add_shapes({slab(scene, dielectric_material(1.5f, ggx_alpha(0)), -1, 1),
                    slab(scene, dielectric_material(2.5f, ggx_alpha(0)), -0.5, 0.5),
                    slab(scene, diffuse_material(constant(gray(0))), -3, -2)});
  // Stokes' pile of plates: R / T adds up over the four surfaces.
  const float odds = 2 * (0.04f / 0.96f + 0.0625f / 0.9375f);
  EXPECT_TRUE(is_near(mean(render(scene)), gray(odds / (1 + odds)), 0.003));
}

TEST_P(Solids, AWhiteSubsurfaceObjectVanishesInAFurnace) {
  for (const Rgb radius : {gray(0.02f), Rgb{1, 0.3f, 0.1f}}) {
    Scene scene = under_white_sky(20, 128);
    const uint32_t material = append(scene.materials, wax(gray(1), radius, 1));
    scene.add_shapes({sphere_shape({0.5, 0, 0}, 0.5, material),
                      mesh_shape(box_mesh(splat(1.0)), material, translation({-0.6, 0, 0}))});
    EXPECT_TRUE(is_near(mean(render(scene)), gray(1), 0.01));
  }
}

TEST_P(Solids, AThickSlabHasTheColorThatWasAskedFor) {
  for (const Rgb color : {Rgb{0.9f, 0.5f, 0.2f}, Rgb{0.05f, 0.7f, 0.3f}}) {
    Scene scene = under_white_sky(20, 256);
    scene.add_shapes({slab(scene, wax(color, {0.04f, 0.02f, 0.01f}), -10, 0)});
    EXPECT_TRUE(is_near(mean(render(scene)) / color, gray(1), 0.03));
  }
}

/// The values are from benchmarks/peers/cycles_slab.py, with Blender 5.3.1.
TEST_P(Solids, AThinSlabAgreesWithCyclesRandomWalk) {
  for (const auto& [side, expected] :
       {std::pair{1.0, Rgb{0.6021f, 0.4499f, 0.1995f}}, {-1.0, Rgb{0.3894f, 0.2789f, 0.0206f}}}) {
    Scene scene = stage({0, 0, 4}, 5, 2048);
    scene.distant_lights.push_back({gray(pi), {0, 0, side}});
    scene.add_shapes({slab(scene, wax({0.9f, 0.5f, 0.2f}, {0.1f, 0.1f, 0.05f}), -0.1, 0.1)});
    EXPECT_TRUE(is_near(mean(render(scene)) / expected, gray(1), 0.03));
  }
}

TEST_P(Solids, ALeafPassesItsShareOfTheLight) {
  Scene scene = stage({0, 0, 4}, 1, 16);
  scene.distant_lights.push_back({gray(pi), {0, 0, -1}});
  Material leaf = wax(gray(1), {});
  leaf.principled.subsurface.value = 0;
  leaf.principled.diffuse_transmission.value = 0.5f;
  leaf.principled.diffuse_transmission_color.value = {0.2f, 0.8f, 0};
  scene.add_shapes({mesh_shape(quad_mesh({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}), append(scene.materials, leaf))});
  EXPECT_TRUE(is_near(mean(render(scene)), Rgb{0.1f, 0.4f, 0}, 1e-3));
}

TEST_P(Solids, ALampShinesThroughAPaneUnlessTheFixIsOff) {
  Scene scene = stage({0, 0, 0.5}, 1, 16);
  scene.settings.max_depth = 1;
  scene.point_lights.push_back({gray(4 * pi), {0, 0, 2}});
  Material pane = tinted({}, 0);
  pane.color.value = {1, 0.5f, 0.1f};
  pane.principled.is_solid = false;
  scene.add_shapes({slab(scene, diffuse_material(constant(gray(1))), -1, 0),
                    mesh_shape(quad_mesh({-1, -1, 1}, {2, 0, 0}, {0, 2, 0}), append(scene.materials, pane))});
  EXPECT_TRUE(is_near(mean(render(scene)), pane.color.value, 1e-3));
  scene.settings.surface_fixes.emplace();
  EXPECT_TRUE(is_black(mean(render(scene))));
}

TEST_P(Solids, ThinGlassLetsATransparentBackgroundThrough) {
  Scene scene = under_white_sky(1, 256);
  scene.settings.is_transparent = true;
  scene.add_shapes({mesh_shape(quad_mesh({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}),
                               append(scene.materials, thin_dielectric_material(1.5f)))});
  const std::vector<float> alpha = shoot(scene).alpha;
  EXPECT_NEAR(std::reduce(alpha.begin(), alpha.end()) / 256, 0.08 / 1.04, 0.003);
}

TEST_P(Solids, AColorUnderWhiteLightSurvivesItsSpectrum) {
  for (const Rgb color : {gray(0.5f), Rgb{0.8f, 0.3f, 0.05f}, Rgb{0.1f, 0.2f, 0.9f}}) {
    Scene scene = under_white_sky(1, 64);
    scene.settings.is_spectral = true;
    scene.add_shapes({slab(scene, diffuse_material(constant(color)), -1, 0)});
    EXPECT_TRUE(is_near(mean(render(scene)), color, 0.005));
  }
}

}  // namespace

}  // namespace sundog
