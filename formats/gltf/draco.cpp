// KHR_draco_mesh_compression. Damaged data can make the library crash, or run and allocate for as long as a count in it
// says, so it decodes in the helper.
#include "formats/gltf/compression.h"
#include "formats/gltf/draco_messages.h"
#include "formats/reader/isolation.h"

namespace sundog::gltf {
namespace {

Accessor receive_array(const DracoArray& array, Asset& asset, const JsonNode& packing, Pipe& pipe) {
  Accessor accessor{.count = array.count, .width = array.width, .type = array.type};
  const uint64_t size = array.count * array.width * size_of(array.type);
  asset.reserve(size, packing);
  std::string bytes(size, '\0');
  if (array.count > 0) pipe.receive_bytes(bytes.data(), size);
  accessor.own(std::move(bytes));
  return accessor;
}

DracoMesh request_mesh(Asset& asset, const JsonNode& primitive, Pipe& pipe) {
  const JsonNode packing = draco_packing(primitive), attributes = primitive["attributes"];
  const std::string_view packed = asset.view(packing.get("bufferView"));
  // Some exporters give the counts from before compression, which may differ a little.
  const size_t stated = max(asset.layout(primitive["indices"]).count, asset.layout(attributes["POSITION"]).count);
  DracoMesh mesh;
  std::map<uint64_t, Accessor> arrays;
  try {
    pipe.send(DracoRequest{packed.size(), 3 * stated});
    pipe.send_bytes(packed.data(), packed.size());
    mesh.indices = receive_array(pipe.receive<DracoArray>(), asset, packing, pipe);
    for (auto array = pipe.receive<DracoArray>(); array.count > 0; array = pipe.receive<DracoArray>())
      arrays[array.id] = receive_array(array, asset, packing, pipe);
  } catch (const Error& error) {
    std::string_view cause = error.what();
    if (const std::string place = asset.name() + ": "; cause.starts_with(place)) cause.remove_prefix(place.size());
    packing.reject(fmt::format("cannot be decoded: {}", cause));
  }
  for (const auto& [name, id] : packing.get("attributes").members()) {
    if (!arrays.contains(id.whole())) id.reject("is not among the Draco attributes");
    Accessor& accessor = mesh.attributes[name] = arrays[id.whole()];
    accessor.is_normalized = asset.layout(attributes[name]).is_normalized;
  }
  return mesh;
}

}  // namespace

void decode_draco(Asset& asset, std::span<const DracoTask> tasks) {
  run_in_helper({draco_job, asset.name(), "the data is damaged"}, [&](Pipe& pipe) {
    for (const auto& [primitive, mesh] : tasks) *mesh = request_mesh(asset, primitive, pipe);
  });
}

}  // namespace sundog::gltf
