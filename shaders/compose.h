// Finished images in the forms that callers want, made where they lie.
#pragma once

#include "core/transform.h"
#include "shaders/tone_map.h"

namespace sundog {

struct ComposeJob {
  enum class Form : uint8_t { Linear, Codes, Integers };

  Form form = Form::Linear;
  uint32_t channels = 3;
  DisplaySource source;
  Span<const float> plane;  ///< The fourth linear channel, or the whole numbers.
  void* output = nullptr;   ///< Of float, uint8_t or int32_t.
  Affine to_output;         ///< From Rec. 709 to the primaries of a linear image.

  SUNDOG_HD void operator()(size_t pixel) const {
    if (form == Form::Integers) {
      static_cast<int32_t*>(output)[pixel] = static_cast<int32_t>(plane[pixel]);
    } else if (form == Form::Codes) {
      const uint32_t bytes = source.rgba(pixel);
      for (uint32_t i = 0; i < channels; ++i)
        static_cast<uint8_t*>(output)[pixel * channels + i] = static_cast<uint8_t>(bytes >> 8 * i);
    } else {
      const Rgb color = to_output.vector(source.linear(pixel));
      for (uint32_t i = 0; i < channels; ++i)
        static_cast<float*>(output)[pixel * channels + i] = i < 3 ? color[static_cast<int>(i)] : plane[pixel];
    }
  }
};

}  // namespace sundog
