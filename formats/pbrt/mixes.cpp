#include <algorithm>

#include "formats/limits.h"
#include "formats/pbrt/entities.h"

namespace sundog::pbrt {
namespace {

class MixResolver {
 public:
  MixResolver(const std::map<uint32_t, PendingMix>& mixes, ImportContext& context) : mixes_(mixes), context_(context) {}

  /// The index of the finished material, and how deeply mixes nest in it.
  std::pair<uint32_t, size_t> resolve(uint32_t index, size_t depth) {
    const auto pending = mixes_.find(index);
    if (pending == mixes_.end()) return {index, 0};
    if (const auto found = done_.find(index); found != done_.end()) return found->second;
    const PendingMix& mix = pending->second;
    const auto require_depth = [&mix](size_t reached) {
      if (reached > max_mix_depth)
        fail("{}: mix materials contain themselves, or are nested more than {} deep", mix.place, max_mix_depth);
    };
    require_depth(depth + 1);
    const auto [first, first_depth] = resolve(mix.first, depth + 1);
    const auto [second, second_depth] = resolve(mix.second, depth + 1);
    const size_t own_depth = std::max(first_depth, second_depth) + 1;
    require_depth(own_depth);

    std::vector<Material>& materials = context_.scene.materials;
    const auto is_boundary = [&](uint32_t part) { return materials[part].kind == MaterialKind::Boundary; };
    Material material = mix_material(first, second, mix.amount);
    if (is_boundary(first) || is_boundary(second)) {
      context_.warnings.add(mix.place, "an interface material cannot be mixed; using the other part");
      material = materials[is_boundary(first) ? second : first];
    }
    // Saved edits name materials by number, so a mix moves only if it must, to come after its parts.
    const uint32_t place = std::max(first, second) < index ? index : append(materials, {});
    materials[place] = material;
    return done_[index] = {place, own_depth};
  }

 private:
  const std::map<uint32_t, PendingMix>& mixes_;
  ImportContext& context_;
  std::map<uint32_t, std::pair<uint32_t, size_t>> done_;
};

}  // namespace

void add_mixes(const std::map<uint32_t, PendingMix>& mixes, std::span<Object> objects, ImportContext& context) {
  MixResolver resolver(mixes, context);
  for (const auto& [index, mix] : mixes) resolver.resolve(index, 0);
  for (Object& object : objects) {
    for (Shape& shape : object.shapes) shape.appearance.material = resolver.resolve(shape.appearance.material, 0).first;
  }
}

}  // namespace sundog::pbrt
