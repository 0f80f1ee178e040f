#include <fmt/ranges.h>

#include <algorithm>

#include "formats/scans/sample_type.h"
#include "library/arrays.h"
#include "renderer/backend.h"

namespace sundog {
namespace {

constexpr double max_elements = 0x1p33;

size_t count_elements(const ArrayView& array, std::string_view name) {
  double count = 1;
  for (const int64_t length : array.shape) count *= length < 0 ? infinity : static_cast<double>(length);
  if (!(count <= max_elements))
    fail("{}: the shape {} is negative, or beyond the limit of {:.0f} values", name, array.shape, max_elements);
  if (!array.strides.empty() && array.strides.size() != array.shape.size())
    fail("{}: there are {} strides for {} axes", name, array.strides.size(), array.shape.size());
  if (array.type > ElementType::Float64) fail("{}: the type of its elements is unknown", name);
  if (count > 0 && array.data == nullptr) fail("{}: it has no data", name);
  return static_cast<size_t>(count);
}

std::vector<int64_t> strides_of(const ArrayView& array) {
  if (!array.strides.empty()) return array.strides;
  std::vector<int64_t> strides(array.shape.size(), 1);
  for (size_t axis = strides.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * array.shape[axis];
  return strides;
}

/// Starting a GPU takes far longer than a copy, so each that has held an array stays open.
Backend& backend_of(int gpu) {
  static std::mutex mutex;
  static auto* const devices = new std::map<int, Device>;
  const std::scoped_lock lock(mutex);
  return devices->try_emplace(gpu, DeviceRequest{DeviceRequest::Kind::Cuda, gpu}).first->second.backend();
}

/// Copies all that lies between the array's lowest and highest element into `copy`, and returns where its first is.
template <class Element>
const Element* download(const ArrayView& array, std::span<const int64_t> strides, std::vector<Element>& copy) {
  int64_t lowest = 0, highest = 0;
  for (size_t axis = 0; axis < strides.size(); ++axis)
    (strides[axis] < 0 ? lowest : highest) += strides[axis] * (array.shape[axis] - 1);
  Backend& backend = backend_of(array.gpu);
  backend.wait(array.stream);
  copy.resize(highest - lowest + 1);
  backend.make_memory()->download(copy.data(), static_cast<const Element*>(array.data) + lowest,
                                  copy.size() * sizeof(Element));
  return copy.data() - lowest;
}

template <class Element, class T>
T* gather(const Element* from, std::span<const int64_t> shape, std::span<const int64_t> strides, T* to) {
  for (int64_t i = 0; i < shape.front(); ++i) {
    if (shape.size() == 1) {
      *to++ = static_cast<T>(from[i * strides.front()]);
    } else {
      to = gather(from + i * strides.front(), shape.subspan(1), strides.subspan(1), to);
    }
  }
  return to;
}

template <class Element, class T>
std::vector<T> copy_elements(const ArrayView& array, std::string_view name) {
  const size_t count = count_elements(array, name);
  if (count == 0) return {};
  const std::vector<int64_t> strides = strides_of(array);
  const bool is_dense = strides == strides_of({.shape = array.shape});
  std::vector<Element> copy;
  const Element* first = static_cast<const Element*>(array.data);
  try {
    if (array.gpu >= 0) first = download(array, strides, copy);
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
  if constexpr (std::is_same_v<Element, T>) {
    if (is_dense && array.gpu >= 0) return copy;
  }
  std::vector<T> values(count);
  if (is_dense) {
    std::transform(first, first + count, values.begin(), [](Element value) { return static_cast<T>(value); });
  } else {
    gather(first, array.shape, strides, values.data());
  }
  return values;
}

template <class T>
std::vector<T> copy_array(const ArrayView& array, std::string_view name) {
  count_elements(array, name);  // and checks the type
  return with_sample_type(static_cast<SampleType>(array.type),
                          [&]<class Element>(Element /*example*/) { return copy_elements<Element, T>(array, name); });
}

}  // namespace

void require_shape(const ArrayView& array, std::string_view name, const std::vector<int64_t>& shape) {
  if (std::ranges::equal(array.shape, shape,
                         [](int64_t given, int64_t wanted) { return wanted == -1 || given == wanted; }))
    return;
  std::vector<std::string> lengths(shape.size());
  std::ranges::transform(shape, lengths.begin(),
                         [](int64_t length) { return length == -1 ? "any" : std::to_string(length); });
  fail("{}: expected an array of shape [{}], not {}", name, fmt::join(lengths, ", "), array.shape);
}

template <class T>
std::vector<T> read_array(const ArrayView& array, std::string_view name) {
  std::vector<T> values = copy_array<T>(array, name);
  const auto odd = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
  if (odd != values.end()) fail("{}: value {} is {}", name, odd - values.begin(), *odd);
  return values;
}

template std::vector<float> read_array(const ArrayView& array, std::string_view name);
template std::vector<double> read_array(const ArrayView& array, std::string_view name);

std::vector<float> to_floats(const ArrayView& array) { return copy_array<float>(array, "array"); }

ArrayView to_host(const ArrayView& array) {
  count_elements(array, "array");
  return with_sample_type(static_cast<SampleType>(array.type), [&]<class Element>(Element /*example*/) -> ArrayView {
    const auto values = std::make_shared<std::vector<Element>>(copy_elements<Element, Element>(array, "array"));
    return {.data = values->data(), .type = array.type, .shape = array.shape, .owner = values};
  });
}

ArrayView shaped(ArrayView array, size_t count, std::vector<int64_t> shape) {
  array.shape = shape;
  const auto open = std::ranges::find(array.shape, -1);
  if (open != array.shape.end()) {
    *open = 1;
    *open = static_cast<int64_t>(count / max<size_t>(count_elements({&count, {}, array.shape}, "shape"), 1));
  }
  if (count_elements({&count, {}, array.shape}, "shape") != count)
    fail("shape: {} does not fit {} values", shape, count);
  return array;
}

}  // namespace sundog
