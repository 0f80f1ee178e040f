// What the kernels use of this header, for clang-tidy alone.
#include <cuda_runtime_api.h>

namespace cub {
struct DeviceScan {
  template <class T>
  static cudaError_t ExclusiveSum(void* storage, size_t& bytes, T* in, T* out, unsigned count, cudaStream_t stream = {});
};
}  // namespace cub
