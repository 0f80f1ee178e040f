#include <set>

#include "core/distribution.h"
#include "core/prefix_sum.h"
#include "core/sobol.h"
#include "core/spectral_curve.h"
#include "shaders/tone_map.h"
#include "tests/support/chi_square.h"

namespace sundog {
namespace {

TEST(ChiSquare, RejectsADensityThatIsSlightlyOff) {
  EXPECT_FALSE(follows_on_sphere([](Random& r) { return sample_sphere(r.pair()); },
                                 [](Vec3 d) { return uniform_sphere_pdf * (1 + 0.1 * d.z); }));
  EXPECT_FALSE(follows_on_square([](Random& r) { return r.pair(); }, [](Vec2) { return 0.95; }));
}

TEST(Warps, FollowTheirDensities) {
  EXPECT_TRUE(
      follows_on_sphere([](Random& r) { return sample_sphere(r.pair()); }, [](Vec3) { return uniform_sphere_pdf; }));
  EXPECT_TRUE(follows_on_sphere([](Random& r) { return sample_cosine_hemisphere(r.pair()); },
                                [](Vec3 d) { return max(d.z, 0.0f) / pi; }));
  EXPECT_TRUE(follows_on_sphere([](Random& r) { return sample_cone(0.3f, r.pair()); },
                                [](Vec3 d) { return d.z > 0.7f ? cone_pdf(0.3f) : 0; }));
  EXPECT_TRUE(follows_on_square([](Random& r) { return sample_disk(r.pair()) * 0.5f + Vec2{0.5f, 0.5f}; },
                                [](Vec2 p) { return std::hypot(p.x - 0.5f, p.y - 0.5f) < 0.5f ? 4 / pi : 0; }));
  const auto in_triangle = [](Random& r) {
    const Vec3 weights = sample_triangle(r.pair());
    return Vec2{weights.y, weights.z};
  };
  EXPECT_TRUE(follows_on_square(in_triangle, [](Vec2 p) { return p.x + p.y < 1 ? 2 : 0; }));
}

TEST(Distribution, FollowsItsWeightsAndNeverPicksAnEmptyBin) {
  const std::vector<double> weights{0, 0, 3, 0.5, 0, 7, 1, 0};
  const std::vector<float> cdf = make_cdf(weights);
  const Distribution distribution{{cdf.data(), cdf.size()}};
  const auto draw = [&](Random& r) {
    const BinSample sample = distribution.sample(r.unit());
    return Vec2{(static_cast<float>(sample.bin) + sample.offset) / 8, r.unit()};
  };
  EXPECT_TRUE(follows_on_square(draw, [&](Vec2 p) { return weights[static_cast<size_t>(p.x * 8)] * 8 / 11.5; }));
  EXPECT_EQ(distribution.sample(0).bin, 2U);
  EXPECT_EQ(distribution.sample(below_one).bin, 6U);
}

TEST(Philox, GivesThePublishedAnswer) {
  const RandomBits bits = PhiloxStream(0, 0, 0, 0).next();  // from Random123's known-answer tests
  EXPECT_EQ((std::array{bits.a, bits.b, bits.c, bits.d}),
            (std::array{0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}));
  EXPECT_LT(to_unit(0xffffffff), 1);
}

TEST(Philox, IsUniformAcrossPixels) {
  uint32_t pixel = 0;
  const auto draw = [&](Random&) {
    const RandomBits bits = PhiloxStream(5, pixel++, 0, 0).next();
    return Vec2{to_unit(bits.a), to_unit(bits.d)};
  };
  EXPECT_TRUE(follows_on_square(draw, [](Vec2) { return 1; }));
}

TEST(Sobol, PutsOnePointInEveryElementaryInterval) {
  for (const uint32_t seed : {0U, 1U, 0xdeadbeefU}) {
    for (int x_bits = 0; x_bits <= 10; ++x_bits) {
      std::set<std::pair<int, int>> cells;
      for (uint32_t index = 1024; index < 2048; ++index) {
        const Vec2 p = sobol_point(index, seed);
        cells.emplace(std::ldexp(p.x, x_bits), std::ldexp(p.y, 10 - x_bits));
      }
      EXPECT_EQ(cells.size(), 1024U);
    }
  }
}

TEST(Sobol, IsUniformAcrossSeedsAndIndependentAcrossPairs) {
  uint32_t counter = 0;
  EXPECT_TRUE(follows_on_square([&](Random&) { return sobol_point(3, hash(counter++)); }, [](Vec2) { return 1; }));
  const auto crossed = [&](Random&) {
    const uint32_t index = counter % 16, pixel = counter++ / 16;
    return Vec2{sobol_point(index, hash(pixel, 0U)).x, sobol_point(index, hash(pixel, 1U)).x};
  };
  EXPECT_TRUE(follows_on_square(crossed, [](Vec2) { return 1; }));
}

TEST(PrefixSums, DoNotAccumulateInANarrowType) {
  EXPECT_EQ(prefix_sums(std::vector<bool>{true, true, false, true}), (std::vector<uint64_t>{0, 1, 2, 2, 3}));
  EXPECT_EQ(prefix_sums(std::vector<uint8_t>(300, 1)).back(), 300U);
  EXPECT_EQ(prefix_sums(std::vector<uint16_t>(3'000'000, 65535)).back(), 196'605'000'000U);
}

TEST(Spectra, MatchKnownColors) {
  EXPECT_TRUE(is_near(reflectance_to_rgb({{400, 0.3}, {800, 0.3}}), gray(0.3f), 1e-6));
  EXPECT_TRUE(is_near(chromaticity_to_rgb(0.31273, 0.32902), gray(1), 1e-3));
  EXPECT_TRUE(is_near(blackbody_to_rgb(2856), chromaticity_to_rgb(0.44757, 0.40745), 0.02));  // CIE illuminant A
  EXPECT_TRUE(is_near(emission_to_rgb({{300, 5}, {900, 5}}), chromaticity_to_rgb(1 / 3.0, 1 / 3.0), 0.01));
  EXPECT_TRUE(is_near(to_rec709({0.43963f, 0.08978f, 0.01754f}, ColorSpace::Aces2065), {1, 0, 0}, 1e-3));
  EXPECT_TRUE(is_near(to_rec709({0.6274f, 0.0691f, 0.0164f}, ColorSpace::Rec2020), {1, 0, 0}, 1e-3));
}

TEST(ToneMaps, RiseFromBlackToWhite) {
  for (const auto& [name, curve] : tone_maps) {
    EXPECT_TRUE(is_near(tone_map(gray(0), 0, curve), gray(0), 1e-3)) << name;
    EXPECT_TRUE(is_near(tone_map(gray(infinity), 0, curve), gray(1), 0.01)) << name;
    EXPECT_EQ(tone_map(gray(0.1f), 2, curve), tone_map(gray(0.4f), 0, curve)) << name;
    for (int stop = -8; stop < 0; ++stop) {
      EXPECT_LT(tone_map(gray(1), static_cast<float>(stop), curve).y,
                tone_map(gray(2), static_cast<float>(stop), curve).y)
          << name;
    }
  }
  EXPECT_EQ(to_bytes(tone_map(gray(0.18f), 0, ToneMap::Srgb)).x, 118);
  EXPECT_TRUE(is_near(tone_map(gray(0.18f), 0, ToneMap::Agx), gray(0.5f), 0.01));
  EXPECT_TRUE(is_near(pbr_neutral({0.54f, 0.24f, 0.14f}), {0.5f, 0.2f, 0.1f}, 1e-6));  // base colours come through
}

}  // namespace
}  // namespace sundog
