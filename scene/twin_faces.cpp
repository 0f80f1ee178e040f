#include "scene/twin_faces.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/parallel.h"

namespace sundog {
namespace {

constexpr size_t face_grain = 1 << 14;

uint64_t scrambled(uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 29;
}

uint64_t point_key(Vec3d point) {
  uint64_t key = 1;
  // Adding 0 turns -0 into 0.
  for (int axis = 0; axis < 3; ++axis) key = scrambled(key + std::bit_cast<uint64_t>(point[axis] + 0.0));
  return key;
}

}  // namespace

uint64_t edge_key(Vec3d from, Vec3d to) {
  const uint64_t a = point_key(from), b = point_key(to);
  return scrambled(scrambled(a) + b) - scrambled(scrambled(b) + a);
}

/// An open hash table. An entry is a key's magnitude, with the signs that it was seen with in its two lowest bits.
std::vector<uint8_t> find_twins(std::span<const uint64_t> keys) {
  constexpr uint64_t both_signs = 3;
  std::vector<uint64_t> table(keys.size() * 3 / 2 + 1);
  const auto entry_of = [&table](uint64_t key) {
    const uint64_t magnitude = min(key, 0 - key) & ~both_signs;
    for (size_t at = magnitude % table.size();; at = at + 1 < table.size() ? at + 1 : 0) {
      const std::atomic_ref entry(table[at]);
      uint64_t seen = 0;
      if (entry.compare_exchange_strong(seen, magnitude) || (seen & ~both_signs) == magnitude) return entry;
    }
  };
  std::atomic<bool> has_any = false;
  const auto note = [&](size_t i) {
    const uint64_t sign = 1 + (keys[i] >> 63);
    if (keys[i] != 0 && (entry_of(keys[i]).fetch_or(sign) & both_signs) == (sign ^ both_signs)) has_any = true;
  };
  parallel_for(keys.size(), note, face_grain);

  std::vector<uint8_t> twins(has_any ? keys.size() : 0);
  const auto look_up = [&](size_t i) { twins[i] = keys[i] != 0 && (entry_of(keys[i]) & both_signs) == both_signs; };
  parallel_for(twins.size(), look_up, face_grain);
  return twins;
}

std::vector<uint8_t> twin_triangles(std::span<const uint32_t> corners, std::span<const uint32_t> sizes,
                                    std::span<const Vec3d> points) {
  std::vector<uint64_t> keys(sizes.size());
  for (size_t i = 1; i < keys.size(); ++i) keys[i] = keys[i - 1] + sizes[i - 1];  // for now, its first corner
  const auto make_key = [&](size_t i) {
    keys[i] = face_key(sizes[i], [&](size_t corner) { return points[corners[keys[i] + corner]]; });
  };
  parallel_for(keys.size(), make_key, face_grain);
  const std::vector<uint8_t> polygons = find_twins(keys);
  std::vector<uint8_t> triangles;
  for (size_t i = 0; i < polygons.size(); ++i) triangles.insert(triangles.end(), sizes[i] - 2, polygons[i]);
  return triangles;
}

void mark_twins(std::span<Mesh* const> meshes) {
  std::vector<uint64_t> keys;
  for (const Mesh* mesh : meshes) {
    const size_t first = keys.size();
    keys.resize(first + mesh->triangles.size());
    const auto make_key = [&](size_t i) {
      keys[first + i] =
          face_key(3, [&](size_t corner) { return mesh->position(mesh->triangles[i][static_cast<int>(corner)]); });
    };
    parallel_for(mesh->triangles.size(), make_key, face_grain);
  }
  const std::vector<uint8_t> twins = find_twins(keys);
  if (twins.empty()) return;
  std::span<const uint8_t> rest = twins;
  for (Mesh* mesh : meshes) {
    const std::span<const uint8_t> own = rest.first(mesh->triangles.size());
    if (std::ranges::count(own, 1) > 0) mesh->has_twin.assign(own.begin(), own.end());
    rest = rest.subspan(own.size());
  }
}

}  // namespace sundog
