// Puffs sit on the surfaces of larger puffs, like a cauliflower; noise then roughens the union and frays its base.
#include "assets/cumulus.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/parallel.h"
#include "core/random.h"
#include "core/sampling.h"

namespace sundog {
namespace {

struct Puff {
  Vec3 center;
  float radius;
};

constexpr Puff towers[] = {
    {{-0.05f, 0.16f, 0}, 0.36f},      {{0.02f, 0.48f, -0.04f}, 0.29f}, {{-0.10f, 0.72f, 0}, 0.20f},
    {{0.38f, 0.14f, 0.05f}, 0.27f},   {{0.36f, 0.40f, -0.08f}, 0.17f}, {{-0.45f, 0.12f, 0.04f}, 0.25f},
    {{-0.36f, 0.36f, -0.10f}, 0.16f}, {{0.68f, 0.06f, 0}, 0.16f},      {{-0.74f, 0.05f, -0.03f}, 0.14f},
    {{0.12f, 0.08f, 0.30f}, 0.19f},   {{-0.15f, 0.08f, -0.30f}, 0.2f}, {{-0.26f, 0.05f, 0.28f}, 0.13f}};
constexpr Box bounds{{-1.1f, -0.12f, -0.72f}, {1.1f, 1.16f, 0.72f}};
/// How far noise moves the surface, and how deep it takes to reach full density.
constexpr float roughness = 0.03f, softness = 0.012f;

float distance_to(const Puff& puff, Vec3 point) { return length(point - puff.center) - puff.radius; }

std::vector<Puff> grow_puffs() {
  std::vector<Puff> puffs(std::begin(towers), std::end(towers));
  PhiloxStream random(7, 0, 0, 0);
  size_t first_parent = 0;
  for (const int children : {30, 24, 14}) {
    const size_t end = puffs.size(), judges = std::min<size_t>(end, 256);
    for (size_t parent = first_parent; parent < end; ++parent) {
      for (int child = 0; child < children; ++child) {
        const RandomBits bits = random.next();
        const Puff& base = puffs[parent];
        const float radius = base.radius * mix(0.18f, 0.46f, square(to_unit(bits.c)));
        const Vec3 center =
            base.center + sample_sphere({to_unit(bits.a), to_unit(bits.b)}) * (base.radius - 0.25f * radius);
        const bool is_buried = std::ranges::any_of(std::span(puffs).first(judges),
                                                   [&](const Puff& p) { return distance_to(p, center) < -radius; });
        if (!is_buried && center.y > 0) puffs.push_back({center, radius});
      }
    }
    first_parent = end;
  }
  return puffs;
}

/// Smooth value noise, from -1 to 1.
float noise(Vec3 point) {
  const Vec3i cell = floor_to_int(point);
  VoxelCorners corners{};
  for (int i = 0; i < 8; ++i) {
    const auto corner = (cell + Vec3i{i & 1, i >> 1 & 1, i >> 2}).as<uint32_t>();
    corners.values[i] = 2 * to_unit(hash(corner.x * 73856093U + corner.y * 19349663U + corner.z * 83492791U)) - 1;
  }
  const Vec3 f = point - cell.as<float>();
  return corners.interpolate(f * f * (splat(3.0f) - 2.0f * f));
}

float density(Vec3 point, std::span<const Puff> nearby) {
  float depth = -1;
  for (const Puff& puff : nearby) depth = max(depth, -distance_to(puff, point));
  depth = min(depth, 0.5f * point.y + 0.01f);
  if (depth < -roughness) return 0;
  // As in a real cloud, the inside varies too, so every voxel has to be stored and read.
  const float inside = 0.9f + 0.1f * noise(point * 9.0f);
  if (depth > roughness + softness) return inside;
  const float turbulence = 0.5f * noise(point * 13.0f) + 0.3f * noise(point * 31.0f) + 0.2f * noise(point * 67.0f);
  const float fraying = mix(1, 0.45f, smoothstep(0.02f, 0.3f, point.y));
  return inside * smoothstep(0, softness, depth + roughness * fraying * turbulence);
}

std::vector<Puff> puffs_near(std::span<const Puff> puffs, Vec3 point, float reach) {
  std::vector<Puff> near;
  for (const Puff& puff : puffs) {
    const float distance = distance_to(puff, point);
    if (distance < -reach - roughness - softness) return {puff};  // it covers everything within reach
    if (distance < reach + roughness) near.push_back(puff);
  }
  return near;
}

}  // namespace

VoxelGrid cumulus_voxels(int resolution) {
  const std::vector<Puff> puffs = grow_puffs();
  const float voxel = 1 / static_cast<float>(resolution);
  // Chunks of 32^3 voxels narrow the list of puffs once, and their 64 blocks narrow it again.
  const Vec3i first = floor_to_int(bounds.low / (32 * voxel)),
              size = floor_to_int(bounds.high / (32 * voxel)) - first + splat(1);
  std::vector<std::vector<std::pair<Vec3i, VoxelSet::Block>>> chunks(static_cast<size_t>(size.x) * size.y * size.z);
  parallel_for(chunks.size(), [&](size_t index) {
    const int i = static_cast<int>(index);
    const Vec3i chunk = (first + Vec3i{i % size.x, i / size.x % size.y, i / size.x / size.y}) * 32;
    const std::vector<Puff> near_chunk = puffs_near(puffs, (chunk + splat(16)).as<float>() * voxel, 28 * voxel);
    for (int b = 0; b < 64; ++b) {
      const Vec3i corner = chunk + Vec3i{b & 3, b >> 2 & 3, b >> 4} * 8;
      const std::vector<Puff> near = puffs_near(near_chunk, (corner + splat(4)).as<float>() * voxel, 7 * voxel);
      if (near.empty()) continue;
      VoxelSet::Block& block = chunks[index].emplace_back(corner, VoxelSet::Block{}).second;
      for (int v = 0; v < 512; ++v) block[v] = density((corner + VoxelSet::position(v)).as<float>() * voxel, near);
    }
  });
  VoxelSet voxels;
  for (auto& blocks : chunks) {
    for (const auto& [corner, block] : std::exchange(blocks, {})) voxels.add_block(corner, block);
  }
  VoxelGrid grid{.info = {"density", "float", static_cast<uint64_t>(voxels.nonzero_count()), true},
                 .index_to_world = scaling(splat(1.0 / resolution))};
  grid.channels.push_back(std::move(voxels));
  return grid;
}

std::shared_ptr<const SparseGrid> make_cumulus(int resolution) {
  const VoxelGrid grid = cumulus_voxels(resolution);
  return std::make_shared<SparseGrid>(grid.channels[0], grid.index_to_world, "builtin:cloud");
}

}  // namespace sundog
