// KHR_draco_mesh_compression.
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include "scene/gltf/compression.h"

namespace sundog::gltf {
namespace {

/// The larger of the stream's counts of faces and of points, for which the library allocates unchecked. Nothing if
/// the header is damaged, or older than the extension allows.
std::optional<uint32_t> declared_count(draco::DecoderBuffer stream) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok()) return std::nullopt;
  if (header.version_major != 2 || header.version_minor < 2) return std::nullopt;
  stream.set_bitstream_version(DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor));
  if (draco::GeometryMetadata metadata;
      (header.flags & METADATA_FLAG_MASK) != 0 && !draco::MetadataDecoder().DecodeGeometryMetadata(&stream, &metadata))
    return std::nullopt;
  uint32_t first = 0, second = 0;
  if (header.encoder_type == draco::POINT_CLOUD) return stream.Decode(&first) ? std::optional(first) : std::nullopt;
  if (header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING) stream.Advance(1);
  if (!draco::DecodeVarint(&first, &stream) || !draco::DecodeVarint(&second, &stream)) return std::nullopt;
  return max(first, second);
}

Accessor draco_attribute(const draco::PointCloud& cloud, const Field& id, Accessor accessor) {
  const draco::PointAttribute* const attribute = cloud.GetAttributeByUniqueId(static_cast<uint32_t>(id.whole()));
  if (attribute == nullptr) id.reject("is not among the Draco attributes");
  switch (attribute->data_type()) {
    case draco::DT_INT8: accessor.type = Component::Int8; break;
    case draco::DT_UINT8: accessor.type = Component::Uint8; break;
    case draco::DT_INT16: accessor.type = Component::Int16; break;
    case draco::DT_UINT16: accessor.type = Component::Uint16; break;
    case draco::DT_UINT32: accessor.type = Component::Uint32; break;
    case draco::DT_FLOAT32: accessor.type = Component::Float; break;
    default: id.reject("has a component type that glTF does not allow");
  }
  accessor.count = cloud.num_points();
  accessor.width = static_cast<uint8_t>(attribute->num_components());
  const size_t size = accessor.width * size_of(accessor.type);
  std::string bytes(accessor.count * size, '\0');
  for (uint32_t point = 0; point < accessor.count; ++point) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(point));
    if (value.value() >= attribute->size()) id.reject("holds damaged Draco data");
    std::memcpy(&bytes[point * size], attribute->GetAddress(value), size);
  }
  accessor.own(std::move(bytes));
  return accessor;
}

Accessor draco_indices(const draco::Mesh& mesh) {
  Accessor indices{.count = size_t{3} * mesh.num_faces(), .width = 1, .type = Component::Uint32};
  std::string bytes(indices.count * sizeof(uint32_t), '\0');
  for (size_t i = 0; i < indices.count; ++i) {
    const uint32_t point = mesh.face(draco::FaceIndex(static_cast<uint32_t>(i / 3)))[i % 3].value();
    std::memcpy(&bytes[i * sizeof(point)], &point, sizeof(point));
  }
  indices.own(std::move(bytes));
  return indices;
}

}  // namespace

DracoMesh decode_draco(Asset& asset, const Field& primitive) {
  const Field packing = primitive.extension("KHR_draco_mesh_compression"), attributes = primitive["attributes"];
  const std::string_view packed = asset.view(packing.required("bufferView"));
  draco::DecoderBuffer stream;
  stream.Init(packed.data(), packed.size());
  const std::optional<uint32_t> count = declared_count(stream);
  if (!count) packing.reject("has a Draco header that is damaged, or older than version 2.2");
  // Some exporters give the counts from before compression, which may differ a little.
  if (*count > 3 * max(asset.layout(primitive["indices"]).count, asset.layout(attributes["POSITION"]).count))
    packing.reject(fmt::format("holds {} faces or points, far more than its accessors say", *count));

  draco::Mesh mesh;
  const bool is_cloud = draco::Decoder::GetEncodedGeometryType(&stream).value() == draco::POINT_CLOUD;
  const draco::Status status =
      is_cloud ? draco::Decoder().DecodeBufferToGeometry(&stream, static_cast<draco::PointCloud*>(&mesh))
               : draco::Decoder().DecodeBufferToGeometry(&stream, &mesh);
  if (!status.ok()) packing.reject("holds damaged Draco data: " + status.error_msg_string());
  DracoMesh result{.indices = draco_indices(mesh)};
  for (const auto& [name, id] : packing.required("attributes").members()) {
    if (attributes[name]) result.attributes[name] = draco_attribute(mesh, id, asset.layout(attributes[name]));
  }
  return result;
}

}  // namespace sundog::gltf
