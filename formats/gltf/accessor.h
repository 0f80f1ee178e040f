// Typed arrays in a glTF file's buffers, read in place.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "core/vector.h"

namespace sundog::gltf {

enum class Component : uint16_t { Int8 = 5120, Uint8, Int16, Uint16, Uint32 = 5125, Float };

constexpr size_t size_of(Component type) { return type <= Component::Uint8 ? 1 : type <= Component::Uint16 ? 2 : 4; }

template <class T>
T load_bytes(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

/// All `count` elements are known to lie within the bytes.
struct Accessor {
  const char* bytes = nullptr;
  size_t count = 0, stride = 0, width = 0;  ///< The width is in components.
  Component type = Component::Float;
  bool is_normalized = false;
  std::shared_ptr<const std::string> storage;  ///< Unless the bytes belong to the Asset.

  explicit operator bool() const { return count > 0; }
  bool is_unsigned() const {
    return type == Component::Uint8 || type == Component::Uint16 || type == Component::Uint32;
  }

  /// Only if is_unsigned().
  uint32_t whole(size_t element, size_t part = 0) const {
    const char* const at = bytes + element * stride + part * size_of(type);
    return type == Component::Uint8    ? load_bytes<uint8_t>(at)
           : type == Component::Uint16 ? load_bytes<uint16_t>(at)
                                       : load_bytes<uint32_t>(at);
  }

  float number(size_t element, size_t part = 0) const {
    const char* const at = bytes + element * stride + part * size_of(type);
    switch (type) {
      case Component::Int8: return converted(load_bytes<int8_t>(at), INT8_MAX);
      case Component::Uint8: return converted(load_bytes<uint8_t>(at), UINT8_MAX);
      case Component::Int16: return converted(load_bytes<int16_t>(at), INT16_MAX);
      case Component::Uint16: return converted(load_bytes<uint16_t>(at), UINT16_MAX);
      case Component::Uint32: return converted(static_cast<float>(load_bytes<uint32_t>(at)), 0x1p32f);
      case Component::Float: break;
    }
    return load_bytes<float>(at);
  }

  Vec3 vector(size_t element) const { return {number(element, 0), number(element, 1), number(element, 2)}; }

  void own(std::string packed) {
    storage = std::make_shared<const std::string>(std::move(packed));
    bytes = storage->data();
    stride = width * size_of(type);
  }

 private:
  float converted(float value, float full) const { return is_normalized ? max(value / full, -1.0f) : value; }
};

}  // namespace sundog::gltf
