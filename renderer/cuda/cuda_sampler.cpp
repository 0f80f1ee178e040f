#include "renderer/cuda/cuda_sampler.h"

#include "renderer/cuda/cuda_calls.h"

namespace sundog {

CudaSampler::CudaSampler(int gpu_index, const SamplerRequest& request) : gpu_index_(gpu_index) {
  const auto is_multiple = [gpu_index](size_t bytes, cudaDeviceAttr of) {
    int alignment = 0;
    require_cuda(cudaDeviceGetAttribute(&alignment, of, gpu_index), "describing itself");
    return bytes % static_cast<size_t>(alignment) == 0;
  };
  const auto width = static_cast<size_t>(request.width), pitch = width * sizeof(uint32_t);
  if (!is_multiple(pitch, cudaDevAttrTexturePitchAlignment) ||
      !is_multiple(reinterpret_cast<uintptr_t>(request.texels), cudaDevAttrTextureAlignment))
    return;

  cudaResourceDesc resource{.resType = cudaResourceTypePitch2D};
  resource.res.pitch2D = {const_cast<uint32_t*>(request.texels),
                          {8, 8, 8, 8, cudaChannelFormatKindUnsigned},
                          width,
                          static_cast<size_t>(request.height),
                          pitch};
  constexpr cudaTextureAddressMode modes[] = {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeBorder,
                                              cudaAddressModeMirror};
  const cudaTextureDesc reading{
      .addressMode = {modes[static_cast<int>(request.edges[0])], modes[static_cast<int>(request.edges[1])]},
      .filterMode = cudaFilterModeLinear,
      .readMode = cudaReadModeNormalizedFloat,
      .normalizedCoords = 1};
  cudaTextureObject_t object = 0;
  require_cuda(cudaCreateTextureObject(&object, &resource, &reading, nullptr), "preparing a texture");
  handle_ = object;
}

CudaSampler::~CudaSampler() {
  if (handle_ != 0 && cudaSetDevice(gpu_index_) == cudaSuccess) cudaDestroyTextureObject(handle_);
}

}  // namespace sundog
