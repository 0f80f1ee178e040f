// From Python's values to the library's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "sundog/properties.h"

namespace sundog::python {

namespace nb = nanobind;

/// From anything with DLPack or the buffer protocol, or from None. It keeps that alive.
ArrayView to_array(nb::handle value, const std::string& name);
/// Each value is a bool, an int, a float, bytes, a list of floats or an array.
Properties to_properties(const nb::dict& values);

nb::dlpack::dtype dlpack_type(ElementType type);

/// Shares the memory, and keeps it alive.
template <class Framework>
nb::ndarray<Framework> shared_with_python(const ArrayView& array) {
  const nb::capsule owner(new ArrayView(array), [](void* copy) noexcept { delete static_cast<ArrayView*>(copy); });
  const std::vector<size_t> shape(array.shape.begin(), array.shape.end());
  return {const_cast<void*>(array.data),
          shape.size(),
          shape.data(),
          owner,
          array.strides.empty() ? nullptr : array.strides.data(),
          dlpack_type(array.type),
          array.gpu < 0 ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(array.gpu, 0)};
}

}  // namespace sundog::python
