add_library(sundog_renderer STATIC accumulation.cpp cpu_backend.cpp device.cpp renderer.cpp scheduler.cpp)
target_link_libraries(sundog_renderer PUBLIC sundog_shaders)

if(SUNDOG_CUDA)
  target_sources(sundog_renderer PRIVATE cuda_backend.cpp display_kernel.cu flight_kernels.cu principled_kernels.cu stage_kernels.cu trace_kernels.cu volume_kernels.cu)
  target_link_libraries(sundog_renderer PRIVATE CUDA::cudart_static)
  # ptxas warns when it cannot determine a stack size, which is what recursion or a virtual call would cause.
  target_compile_options(sundog_renderer PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warning-as-error>")
else()
  target_sources(sundog_renderer PRIVATE no_cuda_backend.cpp)
endif()
