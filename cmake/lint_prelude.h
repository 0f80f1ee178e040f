// The few CUDA declarations that the kernels use, for clang-tidy alone.
#pragma once
#pragma clang system_header

#include <stdlib.h>

#include <cstddef>

#define __CUDACC__
#include <vector_types.h>

extern const __device__ uint3 threadIdx, blockIdx;
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared = 0, void* stream = nullptr);
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, std::size_t shared = 0, void* stream = nullptr);
__device__ unsigned __ballot_sync(unsigned lanes, int predicate);
__device__ int __any_sync(unsigned lanes, int predicate);
__device__ unsigned __shfl_sync(unsigned lanes, unsigned value, int lane);
__device__ unsigned __match_any_sync(unsigned lanes, unsigned value);
__device__ void __syncthreads();
__device__ void __syncwarp();
__device__ int __popc(unsigned bits);
__device__ unsigned atomicAdd(unsigned* sum, unsigned value);
__device__ void surf2Dwrite(unsigned value, unsigned long long surface, int x_bytes, int y);

// In place of the runtime's C++ header, which brings in what clang cannot read.
#define __CUDA_RUNTIME_H__
#include <cuda_runtime_api.h>
#include <vector_functions.h>
template <class T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel);
template <class T>
cudaError_t cudaMalloc(T** memory, std::size_t bytes);
