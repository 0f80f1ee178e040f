// Khronos's sample models, and some from the wild.
#include <algorithm>

#include "formats/gltf/asset.h"
#include "tests/formats/gltf/gltf_test.h"

namespace sundog {
namespace {

struct SampleFacts {
  const char* name;
  uint64_t stored, placed;  ///< Triangles.
  Vec3d low, high;
};

// The stored counts are those that the data's own list gives. The rest is from a separate reader, written with NumPy.
constexpr SampleFacts sample_facts[] = {
    {"AlphaBlendModeTest", 61, 61, {-4.3, -0.1, -0.75}, {4.3, 2.2995, 0.55}},
    {"AnimatedMorphCube", 12, 12, {-1, -1, -1}, {1, 1, 1}},
    {"AnisotropyStrengthTest", 97240, 97240, {-4.1701, -0.98727, -0.4}, {3.4, 6.4, 0.4}},
    {"AttenuationTest", 232, 292, {-10, -10, -2}, {10, 10, 2}},
    {"Box", 12, 12, {-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}},
    {"Box With Spaces", 12, 12, {-1, -1, -1}, {1, 1, 1}},
    {"BoxInterleaved", 12, 12, {-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}},
    {"BoxVertexColors", 12, 12, {0, 0, 0}, {1, 1, 1}},
    {"Cameras", 2, 2, {0, 0, -0.70759}, {1, 0.70662, 0}},
    {"ClearCoatTest", 37116, 37116, {-7.3578, -6.25, -0.06}, {3.1, 6.8545, 1.05}},
    {"DamagedHelmet", 15452, 15452, {-0.94746, -0.90097, -1.1872}, {0.9425, 0.90099, 0.81285}},
    {"Duck", 4212, 4212, {-0.69298, 0.099294, -0.61328}, {0.9618, 1.6397, 0.53925}},
    {"EmissiveStrengthTest", 90, 90, {-8.0026, -6.0011, -2}, {8.0011, 4.0094, 1.9989}},
    {"Fox", 576, 576, {-12.593, -0.12174, -88.095}, {12.593, 78.907, 66.625}},
    {"GlamVelvetSofa", 4196, 4196, {-1.114, 4.5448e-05, -0.6277}, {1.0745, 0.78759, 0.39513}},
    {"GlassVaseFlowers", 10218, 14036, {-0.053517, 0, -0.068292}, {0.16376, 0.20322, 0.074201}},
    {"InterpolationTest", 110, 110, {-4.3868, -2.1595, -1}, {4.3483, 7.9589, 1.0089}},
    {"IridescenceSuzanne", 11808, 11808, {-4.3259, -0.97049, -0.77827}, {4.3259, 0.93924, 0.82232}},
    {"LightsPunctualLamp", 6000, 6000, {-0.31201, 0.011062, -0.36192}, {0.81498, 1.8746, 0.35969}},
    {"MeshPrimitiveModes", 16, 16, {-2.866, -4, 0}, {2.866, 4, 0}},
    {"MetalRoughSpheresNoTextures",
     1040409,
     1040409,
     {-0.00092432, -0.0010105, -0.00335},
     {0.0064766, 0.0064941, 0.00034996}},
    {"MultiUVTest", 12, 12, {-1, -1, -1}, {1, 1, 1}},
    {"MultipleScenes", 3, 2, {0, 0, 0}, {1, 1, 0}},
    {"NegativeScaleTest", 3884, 7724, {-5.1617, -4.4535, -0.5}, {5.1617, 4.4535, 0.5}},
    {"NormalTangentTest", 7774, 7774, {-1.11, -1.2, -0.01}, {1.11, 0.95, 0.0805}},
    {"OrientationTest", 524, 524, {-5.3307, -5.3307, -5.3307}, {5.3307, 5.3307, 5.3307}},
    {"RiggedSimple", 188, 188, {-1, -4.5751, -1}, {1, 4.5751, 1}},
    {"SimpleInstancing", 12, 1500, {-1.6667, -1.6667, -1.6667}, {12.732, 12.732, 12.732}},
    {"SimpleMeshes", 1, 2, {0, 0, 0}, {2, 1, 0}},
    {"SimpleMorph", 1, 1, {0, 0, 0}, {1, 1.5, 0}},
    {"SimpleSkin", 8, 8, {-0.5, 0, 0}, {0.5, 2, 0}},
    {"SimpleSparseAccessor", 12, 12, {0, 0, 0}, {6, 4, 0}},
    {"SpecularTest", 44828, 44828, {-0.75085, -0.38, -0.05}, {0.375, 0.38, 0.05}},
    {"TextureCoordinateTest", 10, 10, {-1.2, -1.2, -0.052591}, {1.2, 1.2, 0}},
    {"TextureEncodingTest", 3844, 3844, {-7.75, -6, -1}, {7.75, 6, 1}},
    {"TextureSettingsTest", 72, 72, {-5.1617, -5.6186, -0.15}, {5.1617, 4.4535, 0.1}},
    {"TextureTransformTest", 18, 24, {-1.6, -1.1413, 0}, {1.6, 1.05, 0.01}},
    {"ToyCar", 108936, 108936, {-0.034995, -0.016206, -0.036981}, {0.038448, 0.012617, 0.036981}},
    {"TransmissionRoughnessTest", 77792, 77792, {-1, -0.45, -0.15}, {1, 0.45, 0.35}},
    {"TransmissionTest", 128775, 128775, {-0.97637, -0.4, -0.52101}, {0.82624, 0.62055, 1.368}},
    {"Triangle", 1, 1, {0, 0, 0}, {1, 1, 0}},
    {"TriangleWithoutIndices", 1, 1, {0, 0, 0}, {1, 1, 0}},
    {"Unicode❤♻Test", 2, 2, {0, 0, 0}, {1, 1, 0}},
    {"UnlitTest", 88, 88, {-2.2, -1, -1}, {2.2, 1, 1}},
    {"VertexColorTest", 36, 36, {-1, -1, -0.012741}, {1, 1, 0.061366}},
    {"dream-apartment", 177934, 177934, {0.44376, -0.099278, -11.434}, {12.806, 2.6805, -0.12999}},
    {"japanese-bridge-garden", 21883, 21883, {-5.5272, 0.3775, -5.2646}, {5.8331, 7.3903, 6.101}},
    {"lowpoly-space", 50003, 50003, {-15.435, -14.098, -15.494}, {15.103, 8.7974, 16.134}},
    {"pirate.glb", 5010, 5010, {-0.76058, -0.001088, -0.22947}, {0.76051, 1.904, 0.22578}},
};

class GltfSamples : public SharedDataTest {
 protected:
  /// Each form of a model, in the order of their paths.
  static std::vector<std::string> forms_of(const std::string& name) {
    if (name.ends_with(".glb")) return {data("gltf/" + name)};
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(data("gltf/" + name))) {
      if (entry.path().extension() == ".glb" || entry.path().extension() == ".gltf") files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
  }

  Scene sample(const std::string& name, const ModelOptions& options = {}) {
    return load(forms_of(name).at(0), {.model = options});
  }

  /// Each surface shows its base colour, whatever the light.
  Scene flat_sample(const std::string& name, const ModelOptions& options = {}) {
    Scene scene = sample(name, options);
    for (Material& material : scene.materials) material.principled.is_unlit = true;
    return scene;
  }

  static double mean_difference(const Image& a, const Image& b) {
    double total = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) total += average(abs(a.pixels[i] - b.pixels[i]));
    return total / static_cast<double>(a.pixels.size());
  }

  /// Of a square of a test card, the pixels that are clearly red, green and blue.
  static Vec3i count_colors(const Scene& scene, Vec2 center, double reach) {
    Vec3i counts{};
    for (const Rgb& color : view_flat(scene, center, reach, 24, 1, 0).pixels) {
      if (max_component(color) > 0.2f && max_component(color) > 0.75f * sum(color))
        counts += unit_vector(largest_axis(color)).as<int>();
    }
    return counts;
  }
};

TEST_F(GltfSamples, HaveTheirTrianglesAndBounds) {
  for (const auto& [name, stored, placed, low, high] : sample_facts) {
    const std::vector<std::string> files = forms_of(name);
    EXPECT_FALSE(files.empty()) << name;
    for (const std::string& file : files) {
      const Scene scene = load(file);
      const SceneSummary summary = summarize(scene);
      EXPECT_EQ(summary.triangles, placed) << file;
      EXPECT_EQ(summary.unique_triangles, std::min(stored, placed)) << file;  // a file may have other scenes
      // Compression moves vertices, and spheres stand out beyond their points.
      const bool is_lossy = file.find("-Draco") != std::string::npos || file.find("-Quantized") != std::string::npos;
      float radius = 0;
      for (const Object& object : scene.objects) radius = max(radius, object.shapes[0].mesh->point_radius);
      const double tolerance = length(high - low) * (is_lossy ? 2e-3 : 5e-5) + radius;
      EXPECT_TRUE(is_near(summary.bounds.low, low, tolerance)) << file;
      EXPECT_TRUE(is_near(summary.bounds.high, high, tolerance)) << file;
      EXPECT_EQ(warnings().size(), name == std::string("LightsPunctualLamp") ? 1U : 0U) << file;
    }
  }
}

TEST_F(GltfSamples, PackedMeshesReachTheBoundsThatTheirAccessorsState) {
  for (const char* name : {"pirate.glb", "japanese-bridge-garden", "Duck/glTF-Quantized"}) {
    const gltf::Asset asset(forms_of(name).at(0));
    Boxd stated, found;
    for (const JsonNode& mesh : asset["meshes"].items()) {
      for (const JsonNode& primitive : mesh["primitives"].items()) {
        for (const char* end : {"min", "max"})
          stated.grow(asset.entry("accessors", primitive["attributes"]["POSITION"])[end].vector_or({}));
      }
    }
    const Scene scene = sample(name);
    for (const Object& object : scene.objects) {
      for (const Shape& shape : object.shapes) {
        for (const Vec3& position : shape.mesh->positions) found.grow(position.as<double>());
      }
    }
    EXPECT_TRUE(is_near(found.low, stated.low, 1e-6 * length(stated.size()))) << name;
    EXPECT_TRUE(is_near(found.high, stated.high, 1e-6 * length(stated.size()))) << name;
  }
}

TEST_F(GltfSamples, AllFormsOfAModelLookAlike) {
  for (const char* name : {"Box", "Duck", "RiggedSimple", "AnimatedMorphCube", "AssetGenerator/Buffer_Interleaved",
                           "AssetGenerator/Mesh_PrimitiveVertexColor"}) {
    std::vector<Image> images;
    Boxd box;
    for (const std::string& file : forms_of(name)) {
      Scene scene = load(file, {.model = {.seconds = 1}});
      scene.distant_lights = {{gray(3), normalize(Vec3d{1, 1, 1})}};
      if (box.empty()) box = summarize(scene).bounds;
      const Vec3 center = box.center().as<float>();
      images.push_back(view_flat(scene, {center.x, center.y}, 0.55 * max_component(box.size()), 24, 4, 0));
      EXPECT_LT(mean_difference(images.back(), images[0]), 0.02 * mean_difference(images[0], Image(24, 24))) << file;
    }
    EXPECT_GT(images.size(), 1U);
  }
}

TEST_F(GltfSamples, DamagedDracoDataIsStoppedEarly) {
  // Found by fuzzing: this count of bits, which the library would read one by one, becomes two thousand million.
  constexpr size_t count_offset = 8254;
  std::string bytes = read_file(data("gltf/Duck/glTF-Draco/Duck.bin"));
  write("Duck.bin", bytes.replace(count_offset, 4, "\xff\xff\xff\x7f"));
  EXPECT_THAT(load_error(write("duck.gltf", read_file(data("gltf/Duck/glTF-Draco/Duck.gltf")))),
              mentions("duck.gltf", "primitives[0]", "was stopped"));
}

TEST_F(GltfSamples, EveryTriangleModeCoversTheSameSquare) {
  for (const std::string& file : forms_of("AssetGenerator/Mesh_PrimitiveMode")) {
    const Scene scene = load(file);
    const SceneSummary summary = summarize(scene);
    const bool has_triangles = gltf::Asset(file)["meshes"].at(0)["primitives"].at(0)["mode"].whole(4) >= 4;
    EXPECT_EQ(summary.triangles, has_triangles ? 2U : 0U) << file;
    EXPECT_EQ(first_mesh(scene).is_point_cloud(), !has_triangles) << file;
    if (!has_triangles) continue;
    for (const auto& [a, b, c] : first_mesh(scene).triangles) {
      const std::vector<Vec3>& at = first_mesh(scene).positions;
      EXPECT_TRUE(is_near(cross(at[b] - at[a], at[c] - at[a]), {0, 0, 1}, 0)) << file;
    }
  }
}

TEST_F(GltfSamples, ShowTheColoursThatTheirReadmesGive) {
  const Scene unlit = sample("UnlitTest"), glowing = sample("EmissiveStrengthTest"),
              encoded = flat_sample("TextureEncodingTest");
  EXPECT_TRUE(is_near(color_at(unlit, {-1.2f, 0}), srgb_to_linear(Rgb{1, 0.5f, 0}), 4e-3));
  EXPECT_TRUE(is_near(color_at(unlit, {1.2f, 0}), srgb_to_linear(Rgb{0, 0.5f, 1}), 4e-3));
  for (int i = 0; i < 5; ++i)
    EXPECT_TRUE(is_near(color_at(glowing, {3.0f * i - 6, 0}, 0) / std::ldexp(1.0f, i), {0.1f, 0.5f, 0.9f}, 0.02)) << i;
  for (const float x : {-2.75f, 0.25f, 3.25f, 6.25f}) {
    for (const float y : {2.0f, -1.0f})
      EXPECT_TRUE(is_near(color_at(encoded, {x, y}, 0, 1), {0, srgb_to_linear(136.0f / 255), 0}, 1e-4)) << x;
  }
  EXPECT_TRUE(is_near(color_at(flat_sample("BoxVertexColors"), {0.25f, 0.75f}, 0), {0.25f, 0.75f, 1}, 3e-3));
}

TEST_F(GltfSamples, GlassAbsorbsAsItsAnswerKeySays) {
  Scene scene = sample("AttenuationTest");
  for (Material& material : scene.materials) {  // a white backdrop, and no reflections
    if (material.principled.transmission.value > 0) {
      material.principled.ior = 1;
    } else {
      material.principled.is_unlit = true;
      material.color = constant(gray(1));
    }
  }
  for (const float x : {-2.0f, 2.5f, 6.0f}) {
    const Rgb key = color_at(scene, {x, 6.1f}, 1, 256);
    EXPECT_LT(key.x, 0.4f);
    for (const float y : {3.1f, 0.1f, -2.9f, -5.9f})
      EXPECT_TRUE(is_near(color_at(scene, {x, y}, 1, 256), key, 0.02)) << x << " " << y;
  }
}

TEST_F(GltfSamples, TestCardsShowTicksAndNoCrosses) {
  const auto expect_ticks = [](const Scene& card, std::initializer_list<float> columns,
                               std::initializer_list<float> rows) {
    for (const float x : columns) {
      for (const float y : rows) {
        const Vec3i counts = count_colors(card, {x, y}, 0.4);
        EXPECT_TRUE(counts.x == 0 && counts.y > 20) << x << " " << y << " " << counts;
      }
    }
  };
  expect_ticks(flat_sample("TextureSettingsTest"), {0.45f},
               {2.54f, 1.52f, 0.47f, -0.57f, -1.6f, -2.64f, -3.68f, -4.71f});
  expect_ticks(flat_sample("NegativeScaleTest"), {0, 1.9f}, {2.68f, 1.52f});
  // The arrows' tips lie beside the green marks.
  const Scene arrows = flat_sample("TextureTransformTest");
  EXPECT_GT(count_colors(arrows, {-1.1f, 0.55f}, 0.4).y, 300);
  EXPECT_GT(count_colors(arrows, {0, 0.55f}, 0.4).z, 300);
  for (const Vec2 tip : {Vec2{-1.25f, -0.9f}, {-0.1f, -0.45f}, {0.96f, -0.68f}})
    EXPECT_LT(color_at(arrows, tip, 0).y, 0.1f) << tip.x;
}

TEST_F(GltfSamples, OfferTheirChoices) {
  const auto sheen = [&](const std::string& variant) {
    Rgb total{};
    const Scene sofa = sample("GlamVelvetSofa", {.variant = variant});
    for (const Material& material : sofa.materials) total += material.principled.sheen_color.value;
    return total;
  };
  EXPECT_EQ(sheen("Pale Pink"), (Rgb{1, 0.9f, 0.9f}));
  EXPECT_EQ(sheen(""), (Rgb{0.05f, 0.17f, 0.5f}));
  EXPECT_EQ(summarize(sample("MultipleScenes", {.scene = "0"})).triangles, 1U);
  EXPECT_THAT(sample("Fox").models.at(0).animations, testing::ElementsAre("Survey", "Walk", "Run"));
  // After a second the upper joint, at a height of 1, has turned a quarter.
  EXPECT_NEAR(summarize(sample("SimpleSkin", {.seconds = 1})).bounds.low.x, -1, 2e-3);
}

}  // namespace
}  // namespace sundog
