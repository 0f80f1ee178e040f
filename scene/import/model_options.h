// What to take from a model file that offers a choice.
#pragma once

#include "core/names.h"

namespace sundog {

enum class UpAxis : unsigned char { X, Y, Z };
constexpr Named<UpAxis> up_axes[] = {{"x", UpAxis::X}, {"y", UpAxis::Y}, {"z", UpAxis::Z}};

struct ModelOptions {
  std::optional<UpAxis> up_axis;  ///< Of mesh and glTF files; they are turned so that it becomes +y.
};

}  // namespace sundog
