// The few CUDA declarations that the kernels use, for clang-tidy alone.
#pragma once
#pragma clang system_header

#include <vector_types.h>

#undef __global__
#undef __device__
#undef __launch_bounds__
#undef __grid_constant__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __launch_bounds__(...)
#define __grid_constant__

// Everything that follows may be called from a kernel.
#pragma clang force_cuda_host_device begin

extern const uint3 threadIdx, blockIdx;
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void* stream = nullptr);
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void* stream = nullptr);
unsigned __ballot_sync(unsigned lanes, int predicate);
int __any_sync(unsigned lanes, int predicate);
unsigned __shfl_sync(unsigned lanes, unsigned value, int lane);
int __popc(unsigned bits);
unsigned atomicAdd(unsigned* sum, unsigned value);
