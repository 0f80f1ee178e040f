// Named values, which is how options, settings, materials and lights are given.
#pragma once

#include <string>
#include <type_traits>
#include <variant>

#include "sundog/array.h"

namespace sundog {

/// Its name is a flag without the dashes, or a key of the scene file; each function says which. A dot reaches into a
/// nested key, as in "sky.haze". A name that means nothing is an error.
struct Property {
  using Value = std::variant<bool, std::uint64_t, double, std::string, std::vector<double>, ArrayView>;

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Property(std::string key, Number number) : name(std::move(key)), value(static_cast<double>(number)) {
    if constexpr (std::is_same_v<Number, bool>) {
      value = number;
    } else if constexpr (std::is_integral_v<Number>) {
      if (number > 0) value = static_cast<std::uint64_t>(number);
    }
  }
  Property(std::string key, const char* text) : name(std::move(key)), value(std::string(text)) {}
  Property(std::string key, std::string text) : name(std::move(key)), value(std::move(text)) {}
  Property(std::string key, std::initializer_list<double> numbers)
      : name(std::move(key)), value(std::vector(numbers)) {}
  Property(std::string key, std::vector<double> numbers) : name(std::move(key)), value(std::move(numbers)) {}
  /// An image, wherever a scene file would name an image's file: [y, x] or [y, x, 1, 3 or 4], with rows from the top.
  /// Floats are linear, and uint8 and uint16 are read as a PNG's values would be.
  Property(std::string key, ArrayView image) : name(std::move(key)), value(std::move(image)) {}

  std::string name;
  Value value;
};

/// Such as {{"type", "conductor"}, {"color", {0.9, 0.6, 0.2}}, {"roughness", 0.1}}.
using Properties = std::vector<Property>;

}  // namespace sundog
