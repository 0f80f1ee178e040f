// What the kernels use of this header, for clang-tidy alone.
#include <cuda_runtime_api.h>

namespace cub {
template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* other);
  T* Current();
};

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* storage, size_t& bytes, DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values,
                               unsigned count, int first_bit, int end_bit, cudaStream_t stream = {});
};
}  // namespace cub
