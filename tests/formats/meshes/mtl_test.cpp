#include "tests/formats/meshes/mesh_files.h"

namespace sundog {
namespace {

using testing::ElementsAre;

constexpr const char* blender_opening = "Ka 0.75 0.75 0.75\nKd 1 0.7 0.3\nKs 0.5\nKe 0\nNi 1.45\nd 1\n";

class Mtl : public FileTest {
 protected:
  Scene with(const std::string& statements) {
    write("model/a.mtl", "newmtl m\n" + statements);
    return load(write("model/a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
  }

  Principled principled(const std::string& statements) {
    const Material material = first_material(with(statements));
    EXPECT_EQ(material.kind, MaterialKind::Principled) << statements;
    return material.principled;
  }
};

TEST_F(Mtl, MaterialsKeepTheirColors) {
  const auto look = [this](const std::string& statements) {
    const Scene scene = with(statements);
    return std::tuple(first_material(scene).kind, first_material(scene).color.value,
                      first_shape(scene).appearance.alpha.value);
  };
  EXPECT_EQ(look("Kd 0.8 0 0\nd 0.9\nillum 9"), std::tuple(MaterialKind::Diffuse, Rgb{0.8f, 0, 0}, 0.9f));
  EXPECT_EQ(look("Kd 0.8 0 0\nd 0.25\nillum 9"), std::tuple(MaterialKind::Principled, Rgb{1, 0.75f, 0.75f}, 1.0f));
  EXPECT_EQ(look("Kd 0\nKs 0.9 0.6 0.1\nNs 200"), std::tuple(MaterialKind::Conductor, Rgb{0.9f, 0.6f, 0.1f}, 1.0f));
  EXPECT_EQ(look("Kd 0\nKs 0.5\nNs 200"), std::tuple(MaterialKind::CoatedDiffuse, Rgb{}, 1.0f));
  EXPECT_EQ(look("Kd 0.5\nTf 1 1 1\nNi 1\nillum 4"), std::tuple(MaterialKind::Diffuse, gray(0.5f), 1.0f));
  EXPECT_EQ(look("Kd 0,5\nPm 0\nTr 0.25"), std::tuple(MaterialKind::Principled, gray(0.5f), 0.75f));
  EXPECT_THAT(warnings(), ElementsAre(mentions("a.mtl:2", "decimal")));
}

TEST_F(Mtl, PbrFieldsBecomePrincipled) {
  const Principled all = principled("Pr 0.1\nPm 0.2\nPs 0.3\nPc 0.4\nPcr 0.5\naniso 0.6\nanisor 0.25\nNi 1.7\n");
  EXPECT_THAT(warnings(), ElementsAre());
  EXPECT_THAT((std::array{all.roughness.value, all.metallic.value, all.sheen_color.value.x, all.clearcoat.value,
                          all.clearcoat_roughness.value, all.anisotropy, all.anisotropy_rotation, all.ior,
                          all.transmission.value}),
              ElementsAre(0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f, pi / 2, 1.7f, 0));
  EXPECT_FLOAT_EQ(principled("Pm 1\nNs 30").roughness.value, 0.5f);  // alpha is the root of 2 / 32

  write("model/orm.png", image_row("\xff\x33\x66"));
  const Scene scene = with("Pr 0.5\nmap_Pr -imfchan g orm.png\nmap_Pm -imfchan b orm.png\nPm 0\nnorm -bm 2 orm.png");
  EXPECT_FLOAT_EQ(texture_at(scene, first_material(scene).principled.roughness, {}), 0.2f);
  EXPECT_FLOAT_EQ(texture_at(scene, first_material(scene).principled.metallic, {}), 0.4f);
  EXPECT_EQ(std::pair(first_material(scene).normal_map, first_material(scene).normal_scale), std::pair(2U, 2.0f));
  EXPECT_EQ(scene.images.size(), 1U);
}

TEST_F(Mtl, TransparencyBecomesTransmission) {
  const auto glass = [this](const std::string& statements) {
    const Principled layers = principled(statements);
    return std::tuple(layers.transmission.value, layers.ior, layers.is_solid, layers.roughness.value);
  };
  EXPECT_EQ(glass("Kd 0\nNi 1.33\nNs 10\nillum 7"), std::tuple(1.0f, 1.33f, true, 0.0f));
  EXPECT_EQ(glass("d 0.1\nNi 1\nillum 4"), std::tuple(1.0f, 1.5f, false, 0.0f));
  EXPECT_EQ(glass("Pr 0.25\nTf 0.75 0.75 0.75\nNi 1.45\nd 1\nillum 4"), std::tuple(0.75f, 1.45f, true, 0.25f));
  EXPECT_EQ(glass("Pr 0.25\nTf 1 1 1\nNi 1.45\nd 1\nillum 2"), std::tuple(0.0f, 1.45f, false, 0.25f));
  EXPECT_EQ(glass(std::string(blender_opening) + "illum 2\nPr 0\nTf 1 1 1"), std::tuple(1.0f, 1.45f, true, 0.0f));
  EXPECT_EQ(glass("Pr 0.25\nTf 1 1 1\nTr 0\nNi 1.45"), std::tuple(0.0f, 1.45f, false, 0.25f));
}

TEST_F(Mtl, BlendersPhongFieldsHoldMetalnessAndRoughness) {
  const std::string opening = blender_opening, maps = "illum 2\nmap_Ns r.png\nmap_refl m.png";
  const Principled metal = principled("Ns 250\n" + opening + "illum 3");
  EXPECT_EQ(std::pair(metal.metallic.value, metal.roughness.value), std::pair(0.75f, 0.5f));
  EXPECT_EQ(first_material(with("Ns 250\n" + opening + "illum 2")).kind, MaterialKind::CoatedDiffuse);
  EXPECT_EQ(first_material(with("Ns 250\nillum 3\n" + opening)).kind, MaterialKind::CoatedDiffuse);

  write("model/r.png", image_row("333"));
  write("model/m.png", image_row("fff"));
  const Scene scene = with(opening + maps);
  EXPECT_NEAR(texture_at(scene, first_material(scene).principled.roughness, {}), 0.2f, 1e-6);
  EXPECT_NEAR(texture_at(scene, first_material(scene).principled.metallic, {}), 0.4f, 1e-6);
  with(maps);
  EXPECT_THAT(warnings(), ElementsAre(mentions("map_Ns"), mentions("map_refl")));
}

TEST_F(Mtl, MissingValuesAreWarnings) {
  EXPECT_EQ(first_material(with("Kd 0\nNs \nKs # none\nmap_Kd absent.png")).color.value, gray(0.7f));
  EXPECT_THAT(warnings(), ElementsAre(mentions("a.mtl:3", "no value"), mentions("a.mtl:4", "no value"),
                                      mentions("absent.png"), mentions("grey")));
}

TEST_F(Mtl, TexturesAreFoundWhereverTheAuthorHadThem) {
  const std::pair<std::string, std::string> cases[] = {{"model/x/y/one.png", R"(C:\Users\me\X\Y\One.png)"},
                                                       {"model/two.png", "/home/nobody/art/two.png"},
                                                       {"Textures/three.PNG", "three.png"},
                                                       {"model/maps/f our.png", "file:///D:/f%20our.png"},
                                                       {"model/Дерево.png", "\"ДЕРЕВО.png\""},
                                                       {"model/grün.png", "gr\xfcn.png"}};
  for (const auto& [stored, named] : cases) {
    write(stored, image_row("\xff\x01\x01"));
    const Scene scene = with("map_Kd " + named + " \nKd 0.1");
    EXPECT_THAT(warnings(), ElementsAre());
    EXPECT_TRUE(is_near(texture_at(scene, first_material(scene).color, {}), {1, 0, 0}, 1e-3)) << named;
  }
  EXPECT_EQ(with("map_Kd two.tif").images.size(), 1U);
  EXPECT_THAT(warnings(), ElementsAre(mentions("a.mtl:2", "two.tif", "using \"two.png\"")));
}

TEST_F(Mtl, TexturesThatCannotBeHadAreWarnings) {
  write("model/two.png", image_row("abc"));
  write("model/huge.png", "P6 40000 4000 255 abc");
  const Scene scene = with("Kd 0.25\nmap_Kd https://example.invalid/two.png\nmap_Ke huge.png\nmap_d");
  EXPECT_THAT(warnings(), ElementsAre(mentions("a.mtl:3", "network address"), mentions("a.mtl:4", "limits")));
  EXPECT_EQ(texture_at(scene, first_material(scene).color, {}), gray(0.25f));
  EXPECT_FALSE(first_shape(scene).appearance.emits());
}

TEST_F(Mtl, ARenamedLibraryIsFoundByTheModelsName) {
  write("new.mtl", "newmtl m\nKd 0.25");
  const Scene scene = load(write("new.obj", "mtllib old.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
  EXPECT_EQ(first_material(scene).color.value, gray(0.25f));
  EXPECT_THAT(warnings(), ElementsAre(mentions("new.obj:1", "old.mtl", "using \"new.mtl\"")));
}

}  // namespace
}  // namespace sundog
