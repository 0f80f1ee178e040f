// Images, textures, materials and lights.
#include <webp/encode.h>
#include <zlib.h>

#include "session/setup.h"
#include "tests/formats/gltf/gltf_test.h"

namespace sundog {
namespace {

constexpr uint32_t red_texel = 0xff0000ff, green_texel = 0xff00ff00, blue_texel = 0xffff0000, clear_texel = 0x40ffffff;

std::string webp_of(std::initializer_list<uint32_t> texels, int width) {
  uint8_t* bytes = nullptr;
  const size_t size = WebPEncodeLosslessRGBA(reinterpret_cast<const uint8_t*>(texels.begin()), width,
                                             static_cast<int>(texels.size()) / width, 4 * width, &bytes);
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, WebPFree);
  return {reinterpret_cast<const char*>(bytes), size};
}

/// One grey pixel.
std::string sixteen_bit_png(uint16_t value) {
  const auto word = [](uint64_t number) { return packed({__builtin_bswap32(static_cast<uint32_t>(number))}); };
  const auto chunk = [&](const std::string& body) {
    return word(body.size() - 4) + body + word(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
  };
  const Bytef row[] = {0, static_cast<Bytef>(value >> 8), static_cast<Bytef>(value)};
  std::string deflated(64, '\0');
  uLongf size = deflated.size();
  compress(reinterpret_cast<Bytef*>(deflated.data()), &size, row, sizeof(row));
  return "\x89PNG\r\n\x1a\n" + chunk("IHDR" + word(1) + word(1) + packed<uint8_t>({16, 0, 0, 0, 0})) +
         chunk("IDAT" + deflated.substr(0, size)) + chunk("IEND");
}

/// The square, with an image whose top row is red and green, and whose bottom row is blue and a faint white.
class GltfLooks : public Gltf {
 protected:
  GltfLooks() {
    add_square();
    add_view(webp_of({red_texel, green_texel, blue_texel, clear_texel}, 2));
  }

  Scene textured(const std::string& material, const std::string& sampler = "", const std::string& attributes = "") {
    return load(square_glb(
        material,
        ",'extensionsRequired':['EXT_texture_webp'],'images':[{'bufferView':3}],'samplers':[{'magFilter':9728" +
            sampler + "}],'textures':[{'sampler':0,'extensions':{'EXT_texture_webp':{'source':0}}}]",
        attributes));
  }

  static std::string unlit(const std::string& use = "") {
    return "'extensions':{'KHR_materials_unlit':{}},'pbrMetallicRoughness':{'baseColorTexture':{'index':0" + use + "}}";
  }

  /// Row by row, against black.
  static std::string quarters(const Scene& scene) {
    std::string letters;
    for (const Rgb& color : view_flat(scene, {}, 0.9, 2, 4, 0).pixels)
      letters += "krgybmcw"[(color.x > 0.9f ? 1 : 0) + (color.y > 0.9f ? 2 : 0) + (color.z > 0.9f ? 4 : 0)];
    return letters;
  }
};

TEST_F(GltfLooks, PlacesAndWrapsAWebpTexture) {
  const auto moved = [](const std::string& how) {
    return unlit(",'extensions':{'KHR_texture_transform':{" + how + "}}");
  };
  EXPECT_EQ(quarters(textured(unlit())), "rgbw");
  EXPECT_EQ(quarters(textured(moved("'offset':[0,0.5]"))), "bwrg");
  EXPECT_EQ(quarters(textured(moved("'scale':[1,0.5]"))), "rgrg");
  EXPECT_EQ(quarters(textured(moved("'rotation':1.5707963"))), "brwg");
  EXPECT_EQ(quarters(textured(moved("'offset':[1,1]"), ",'wrapS':33648,'wrapT':33071")), "wbwb");
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_F(GltfLooks, TakesAnyTwoSetsOfCoordinates) {
  add_floats("VEC2", {1, 1, 0, 1, 1, 0, 0, 0});
  const std::string sets = ",'TEXCOORD_5':3,'TEXCOORD_2':1";
  const Scene scene = textured(
      "'normalTexture':{'index':0,'texCoord':2},'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0,'texCoord':5}",
      "", sets);
  EXPECT_EQ(quarters(scene), "grwb");
  EXPECT_THAT(warnings(), testing::IsEmpty());
  EXPECT_THAT(first_mesh(textured(unlit(",'texCoord':5"), "", sets)).second_uvs, testing::IsEmpty());
  textured(
      "'normalTexture':{'index':0},'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'texCoord':5},'"
      "metallicRoughnessTexture':{'index':0,'texCoord':2}}",
      "", sets);
  EXPECT_THAT(warnings(), testing::ElementsAre(mentions("more than two", "TEXCOORD_2")));
}

TEST_F(GltfLooks, AlphaIsTheProductOfTextureAndVertices) {
  add_accessor(packed<uint32_t>({0x80ffffff, 0x80ffffff, 0x80ffffff, 0x80ffffff}), "VEC4", 5121, 4,
               ",'normalized':true");
  const auto seen = [&](const std::string& mode, const std::string& attributes = "") {
    return color_at(textured(unlit() + mode, "", attributes), {0.5f, -0.5f}, 0, 4096).x;
  };
  EXPECT_EQ(seen("", ",'COLOR_0':3"), 1);
  EXPECT_EQ(seen(",'alphaMode':'MASK'"), 0);
  EXPECT_EQ(seen(",'alphaMode':'MASK','alphaCutoff':0.2"), 1);
  EXPECT_EQ(seen(",'alphaMode':'MASK','alphaCutoff':0.2", ",'COLOR_0':3"), 0);
  EXPECT_NEAR(seen(",'alphaMode':'BLEND'"), 0.251, 0.025);
  EXPECT_NEAR(seen(",'alphaMode':'BLEND'", ",'COLOR_0':3"), 0.126, 0.02);
}

TEST_F(GltfLooks, KeepsAllSixteenBitsOfAPng) {
  write("deep.png", sixteen_bit_png(0x8060));
  const Scene scene =
      load(square_glb(unlit() + ",'alphaMode':'BLEND'", ",'images':[{'uri':'deep.png'}],'textures':[{'source':0}]"));
  EXPECT_NEAR(color_at(scene, {}).y, srgb_to_linear(0x8060 / 65535.0f), 1e-5);
  EXPECT_FALSE(scene.objects[0].shapes[0].appearance.is_cut_out());
}

TEST_F(GltfLooks, ReadsEveryExtensionFromItsOwnChannel) {
  const Scene scene = textured(
      "'pbrMetallicRoughness':{'metallicFactor':0.5,'roughnessFactor':0.25,'metallicRoughnessTexture':{'index':0}},"
      "'emissiveFactor':[1,0.5,0],'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength':4},'KHR_"
      "materials_ior':{'ior':1.75},"
      "'KHR_materials_specular':{'specularTexture':{'index':0},'specularColorFactor':[2,1,0]},"
      "'KHR_materials_transmission':{'transmissionFactor':0.5,'transmissionTexture':{'index':0}},'KHR_materials_"
      "dispersion':{'dispersion':3},"
      "'KHR_materials_volume':{'thicknessFactor':1,'attenuationDistance':2,'attenuationColor':[1,0.5,0.25]},"
      "'KHR_materials_clearcoat':{'clearcoatFactor':1,'clearcoatTexture':{'index':0},'clearcoatRoughnessFactor':0.5,'"
      "clearcoatRoughnessTexture':{'index':0}},"
      "'KHR_materials_sheen':{'sheenColorFactor':[0,1,0],'sheenRoughnessFactor':1,'sheenRoughnessTexture':{'index':0}},"
      "'KHR_materials_anisotropy':{'anisotropyStrength':0.75,'anisotropyRotation':-1},"
      "'KHR_materials_iridescence':{'iridescenceFactor':1,'iridescenceIor':2,'iridescenceThicknessMaximum':900,'"
      "iridescenceThicknessTexture':{'index':0}}}");
  const Principled& p = scene.materials.at(0).principled;
  std::vector<Channel> channels;
  for (const uint32_t texture :
       {p.metallic.texture, p.roughness.texture, p.specular.texture, p.transmission.texture, p.clearcoat.texture,
        p.clearcoat_roughness.texture, p.sheen_roughness.texture, p.film_map})
    channels.push_back(scene.textures.at(texture).mapping.channel);
  using enum Channel;
  EXPECT_EQ(channels, (std::vector{Blue, Green, Coverage, Red, Red, Green, Coverage, Green}));
  EXPECT_EQ((std::vector{p.metallic.value, p.roughness.value, p.ior, p.specular_color.value.x, p.transmission.value,
                         p.dispersion, p.clearcoat_roughness.value, p.sheen_color.value.y, p.anisotropy, p.film_ior,
                         p.film_max_nanometres}),
            (std::vector<float>{0.5, 0.25, 1.75, 2, 0.5, 3, 0.5, 1, 0.75, 2, 900}));
  EXPECT_NEAR(p.anisotropy_rotation, 2 * pi - 1, 1e-6);
  EXPECT_TRUE(is_near(exp(p.absorption * -2), {1, 0.5f, 0.25f}, 1e-6));
  EXPECT_EQ(scene.objects[0].shapes[0].appearance.emission.radiance.value, (Rgb{4, 2, 0}));
  EXPECT_EQ(scene.images.size(), 1U);
}

TEST_F(GltfLooks, AGlossyMirrorReflectsItsSpecularColour) {
  const Scene scene = textured(
      "'extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[0,0,0,1],'specularFactor':[0.8,0.5,0.2],'"
      "specularGlossinessTexture':{'index':0}}}");
  EXPECT_TRUE(is_near(color_at(scene, {0.5f, 0.5f}), {0, 0.5f, 0}, 1e-3));
}

TEST_F(GltfLooks, PunctualLightsFollowTheInverseSquareAndTheirCone) {
  const auto lit_by = [&](const std::string& light, const ModelOptions& options = {}) {
    return load(glb("'nodes':[{'mesh':0},{'translation':[0,0,2],'extensions':{'KHR_lights_punctual':{'light':0}}}],"
                    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5,'material':0}]}],'extensions':{'"
                    "KHR_lights_punctual':{'lights':[{" +
                    light +
                    "}]}},'materials':[{'pbrMetallicRoughness':{'metallicFactor':0},'extensions':{'KHR_materials_"
                    "specular':{'specularFactor':0}}}]"),
                {.model = options});
  };
  EXPECT_TRUE(
      is_near(color_at(lit_by("'type':'point','intensity':8,'color':[1,0.5,0]"), {}, 0), Rgb{2, 1, 0} / pi, 1e-3));
  EXPECT_NEAR(color_at(lit_by("'type':'directional','intensity':3"), {}, 0).x, 3 / pi, 1e-3);
  const Scene spot = lit_by("'type':'spot','intensity':8,'spot':{'innerConeAngle':0.1,'outerConeAngle':0.3}");
  EXPECT_NEAR(color_at(spot, {}, 0).x, 2 / pi, 1e-3);
  EXPECT_EQ(color_at(spot, {0.7f, 0}, 0).x, 0);

  const std::string daylight = "'type':'directional','intensity':100000";
  EXPECT_NEAR(lit_by(daylight).distant_lights.at(0).irradiance.x, 3, 1e-4);
  EXPECT_THAT(warnings(), testing::ElementsAre(mentions("lux", "--light-scale")));
  EXPECT_NEAR(lit_by(daylight, {.seconds = 1}).distant_lights.at(0).irradiance.x, 3, 1e-4);
  EXPECT_EQ(lit_by(daylight, {.light_scale = 1}).distant_lights.at(0).irradiance.x, 100000);
}

TEST_F(GltfLooks, AModelGetsAnEnvironmentUnlessSomethingElseLightsIt) {
  const auto light_of = [](const std::string& input) {
    Warnings ignored;
    const SceneRequest request{.inputs = {input}};
    Scene scene = load_inputs(request, ignored);
    return stage_scene(request, scene, ignored).environment.source;
  };
  const std::string glowing = square_glb("'emissiveFactor':[1,1,1]");
  EXPECT_EQ(light_of(glowing), LightSource::Softbox);
  EXPECT_EQ(load(glowing).settings.tone_map, ToneMap::Neutral);
  EXPECT_EQ(
      light_of(write("a.json", json("{'version':1,'objects':[{'file':'model.glb'},{'file':'builtin:cornell'}]}"))),
      LightSource::Scene);
  EXPECT_EQ(light_of(write("b.json", json("{'version':1,'objects':[{'shape':'box'}]}"))), LightSource::Sky);
}

}  // namespace
}  // namespace sundog
