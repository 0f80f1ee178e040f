// With a stand-in for CUDA's runtime, which has two GPUs.
#include <gmock/gmock.h>

#include "renderer/cuda/cuda_calls.h"
#include "renderer/cuda/cuda_sampler.h"

namespace {

int selected_gpu = 0;
std::vector<int> destroyed_on;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): CUDA's names
cudaError_t cudaSetDevice(int gpu) {
  selected_gpu = gpu;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*which*/, int /*gpu*/) {
  *value = 1;
  return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* /*resource*/,
                                    const cudaTextureDesc* /*reading*/, const cudaResourceViewDesc* /*view*/) {
  *object = 7;
  return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t /*object*/) {
  destroyed_on.push_back(selected_gpu);
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace sundog {

void require_cuda(cudaError_t status, std::string_view doing) { EXPECT_EQ(status, cudaSuccess) << doing; }

TEST(CudaSampler, IsDestroyedOnceAndOnItsOwnGpu) {
  {
    CudaSampler first(1, {});
    const CudaSampler second(std::move(first));
    cudaSetDevice(0);
  }
  EXPECT_THAT(destroyed_on, testing::ElementsAre(1));
}

}  // namespace sundog
