// The part of Open Image Denoise 2's C interface that sundog calls. Declared here, so a build needs no trace of it.
#pragma once

#include <cstddef>

namespace sundog {

struct Oidn {
  using Handle = void*;  ///< A device or a filter.
  static constexpr int cpu_device = 1, float3_format = 3, cancelled = 6;
  static constexpr int fast_quality = 4, balanced_quality = 5, high_quality = 6;

  /// Loads the library on first use. Throws, saying how to get it, if there is none that works.
  static const Oidn& get();

  Handle (*new_device)(int type);
  Handle (*new_cuda_device)(const int* indices, void* const* streams, int count);
  void (*set_device_bool)(Handle, const char* name, bool);
  int (*get_device_int)(Handle, const char* name);
  int (*get_device_error)(Handle, const char** message);
  void (*commit_device)(Handle);
  void (*release_device)(Handle);

  Handle (*new_filter)(Handle device, const char* type);
  void (*set_filter_image)(Handle, const char* name, void* pixels, int format, size_t width, size_t height,
                           size_t offset, size_t pixel_stride, size_t row_stride);
  void (*set_filter_bool)(Handle, const char* name, bool);
  void (*set_filter_int)(Handle, const char* name, int);
  void (*set_filter_float)(Handle, const char* name, float);
  void (*set_filter_monitor)(Handle, bool (*goes_on)(void* user, double fraction), void* user);
  void (*commit_filter)(Handle);
  void (*execute_filter)(Handle);
  void (*release_filter)(Handle);
};

}  // namespace sundog
