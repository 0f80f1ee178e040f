#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/parallel.h"
#include "materials/material.h"

namespace sundog {
namespace {

constexpr int table_facets = 377, glass_facets = 987;  // total reflection sets in sharply

float row_alpha(uint32_t row) { return square(static_cast<float>(row) / (AlbedoTable::rows - 1)); }

/// Inverts AlbedoTable::place_of().
Vec3 column_direction(uint32_t column, float alpha) {
  const double place = square(static_cast<double>(column) / (AlbedoTable::columns - 1)), half = 0.5 + alpha - place;
  const auto cosine = static_cast<float>(clamp(std::sqrt(half * half + 2 * place * alpha) - half, 1e-6, 1.0));
  return {safe_sqrt(1 - cosine * cosine), 0, cosine};
}

template <class Integrate>
std::vector<Vec2> make_row(uint32_t row, const Integrate& integrate) {
  const Ggx ggx = make_ggx({row_alpha(row), row_alpha(row)});
  std::vector<Vec2> values(AlbedoTable::columns);
  parallel_for(values.size(), [&](size_t column) {
    values[column] = integrate(ggx, column_direction(static_cast<uint32_t>(column), ggx.alpha.x));
  });
  return values;
}

template <class Integrate>
std::vector<Vec2> whole_table(const Integrate& integrate) {
  std::vector<Vec2> table(AlbedoTable::size);
  parallel_for(AlbedoTable::rows, [&](size_t row) {
    std::ranges::copy(make_row(static_cast<uint32_t>(row), integrate), &table[row * AlbedoTable::columns]);
  });
  return table;
}

/// Denser towards the horizon, where the lobe is.
Vec2 integrate_sheen(const Ggx& ggx, Vec3 outgoing) {
  double total = 0;
  for (int i = 0; i < table_facets; ++i) {
    const float root = (static_cast<float>(i) + 0.5f) / table_facets, cosine = root * root;
    const Vec3 incoming =
        direction_at(safe_sqrt(1 - cosine * cosine), cosine, fraction(static_cast<float>(i) * golden_step));
    total += sheen_lobe(max(ggx.alpha.x, min_sheen_alpha), outgoing, incoming) * 4 * pi * root;
  }
  return {static_cast<float>(total / table_facets), 0};
}

/// Indices within half a percent of each other, counted from 1, share their tables.
float tabulated_ior(float ior) {
  const float excess = max(std::abs(ior - 1), 1e-3f);
  return 1 + std::copysign(std::exp(std::round(200 * std::log(excess)) / 200), ior - 1);
}

}  // namespace

std::vector<Vec2> tabulate_albedos(std::vector<Material>& materials, TableRows& known) {
  bool is_needed = false, has_sheen = false;
  std::map<float, uint32_t> glass_tables;
  std::set<std::pair<float, uint32_t>> glass_rows;
  for (Material& material : materials) {
    if (material.kind != MaterialKind::Principled) continue;
    Principled& principled = material.principled;
    is_needed = true;
    has_sheen |= !is_black(principled.sheen_color.value);
    if (!principled.refracts()) continue;
    const float ior = tabulated_ior(principled.ior);
    const auto next = static_cast<uint32_t>(first_glass_table + glass_tables.size() * 2 * AlbedoTable::size);
    principled.glass_table = glass_tables.try_emplace(ior, next).first->second;
    const float own_row = clamp(principled.roughness.value, 0.0f, 1.0f) * (AlbedoTable::rows - 1);
    for (uint32_t row = 0; row < AlbedoTable::rows; ++row) {
      if (principled.roughness.texture != no_index || std::abs(static_cast<float>(row) - own_row) < 1.01f)
        glass_rows.emplace(ior, row);
    }
  }
  if (!is_needed) return {};

  static const std::vector<Vec2> mirror =
      whole_table([](const Ggx& ggx, Vec3 outgoing) { return integrate_mirror_facets(ggx, outgoing, table_facets); });
  std::vector<Vec2> tables = mirror;
  tables.resize(first_glass_table + glass_tables.size() * 2 * AlbedoTable::size);
  if (has_sheen) {
    static const std::vector<Vec2> sheen = whole_table(integrate_sheen);
    std::ranges::copy(sheen, tables.begin() + sheen_table);
  }
  std::vector<std::pair<float, uint32_t>> rows;
  std::vector<size_t> places;
  for (const auto& [ior, row] : glass_rows) {
    for (const size_t side : {0, 1}) {
      rows.emplace_back(side == 0 ? ior : 1 / ior, row);
      places.push_back(glass_tables.at(ior) + side * AlbedoTable::size + row * AlbedoTable::columns);
    }
  }
  known.glass = kept_or_made(known.glass, rows, [](const auto& key) {
    return make_row(key.second, [eta = key.first](const Ggx& ggx, Vec3 outgoing) {
      return integrate_glass_facets(ggx, outgoing, eta, glass_facets);
    });
  });
  for (size_t i = 0; i < rows.size(); ++i) std::ranges::copy(known.glass.at(rows[i]), &tables[places[i]]);
  return tables;
}

}  // namespace sundog
