#include "session/output/cryptomatte.h"

#include <bit>
#include <set>

#include "core/text.h"
#include "scene/passes.h"
#include "session/output/object_table.h"

namespace sundog {
namespace {

constexpr std::string_view matte_layer = "CryptoObject";

/// Beyond so many objects, a manifest lists only those that are seen.
constexpr size_t max_unseen_mattes = 10'000;

/// Appleby's MurmurHash3_x86_32 with a seed of 0, changed so that it is a normal float.
uint32_t matte_hash(std::string_view name) {
  uint32_t hash = 0;
  for (size_t start = 0; start < name.size(); start += 4) {
    uint32_t block = 0;
    const size_t bytes = name.copy(reinterpret_cast<char*>(&block), 4, start);
    hash ^= std::rotl(block * 0xcc9e2d51U, 15) * 0x1b873593U;
    if (bytes == 4) hash = std::rotl(hash, 13) * 5 + 0xe6546b64U;
  }
  hash ^= static_cast<uint32_t>(name.size());
  hash = (hash ^ hash >> 16) * 0x85ebca6bU;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
  hash ^= hash >> 16;
  const uint32_t exponent = hash >> 23 & 255;
  return exponent == 0 || exponent == 255 ? hash ^ 1U << 23 : hash;
}

std::map<uint32_t, std::string> distinct_names(std::span<const ObjectRecord> objects) {
  std::map<uint32_t, std::string> names;
  std::map<std::string, int> uses;
  for (const ObjectRecord& object : objects) {
    std::string name = object.tag->name.empty() ? "object" : as_utf8(object.tag->name);
    while (++uses[name] > 1) name += fmt::format(".{}", uses[name]);
    names[object.id] = name;
  }
  return names;
}

}  // namespace

Cryptomatte::Cryptomatte(std::vector<float> ranks, const ObjectList& objects) : values(std::move(ranks)) {
  std::map<uint32_t, std::string> names =
      distinct_names(objects ? std::span(*objects) : std::span<const ObjectRecord>());
  std::map<uint32_t, uint32_t> hashes;
  const auto hash_of = [&](uint32_t id) {
    const auto [found, is_new] = hashes.try_emplace(id);
    if (is_new) found->second = matte_hash(names.try_emplace(id, fmt::format("object {}", id)).first->second);
    return found->second;
  };
  for (size_t i = 0; i < values.size(); i += 2) {
    if (values[i] != 0) values[i] = std::bit_cast<float>(hash_of(static_cast<uint32_t>(values[i])));
  }
  nlohmann::json manifest = nlohmann::json::object();
  for (const auto& [id, name] : names) {
    if (names.size() <= max_unseen_mattes || hashes.contains(id)) manifest[name] = fmt::format("{:08x}", hash_of(id));
  }
  const std::string key = fmt::format("cryptomatte/{:07x}/", matte_hash(matte_layer) >> 4);
  metadata = {{key + "name", std::string(matte_layer)},
              {key + "hash", "MurmurHash3_32"},
              {key + "conversion", "uint32_to_float32"},
              {key + "manifest", manifest.dump(-1, ' ', true)}};
}

std::vector<FloatChannel> Cryptomatte::channels() const {
  constexpr size_t count = size_t{2} * matte_ranks;
  std::vector<FloatChannel> all(count);
  for (size_t i = 0; i < count; ++i)
    all[i] = {fmt::format("{}{:02}.{}", matte_layer, i / 4, "rgba"[i % 4]), &values[i], count};
  return all;
}

}  // namespace sundog
