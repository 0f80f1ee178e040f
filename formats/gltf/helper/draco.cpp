// Decodes meshes with Draco, within limits on time and memory.
#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <optional>

#include "core/error.h"
#include "formats/gltf/draco_messages.h"
#include "formats/reader/helper/job.h"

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

/// From now on. Each is some twenty times what sound data needs.
void limit_process(uint64_t elements) {
  const auto microseconds = static_cast<int64_t>(500'000 + 40 * elements);
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  std::signal(SIGVTALRM, SIG_DFL);  // the host may ignore it
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  rlimit memory{};
  if (uint64_t pages = 0; std::ifstream("/proc/self/statm") >> pages && getrlimit(RLIMIT_AS, &memory) == 0) {
    memory.rlim_cur = min<rlim_t>(pages * sysconf(_SC_PAGESIZE) + (128 << 20) + 4096 * elements, memory.rlim_max);
    setrlimit(RLIMIT_AS, &memory);
  }
}

Component component_of(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8: return Component::Int8;
    case draco::DT_UINT8: return Component::Uint8;
    case draco::DT_INT16: return Component::Int16;
    case draco::DT_UINT16: return Component::Uint16;
    case draco::DT_INT32:
    case draco::DT_UINT32: return Component::Uint32;
    case draco::DT_FLOAT32: return Component::Float;
    default: fail("an attribute has a component type that glTF does not allow");
  }
}

void send_mesh(const draco::Mesh& mesh, Pipe& pipe) {
  std::vector<uint32_t> corners(size_t{3} * mesh.num_faces());
  for (size_t i = 0; i < corners.size(); ++i)
    corners[i] = mesh.face(draco::FaceIndex(static_cast<uint32_t>(i / 3)))[i % 3].value();
  pipe.send(DracoArray{corners.size(), 1, 0, Component::Uint32});
  if (!corners.empty()) pipe.send_bytes(corners.data(), corners.size() * sizeof(uint32_t));
  for (int index = 0; index < mesh.num_attributes() && mesh.num_points() > 0; ++index) {
    const draco::PointAttribute& attribute = *mesh.attribute(index);
    const DracoArray array{mesh.num_points(), static_cast<uint8_t>(attribute.num_components()), attribute.unique_id(),
                           component_of(attribute.data_type())};
    const size_t size = array.width * size_of(array.type);
    std::string bytes(array.count * size, '\0');
    for (uint32_t point = 0; point < array.count; ++point) {
      const draco::AttributeValueIndex value = attribute.mapped_index(draco::PointIndex(point));
      if (value.value() >= attribute.size()) fail("a point has no value");
      std::memcpy(&bytes[point * size], attribute.GetAddress(value), size);
    }
    pipe.send(array);
    pipe.send_bytes(bytes.data(), bytes.size());
  }
  pipe.send(DracoArray{});
}

void serve_draco(Pipe& pipe) {
  for (;;) {
    const auto request = pipe.receive<DracoRequest>();
    limit_process(request.bytes);
    std::string packed(request.bytes, '\0');
    pipe.receive_bytes(packed.data(), packed.size());
    draco::DecoderBuffer stream;
    stream.Init(packed.data(), packed.size());
    const std::optional<uint32_t> count = declared_count(stream);
    if (!count) fail("the header is damaged, or older than version 2.2");
    if (*count > request.most_elements) fail("it holds {} faces or points, far more than its accessors say", *count);
    limit_process(*count + request.bytes / 16);

    draco::Mesh mesh;
    draco::PointCloud& cloud = mesh;
    const bool is_cloud = draco::Decoder::GetEncodedGeometryType(&stream).value() == draco::POINT_CLOUD;
    const draco::Status status = is_cloud ? draco::Decoder().DecodeBufferToGeometry(&stream, &cloud)
                                          : draco::Decoder().DecodeBufferToGeometry(&stream, &mesh);
    if (!status.ok()) fail("the data is damaged ({})", status.error_msg_string());
    send_mesh(mesh, pipe);
  }
}

const HelperJob job(draco_job, serve_draco);

}  // namespace
}  // namespace sundog::gltf
