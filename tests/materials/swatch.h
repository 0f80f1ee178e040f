// Materials by themselves, without a scene.
#pragma once

#include "core/sobol.h"
#include "materials/material.h"
#include "tests/support/chi_square.h"

namespace sundog {

constexpr Textured<Rgb> all_white = constant(gray(1));

inline Vec3 from_angle(float degrees, float turns = 0.1f) {
  return direction_at(std::sin(degrees * pi / 180), std::cos(degrees * pi / 180), turns);
}

/// A material with its tables.
class Swatch {
 public:
  explicit Swatch(const Material& material)
      : materials_{material},
        tables_(tabulate_coats(materials_, rows_)),
        albedos_(tabulate_albedos(materials_, rows_)) {}

  Bsdf seen_from(Vec3 outgoing, bool is_outside = true) const {
    return make_bsdf(
        materials_[0],
        {.coat_tables = {tables_.data(), tables_.size()}, .albedo_tables = {albedos_.data(), albedos_.size()}},
        {.outgoing = outgoing, .is_outside = is_outside});
  }

 private:
  std::vector<Material> materials_;
  TableRows rows_;
  std::vector<float> tables_;
  std::vector<Vec2> albedos_;
};

/// The share of light that leaves again, in either direction.
inline double albedo(const Bsdf& bsdf, Vec3 outgoing, uint32_t count = 16384) {
  double total = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const BsdfSample drawn =
        sample(bsdf, outgoing, (static_cast<float>(i) + 0.5f) / static_cast<float>(count), sobol_point(i, 9));
    total += drawn.weight[1] * square(drawn.eta);
  }
  return total / count;
}

inline testing::AssertionResult follows_its_pdf(const Bsdf& bsdf, Vec3 outgoing) {
  const auto draw = [&](Random& r) {
    const BsdfSample drawn = sample(bsdf, outgoing, r.unit(), r.pair());
    return drawn.pdf > 0 ? std::optional(drawn.incoming) : std::nullopt;
  };
  return follows_on_sphere(draw, [&](Vec3 incoming) { return evaluate(bsdf, outgoing, incoming).pdf; });
}

}  // namespace sundog
