#include "scene/flat/emitter_brightness.h"

#include <array>
#include <map>

#include "core/parallel.h"
#include "scene/flat/vertex.h"

namespace sundog {
namespace {

/// Both ends are included.
struct TexelRun {
  int64_t first = 0, last = -1;
};

/// The texels along one axis that a lookup between two coordinates may read.
struct TexelReach {
  std::array<TexelRun, 2> runs;  ///< A repeating texture may need the second.
  int64_t count = 0;
  bool leaves_image = false;
};

TexelReach texels_in_reach(double low, double high, int64_t size, Wrap wrap, bool is_nearest) {
  const auto texel = [&](double coordinate) {
    return static_cast<int64_t>(
        std::floor(clamp(coordinate * static_cast<double>(size) - (is_nearest ? 0 : 0.5), -1e15, 1e15)));
  };
  const int64_t first = texel(low), last = texel(high) + (is_nearest ? 0 : 1), count = last - first + 1;
  const auto modulo = [](int64_t value, int64_t period) { return (value % period + period) % period; };
  TexelReach reach{.count = min(count, size), .leaves_image = first < 0 || last >= size};
  if (wrap != Wrap::Repeat && wrap != Wrap::Mirror) {
    reach.runs[0] = {clamp<int64_t>(first, 0, size - 1), clamp<int64_t>(last, 0, size - 1)};
  } else if (count >= size || !(low < high)) {
    reach.runs[0] = {0, size - 1};
  } else {
    const int64_t start = modulo(first, size), end = start + count - 1;
    reach.runs[0] = {start, min(end, size - 1)};
    if (end >= size) reach.runs[1] = {0, end - size};
    if (wrap == Wrap::Mirror) {  // of two neighbouring copies, one runs backwards
      TexelRun& run = reach.runs[modulo(first, 2 * size) < size ? 1 : 0];
      run = {size - 1 - run.last, size - 1 - run.first};
    }
  }
  return reach;
}

/// The mean squares of a texture's texels over blocks of 4, 8, 16 and so on. A block is 0 only if it is all black.
class EnergyPyramid {
 public:
  explicit EnergyPyramid(const TextureView& texture) : texture_(texture) {
    for (int level = first_level; max(texture.image.width, texture.image.height) >> level >= span; ++level) add(level);
    add(first_level + static_cast<int>(levels_.size()));
  }

  /// Over the blocks that cover the texels, which are never so large that more than a few fit across.
  double mean(const TexelReach& columns, const TexelReach& rows) const {
    const int64_t longest = max(columns.count, rows.count);
    int level = longest <= 2 * span ? 0 : first_level;
    while (level > 0 && longest >> level > span) ++level;
    double total = 0, blocks = 0;
    for (const TexelRun& down : rows.runs) {
      for (const TexelRun& across : columns.runs) {
        if (down.last < down.first || across.last < across.first) continue;
        for (int64_t y = down.first >> level; y <= down.last >> level; ++y) {
          for (int64_t x = across.first >> level; x <= across.last >> level; ++x, ++blocks) total += at(level, x, y);
        }
      }
    }
    return total / blocks;
  }

 private:
  static constexpr int first_level = 2;
  static constexpr int64_t span = 4;

  static int64_t blocks_across(int texels, int level) { return ((texels - 1) >> level) + 1; }

  /// Bounded, so that a faint texel never rounds to black.
  static float stored(double energy) { return energy > 0 ? static_cast<float>(clamp(energy, 1e-30, 1e30)) : 0; }

  double at(int level, int64_t x, int64_t y) const {
    const auto& [image, mapping] = texture_;
    if (level > 0) return levels_[level - first_level][y * blocks_across(image.width, level) + x];
    const bool is_alpha = mapping.channel == Channel::Alpha || mapping.channel == Channel::Coverage;
    Rgb value = image.texel(static_cast<int>(x), static_cast<int>(y), is_alpha) * mapping.scale;
    if (mapping.channel >= Channel::Red && !is_alpha)
      value = splat(value[static_cast<int>(mapping.channel) - static_cast<int>(Channel::Red)]);
    return square<double>(average(mapping.invert ? max(splat(1.0f) - value, splat(0.0f)) : abs(value)));
  }

  void add(int level) {
    const TextureImageView& image = texture_.image;
    const int finer = level == first_level ? 0 : level - 1;
    const int64_t side = int64_t{1} << (level - finer), width = blocks_across(image.width, level);
    const int64_t finer_width = blocks_across(image.width, finer), finer_height = blocks_across(image.height, finer);
    std::vector<float> blocks(width * blocks_across(image.height, level));
    const auto fill = [&](size_t index) {
      const int64_t left = static_cast<int64_t>(index) % width * side, top = static_cast<int64_t>(index) / width * side;
      const int64_t right = min(left + side, finer_width), bottom = min(top + side, finer_height);
      double total = 0;
      for (int64_t y = top; y < bottom; ++y) {
        for (int64_t x = left; x < right; ++x) total += at(finer, x, y);
      }
      blocks[index] = stored(total / static_cast<double>((right - left) * (bottom - top)));
    };
    parallel_for(blocks.size(), fill, 4096);
    levels_.push_back(std::move(blocks));
  }

  TextureView texture_;
  std::vector<std::vector<float>> levels_;
};

using CornerUvs = std::array<Vec2, 3>;

Vec2 uv_between(const CornerUvs& uvs, Vec2 weights) {
  return uvs[0] + (uvs[1] - uvs[0]) * weights.x + (uvs[2] - uvs[0]) * weights.y;
}

/// The range of `factors` . uv + `offset` over a triangle, widened by what a kernel's rounding may add.
std::pair<double, double> coordinate_range(const CornerUvs& uvs, Vec2 factors, double offset) {
  double low = infinity, high = -infinity, size = 0;
  for (const Vec2 uv : uvs) {
    const double from_u = static_cast<double>(uv.x) * factors.x, from_v = static_cast<double>(uv.y) * factors.y;
    low = min(low, from_u + from_v);
    high = max(high, from_u + from_v);
    size = max(size, std::abs(from_u) + std::abs(from_v));
  }
  const double margin = 16 * rounding_error * (size + std::abs(offset) + 1);
  return {low + offset - margin, high + offset + margin};
}

/// Rounded as shading interpolates them.
CornerUvs corner_uvs(const std::vector<Vec2>& uvs, Triangle corners) {
  const Vec2 first = usable_uv(uvs[corners.x]);
  return {first, first + (usable_uv(uvs[corners.y]) - first), first + (usable_uv(uvs[corners.z]) - first)};
}

class TexturePyramids {
 public:
  explicit TexturePyramids(Textures textures) : textures_(textures), pyramid_of_(textures.size) {}

  /// Builds the pyramids of a chain of textures. Those that differ only in their placement share one.
  void prepare(uint32_t first) {
    for (uint32_t index = first; index != no_index && pyramid_of_[index] == nullptr; ++index) {
      const TextureView& texture = textures_[index];
      const auto& [image, mapping] = texture;
      const void* texels = image.bytes.empty() ? static_cast<const void*>(image.floats.data) : image.bytes.data;
      const Rgb scale = mapping.scale;
      const Key key{reinterpret_cast<uintptr_t>(texels), mapping.channel, mapping.invert, scale.x, scale.y, scale.z};
      pyramid_of_[index] = &pyramids_.try_emplace(key, texture).first->second;
      if (mapping.link == Link::None) break;
    }
  }

  float measure(const Textured<Rgb>& radiance, const CornerUvs& uvs, const CornerUvs& second_uvs) const {
    const auto [around, texels] = survey(radiance.texture, uvs, second_uvs);
    if (around == 0) return 0;

    // Probes tell a small triangle from its neighbours in the image, but miss ever more of a large one.
    constexpr std::array<Vec2, 4> probes{
        {{1.0f / 3, 1.0f / 3}, {1.0f / 6, 1.0f / 6}, {2.0f / 3, 1.0f / 6}, {1.0f / 6, 2.0f / 3}}};
    double probed = 0;
    for (const Vec2 probe : probes) {
      const Rgb value = value_at(radiance, textures_, uv_between(uvs, probe), uv_between(second_uvs, probe));
      probed += square<double>(average(max(value, splat(0.0f)))) / probes.size();
    }
    const double doubt = clamp(texels / 256, 1.0 / 64, 0.9);
    const double energy = (1 - doubt) * probed + doubt * square(around * average(abs(radiance.value)));
    return static_cast<float>(clamp(std::sqrt(energy), 1e-36, 1e36));
  }

 private:
  using Key = std::tuple<uintptr_t, Channel, bool, float, float, float>;

  /// The root mean square of a chain in the box around a triangle, and the most texels that a link has there.
  std::pair<double, double> survey(uint32_t first, const CornerUvs& uvs, const CornerUvs& second_uvs) const {
    double total = 0, product = 1, texels = 0;
    for (uint32_t index = first;; ++index) {
      const auto& [image, mapping] = textures_[index];
      const CornerUvs& corners = mapping.uses_second_uv ? second_uvs : uvs;
      const auto [left, right] =
          coordinate_range(corners, {mapping.uv_scale.x, mapping.uv_shear.x}, mapping.uv_offset.x);
      const auto [bottom, top] =
          coordinate_range(corners, {mapping.uv_shear.y, mapping.uv_scale.y}, mapping.uv_offset.y);
      const Wrap wrap_v = mapping.wrap_v == Wrap::AsU ? mapping.wrap : mapping.wrap_v;
      const TexelReach columns = texels_in_reach(left, right, image.width, mapping.wrap, mapping.is_nearest);
      const TexelReach rows = texels_in_reach(1 - top, 1 - bottom, image.height, wrap_v, mapping.is_nearest);
      const bool meets_border =
          (mapping.wrap == Wrap::Black && columns.leaves_image) || (wrap_v == Wrap::Black && rows.leaves_image);
      product *= std::sqrt(max(pyramid_of_[index]->mean(columns, rows), meets_border && mapping.invert ? 1.0 : 0.0));
      texels = max(texels, static_cast<double>(columns.count * rows.count));
      if (mapping.link == Link::Times) continue;
      total += product;
      if (mapping.link == Link::None) return {total, texels};
      product = 1;
    }
  }

  Textures textures_;
  std::map<Key, EnergyPyramid> pyramids_;
  std::vector<const EnergyPyramid*> pyramid_of_;  ///< By texture.
};

std::vector<float> measure_emitter(TexturePyramids& pyramids, const Mesh* mesh, const Textured<Rgb>& radiance) {
  std::vector<float> brightness(mesh != nullptr ? mesh->primitives() : 1, average(max(radiance.value, splat(0.0f))));
  if (radiance.texture == no_index) return brightness;
  pyramids.prepare(radiance.texture);
  const bool has_triangles = mesh != nullptr && !mesh->is_point_cloud();
  const auto measure_primitive = [&](size_t i) {
    CornerUvs uvs{default_uv(0), default_uv(1), default_uv(2)};  // their box holds all of a sphere's
    if (has_triangles && !mesh->uvs.empty()) uvs = corner_uvs(mesh->uvs, mesh->triangles[i]);
    const bool has_second = has_triangles && !mesh->second_uvs.empty();
    brightness[i] =
        pyramids.measure(radiance, uvs, has_second ? corner_uvs(mesh->second_uvs, mesh->triangles[i]) : uvs);
  };
  parallel_for(brightness.size(), measure_primitive, 1024);
  return brightness;
}

}  // namespace

EmitterMeter make_emitter_meter(Textures textures) {
  return [pyramids = std::make_shared<TexturePyramids>(textures)](const Mesh* mesh, const Textured<Rgb>& radiance) {
    return measure_emitter(*pyramids, mesh, radiance);
  };
}

}  // namespace sundog
