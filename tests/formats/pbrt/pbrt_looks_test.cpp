// pbrt's subdivision, textures, layered materials and grids, against closed forms.
#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using testing::ElementsAre;

class PbrtLooks : public FileTest {
 protected:
  Scene ball(const std::string& text) { return load(write("a.pbrt", "WorldBegin\n" + text + "\nShape \"sphere\"")); }
  std::string ball_error(const std::string& text) {
    return error_of([&] { ball(text); });
  }
  Mesh subdivided(int levels, std::string_view control) {
    return *first_shape(ball(fmt::format(R"(Shape "loopsubdiv" "integer levels" {} {})", levels, control))).mesh;
  }
};

constexpr std::string_view octahedron = R"("point3 P" [1 0 0 0 1 0 0 0 1 -1 0 0 0 -1 0 0 0 -1]
  "integer indices" [0 1 2 1 3 2 3 4 2 4 0 2 1 0 5 3 1 5 4 3 5 0 4 5])";

TEST_F(PbrtLooks, SubdivisionIsOnTheLimitSurfaceAtEveryLevel) {
  const Mesh coarse = subdivided(1, octahedron), fine = subdivided(3, octahedron);
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_EQ(std::pair(fine.triangles.size(), fine.positions.size()), (std::pair<size_t, size_t>(512, 258)));
  EXPECT_TRUE(is_near(fine.positions[0], {0.5f, 0, 0}, 1e-6));  // each of four neighbours has an eighth
  EXPECT_TRUE(is_near(fine.normals[0], {-1, 0, 0}, 1e-6));
  EXPECT_TRUE(is_near(areas(fine).first, {}, 1e-6));

  const std::string_view open =
      R"("point3 P" [0 0 1 6 0 0 0 3 2 -3 0 0 0 -6 1] "integer indices" [0 1 2 0 2 3 0 3 4 0 4 1])";
  const Mesh cap = subdivided(1, open), fine_cap = subdivided(4, open);
  EXPECT_TRUE(is_near(cap.positions[1], {4, -0.5f, 0.5f}, 1e-6));  // a cubic B-spline's 1, 4, 1
  EXPECT_TRUE(is_near(cap.normals[0], fine_cap.normals[0], 1e-5));
  for (size_t i = 0; i < coarse.positions.size(); ++i)
    EXPECT_TRUE(is_near(coarse.positions[i], fine.positions[i], 1e-6));
  for (size_t i = 0; i < cap.positions.size(); ++i) EXPECT_TRUE(is_near(cap.positions[i], fine_cap.positions[i], 1e-5));
  for (const auto& [a, b, c] : fine_cap.triangles) {
    const std::vector<Vec3>& p = fine_cap.positions;
    ASSERT_LT(dot(normalize(cross(p[b] - p[a], p[c] - p[a])), fine_cap.normals[a]), -0.98f);
  }
  EXPECT_THAT(error_of([&] { subdivided(12, octahedron); }), mentions("a.pbrt:2", "levels", "limit"));
}

TEST_F(PbrtLooks, ACylinderHasItsArea) {
  const Scene scene = ball(R"(Shape "cylinder" "float radius" 2 "float zmin" 1 "float zmax" 4 "float phimax" 90)");
  EXPECT_NEAR(areas(*first_shape(scene).mesh).second, 3 * pi, 1e-4);
  EXPECT_TRUE(is_near(areas(*first_shape(scene).mesh).first, {6, 6, 0}, 1e-4));
}

TEST_F(PbrtLooks, TextureTreesMultiplyOut) {
  write("c.png", image_row("\xff\x33\x66"));
  write("f.png", image_row("\x33\x66\x99"));
  const std::string textures = R"(
    Texture "c" "spectrum" "imagemap" "string filename" "c.png" "string encoding" "linear"
    Texture "f" "float" "imagemap" "string filename" "f.png" "string encoding" "linear"
    Texture "inverse" "float" "imagemap" "string filename" "f.png" "string encoding" "linear" "bool invert" true
    Texture "less" "float" "scale" "texture tex" "inverse" "float scale" -2
    Texture "scaled" "spectrum" "scale" "texture tex" "c" "texture scale" "f"
    Texture "mixed" "spectrum" "mix" "texture tex1" "scaled" "rgb tex2" [0 1 0] "texture amount" "inverse"
    Texture "plain" "spectrum" "checkerboard" "rgb tex1" [1 0 0] "rgb tex2" [0 0 1] "float uscale" 4 "float vdelta" 1
    Texture "board" "spectrum" "checkerboard" "texture tex1" "mixed" "texture tex2" "c"
    Material "diffuse" "texture displacement" "less" "texture reflectance" )";
  const auto at = [&](const std::string& name, Vec2 uv) {
    const Scene scene = ball(textures + '"' + name + '"');
    EXPECT_THAT(warnings(), ElementsAre());
    EXPECT_NEAR(texture_at(scene, Textured<float>{1, first_material(scene).bump_map}, uv), -1.2, 1e-6);
    return texture_at(scene, first_material(scene).color, uv);
  };
  const Rgb image{1, 0.2f, 0.4f}, mixed = image * 0.16f + Rgb{0, 0.6f, 0};
  EXPECT_TRUE(is_near(at("scaled", {}), image * 0.4f, 1e-6));
  EXPECT_TRUE(is_near(at("mixed", {}), mixed, 1e-6));
  EXPECT_TRUE(is_near(at("board", {0.5f, 0.5f}), mixed, 1e-6));
  EXPECT_TRUE(is_near(at("board", {-0.5f, 0.5f}), image, 1e-6));
  EXPECT_EQ(at("plain", {0.24f, 0.5f}), (Rgb{0, 0, 1}));
  EXPECT_EQ(at("plain", {0.26f, 0.5f}), (Rgb{1, 0, 0}));

  std::string squares = R"(Texture "0" "float" "checkerboard")";
  for (int i = 0; i < 40; ++i)
    squares += fmt::format(R"( Texture "{1}" "float" "scale" "texture tex" "{0}" "texture scale" "{0}")", i, i + 1);
  EXPECT_THAT(ball_error(squares), mentions("a.pbrt:2", "\"7\"", "128", "limit is 64"));
}

TEST_F(PbrtLooks, AMixComesAfterItsParts) {
  const Scene scene = ball(R"(NamedMaterial "outer"
    MakeNamedMaterial "outer" "string type" "mix" "string materials" ["inner" "glass"] "float amount" 0.25
    MakeNamedMaterial "inner" "string type" "mix" "string materials" ["metal" "glass"]
    MakeNamedMaterial "metal" "string type" "conductor" MakeNamedMaterial "glass" "string type" "dielectric")");
  EXPECT_THAT(warnings(), ElementsAre());
  const uint32_t outer = first_shape(scene).appearance.material;
  EXPECT_LT(scene.materials[outer].mix.first, outer);
  const MaterialsView view{{scene.materials.data(), scene.materials.size()}};
  Random random;
  int metal = 0;
  for (int i = 0; i < 10000; ++i)
    metal += pick_material(view, outer, {}, random.bits()).kind == MaterialKind::Conductor;
  EXPECT_NEAR(metal, 3750, 150);
  EXPECT_THAT(ball_error(R"(MakeNamedMaterial "m" "string type" "mix" "string materials" ["m" "m"])"),
              mentions("a.pbrt:2", "contain themselves"));
}

TEST_F(PbrtLooks, ACoatedConductorReflectsAsItsLayersDo) {
  const Material material = first_material(ball(R"(Material "coatedconductor" "float interface.eta" 2
    "rgb conductor.eta" [2 2 6] "rgb conductor.k" [4 0 0] "float thickness" 0 "float interface.roughness" 0.0016
    "float conductor.uroughness" 0.04 "float conductor.vroughness" 0.16)"));
  EXPECT_THAT(warnings(), ElementsAre());
  // Two faces that reflect a and b together reflect (a + b - 2 a b) / (1 - a b); here a = 1/9, and b = 1/2, 0, 1/4.
  EXPECT_TRUE(is_near(gray(1.0f / 9) + material.color.value * (8.0f / 9), {9.0f / 17, 1.0f / 9, 11.0f / 35}, 1e-5));
  const Principled& layers = material.principled;
  EXPECT_EQ(std::tuple(layers.metallic.value, layers.clearcoat.value, layers.clearcoat_ior), std::tuple(1, 1, 2));
  EXPECT_NEAR(square(layers.clearcoat_roughness.value), 0.04, 1e-6);
  EXPECT_NEAR(square(layers.roughness.value), 0.2, 1e-6);
  EXPECT_NEAR(mix(0.2f, 1, square(layers.anisotropy)), 0.4, 1e-6);
  EXPECT_EQ(layers.anisotropy_rotation, pi / 2);

  const Scene scene = ball(R"(Texture "r" "float" "checkerboard" "float tex1" 0.0625
    Material "coatedconductor" "texture conductor.roughness" "r")");
  EXPECT_NEAR(texture_at(scene, first_material(scene).principled.roughness, {0.5f, 0.5f}), 0.5, 1e-6);
}

TEST_F(PbrtLooks, AUniformGridFillsItsBox) {
  const std::string start = R"(Translate 10 0 0 MakeNamedMedium "m" "string type" "uniformgrid"
    "integer nx" 9 "integer nz" 2 "point3 p0" [-9 0 0] "point3 p1" [9 1 8] "float density" )";
  const Scene scene = ball(start + "[1 2 3 4 5 6 7 8 9 11 12 13 14 15 16 17 18 19]");
  EXPECT_THAT(warnings(), ElementsAre());
  const Medium& medium = scene.media.at(0);
  const auto density = [&](Vec3d at) {
    return grid_value(medium.grid->host_view(), inverse(medium.grid_to_world()).point(at).as<float>());
  };
  EXPECT_NEAR(density({2, 0.5, 2}), 1, 1e-3);
  EXPECT_NEAR(density({17, 0.5, 4}), 13.5, 1e-3);
  EXPECT_NEAR(density({19, 0.5, 6}), 9.5, 1e-3);
  EXPECT_EQ(medium.kept_bounds().high, (Vec3d{19, 1, 8}));
  EXPECT_THAT(ball_error(start + R"([1 2] "integer ny" 1000000)"), mentions("a.pbrt:3", "2 values", "9x1000000x2"));
}

TEST_F(PbrtLooks, SpectrumFilesReadTheSameHoweverTheyWereSaved) {
  const auto color = [this](const std::string& spectrum) {
    return first_material(ball(R"(Material "diffuse" "spectrum reflectance" )" + spectrum)).color.value;
  };
  const Rgb red = color("[400 0 580 0 600 1 800 1]");
  EXPECT_GT(red.x, 0.7f);
  for (const std::string& text : text_variants("# nm value\n400 0\n580 0.0 # edge\n6e2 1\n800 1\n")) {
    write("spéctres/赤.spd", text);
    ASSERT_EQ(color(R"("spéctres\赤.spd")"), red);
  }
  write("a.spd", "400 0\n500 x");
  EXPECT_THAT(error_of([&] { color("\"a.spd\""); }), mentions("a.pbrt:2", "a.spd:2", "\"x\""));
}

TEST_F(PbrtLooks, PlyMayBeGzippedButNotRemote) {
  write_gzip(path("a.PLY.gz"),
             "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
             "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 4 0 0 0 1 0 3 0 1 2");
  EXPECT_EQ(areas(*first_shape(ball(R"(Shape "plymesh" "string filename" "a.PLY.gz")")).mesh).second, 2);
  EXPECT_THAT(ball_error(R"(Shape "plymesh" "string filename" "ftp://example.invalid/a.ply")"),
              mentions("a.pbrt:2", "network address"));
}

}  // namespace
}  // namespace sundog
