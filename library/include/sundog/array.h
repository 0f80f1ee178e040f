// Arrays that pass in and out of sundog, on the host or on a GPU.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

namespace sundog {

/// The caller's mistake, as against a bad file or a failure of the device. The message starts with the argument's name.
class BadArgument : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class ElementType : std::uint8_t {
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Int64,
  Uint64,
  Float16,
  Float32,
  Float64
};

/// It has what a DLPack tensor has. sundog copies an array that it is given before the call returns.
struct ArrayView {
  const void* data = nullptr;
  ElementType type = ElementType::Float32;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< In elements. If empty, the array is dense and its last axis is the fastest.
  int gpu = -1;                       ///< CUDA's number for the device that holds it, or -1 for the host.
  void* stream = nullptr;             ///< The CUDA stream that is still writing it. sundog's own arrays are finished.
  std::shared_ptr<const void> owner;  ///< Keeps `data` alive, if anything has to.
};

/// Only exact types match, so that none is taken for a wider one.
template <class T>
constexpr ElementType element_type(T example) = delete;
constexpr ElementType element_type(std::int8_t /*example*/) { return ElementType::Int8; }
constexpr ElementType element_type(std::uint8_t /*example*/) { return ElementType::Uint8; }
constexpr ElementType element_type(std::int16_t /*example*/) { return ElementType::Int16; }
constexpr ElementType element_type(std::uint16_t /*example*/) { return ElementType::Uint16; }
constexpr ElementType element_type(std::int32_t /*example*/) { return ElementType::Int32; }
constexpr ElementType element_type(std::uint32_t /*example*/) { return ElementType::Uint32; }
constexpr ElementType element_type(std::int64_t /*example*/) { return ElementType::Int64; }
constexpr ElementType element_type(std::uint64_t /*example*/) { return ElementType::Uint64; }
constexpr ElementType element_type(float /*example*/) { return ElementType::Float32; }
constexpr ElementType element_type(double /*example*/) { return ElementType::Float64; }

/// Gives a dense array its shape, in which one length may be -1 for whatever is left. Throws unless `count` values fit
/// it.
ArrayView shaped(ArrayView array, std::size_t count, std::vector<std::int64_t> shape);

/// Such as array_of(positions, {-1, 3}). It takes the values over, so std::move() spares a copy.
template <class T>
ArrayView array_of(std::vector<T> values, std::vector<std::int64_t> shape) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return shaped({owner->data(), element_type(T{}), {}, {}, -1, nullptr, owner}, owner->size(), std::move(shape));
}

/// A dense copy on the host.
std::vector<float> to_floats(const ArrayView& array);
/// The same, with the type that it has.
ArrayView to_host(const ArrayView& array);

}  // namespace sundog
