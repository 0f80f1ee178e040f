// EXT_meshopt_compression and KHR_meshopt_compression. The second's vertex format and colour filter are newer than the
// meshoptimizer that distributions carry, so they are decoded here, from the extension's specification.
#include <meshoptimizer.h>

#include <bit>

#include "core/text.h"
#include "formats/gltf/compression.h"

namespace sundog::gltf {
namespace {

constexpr size_t max_element_bytes = 256, max_block_elements = 256, group_elements = 16;

/// Version 1 of the mode ATTRIBUTES.
class AttributeStream {
 public:
  AttributeStream(std::string_view packed, size_t stride) : rest_(packed.substr(1)), stride_(stride) {}

  /// False if the stream is damaged.
  bool decode(std::string& output) {
    const size_t tail = stride_ + stride_ / 4, padded_tail = max<size_t>(tail, 24);
    if (rest_.size() < padded_tail) return false;
    std::string previous(rest_.substr(rest_.size() - tail, stride_));
    const std::string_view modes = rest_.substr(rest_.size() - stride_ / 4);
    rest_.remove_suffix(padded_tail);
    const size_t block = min(8192 / stride_ & ~(group_elements - 1), max_block_elements) * stride_;
    for (size_t first = 0; first < output.size() && !is_damaged_; first += block) {
      const size_t count = min(block, output.size() - first) / stride_;
      const std::string_view controls = take(stride_ / 4);
      for (size_t channel = 0; channel < controls.size(); ++channel) {
        uint8_t deltas[4][max_block_elements] = {};
        for (size_t byte = 0; byte < 4; ++byte)
          read_deltas(bits_at(controls, 4 * channel + byte, 2), count, deltas[byte]);
        auto value = load_bytes<uint32_t>(&previous[4 * channel]);
        for (size_t i = 0; i < count; ++i) {
          const uint32_t delta = deltas[0][i] | deltas[1][i] << 8 | deltas[2][i] << 16 | uint32_t{deltas[3][i]} << 24;
          value = advanced(value, delta, static_cast<uint8_t>(modes[channel]));
          std::memcpy(&output[first + i * stride_ + 4 * channel], &value, 4);
        }
        std::memcpy(&previous[4 * channel], &value, 4);
      }
    }
    return !is_damaged_ && rest_.empty();
  }

 private:
  /// Empty if there are not so many.
  std::string_view take(size_t count) {
    is_damaged_ |= count > rest_.size();
    if (is_damaged_) return {};
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// Counting from each byte's lowest bits, or from its highest. Zero past the end.
  static uint32_t bits_at(std::string_view bytes, size_t index, size_t bits, bool starts_high = false) {
    const size_t byte = index * bits / 8, shift = index * bits % 8;
    if (byte >= bytes.size()) return 0;
    return static_cast<uint8_t>(bytes[byte]) >> (starts_high ? 8 - bits - shift : shift) & ((1U << bits) - 1);
  }

  void read_deltas(uint32_t control, size_t count, uint8_t* deltas) {
    if (control == 2) return;
    if (control == 3) {
      take(count).copy(reinterpret_cast<char*>(deltas), count);
      return;
    }
    const size_t groups = (count + group_elements - 1) / group_elements;
    const std::string_view header = take((groups + 3) / 4);
    for (size_t group = 0; group < groups; ++group) {
      const size_t bits = size_t{1} << (bits_at(header, group, 2) + control) >> 1;
      const std::string_view codes = take(group_elements * bits / 8);
      for (size_t i = 0; bits > 0 && i < group_elements; ++i) {
        const uint32_t code = bits_at(codes, i, bits, bits > 1);
        const bool is_escape = bits < 8 && code == (1U << bits) - 1;
        deltas[group * group_elements + i] = static_cast<uint8_t>(is_escape ? bits_at(take(1), 0, 8) : code);
      }
    }
  }

  /// The modes are differences of bytes, differences of 16-bit words, and a rotated exclusive or.
  uint32_t advanced(uint32_t value, uint32_t delta, uint8_t mode) {
    if ((mode & 15) == 2) return value ^ std::rotr(delta, mode >> 4);
    is_damaged_ |= mode > 1;
    const uint32_t bits = mode == 0 ? 8 : 16, mask = (1U << bits) - 1;
    uint32_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
      const uint32_t zigzag = delta >> shift & mask;
      result |= (((value >> shift) + ((zigzag & 1) != 0 ? ~(zigzag >> 1) : zigzag >> 1)) & mask) << shift;
    }
    return result;
  }

  std::string_view rest_;
  size_t stride_;
  bool is_damaged_ = false;
};

/// From YCoCg, at the precision that alpha's highest bit marks, to RGBA.
void decode_color_filter(std::string& bytes, size_t stride) {
  const size_t size = stride / 4;
  const float full = size == 1 ? UINT8_MAX : UINT16_MAX;
  const Accessor plain{bytes.data(), bytes.size() / stride, stride, 4,
                       size == 1 ? Component::Uint8 : Component::Uint16};
  Accessor with_sign = plain;
  with_sign.type = size == 1 ? Component::Int8 : Component::Int16;
  for (size_t i = 0; i < plain.count; ++i) {
    const float luma = plain.number(i, 0), orange = with_sign.number(i, 1), green = with_sign.number(i, 2);
    const uint32_t top = 2 * std::bit_floor(plain.whole(i, 3) | 1) - 1, alpha = plain.whole(i, 3) & top >> 1;
    const float rgba[] = {luma + orange - green, luma + green, luma - orange - green,
                          static_cast<float>(alpha << 1 | (alpha & 1))};
    for (size_t part = 0; part < 4; ++part) {
      const auto code =
          static_cast<uint16_t>(std::lrint(clamp(rgba[part] * (full / static_cast<float>(top)), 0.0f, full)));
      std::memcpy(&bytes[i * stride + part * size], &code, size);
    }
  }
}

void apply_filter(const JsonNode& filter, std::string& bytes, size_t stride) {
  const std::string_view name = filter.text("NONE");
  const size_t count = bytes.size() / stride;
  if (name == "OCTAHEDRAL" && stride <= 8) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (name == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (name == "COLOR" && stride <= 8) {
    decode_color_filter(bytes, stride);
  } else if (name != "NONE") {
    filter.reject(fmt::format("is {}, which is no filter for a stride of {}", quote(name), stride));
  }
}

}  // namespace

std::string decode_meshopt(Asset& asset, const JsonNode& packing, std::string_view packed) {
  const std::string_view mode = packing.get("mode").text();
  const uint64_t count = packing.get("count").whole(), stride = packing.get("byteStride").whole();
  const bool has_attributes = mode == "ATTRIBUTES", has_triangles = mode == "TRIANGLES";
  if (!has_attributes && !has_triangles && mode != "INDICES") packing["mode"].reject("is not a meshopt mode");
  // The library asserts these.
  if (has_attributes ? stride == 0 || stride % 4 != 0 || stride > max_element_bytes : stride != 2 && stride != 4)
    packing["byteStride"].reject("does not suit the mode");
  if (has_triangles && count % 3 != 0) packing["count"].reject("must be a multiple of 3");
  asset.reserve(count * stride, packing);

  std::string bytes(count * stride, '\0');
  auto* decode = meshopt_decodeVertexBuffer;
  if (has_triangles) decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  const bool is_decoded =
      has_attributes && packed.starts_with('\xa1')
          ? AttributeStream(packed, stride).decode(bytes)
          : decode(bytes.data(), count, stride, reinterpret_cast<const uint8_t*>(packed.data()), packed.size()) == 0;
  if (!is_decoded) packing.reject("holds damaged data");
  if (has_attributes) apply_filter(packing["filter"], bytes, stride);
  return bytes;
}

}  // namespace sundog::gltf
