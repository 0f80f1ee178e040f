// The parts of Asset that check and resolve accessors.
#include "core/names.h"
#include "formats/gltf/asset.h"

namespace sundog::gltf {
namespace {

constexpr Named<size_t> element_widths[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                                            {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
constexpr uint64_t max_stride = 4096;
/// Every element of an accessor without a buffer view.
constexpr char zero_element[64] = {};

Component read_component(const JsonNode& owner) {
  const JsonNode type = owner.get("componentType");
  if (type.whole() < 5120 || type.whole() > 5126 || type.whole() == 5124) type.reject("is not a component type");
  return static_cast<Component>(type.whole());
}

/// Points `accessor` at the place that `source` names.
Accessor placed(Asset& asset, const JsonNode& source, Accessor accessor) {
  const JsonNode index = source.get("bufferView"), stride = asset.entry("bufferViews", index)["byteStride"];
  const std::string_view bytes = asset.view(index);
  const uint64_t size = accessor.width * size_of(accessor.type), offset = source["byteOffset"].whole();
  accessor.stride = stride.whole() > 0 ? stride.whole() : size;
  if (accessor.stride < size || accessor.stride > max_stride)
    stride.reject(fmt::format("must be from {} to {}", size, max_stride));
  if (accessor.count == 0) return accessor;
  const uint64_t end = offset + (accessor.count - 1) * accessor.stride + size;
  if (end > bytes.size()) source.reject(fmt::format("ends at byte {} of a buffer view that has {}", end, bytes.size()));
  accessor.bytes = &bytes[offset];
  return accessor;
}

void apply_sparse(Asset& asset, const JsonNode& sparse, Accessor& accessor) {
  const JsonNode places = sparse.get("indices");
  Accessor values = accessor;
  values.count = sparse.get("count").whole();
  values = placed(asset, sparse.get("values"), values);
  const Accessor indices = placed(asset, places, {.count = values.count, .width = 1, .type = read_component(places)});
  if (!indices.is_unsigned()) places.reject("must be unsigned integers");

  const size_t size = accessor.width * size_of(accessor.type);
  asset.reserve(accessor.count * size, sparse);
  std::string dense(accessor.count * size, '\0');
  for (size_t i = 0; i < accessor.count; ++i) std::memcpy(&dense[i * size], accessor.bytes + i * accessor.stride, size);
  for (size_t i = 0; i < values.count; ++i) {
    if (indices.whole(i) >= accessor.count)
      places.reject(fmt::format("names element {} of only {}", indices.whole(i), accessor.count));
    std::memcpy(&dense[indices.whole(i) * size], values.bytes + i * values.stride, size);
  }
  accessor.own(std::move(dense));
}

}  // namespace

Accessor Asset::layout(const JsonNode& index) const {
  if (!index) return {};
  const JsonNode source = entry("accessors", index);
  const std::optional<size_t> width = find_named(element_widths, source.get("type").text());
  if (!width) source["type"].reject("must be one of " + list_names(element_widths));
  const uint64_t count = source.get("count").whole();
  if (count > min<uint64_t>(plausible_count(), UINT32_MAX))
    source.reject(fmt::format("has {} elements, more than a file of this size can account for", count));
  return {.bytes = zero_element,
          .count = count,
          .width = *width,
          .type = read_component(source),
          .is_normalized = source["normalized"].boolean()};
}

Accessor Asset::read_accessor(const JsonNode& index) {
  const JsonNode source = entry("accessors", index);
  Accessor accessor = source["bufferView"] ? placed(*this, source, layout(index)) : layout(index);
  if (source["sparse"]) apply_sparse(*this, source["sparse"], accessor);
  return accessor;
}

Accessor Asset::accessor(const JsonNode& index, size_t width) {
  if (!index) return {};
  const Accessor& found = accessors_[index.index_in((*this)["accessors"])].get([&] { return read_accessor(index); });
  if (found.width < width) index.reject(fmt::format("needs elements of {} components, not {}", width, found.width));
  return found;
}

}  // namespace sundog::gltf
