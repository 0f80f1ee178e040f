#include <complex>

#include "materials/substances.h"
#include "tests/materials/swatch.h"

namespace sundog {
namespace {

std::vector<Material> rough_materials() {
  return {diffuse_material(all_white),
          transmission_material(constant(gray(0.3f)), constant(gray(0.7f))),
          conductor_material(all_white, ggx_alpha(0.25f)),
          conductor_material(all_white, ggx_alpha(0.7f, 0.15f)),
          dielectric_material(1.5f, ggx_alpha(0.35f)),
          dielectric_material(2.2f, ggx_alpha(0.6f, 0.25f)),
          coated_material(all_white, ggx_alpha(0)),
          coated_material(constant(gray(0.2f)), ggx_alpha(0.2f)),
          coated_material(all_white, ggx_alpha(0.5f, 0.15f))};
}

class EachMaterial : public testing::TestWithParam<size_t> {};
INSTANTIATE_TEST_SUITE_P(Rough, EachMaterial, testing::Range<size_t>(0, rough_materials().size()));

TEST_P(EachMaterial, SamplesFollowThePdf) {
  const Swatch swatch(rough_materials()[GetParam()]);
  for (const auto& [degrees, is_outside] : {std::pair{5.0f, true}, {70, true}, {35, false}}) {
    const Vec3 outgoing = from_angle(degrees);
    EXPECT_TRUE(follows_its_pdf(swatch.seen_from(outgoing, is_outside), outgoing)) << degrees;
  }
}

TEST_P(EachMaterial, NeverGainsEnergy) {
  const Swatch swatch(rough_materials()[GetParam()]);
  for (const float degrees : {0.0f, 30.0f, 60.0f, 80.0f, 89.5f}) {
    for (const float turns : {0.0f, 0.125f, 0.25f}) {
      const Vec3 outgoing = from_angle(degrees, turns);
      EXPECT_LE(albedo(swatch.seen_from(outgoing), outgoing), 1.002) << degrees;
      EXPECT_LE(albedo(swatch.seen_from(outgoing, false), outgoing), 1.002) << degrees;
    }
  }
}

TEST_P(EachMaterial, ReflectsReciprocally) {
  const Swatch swatch(rough_materials()[GetParam()]);
  Random random;
  for (int i = 0; i < 200; ++i) {
    const Vec3 a = sample_cosine_hemisphere(random.pair()), b = sample_cosine_hemisphere(random.pair());
    const float forward = evaluate(swatch.seen_from(a), a, b).value[0] / b.z;
    ASSERT_NEAR(evaluate(swatch.seen_from(b), b, a).value[0] / a.z, forward, 1e-4f * forward);
  }
}

TEST(WhiteFurnace, LosslessSmoothMaterialsReturnEverything) {
  for (const Material& material :
       {diffuse_material(all_white), transmission_material(constant(gray(0.4f)), constant(gray(0.6f))),
        conductor_material(all_white, ggx_alpha(0)), dielectric_material(1.5f, ggx_alpha(0)),
        dielectric_material(1, ggx_alpha(0.5f)), thin_dielectric_material(1.5f),
        coated_material(all_white, ggx_alpha(0)), coated_material(all_white, ggx_alpha(0), 1.2f)}) {
    const Swatch swatch(material);
    for (const float degrees : {0.0f, 45.0f, 75.0f, 89.0f}) {
      const Vec3 outgoing = from_angle(degrees);
      for (const bool is_outside : {true, false}) {
        EXPECT_NEAR(albedo(swatch.seen_from(outgoing, is_outside), outgoing), 1, 0.002)
            << static_cast<int>(material.kind) << " at " << degrees;
      }
    }
  }
}

TEST(Fresnel, MatchesTheComplexFormula) {
  Random random;
  for (int i = 0; i < 1000; ++i) {
    const float cosine = random.between(0.01f, 1), eta = random.between(0.1f, 4),
                k = i % 2 == 0 ? 0 : random.between(0, 9);
    const std::complex<double> n(eta, k), c(cosine), far = std::sqrt(n * n - 1.0 + c * c);
    const double expected = (std::norm((c - far) / (c + far)) + std::norm((n * n * c - far) / (n * n * c + far))) / 2;
    ASSERT_NEAR(k == 0 ? fresnel_dielectric(cosine, eta) : fresnel_conductor(cosine, eta, k), expected, 2e-4);
  }
  const Metal gold = find_named(metals, "Au").value_or(Metal{});
  EXPECT_TRUE(is_near(to_rgb(ConductorBsdf{to_spectrum(gold.eta), to_spectrum(gold.k), {}}.fresnel(1)),
                      {0.97f, 0.80f, 0.33f}, 0.02));
}

/// Follows light through the layers, one bounce at a time.
double simulated_coat_albedo(Vec3 outgoing, float base, float alpha, float thickness, uint32_t max_bounces) {
  const Swatch coat(dielectric_material(1.5f, ggx_alpha(alpha)));
  Random random;
  constexpr int count = 100'000;
  double total = 0;
  for (int i = 0; i < count; ++i) {
    BsdfSample ray = sample(coat.seen_from(outgoing), outgoing, random.unit(), random.pair());
    double weight = ray.weight[0];
    bool is_inside = ray.incoming.z < 0;
    for (uint32_t bounce = 0; is_inside && weight > 0 && bounce < max_bounces; ++bounce) {
      const Vec3 up = sample_cosine_hemisphere(random.pair());
      weight *= base * std::exp(-thickness / std::abs(ray.incoming.z) - thickness / up.z);
      ray = sample(coat.seen_from(up, false), up, random.unit(), random.pair());
      weight *= ray.weight[0];
      is_inside = ray.incoming.z > 0;
    }
    total += is_inside ? 0 : weight;
  }
  return total / count;
}

TEST(Coat, MatchesARandomWalkThroughItsLayers) {
  for (const auto& [base, alpha, thickness, bounces] :
       {std::tuple{0.8f, 0.0f, 0.0f, 100U}, {1, 0.3f, 0.01f, 5}, {0.4f, 0.1f, 0.3f, 1}}) {
    Material material = coated_material(constant(gray(base)), ggx_alpha(alpha), 1.5f, thickness);
    material.coat.max_bounces = bounces;
    const Swatch swatch(material);
    for (const Vec3 outgoing : {from_angle(10), from_angle(75)}) {
      EXPECT_NEAR(albedo(swatch.seen_from(outgoing), outgoing),
                  simulated_coat_albedo(outgoing, base, alpha, thickness, bounces), 0.005);
    }
  }
}

TEST(Bsdf, StaysFiniteAtTheEdgesOfItsInput) {
  for (const float alpha : {0.0f, 1e-3f, 1.0f, 1e9f}) {
    for (const Material& material :
         {conductor_material(constant(gray(0)), ggx_alpha(alpha, 0)),
          conductor_material(gray(0), gray(0), ggx_alpha(alpha)), dielectric_material(1, ggx_alpha(alpha)),
          dielectric_material(1.002f, ggx_alpha(alpha)), coated_material(all_white, ggx_alpha(alpha), 1),
          coated_material(constant(gray(0)), ggx_alpha(alpha), 0.5f)}) {
      const Swatch swatch(material);
      for (int bits = 0; bits < 16; ++bits) {
        const auto u = [bits](int bit) { return bits >> bit & 1 ? below_one : 0; };
        const Vec3 outgoing = bits & 8 ? Vec3{1, 0, 1e-6f} : Vec3{0, 0, 1};
        const Bsdf bsdf = swatch.seen_from(outgoing);
        const BsdfSample drawn = sample(bsdf, outgoing, u(0), {u(1), u(2)});
        ASSERT_TRUE(is_finite(drawn.weight) && is_finite(drawn.pdf) && is_finite(drawn.incoming))
            << alpha << ' ' << bits;
        for (const Vec3 incoming : {outgoing, -outgoing, mirrored(outgoing)})
          ASSERT_TRUE(is_finite(evaluate(bsdf, outgoing, incoming).value));
      }
    }
  }
}

TEST(Textures, FilterAndWrap) {
  const std::vector<Rgba> pixels{{gray(1), 0.5f}, {gray(2), 0}, {gray(3), 0}, {gray(4), 0}};
  const auto value = [&](const TextureMapping& mapping, Vec2 uv) {
    return texture_color({{.floats = {pixels.data(), 4}, .width = 2, .height = 2}, mapping}, uv).x;
  };
  EXPECT_EQ(value({}, {0.25f, 0.75f}), 1);
  EXPECT_EQ(value({}, {0.5f, 0.5f}), 2.5f);
  EXPECT_EQ(value({}, {-3, 0.25f}), 3.5f);
  EXPECT_EQ(value({.wrap = Wrap::Clamp}, {9, -9}), 4);
  EXPECT_EQ(value({.wrap = Wrap::Black}, {1, 0.25f}), 2);
  EXPECT_EQ(value({.channel = Channel::Alpha}, {0.25f, 0.75f}), 0.5f);
  EXPECT_EQ(value({.wrap = Wrap::Mirror}, {1.25f, -0.75f}), 2);
  EXPECT_EQ(value({.wrap = Wrap::Clamp, .wrap_v = Wrap::Repeat}, {9, 9.25f}), 4);
  EXPECT_EQ(value({.is_nearest = true}, {0.51f, 0.49f}), 4);
  EXPECT_EQ(value({.uv_scale = {0, 0}, .uv_shear = {1, 1}}, {0.75f, 0.25f}), 1);
  for (const Wrap wrap : {Wrap::Repeat, Wrap::Clamp, Wrap::Black, Wrap::Mirror})
    EXPECT_TRUE(is_finite(value({.wrap = wrap, .is_nearest = wrap == Wrap::Mirror}, {NAN, infinity})));
}

TEST(Textures, ChainsAreSumsOfProducts) {
  const Rgba pixel{{2, 3, 5}, 1};
  const TextureImageView image{.floats = {&pixel, 1}, .width = 1, .height = 1};
  const TextureView chain[] = {{image, {.channel = Channel::Green, .link = Link::Times}},
                               {image, {.link = Link::Plus}},
                               {image, {.channel = Channel::Blue}}};
  EXPECT_EQ(texture_value({chain, 3}, 0, {}, {}), (Rgb{11, 14, 20}));
}

}  // namespace
}  // namespace sundog
