#include "python/binding/arguments.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>

namespace sundog::python {
namespace {

/// It is the upper half of a float.
ArrayView from_bfloat16(const ArrayView& bits) {
  std::vector<float> values = to_floats(bits);
  for (float& value : values) value = std::bit_cast<float>(static_cast<uint32_t>(value) << 16);
  return array_of(std::move(values), bits.shape);
}

}  // namespace

nb::dlpack::dtype dlpack_type(ElementType type) {
  constexpr auto half = nb::dlpack::dtype{static_cast<uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};
  constexpr nb::dlpack::dtype types[] = {nb::dtype<int8_t>(),   nb::dtype<uint8_t>(),  nb::dtype<int16_t>(),
                                         nb::dtype<uint16_t>(), nb::dtype<int32_t>(),  nb::dtype<uint32_t>(),
                                         nb::dtype<int64_t>(),  nb::dtype<uint64_t>(), half,
                                         nb::dtype<float>(),    nb::dtype<double>()};
  return types[static_cast<size_t>(type)];
}

ArrayView to_array(nb::handle value, const std::string& name) {
  if (value.is_none()) return {};
  const auto refuse = [&name](const char* problem) { return nb::type_error((name + ": " + problem).c_str()); };
  const auto tensor = std::make_shared<nb::ndarray<nb::ro>>();
  if (!nb::try_cast(value, *tensor, false)) throw refuse("expected an array of numbers");
  const int device = tensor->device_type();
  const bool is_on_gpu = device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
  if (!is_on_gpu && device != nb::device::cpu::value && device != nb::device::cuda_host::value)
    throw refuse("expected an array on the host or on a CUDA device");
  ArrayView array{
      .data = tensor->data(), .type = ElementType::Int8, .gpu = is_on_gpu ? tensor->device_id() : -1, .owner = tensor};
  for (size_t axis = 0; axis < tensor->ndim(); ++axis) {
    array.shape.push_back(static_cast<int64_t>(tensor->shape(axis)));
    array.strides.push_back(tensor->stride(axis));
  }
  const bool is_bfloat16 =
      tensor->dtype() == nb::dlpack::dtype{static_cast<uint8_t>(nb::dlpack::dtype_code::Bfloat), 16, 1};
  const nb::dlpack::dtype wanted = is_bfloat16                            ? nb::dtype<uint16_t>()
                                   : tensor->dtype() == nb::dtype<bool>() ? nb::dtype<uint8_t>()
                                                                          : tensor->dtype();
  while (dlpack_type(array.type) != wanted) {
    if (array.type == ElementType::Float64) throw refuse("expected an array of integers or floats");
    array.type = static_cast<ElementType>(static_cast<int>(array.type) + 1);
  }
  return is_bfloat16 ? from_bfloat16(array) : array;
}

Properties to_properties(const nb::dict& values) {
  Properties properties;
  for (const auto& [key, value] : values) {
    const auto name = nb::cast<std::string>(key);
    if (nb::isinstance<nb::bool_>(value)) {
      properties.emplace_back(name, nb::cast<bool>(value));
    } else if (uint64_t whole = 0; nb::try_cast(value, whole, false)) {
      properties.emplace_back(name, 0).value = whole;
    } else if (nb::isinstance<nb::float_>(value)) {
      properties.emplace_back(name, nb::cast<double>(value));
    } else if (nb::bytes text; nb::try_cast(value, text)) {
      properties.emplace_back(name, std::string(text.c_str(), text.size()));
    } else if (nb::isinstance<nb::list>(value)) {
      properties.emplace_back(name, nb::cast<std::vector<double>>(value));
    } else {
      properties.emplace_back(name, to_array(value, name));
    }
  }
  return properties;
}

}  // namespace sundog::python
