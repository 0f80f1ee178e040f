// The kinds of number that a dense array may hold.
#pragma once

#include <Imath/half.h>

#include <cstdint>
#include <string_view>

namespace sundog {

enum class SampleType : uint8_t { Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float16, Float32, Float64 };

/// In the order of SampleType.
constexpr std::string_view sample_type_names[] = {"int8",  "uint8",  "int16",   "uint16",  "int32",  "uint32",
                                                  "int64", "uint64", "float16", "float32", "float64"};

constexpr size_t sample_bytes(SampleType type) {
  constexpr size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  return sizes[static_cast<size_t>(type)];
}

/// Calls visit() with a zero of the type.
template <class Visit>
auto with_sample_type(SampleType type, Visit visit) {
  switch (type) {
    case SampleType::Int8: return visit(int8_t{});
    case SampleType::Uint8: return visit(uint8_t{});
    case SampleType::Int16: return visit(int16_t{});
    case SampleType::Uint16: return visit(uint16_t{});
    case SampleType::Int32: return visit(int32_t{});
    case SampleType::Uint32: return visit(uint32_t{});
    case SampleType::Int64: return visit(int64_t{});
    case SampleType::Uint64: return visit(uint64_t{});
    case SampleType::Float16: return visit(Imath::half{});
    case SampleType::Float32: return visit(float{});
    case SampleType::Float64: break;
  }
  return visit(double{});
}

}  // namespace sundog
