#include <complex>

#include "core/spectral_curve.h"
#include "scene/edits.h"
#include "tests/materials/swatch.h"

namespace sundog {
namespace {

Material principled_with(float metallic, float roughness, const std::function<void(Principled&)>& change = {},
                         Rgb color = gray(1)) {
  Material material = principled_material(constant(color), constant(metallic), constant(roughness));
  if (change) change(material.principled);
  return material;
}

Material principled_glass(float roughness, float ior, bool is_solid = true) {
  return principled_with(0, roughness, [&](Principled& p) {
    p.transmission.value = 1;
    p.is_solid = is_solid;
    p.ior = ior;
  });
}

/// Each feature is off, full on or in between.
Material random_principled(Random& random, float least_roughness) {
  const auto amount = [&random] { return clamp(random.between(-1, 1.5f), 0.0f, 1.0f); };
  const auto roughness = [&] { return mix(least_roughness, 1, random.below(5) == 0 ? 0 : random.unit()); };
  const float metallic = amount();
  return principled_with(metallic, roughness(), [&](Principled& p) {
    p.ior = random.between(1.1f, 2.5f);
    p.specular.value = 1 - amount();
    p.specular_color.value = gray(1 + 30 * amount());
    p.transmission.value = amount();
    p.is_solid = random.below(2) == 0;
    p.clearcoat.value = amount();
    p.clearcoat_roughness.value = roughness();
    p.sheen_color.value = gray(amount());
    p.sheen_roughness.value = roughness();
    p.anisotropy = amount();
    p.iridescence.value = amount();
    p.film_max_nanometres = random.between(0, 1200);
  });
}

TEST(Principled, SamplesFollowThePdf) {
  Random random;
  std::vector<Material> materials{principled_with(0, 0.5f, {}, gray(0.3f)), principled_with(1, 0.6f),
                                  principled_glass(0.7f, 1.5f), principled_glass(0.5f, 1.5f, false)};
  while (materials.size() < 12) materials.push_back(random_principled(random, 0.6f));
  for (size_t i = 0; i < materials.size(); ++i) {
    const Swatch swatch(materials[i]);
    const Vec3 outgoing = from_angle(random.between(0, 75), random.unit());
    EXPECT_TRUE(follows_its_pdf(swatch.seen_from(outgoing, i % 3 != 2), outgoing)) << i;
  }
}

TEST(Principled, NeverGainsEnergy) {
  Random random;
  for (int i = 0; i < 150; ++i) {
    const Swatch swatch(random_principled(random, 0));
    const Vec3 outgoing = from_angle(i % 3 == 0 ? random.between(80, 89.9f) : random.between(0, 80), random.unit());
    EXPECT_LE(albedo(swatch.seen_from(outgoing, i % 4 != 0), outgoing), 1.005) << i;
  }
}

TEST(Principled, WhiteMetalPlasticAndGlassReturnEverything) {
  for (const float roughness : {0.0f, 0.033f, 0.05f, 0.11f, 0.2f, 0.37f, 0.5f, 0.75f, 1.0f}) {
    const Material materials[] = {principled_with(1, roughness),
                                  principled_with(0, roughness),
                                  principled_with(1, roughness, [](Principled& p) { p.anisotropy = 0.8f; }),
                                  principled_glass(roughness, 1.5f),
                                  principled_glass(roughness, 1.05f),
                                  principled_glass(roughness, 2.42f),
                                  principled_glass(roughness, 1.5f, false)};
    for (size_t i = 0; i < std::size(materials); ++i) {
      const Swatch swatch(materials[i]);
      for (const float degrees : {0.0f, 41.8f, 70.0f, 86.0f, 89.7f}) {
        const Vec3 outgoing = from_angle(degrees);
        for (int side = 0; side < (materials[i].principled.is_solid ? 2 : 1); ++side)
          EXPECT_NEAR(albedo(swatch.seen_from(outgoing, side == 0), outgoing, 4096), 1, 0.01)
              << i << ' ' << roughness << ' ' << degrees << ' ' << side;
      }
    }
  }
}

/// Appendix B of the glTF specification, which scatters once. Where masking is slight, that is nearly all.
TEST(Principled, AgreesWithTheSpecificationOnGlossySurfaces) {
  const Rgb color{0.9f, 0.5f, 0.2f};
  constexpr double alpha = 0.2 * 0.2;
  Random random;
  for (const float metallic : {0.0f, 1.0f}) {
    const Swatch swatch(principled_with(metallic, 0.2f, {}, color));
    for (int i = 0; i < 100; ++i) {
      const Vec3 v = from_angle(random.between(0, 40), random.unit()),
                 l = normalize(mirrored(v) + random.in_cube(0.3f)), h = normalize(v + l);
      const double d = alpha * alpha / (pi * square(h.z * h.z * (alpha * alpha - 1) + 1));
      const auto masking = [](double z) { return z + std::sqrt(alpha * alpha + (1 - alpha * alpha) * z * z); };
      const double f0 = metallic > 0 ? color.y : 0.04, fresnel = f0 + (1 - f0) * std::pow(1 - dot(v, h), 5);
      const double expected =
          (fresnel * d / (masking(v.z) * masking(l.z)) + (1 - metallic) * (1 - fresnel) * color.y / pi) * l.z;
      ASSERT_NEAR(evaluate(swatch.seen_from(v), v, l).value[1], expected, 0.01 * expected);
    }
  }
}

TEST(Principled, AFilmHasTheColourOfAirysFormula) {
  for (const float nanometres : {120.0f, 250.0f, 400.0f, 700.0f}) {
    for (const double base : {1.0, 1.5, 3.0}) {
      constexpr double film = 1.8;
      SpectralCurve spectrum;
      for (int wavelength = 380; wavelength <= 780; wavelength += 2) {
        const std::complex<double> top = (1 - film) / (1 + film),
                                   bottom = (film - base) / (film + base) *
                                            std::polar(1.0, 4 * pi * film * nanometres / wavelength);
        spectrum.push_back({static_cast<double>(wavelength), std::norm((top + bottom) / (1.0 + top * bottom))});
      }
      EXPECT_TRUE(is_near(to_rgb(film_reflectance(1, film, nanometres,
                                                  Spectrum::flat(head_on_reflectance(static_cast<float>(base))), {})),
                          saturate(reflectance_to_rgb(spectrum)), 0.025))
          << nanometres << ' ' << base;
    }
  }
}

TEST(Principled, DispersionHasItsAbbeNumber) {
  const auto flint = [](float nanometres) { return dispersed_ior(1.62f, 20 / 36.4f, nanometres); };
  EXPECT_FLOAT_EQ(flint(587.6f), 1.62f);
  EXPECT_NEAR(0.62f / (flint(486.1f) - flint(656.3f)), 36.4f, 0.01);
}

TEST(Principled, StaysFiniteAtTheEdgesOfItsInput) {
  Random random;
  for (int i = 0; i < 100; ++i) {
    Material material = random_principled(random, 0);
    material.color.value = gray(static_cast<float>(i % 2));
    material.principled.ior = std::array{0.0f, 1.0f, 1.002f, 0.5f, 1000.0f}[i % 5];
    material.principled.dispersion = static_cast<float>(i % 3 * 10);
    const Swatch swatch(material);
    for (int bits = 0; bits < 64; ++bits) {
      const auto u = [bits](int bit) { return bits >> bit & 1 ? below_one : 0; };
      const Vec3 outgoing = bits & 8 ? Vec3{1, 0, 1e-6f} : Vec3{0, 0, 1};
      const Bsdf bsdf = swatch.seen_from(outgoing, (bits & 16) != 0);
      const BsdfSample drawn = sample(bsdf, outgoing, bits & 32 ? random.unit() : u(0), {u(1), u(2)});
      ASSERT_TRUE(is_finite(drawn.weight) && is_finite(drawn.pdf) && is_finite(drawn.incoming) &&
                  min_component(drawn.weight) >= 0)
          << i << ' ' << bits;
      for (const Vec3 incoming : {outgoing, -outgoing, mirrored(outgoing)})
        ASSERT_TRUE(is_finite(evaluate(bsdf, outgoing, incoming).value)) << i << ' ' << bits;
    }
  }
}

TEST(Principled, AnEditKeepsWhatItDoesNotName) {
  const Material glass =
      MaterialEdit{.kind = MaterialKind::Principled}.applied_to(dielectric_material(1.33f, ggx_alpha(0.25f)));
  const Principled coated = MaterialEdit{.numbers = {{"clearcoat", 0.7f}}}.applied_to(glass).principled;
  EXPECT_TRUE(coated.refracts());
  EXPECT_EQ(std::tuple(coated.ior, coated.roughness.value, coated.clearcoat.value), std::tuple(1.33f, 0.5f, 0.7f));
  EXPECT_EQ(MaterialEdit{.kind = MaterialKind::Conductor}.applied_to(glass).roughness.u.value, 0.25f);
}

}  // namespace
}  // namespace sundog
